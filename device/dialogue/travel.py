"""The requests that set the guide going, and the question of how far is left."""

import math

from device.cues.cue import Cue
from device.cues.phrasing import distance_words
from device.cues.table import make_cue
from device.cues.words import words
from device.dialogue.places import Places, unplaced
from device.guide.floors import LIFT_M
from device.guide.guide import Guide
from device.settings import Settings
from device.site.model import Place

MOST_CANDIDATES = 3  # each is a route to plan, while the hazard path waits


def go(guide: Guide, places: Places, name: str, now_ns: int) -> list[Cue]:
    place = places.named(name)
    return guide.lead_to(now_ns, place) if place else guide.go_to(now_ns, name)


def go_to_nearest(guide: Guide, places: Places, kind: str, now_ns: int) -> list[Cue]:
    here, candidates = guide.whereabouts, places.of_kind(kind)
    if len(candidates) == 1:
        return guide.lead_to(now_ns, candidates[0])
    if not (here.wearer and here.floor):
        is_lacking = here.site and here.site.floors and not (candidates or here.site.landings)
        return [make_cue("none_of_kind", now_ns, sought=kind)] if is_lacking else unplaced(here, now_ns)
    if not candidates:
        return [make_cue("none_of_kind", now_ns, sought=kind)]
    best = nearest_by_walk(guide, candidates)
    return guide.lead_to(now_ns, best) if best else [make_cue("none_in_reach", now_ns)]


def nearest_by_walk(guide: Guide, candidates: list[Place]) -> Place | None:
    here = guide.whereabouts
    if not (here.wearer and here.floor):
        return None
    position, floor = here.wearer.position, here.floor.name

    def least_m(place: Place) -> float:
        return math.dist(position, (place.x_m, place.y_m)) + LIFT_M * (place.floor != floor)

    best_m, best = math.inf, None
    for place in sorted(candidates, key=least_m)[:MOST_CANDIDATES]:
        if least_m(place) < best_m and (cost_m := guide.cost_m(place)) < best_m:
            best_m, best = cost_m, place
    return best


def how_far(guide: Guide, settings: Settings, now_ns: int) -> list[Cue]:
    place, flight, floor, left_m = guide.destination, guide.flight, guide.whereabouts.floor, guide.remaining_m
    if place is None:
        return [make_cue("not_going", now_ns)]
    if left_m is None and floor and place.floor == floor.name:  # as it is while paused
        left_m, flight = guide.cost_m(place), None
    if left_m is not None and math.isfinite(left_m):
        distance = distance_words(left_m, settings)
        told = [words("far", place=place.name, distance=distance)]
        if flight:
            told = [words("far_landing", landing=flight.start.name, distance=distance)]
            told += [words("far_floor", floor=place.floor)]
    elif floor and place.floor not in ("", floor.name):
        told = [words("far_upstairs", floor=place.floor)]
    else:
        return [make_cue("far_unknown", now_ns)]
    return [make_cue("how_far", now_ns, words=" ".join(told))]
