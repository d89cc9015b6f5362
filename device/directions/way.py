"""What comes of a set of directions: a way to read back and follow, or the reason why there is none."""

from dataclasses import dataclass
from typing import Literal

from device.site.model import Place

Point = tuple[float, float]
Side = Literal["ahead", "left", "behind", "right"]
Kind = Literal["place", "door", "junction", "end", "stairs", "lift", "spot"]
Reason = Literal["not_understood", "fits_nothing", "fits_several", "uncounted_doors"]


@dataclass(frozen=True, slots=True)
class Step:
    """Taken from the plan and not from the words, so a read-back shows what was made of them."""

    action: Literal["leave", "turn", "pass", "arrive"]
    after_m: float  # since the last turn, or the start
    side: Side  # of the turn, or where the thing lies
    at: Kind
    name: str = ""
    nth: int = 0  # which turning on that side, where one is counted


@dataclass(frozen=True, slots=True)
class Way:
    steps: tuple[Step, ...]
    end: Point
    via: tuple[Point, ...]
    place: Place | None


@dataclass(frozen=True, slots=True)
class Refusal:
    reason: Reason
    place: Place | None = None  # the goal, if the directions name one that the site knows
