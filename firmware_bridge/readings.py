"""Everything that reaches the engine from outside, stamped in monotonic nanoseconds.

A stamp is the moment of measurement. Readings arrive a little later, each sensor's in its own order.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.camera import ColourImage, DepthImage

SECOND_NS = 1_000_000_000
TICK_NS = SECOND_NS // 20  # between two readings of `Tick`


@dataclass(frozen=True, slots=True)
class Tick:
    """The present time, about twenty times a second. It is the engine's only clock."""

    t_ns: int


@dataclass(frozen=True, slots=True)
class ImuSamples:
    """One or more samples, a row each: specific force (gravity included) and angular rate."""

    times_ns: NDArray[np.int64]
    accel_m_s2: NDArray[np.float64]
    gyro_rad_s: NDArray[np.float64]

    @property
    def t_ns(self) -> int:
        return int(self.times_ns[-1])


class FootImu(ImuSamples):
    """From the pod, in its own right-handed axes, at whatever angle it is mounted."""


class BodyImu(ImuSamples):
    """From the camera's IMU, in the camera's optical axes."""


@dataclass(frozen=True, slots=True)
class CameraFrame:
    """Images taken together. Depth comes about ten times a second; colour may come less often."""

    t_ns: int
    colour: ColourImage | None
    depth: DepthImage | None


@dataclass(frozen=True, slots=True)
class GoTo:
    """The wearer has asked for a place by name."""

    t_ns: int
    place: str
    is_resumed: bool = False  # by a device that has restarted, so it is no fresh choice of theirs


@dataclass(frozen=True, slots=True)
class Cancel:
    """The wearer has pressed the button that ends guidance."""

    t_ns: int


@dataclass(frozen=True, slots=True)
class ButtonChange:
    t_ns: int
    button: int  # its place in button_lines
    pressed: bool


@dataclass(frozen=True, slots=True)
class Heard:
    """What the recogniser made of the words spoken while the talk button was held. It comes late."""

    t_ns: int
    intent: str | None
    place: str | None = None
    choices: tuple[str, ...] = ()  # the places that share the name which was heard


@dataclass(frozen=True, slots=True)
class Charge:
    t_ns: int
    share: float  # 0 to 1
    volts: float


@dataclass(frozen=True, slots=True)
class Vitals:
    """Of the computer itself."""

    t_ns: int
    temperature_c: float | None
    free_disk_bytes: int


@dataclass(frozen=True, slots=True)
class Trouble:
    """A driver or a process has failed. It is repeated while that lasts, so the end needs no message."""

    t_ns: int
    fault: str  # its row in the cue table


@dataclass(frozen=True, slots=True)
class SwitchedOn:
    """A device's first reading, once each of its parts has opened or failed."""

    t_ns: int


@dataclass(frozen=True, slots=True)
class FixArrived:
    """In a device's log, the moment at which the camera fix came back, so that replay can give it at the same one."""

    t_ns: int


Request = GoTo | Cancel | ButtonChange | Heard
Condition = Charge | Vitals | Trouble | SwitchedOn
Reading = Tick | FootImu | BodyImu | CameraFrame | Request | Condition | FixArrived
