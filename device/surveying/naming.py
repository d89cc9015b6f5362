"""Taking down a place's name, outside the engine."""

import re

import numpy as np
from numpy.typing import NDArray

from device.dialogue.messages import Dictated, Undone
from device.voice.dictation import take_down_name
from firmware_bridge.errors import InputError

LEAD_IN = re.compile(r"^(this is )?(the )?")


def take_name(t_ns: int, samples: NDArray[np.int16]) -> Dictated | Undone:
    try:
        return Dictated(t_ns, LEAD_IN.sub("", take_down_name(samples)))
    except InputError:
        return Undone(t_ns, "dictation_missing")
