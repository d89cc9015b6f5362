"""The objects round the wearer: those just found in the live map, and the site's that nothing seen contradicts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from device.cues.words import words
from device.geometry import Array
from device.grid import Cell, Grid
from device.objects.kinds import FURNITURE, SEATS, Object

SAME_SHARE = 0.3  # of the smaller footprint
GONE_FLOOR_SHARE, GONE_SOLID_SHARE = 0.6, 0.05
SITTING_M = 0.15  # a person this near to a seat's footprint has it
ON_IT_M, TALLER_M = 0.15, 0.25
LOADED_M = 0.6  # what stands on a table
NAMED = {"body": FURNITURE, "ground": tuple(kind for kind in FURNITURE if kind != "table")}
ACROSS = np.mgrid[0:1:8j, 0:1:8j].reshape(2, -1).T


def merged(mapped: Iterable[Object], seen: Sequence[Object], live: Grid, people: Sequence[Array]) -> list[Object]:
    """Only the sure ones. All is in one frame. A doubtful sight of a sitter is enough to make a seat taken."""
    sure = [one for one in seen if one.sure]
    kept = [one for one in mapped if not any(is_same(one, other) for other in sure) and not _has_gone(one, live)]

    def is_taken(seat: Object) -> bool:
        is_loaded = any(other.taken and is_same(seat, other) for other in seen)
        return is_loaded or any(seat.gap_m(person) < SITTING_M for person in people)

    return [replace(one, taken=one.kind in SEATS and is_taken(one)) for one in sure + kept]


def is_same(one: Object, other: Object) -> bool:
    """A chair under a table is not the table, though they share a floor."""
    areas = one.width_m * one.depth_m, other.width_m * other.depth_m
    if one.kind == other.kind:
        return one.shared_m2(other) > SAME_SHARE * min(areas)
    return one.shared_m2(other) > 0.5 * max(areas)


def hazard_name(objects: Iterable[Object], kind: str, point: Array, top_m: float) -> str:
    """The furniture that an obstacle is part of. It is empty for what is too tall to be that, or could be two things.

    A low table stays a low obstacle, since "table" would hide that it is low.
    """
    near = [one for one in objects if one.reaches(point, ON_IT_M)]
    if len({one.kind for one in near}) != 1 or near[0].kind not in NAMED.get(kind, ()):
        return ""
    is_too_tall = top_m > near[0].height_m + (LOADED_M if near[0].kind == "table" else TALLER_M)
    return "" if is_too_tall else words(f"object_{near[0].kind}")


def _has_gone(one: Object, live: Grid) -> bool:
    first, second, _, last = one.corners
    cells = live.sample(live.cells, first + ACROSS @ (second - first, last - first))
    return bool(np.mean(cells == Cell.FREE) > GONE_FLOOR_SHARE and np.mean(cells == Cell.OBSTACLE) < GONE_SOLID_SHARE)
