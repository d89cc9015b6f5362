"""What a set of directions says, apart from any building."""

from dataclasses import dataclass
from typing import Literal

from device.directions.way import Side
from device.site.model import Place

Noun = Literal["place", "door", "junction", "end", "stairs", "lift", "distance", "it"]
Role = Literal["subject", "see", "at", "to", "towards", "near", "pass", "after", "before"]
Joint = Literal["none", "comma", "new"]
NAMED = ("place", "stairs", "lift")


@dataclass(frozen=True, slots=True)
class Clue:
    """Something that is mentioned, and how it stands to the next turn or to the goal."""

    noun: Noun
    role: Role
    variety: str = ""  # of a junction: "tee", "cross" or "corner"; of an end: "dead"; of a door: "open" or "shut"
    places: frozenset[Place] = frozenset()  # empty for a place that the site lacks
    side: Side | None = None
    nth: int = 0  # from the far end if negative
    count: int = 1
    distance_m: float = 0.0
    joint: Joint = "new"  # what parts it from the turn before, which it may describe
    weight: float = 0.0  # how strongly the wording marks it as the goal


@dataclass(frozen=True, slots=True)
class Turn:
    side: Side | None  # None for "take that" or "round the corner"
    nth: int = 0
    doubt: float | None = None  # where it may be no turn at all: the cost of taking it, less that of ignoring it
    at_bend: bool = False


@dataclass(frozen=True, slots=True)
class Directions:
    turns: tuple[Turn, ...]
    clues: tuple[tuple[Clue, ...], ...]  # before the first turn, and after each
    turns_around: bool = False
    leaves: frozenset[Place] = frozenset()
    stops: bool = False  # it says that the way ends, so it was not cut short
