"""What joins the simulator to the virtual parts inside the daemon: a mailbox for each, and files as switches."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from device.cues.cue import Cue, Pulse

WIRES = ("camera", "body", "buttons", "microphone", "told")
PROBE = (Pulse("centre", 0, 1, 0.01),)  # the faint pattern with which a benchmark has the engine answer every frame

Switch = Literal["camera unplugged", "i2c failing", "imu on i2c", "probed", "engine dies"]


@dataclass(frozen=True, slots=True)
class Told:
    """A cue's first sample has gone to the sound card, or its first motor is on, or the engine has decided on it."""

    t_ns: int
    output: Literal["sound", "vibration", "engine"]
    cue: Cue


@dataclass(frozen=True, slots=True)
class Switches:
    folder: Path

    def __getitem__(self, switch: Switch) -> bool:
        return (self.folder / switch).exists()

    def __setitem__(self, switch: Switch, is_on: bool) -> None:
        if is_on:
            (self.folder / switch).touch()
        else:
            (self.folder / switch).unlink(missing_ok=True)
