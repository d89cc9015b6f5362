"""What leaves the engine."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple

Motor = Literal["left", "centre", "right"]


class Priority(IntEnum):
    """Most urgent first."""

    DROP = 0
    HEAD = 1
    COLLISION = 2
    FAULT = 3
    TURN = 4
    VEER = 5
    REASSURANCE = 6
    PLACE = 7


class Row(NamedTuple):
    """Of the cue table."""

    priority: Priority
    wording: str
    vibration: str
    expiry_s: float


@dataclass(frozen=True, slots=True)
class Pulse:
    """One buzz, which ends by itself."""

    motor: Motor
    start_ms: int
    duration_ms: int
    strength: float  # 0 to 1


@dataclass(frozen=True, slots=True)
class Cue:
    t_ns: int
    kind: str  # its row in the cue table
    text: str  # empty when it only vibrates
    vibration: tuple[Pulse, ...]
    priority: Priority
    expires_ns: int  # it must not start after this
