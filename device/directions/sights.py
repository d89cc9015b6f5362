"""What someone who walks straight along a corridor comes to, in order."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from device.directions.way import Kind, Point, Side
from device.geometry import wrap_angle
from device.guide.route import TURN_RAD
from device.site.model import Place


@dataclass(frozen=True, slots=True)
class Sight:
    kind: Kind
    along_m: float
    side: Side
    point: Point  # on the corridor's middle line, or where to wait for stairs or a lift
    places: tuple[Place, ...] = ()  # behind a door, or standing in the corridor
    exits: tuple[tuple[Side, Point], ...] = ()  # to the left and right of a junction, with the next corner of each
    is_last: bool = False  # there is no way straight on
    is_unseen: bool = False  # wall with no survey behind it, where a shut door may be

    def opens(self, side: Side | None) -> bool:
        """Whether it lies, or leads, to this side."""
        sides = [way for way, _ in self.exits] or [self.side]
        return side is None or side in sides or (side == "ahead" and self.is_last)


@dataclass(frozen=True, slots=True)
class Stretch:
    corners: tuple[Point, ...]
    sights: tuple[Sight, ...]  # the nearest first

    @property
    def end(self) -> Sight:
        return next(sight for sight in self.sights if sight.is_last)

    def spot(self, along_m: float) -> Sight:
        """So far along, or at the end if that comes first."""
        corners_m = np.cumsum([0, *(math.dist(*leg) for leg in pairwise(self.corners))])
        x, y = (float(np.interp(along_m, corners_m, axis)) for axis in zip(*self.corners, strict=True))
        return Sight("spot", min(along_m, self.end.along_m), "ahead", (x, y))


def side_of(angle_rad: float) -> Side:
    angle_rad = wrap_angle(angle_rad)
    if abs(angle_rad) < TURN_RAD:
        return "ahead"
    return "behind" if abs(angle_rad) > math.pi - TURN_RAD / 2 else "left" if angle_rad > 0 else "right"
