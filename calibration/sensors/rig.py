"""What a step of calibration needs of the device and of the person who holds it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, Protocol

import numpy as np

from firmware_bridge.i2c.motors import Pulse
from firmware_bridge.readings import SECOND_NS, CameraFrame, ImuSamples

Unit = Literal["camera", "foot sensor"]  # the camera includes the body IMU
Raw = CameraFrame | ImuSamples


class PoorResultError(Exception):
    """The message says what was wrong and what to do instead, in words that can be spoken."""


class Rig(Protocol):
    def say(self, text: str) -> None:
        """Returns once it has been said. What the sensors gave meanwhile is dropped."""

    def ask(self, question: str) -> str: ...

    def show(self, share: float) -> None:
        """How much of this step is done."""

    def readings(self, unit: Unit) -> Iterator[Raw]:
        """Uncalibrated, from now on and without end."""

    def buzz(self, pulses: Iterable[Pulse]) -> None: ...


def choose(rig: Rig, question: str, answers: Sequence[str]) -> str:
    """Any start of an answer will do, and an empty answer is a bare Enter."""
    while True:
        typed = rig.ask(question).strip().lower()
        for answer in answers:
            if answer.startswith(typed) and bool(answer) == bool(typed):
                return answer
        rig.say("I did not understand.")


def timed(rig: Rig, unit: Unit, limit_s: float) -> Iterator[tuple[float, Raw]]:
    """Readings with the seconds since the first, until the limit."""
    first_ns = None
    for reading in rig.readings(unit):
        first_ns = reading.t_ns if first_ns is None else first_ns
        if (elapsed_s := (reading.t_ns - first_ns) / SECOND_NS) > limit_s:
            return
        yield elapsed_s, reading


def joined(batches: Sequence[ImuSamples]) -> ImuSamples:
    if not batches:
        raise PoorResultError("The motion sensor gave no samples. Run make doctor.")
    columns = zip(*((batch.times_ns, batch.accel_m_s2, batch.gyro_rad_s) for batch in batches), strict=True)
    return ImuSamples(*map(np.concatenate, columns))
