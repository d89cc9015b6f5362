"""The solids that generated furniture is made of. A piece is built at the origin, with its back towards -y."""

import math
import zlib
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from device.geometry import Array

BOX, CYLINDER, BALL, TUBE = range(4)
SHAPE, CENTRE, HALF, YAW, LEAN = 0, slice(1, 4), slice(4, 7), 7, 8  # the columns of a solid
KEPT_OUT_ONE_IN = 5

Choice = TypeVar("Choice")


class Piece:
    """Its design is the run of choices made with `pick`; sizes vary freely within a design."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.seat_m, self.has_front = rng, 0.0, True
        self._solids: list[tuple[float, ...]] = []
        self._design: list[object] = []

    @property
    def solids(self) -> Array:
        return np.array(self._solids).reshape(-1, 9)

    @property
    def kept_out(self) -> bool:
        """Whether training never sees this design."""
        return zlib.crc32(repr(self._design).encode()) % KEPT_OUT_ONE_IN == 0

    def pick(self, *choices: Choice) -> Choice:
        self._design.append(choice := choices[int(self.rng.random() * len(choices))])
        return choice

    def any(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def add(
        self,
        x: float,
        y: float,
        width_m: float,
        depth_m: float,
        bottom_m: float,
        top_m: float,
        shape: int = BOX,
        lean_rad: float = 0.0,
        yaw_rad: float = 0.0,
    ) -> None:
        """It leans backwards about the middle of its base, and is then turned."""
        half_m = (top_m - bottom_m) / 2
        back_m = half_m * math.sin(lean_rad)
        centre = x + back_m * math.sin(yaw_rad), y - back_m * math.cos(yaw_rad), bottom_m + half_m * math.cos(lean_rad)
        self._solids.append((shape, *centre, width_m / 2, depth_m / 2, half_m, yaw_rad, lean_rad))

    def pair(self, x: float, y: float, *rest: float, shape: int = BOX, lean_rad: float = 0.0) -> None:
        width_m, depth_m, bottom_m, top_m = rest
        for side in (-x, x):
            self.add(side, y, width_m, depth_m, bottom_m, top_m, shape, lean_rad)

    def legs(self, width_m: float, depth_m: float, top_m: float, thick_m: float, splay_rad: float = 0.0) -> None:
        for side in (-1, 1):
            y = side * (depth_m - thick_m) / 2
            self.pair((width_m - thick_m) / 2, y, thick_m, thick_m, 0, top_m, lean_rad=side * splay_rad)


def extent(solids: Array) -> tuple[Array, Array]:
    """The lowest and highest corners of the box round them."""
    (across, along, up), lean, yaw = solids[:, HALF].T, solids[:, LEAN], solids[:, YAW]
    (cos_lean, cos), (sin_lean, sin) = np.abs(np.cos([lean, yaw])), np.abs(np.sin([lean, yaw]))
    along, up = along * cos_lean + up * sin_lean, along * sin_lean + up * cos_lean
    half = np.array([across * cos + along * sin, across * sin + along * cos, up]).T
    return (solids[:, CENTRE] - half).min(axis=0), (solids[:, CENTRE] + half).max(axis=0)


def placed(solids: Array, at: Sequence[float], yaw_rad: float = 0.0) -> Array:
    """Turned about the origin, then moved in plan or in space."""
    moved, cos, sin = solids.copy(), math.cos(yaw_rad), math.sin(yaw_rad)
    moved[:, 1:3] = solids[:, 1:3] @ ((cos, sin), (-sin, cos))
    moved[:, 1 : 1 + len(at)] += at
    moved[:, YAW] += yaw_rad
    return moved
