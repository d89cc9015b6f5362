"""Corrections to the past reach the output gradually, so that odom never jumps."""

import math

import numpy as np

from device.geometry import Array

EASING_NS = 500_000_000


class Easing:
    def __init__(self) -> None:
        self._owed, self._t_ns = np.zeros(3), 0

    def add(self, correction: Array) -> None:
        self._owed = self._owed + correction

    def owed(self, t_ns: int) -> Array:
        """What is still to be held back from a position at this time."""
        if t_ns > self._t_ns:
            self._owed, self._t_ns = self._owed * math.exp((self._t_ns - t_ns) / EASING_NS), t_ns
        return self._owed
