"""One walk, as a report shows it. Positions are in the site's frame, or in `odom` where there is no site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from device.cues.cue import Cue


class TruePoint(NamedTuple):
    t_ns: int
    x_m: float
    y_m: float


class EstimatedPoint(NamedTuple):
    t_ns: int
    x_m: float
    y_m: float
    sigma_m: float
    sure: bool
    z_m: float = 0.0


class View(NamedTuple):
    t_ns: int
    picture: str  # a data address


class Mishap(NamedTuple):
    t_ns: int
    x_m: float
    y_m: float
    kind: Literal["bump", "fall"]


@dataclass(frozen=True, slots=True)
class WalkRecord:
    title: str
    figures: Mapping[str, object] = field(default_factory=dict)  # such as {"distance_m": 31.2, "arrived": True}
    cues: Sequence[Cue] = ()
    true_path: Sequence[TruePoint] | None = None
    estimated_path: Sequence[EstimatedPoint] = ()
    goal: str | None = None  # a place's name
    mishaps: Sequence[Mishap] = ()
    floor: str | None = None  # the site's first, by default
    start_ns: int = 0  # times are shown from here
    views: Sequence[View] = ()
    fixes_ns: Sequence[int] = ()
    cpu_s: Mapping[str, Sequence[float]] = field(default_factory=dict)  # of each call of each stage
