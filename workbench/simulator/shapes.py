"""What simulated buildings are made of: rectangles in plan, and textured boxes."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

Finish = Literal["paint", "brick", "tile", "carpet", "ceiling", "wood", "fabric", "metal", "poster", "books", "sign"]


class Material(NamedTuple):
    """Equal materials look exactly alike."""

    finish: Finish
    variant: int = 0
    text: str = ""
    glossy: bool = False

    @property
    def is_picture(self) -> bool:
        """A picture is stretched over a face; anything else repeats."""
        return self.finish in ("poster", "books", "sign")


class Rect(NamedTuple):
    x0: float
    x1: float
    y0: float
    y1: float

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    def grown(self, margin_m: float) -> "Rect":
        return Rect(self.x0 - margin_m, self.x1 + margin_m, self.y0 - margin_m, self.y1 + margin_m)

    def contains(self, x: float, y: float) -> bool:
        return self.x0 <= x <= self.x1 and self.y0 <= y <= self.y1

    def overlaps(self, other: "Rect") -> bool:
        return self.x0 < other.x1 and other.x0 < self.x1 and self.y0 < other.y1 and other.y0 < self.y1

    def without(self, hole: "Rect") -> list["Rect"]:
        if not self.overlaps(hole):
            return [self]
        x0, x1 = max(self.x0, hole.x0), min(self.x1, hole.x1)
        around = [
            self._replace(x1=x0),
            self._replace(x0=x1),
            Rect(x0, x1, self.y0, hole.y0),
            Rect(x0, x1, hole.y1, self.y1),
        ]
        return [part for part in around if part.x1 - part.x0 > 1e-6 and part.y1 - part.y0 > 1e-6]


@dataclass(frozen=True, slots=True)
class Box:
    """Upright, and turned by `yaw_rad` about the middle of its footprint."""

    x: float
    y: float
    length_m: float
    width_m: float
    bottom_m: float
    top_m: float
    material: Material
    yaw_rad: float = 0.0

    @staticmethod
    def over(rect: Rect, bottom_m: float, top_m: float, material: Material) -> "Box":
        return Box(*rect.centre, rect.x1 - rect.x0, rect.y1 - rect.y0, bottom_m, top_m, material)

    @property
    def bounds(self) -> Rect:
        cos, sin = abs(math.cos(self.yaw_rad)), abs(math.sin(self.yaw_rad))
        half_x, half_y = (cos * self.length_m + sin * self.width_m) / 2, (sin * self.length_m + cos * self.width_m) / 2
        return Rect(self.x - half_x, self.x + half_x, self.y - half_y, self.y + half_y)

    def placed(self, x: float, y: float, yaw_rad: float) -> "Box":
        """Turned about the origin, then moved."""
        cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
        return replace(
            self, x=x + cos * self.x - sin * self.y, y=y + sin * self.x + cos * self.y, yaw_rad=self.yaw_rad + yaw_rad
        )


@dataclass(frozen=True, slots=True)
class Thing:
    """One object that a walker can bump into."""

    name: str
    boxes: tuple[Box, ...]

    @property
    def bounds(self) -> Rect:
        x0, x1, y0, y1 = zip(*(box.bounds for box in self.boxes), strict=True)
        return Rect(min(x0), max(x1), min(y0), max(y1))

    def placed(self, x: float, y: float, yaw_rad: float = 0.0) -> "Thing":
        return Thing(self.name, tuple(box.placed(x, y, yaw_rad) for box in self.boxes))
