"""What the detector knows, and what it says of each."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array, Transform, about_z, apply, wrap_angle, yaw_of

FURNITURE = ("chair", "table", "sofa", "bed", "cabinet", "bin")
KINDS = (*FURNITURE, "door", "stairs")
SEATS = ("chair", "sofa")
SURE = 0.6  # anything that scores less is only an "obstacle"


@dataclass(frozen=True, slots=True)
class Object:
    """An upright box that stands on the floor. Its depth lies along the way it faces."""

    kind: str
    x_m: float
    y_m: float
    width_m: float
    depth_m: float
    height_m: float
    facing_rad: float
    seat_m: float = 0.0  # of a chair or a sofa
    taken: bool = False  # someone or something is on the seat
    front_known: bool = True  # else `facing_rad` only lines the box up
    score: float = 1.0

    @property
    def sure(self) -> bool:
        return self.score >= SURE

    @property
    def position(self) -> Array:
        return np.array([self.x_m, self.y_m])

    @property
    def corners(self) -> Array:
        """In plan, anticlockwise from its front right."""
        signs = np.array([[1, -1], [1, 1], [-1, 1], [-1, -1]])
        return self.position + signs * (self.depth_m / 2, self.width_m / 2) @ about_z(self.facing_rad)[:2, :2].T

    def gap_m(self, points: NDArray[np.floating]) -> Array:
        """How far one point, or a row of them each, lies outside its footprint."""
        local = np.abs((points[..., :2] - self.position) @ about_z(self.facing_rad)[:2, :2])
        return np.linalg.norm(np.maximum(local - (self.depth_m / 2, self.width_m / 2), 0), axis=-1)

    def reaches(self, point: Array, margin_m: float) -> bool:
        is_near = math.hypot(point[0] - self.x_m, point[1] - self.y_m) < self.width_m + self.depth_m + margin_m
        return is_near and bool(self.gap_m(point) <= margin_m)

    def shared_m2(self, other: "Object") -> float:
        """The floor that both cover."""
        reach_m = math.hypot(self.width_m, self.depth_m) + math.hypot(other.width_m, other.depth_m)
        if math.hypot(self.x_m - other.x_m, self.y_m - other.y_m) > reach_m / 2:
            return 0.0
        # OpenCV's intersection gives nothing for some outlines whose edges coincide, so theirs is clipped here.
        outline = (((other.corners - self.position) @ (1, 1j)) * cmath.exp(-1j * self.facing_rad)).tolist()
        for length_m in (self.depth_m, self.width_m) * 2:
            outline = [corner * 1j for corner in _clipped(outline, length_m / 2)]
        return abs(sum((a.conjugate() * b).imag for a, b in pairwise(outline + outline[:1]))) / 2


def _clipped(outline: list[complex], most_x: float) -> Iterator[complex]:
    for start, end in pairwise(outline + outline[:1]):
        if start.real <= most_x:
            yield start
        if (start.real <= most_x) != (end.real <= most_x):
            yield start + (end - start) * (most_x - start.real) / (end.real - start.real)


def moved(found: Object, a_from_b: Transform) -> Object:
    x_m, y_m, _ = apply(a_from_b, np.array([found.x_m, found.y_m, 0.0])).tolist()
    return replace(found, x_m=x_m, y_m=y_m, facing_rad=wrap_angle(found.facing_rad + yaw_of(a_from_b)))
