"""Something to describe."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from device.cues.phrasing import VERY_CLOSE_M, away_words, bearing_words
from device.cues.words import words
from device.geometry import Array, wrap_angle
from device.guide.route import bearing
from device.guide.wearer import Wearer
from device.settings import Settings

SAME_THING_M = 1.2
HAZARDS = ("drop", "head", "body", "ground", "glass", "stairs_up", "wall")


@dataclass(frozen=True, slots=True)
class Thing:
    kind: str  # one of HAZARDS, "place", "door", "lift", "sign" or "object"
    name: str
    offset: complex  # from the wearer: metres ahead, and to the left
    height: str = ""  # a key of the catalogue
    colour: str = ""
    about: str = ""  # from the site
    top_m: float = 0.0  # of a hazard, as far as it was seen

    @property
    def distance_m(self) -> float:
        return abs(self.offset)

    @property
    def angle_rad(self) -> float:
        return math.atan2(self.offset.imag, self.offset.real)

    @property
    def is_underfoot(self) -> bool:
        """A place where the wearer stands has no direction."""
        return self.kind == "place" and self.distance_m < VERY_CLOSE_M

    def sentence(self, settings: Settings) -> str:
        if self.is_underfoot:
            return words("where_at", place=self.name)
        away = away_words(self.distance_m, settings, self.kind in (*HAZARDS, "object"))
        return words("thing", thing=self.name, bearing=bearing_words(self.angle_rad, settings), away=away)


def offset_of(point: Array, wearer: Wearer) -> complex:
    """The point is in the same frame as the wearer."""
    angle_rad = wrap_angle(bearing(wearer.position, point) - wearer.heading_rad)
    return math.dist(wearer.position, point[:2]) * complex(math.cos(angle_rad), math.sin(angle_rad))


def distinct(things: Iterable[Thing]) -> list[Thing]:
    """Nearest first. A wall or an edge that is met along many lines is told once, at its nearest."""
    met: list[Thing] = []
    told = []
    for thing in sorted(things, key=lambda thing: thing.distance_m):
        is_known = any(one.kind == thing.kind and abs(one.offset - thing.offset) < SAME_THING_M for one in met)
        if thing.kind == "place" or not is_known:
            told.append(thing)
        met.append(thing)
    return told
