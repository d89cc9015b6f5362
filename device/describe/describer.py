"""The answers to "where am I?", "what is around me?" and "what is ahead?"."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from device.cues.phrasing import bearing_words, distance_words
from device.cues.words import words
from device.describe.colours import Glimpse, with_colours, without_colour
from device.describe.live import hazards_about
from device.describe.mapped import end_of_the_way, landmarks, passage
from device.describe.objects import furniture, named, objects_about
from device.describe.thing import Thing, distinct
from device.geometry import wrap_angle
from device.guide.lookout import Lookout
from device.guide.whereabouts import Whereabouts
from device.objects.kinds import Object
from device.odometry.motion import Motion
from device.settings import Settings
from device.site.model import Place

CONCISE_WORDS, DETAILED_THINGS, MOST_ABOUTS = 15, 6, 2
NEAR_M, SEEN_FLOOR_M = 3.0, 2.5
HAZARDS_AHEAD_RAD, LANDMARKS_AHEAD_RAD, HIDDEN_AHEAD_RAD = map(math.radians, (15, 50, 80))
SOLID = ("wall", "body")
# When not everything can be told: what a cane misses first, and walls last.
IMPORTANCE = {"drop": 0, "head": 1, "glass": 1, "object": 3, "wall": 4}


@dataclass(frozen=True, slots=True)
class View:
    """What the camera has to give at the moment of asking."""

    motion: Motion
    glimpse: Glimpse | None
    is_blind: bool
    objects: Sequence[Object] = ()


class Describer:
    def __init__(self, here: Whereabouts, lookout: Lookout) -> None:
        self._here, self._lookout = here, lookout

    def where(self, places: Sequence[Place], settings: Settings) -> list[str]:
        site, floor, wearer = self._here.site, self._here.floor, self._here.wearer
        if (room := self._here.room) and not wearer:
            return [words("where_seems", room=room)]
        if room == "" and site and site.floors and not wearer:
            return [words("where_between_rooms")]
        if site and site.room_head:
            return [words("where_no_room" if room == "" else "where_unknown")]
        if not (site and floor and wearer):
            return [words("where_unknown" if site and site.floors else "where_unmapped")]
        told = [words("where_floor", floor=floor.name)] if len(site.floors) > 1 else []
        marks = [thing for thing in landmarks(self._here, places) if thing.name != words("thing_doorway")]
        if room:
            near = [one.name for one in marks if one.kind == "place" and one.distance_m <= NEAR_M and one.name != room]
            return [*told, words("where_in", room=room), *(words("where_near", place=name) for name in near[:1])]
        if marks and marks[0].kind == "place" and marks[0].distance_m <= NEAR_M:
            return [*told, words("where_at" if marks[0].is_underfoot else "where_near", place=marks[0].name)]
        if marks:
            return [*told, words("where_nearest"), marks[0].sentence(settings)]
        spots = [(math.dist(wearer.position, (p.x_m, p.y_m)), p.name) for p in places if p.floor == floor.name]
        if not spots:
            return [*told, words("where_unnamed")]
        distance_m, name = min(spots)
        away = words("where_away", place=name, distance=distance_words(distance_m, settings))
        return [*told, words("where_nearest"), away]

    def around(self, places: Sequence[Place], settings: Settings, view: View) -> list[str]:
        here, motion = self._here, view.motion
        objects = objects_about(here, self._lookout, motion, view.objects)
        things = distinct(
            named(hazards_about(self._lookout, motion, math.pi), objects, motion) + landmarks(here, places)
        )
        things += furniture(objects, things, here, motion)
        opening = [words("cannot_see")] if view.is_blind else []
        if settings.describing != "concise":
            opening += self._passage(settings)
        return described(opening, self._coloured(things, settings, motion, view.glimpse), settings)

    def ahead(self, places: Sequence[Place], settings: Settings, view: View) -> list[str]:
        """Nothing is called clear: it tells only whether the floor was seen."""
        here, motion, is_blind = self._here, view.motion, view.is_blind
        seen = hazards_about(self._lookout, motion, HAZARDS_AHEAD_RAD)
        seen = named(seen, objects_about(here, self._lookout, motion, view.objects), motion)
        # The sides of a corridor are not ahead.
        hazards = [one for one in seen if one.kind not in SOLID or abs(one.offset.imag) < settings.way_width_m * 0.75]
        opening = [words("cannot_see")] if is_blind else []
        if not is_blind and self._lookout.detector.floor_known_m(motion.position, motion.heading_rad) < SEEN_FLOOR_M:
            opening = [words("floor_unseen")]
        elif not (is_blind or hazards):
            opening = [words("nothing_seen")]
        near = landmarks(here, places, HIDDEN_AHEAD_RAD)
        things = hazards + [one for one in near if abs(one.angle_rad) <= LANDMARKS_AHEAD_RAD and not one.is_underfoot]
        if here.floor and here.wearer:
            ends = end_of_the_way(here.floor.grid, here.wearer)
            things += [end for end in ends if end.kind != "body" or not hazards]
        # A wall that is straight ahead matters as much as any obstacle.
        things = [replace(one, kind="body") if one.kind == "wall" else one for one in distinct(things)]
        return described(opening, self._coloured(things, settings, motion, view.glimpse), settings)

    def _passage(self, settings: Settings) -> list[str]:
        floor, wearer = self._here.floor, self._here.wearer
        if not (floor and wearer and (found := passage(floor.grid, wearer))):
            return []
        width_m, angle_rad = found
        one, other = (bearing_words(wrap_angle(angle_rad + turn_rad), settings) for turn_rad in (0, math.pi))
        return [words("passage", width=distance_words(width_m, settings), bearing=one, other=other)]

    def _coloured(self, things: list[Thing], settings: Settings, now: Motion, glimpse: Glimpse | None) -> list[Thing]:
        height_m = self._lookout.detector.camera_above_floor_m
        if settings.describing != "detailed" or glimpse is None or height_m is None:
            return things
        return with_colours(things, glimpse, now, height_m)


def described(opening: list[str], things: list[Thing], settings: Settings) -> list[str]:
    """The sentences, nearest thing first."""
    wanted = sorted(things, key=lambda thing: (IMPORTANCE.get(thing.kind, 2), thing.distance_m))
    if settings.describing == "concise":
        chosen = _within(CONCISE_WORDS - _length(*opening), wanted, settings)
    else:
        chosen = wanted[:DETAILED_THINGS]
    told, abouts = list(opening), 0
    for thing in sorted(chosen, key=lambda thing: thing.distance_m):
        told.append(thing.sentence(settings))
        if settings.describing != "concise":
            told += [words(thing.height)] if thing.height else []
            told += [words("looks", colour=thing.colour)] if thing.colour else []
            if thing.about and (abouts := abouts + 1) <= MOST_ABOUTS:
                told.append(about_words(thing.about, settings))
    return list(filter(None, told)) or [words("nothing_near")]


def about_words(description: str, settings: Settings) -> str:
    """A site's description of a place, as a sentence in the wearer's style."""
    text = (without_colour(description) if settings.describing == "no_colour" else description).strip()
    return text + "." if text[-1:].isalnum() else text


def _within(most_words: int, wanted: list[Thing], settings: Settings) -> list[Thing]:
    """It stops at the first that does not fit, so that nothing is told in place of something that matters more."""
    chosen: list[Thing] = []
    for thing in wanted:
        if (most_words := most_words - _length(thing.sentence(settings))) < 0:
            return chosen or [replace(thing, name=" ".join(thing.name.split()[:most_words]))]
        chosen.append(thing)
    return chosen


def _length(*sentences: str) -> int:
    return len(" ".join(sentences).split())
