"""Furniture in words."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from device.cues.phrasing import height_words, side_of
from device.cues.words import words
from device.describe.thing import SAME_THING_M, Thing, offset_of
from device.geometry import about_z, invert, wrap_angle
from device.grid import Cell
from device.guide.lookout import Lookout
from device.guide.route import bearing
from device.guide.wearer import Wearer, wearer_in
from device.guide.whereabouts import Whereabouts
from device.objects.kinds import FURNITURE, SEATS, Object, moved
from device.objects.known import hazard_name, merged
from device.odometry.motion import Motion
from device.settings import Settings

TOLD_M, OWN_M = 4.0, 0.3
FACING = ((45, "faces_you"), (135, "faces_side"))


def objects_about(
    here: Whereabouts, lookout: Lookout, motion: Motion, seen: Sequence[Object], mapped: Sequence[Object] | None = None
) -> list[Object]:
    """In `odom`, as `seen` is: all that are known on this floor. `mapped` stands in for the site's own."""
    known = []
    if here.floor and here.site_from_odom is not None and not here.is_between_floors:
        odom_from_site = invert(here.site_from_odom)
        known = [moved(one, odom_from_site) for one in (here.floor.objects if mapped is None else mapped)]
    people = [person.course.position for person in lookout.company.around(motion.t_ns)]
    return merged(known, seen, lookout.detector.ground_plan(), people)


def named(hazards: list[Thing], objects: Sequence[Object], motion: Motion) -> list[Thing]:
    """Each obstacle that is part of an object takes its name. A chair's seat and its back are then one thing."""
    told, turn = list[Thing](), about_z(motion.heading_rad)[:2, :2]
    for thing in sorted(hazards, key=lambda thing: thing.distance_m):
        point = motion.position[:2] + turn @ (thing.offset.real, thing.offset.imag)
        if not (name := hazard_name(objects, thing.kind, point, thing.top_m)):
            told.append(thing)
        elif not any(one.name == name and abs(one.offset - thing.offset) < SAME_THING_M for one in told):
            told.append(replace(thing, name=name, height=""))
    return told


def furniture(objects: Sequence[Object], told: Sequence[Thing], here: Whereabouts, motion: Motion) -> list[Thing]:
    """The nearest of each kind that is not yet told of, unless something hides it, which may be a wall."""
    things, names, wearer = [], {thing.name for thing in told}, wearer_in(motion)
    for one in sorted(objects, key=lambda one: float(one.gap_m(wearer.position))):
        thing = thing_of(one, wearer)
        if thing.distance_m > TOLD_M:
            break
        is_news = thing.name not in names and (one.kind in FURNITURE or here.wearer is None)  # the site tells its doors
        if is_news and _is_in_sight(one, here, wearer):
            things.append(thing)
            names.add(thing.name)
    return things


def thing_of(one: Object, wearer: Wearer) -> Thing:
    """In the direction of its middle, and as far as its nearest part."""
    offset = offset_of(one.position, wearer)
    return Thing("object", _name(one), offset * max(float(one.gap_m(wearer.position)), 0.01) / (abs(offset) or 1))


def in_full(one: Object, wearer: Wearer, settings: Settings) -> list[str]:
    """Where it is, which way it faces and how high it is."""
    told = [thing_of(one, wearer).sentence(settings)]
    if one.front_known and one.kind in SEATS:
        turn_rad = wrap_angle(one.facing_rad - bearing(one.position, wearer.position))
        key = next((key for limit, key in FACING if abs(math.degrees(turn_rad)) < limit), "faces_away")
        told.append(words(key, side=side_of(-turn_rad)))
    if one.kind in SEATS:
        told += [words("seat_high", seat=height_words(one.seat_m, settings))]
        told += [words("seat_taken" if one.taken else "feel_first")]
    elif one.kind in FURNITURE:
        told.append(words("object_high", height=height_words(one.height_m, settings)))
    return told


def _name(one: Object) -> str:
    return words(f"object_{one.kind}")


def _is_in_sight(one: Object, here: Whereabouts, wearer: Wearer) -> bool:
    if here.floor is None or here.site_from_odom is None:  # then the camera has just seen it
        return True
    line = np.linspace(wearer.position, one.position, 200)
    line = line[one.gap_m(line) > OWN_M] @ here.site_from_odom[:2, :2].T + here.site_from_odom[:2, 3]
    return not (here.floor.grid.sample(here.floor.grid.cells, line) == Cell.OBSTACLE).any()
