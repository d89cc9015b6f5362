"""What happened on one simulated walk."""

import math
from dataclasses import dataclass, field

from device.cues.cue import Cue
from device.engine import Estimate
from device.geometry import Transform
from workbench.simulator.people.witness import Spell
from workbench.simulator.walker import Bump, Traits

ARRIVAL_M = 1.0


@dataclass(frozen=True, slots=True)
class Moment:
    t_ns: int
    site_from_camera: Transform  # the truth
    estimate: Estimate | None
    floor: int  # on the stairs, the one that was left
    room: str  # empty outside the named rooms
    believed_room: str | None

    @property
    def is_sure(self) -> bool:
        return bool(self.estimate and self.estimate.sure)

    @property
    def error_m(self) -> float:
        if self.estimate is None:
            return math.inf
        return math.dist(self.site_from_camera[:3, 3], self.estimate.site_from_camera[:3, 3])


@dataclass(slots=True)
class Outcome:
    number: int
    place: str
    goal: complex
    goal_floor: int
    traits: Traits
    shortest_m: float
    end: complex = 0j
    distance_m: float = 0.0
    told_arrived: bool = False
    fell: bool = False
    fault_ns: int | None = None
    engine_cpu_s: float = 0.0
    bumps: list[Bump] = field(default_factory=list)
    cues: list[Cue] = field(default_factory=list)
    false_alerts: list[Cue] = field(default_factory=list)
    moments: list[Moment] = field(default_factory=list)
    walked_into: int = 0  # people
    bumped_by: int = 0
    spells: list[Spell] = field(default_factory=list)

    @property
    def arrived(self) -> bool:
        is_there = self.moments[-1].floor == self.goal_floor and bool(abs(self.end - self.goal) <= ARRIVAL_M)
        return self.told_arrived and not self.fell and is_there

    @property
    def duration_ns(self) -> int:
        return self.moments[-1].t_ns
