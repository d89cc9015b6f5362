"""Taking down a place's name, outside the engine."""

import numpy as np
from numpy.typing import NDArray

from device.dialogue.messages import Dictated, Undone
from device.voice.dictation import Dictation
from firmware_bridge.errors import InputError


def take_name(t_ns: int, samples: NDArray[np.int16]) -> Dictated | Undone:
    try:
        return Dictated(t_ns, Dictation(()).transcribe(samples))
    except InputError:
        return Undone(t_ns, "dictation_missing")
