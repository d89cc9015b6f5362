"""Where today's cues differ from those that a log recorded."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from device.cues.cue import Cue


class Difference(NamedTuple):
    only: Literal["recorded", "replayed"]
    cue: Cue


def differences(recorded: Sequence[Cue], replayed: Sequence[Cue]) -> list[Difference]:
    """In time order. A cue carries its time, so one that has moved counts on both sides."""
    then, now = set(recorded), set(replayed)
    found = [Difference("recorded", cue) for cue in recorded if cue not in now]
    found += [Difference("replayed", cue) for cue in replayed if cue not in then]
    return sorted(found, key=lambda one: one.cue.t_ns)
