"""What lies in the walker's way: a strip as wide as they are, from where they stand along where they are going."""

import cmath
import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from device.geometry import Array
from device.grid import Cell, Grid
from device.hazards.hazard import Hazard, HazardKind
from device.hazards.kernel import kernel
from device.hazards.surroundings import Surroundings
from device.hazards.walls import WALL_WITHIN_M, without_trailed_walls

GROUND_BELOW_M, HEAD_ABOVE_M = 0.5, 1.3
FEWEST_POINTS = 3
FACE_M, GAP_M = 0.3, 0.3  # the depth of a thing that decides its kind; the gap that parts it from the next
PAST_STEPS_M = 1.0  # further past the start of steps, heights above this floor say nothing about the walker's way
URGENT_M = 2.0
BLIND_M, UNSEEN_GAP_M = 2.0, 0.5
ACROSS = np.linspace(-0.7, 0.7, 7)  # of the half width


@dataclass(frozen=True, slots=True)
class Way:
    position: Array
    heading_rad: float
    half_width_m: float
    length_m: float
    heading_error_rad: float = 0.0

    def near(self, points: Array, margin_m: float = 0.0) -> Array:
        """The points on the way or within a margin of it, in no order: a row of distance, left and height each."""
        found, (x, y) = np.empty_like(points), self.position[:2].tolist()
        reach = (float(self.length_m + FACE_M), float(self.half_width_m + margin_m))
        return found[: _along(points, float(x), float(y), float(self.heading_rad), *reach, found)]

    def holds(self, points: Array) -> Array:
        """Those of `near`'s points that are in the way whatever the heading's error, nearest first."""
        astray_m = points[:, 0] * self.heading_error_rad
        held = np.abs(points[:, 1]) <= np.maximum(self.half_width_m - astray_m, self.half_width_m / 4)
        if self.heading_error_rad * self.length_m > self.half_width_m:  # the far end could be anywhere
            held &= (astray_m <= 1.5 * self.half_width_m) | (points[:, 0] <= URGENT_M)
        inside = points.compress(held, axis=0)
        return inside.take(inside[:, 0].argsort(), axis=0)


def hazards_in(way: Way, around: Surroundings) -> list[Hazard]:
    found = _first(way, around.drops, "drop") + _first(way, around.stairs, "stairs_up")
    steps_m = min((hazard.distance_m for hazard in found), default=math.inf)
    if len(points := way.holds(beside := way.near(around.obstacles, WALL_WITHIN_M))):
        points = without_trailed_walls(points, beside, way.half_width_m)
        found += [hazard for hazard in _obstacles(points) if hazard.distance_m < steps_m + PAST_STEPS_M]
    return sorted((hazard for hazard in found if hazard.distance_m <= way.length_m), key=lambda one: one.distance_m)


def floor_known_along(way: Way, plan: Grid) -> float:
    """How far the floor is accounted for. Where a confirmed hazard ends it, that is the whole way."""
    ahead_m = np.arange(0, way.length_m + plan.cell_m / 2, plan.cell_m)
    along = way.position[0] + 1j * way.position[1] + cmath.rect(1, way.heading_rad) * ahead_m[:, None]
    points = along + 1j * cmath.rect(way.half_width_m, way.heading_rad) * ACROSS
    cells = plan.sample(plan.cells, points[..., None].view(np.float64))
    ended, is_floor = (cells > Cell.FREE.value).sum(axis=1) >= 2, (cells == Cell.FREE.value).sum(axis=1) >= 3
    rows = np.flatnonzero(ended | is_floor)
    known_m = None
    for row_m, has_ended in zip(ahead_m[rows].tolist(), ended[rows].tolist(), strict=True):
        if row_m > (BLIND_M if known_m is None else max(known_m + UNSEEN_GAP_M, BLIND_M)):
            break
        if has_ended:
            return way.length_m
        known_m = row_m
    return min(known_m or 0.0, way.length_m)


def _hazard(kind: HazardKind, points: Array) -> Hazard:
    lefts_m, heights_m = points[:, 1], points[:, 2]
    right_m, left_m, bottom_m, top_m = map(float, (lefts_m.min(), lefts_m.max(), heights_m.min(), heights_m.max()))
    distance_m = float(points[min(len(points) // 8, 10), 0])  # the very nearest point is the noisiest
    if kind == "drop":
        # Cells whose bottom was never seen have a level of 0.
        depths = points[points[:, 2] < 0, 2]
        distance_m, bottom_m, top_m = float(points[1, 0]), float(np.median(depths)) if len(depths) else -1.0, 0.0
    return Hazard(kind, distance_m, (left_m + right_m) / 2, bottom_m, top_m)


def _first(way: Way, points: Array, kind: HazardKind) -> list[Hazard]:
    """The nearest stretch of these points in the way that is more than a speck."""
    for run in _runs(way.holds(way.near(points))) if len(points) else ():
        if len(run) >= 2 * FEWEST_POINTS:
            return [_hazard(kind, run)]
    return []


def _runs(points: Array) -> list[Array]:
    gaps = ((points[1:, 0] - points[:-1, 0] > GAP_M).nonzero()[0] + 1).tolist()
    return [points[start:stop] for start, stop in pairwise([0, *gaps, len(points)])]


def _obstacles(points: Array) -> list[Hazard]:
    """A hazard for each thing, and another wherever it turns into something worse, as a box does before a wall."""
    found = []
    for run in _runs(points):
        told: set[HazardKind] = set()
        while len(run) >= FEWEST_POINTS and "body" not in told:
            count = run[:, 0].searchsorted(run[FEWEST_POINTS - 1, 0] + FACE_M)
            face, run = run[:count], run[count:]
            low, high = face[:, 2] <= GROUND_BELOW_M, face[:, 2] >= HEAD_ABOVE_M
            between = np.count_nonzero(low == high)
            parts: dict[HazardKind, Array] = {"body": face}
            if between < max(2, count // 12) and count - between >= FEWEST_POINTS:
                parts = {"ground": face[low], "head": face[high]}
            for kind, part in parts.items():
                if len(part) >= FEWEST_POINTS and kind not in told:
                    told.add(kind)
                    found.append(_hazard(kind, part))
    return found


@kernel
def _along(points: Array, x: float, y: float, heading_rad: float, length_m: float, side_m: float, found: Array) -> int:
    cos, sin, count = math.cos(heading_rad), math.sin(heading_rad), 0
    for index in range(len(points)):
        ahead_m = (points[index, 0] - x) * cos + (points[index, 1] - y) * sin
        left_m = (points[index, 1] - y) * cos - (points[index, 0] - x) * sin
        if (ahead_m >= 0) & (ahead_m <= length_m) & (abs(left_m) <= side_m):
            found[count, 0], found[count, 1], found[count, 2] = ahead_m, left_m, points[index, 2]
            count += 1
    return count
