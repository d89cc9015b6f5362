"""Time and distance walked: the two things that age what the map remembers."""

import math
from typing import NamedTuple

from device.geometry import Array
from device.hazards.kernel import kernel
from firmware_bridge.readings import SECOND_NS

HOP_M = 0.2  # longer than the pose's jitter, which would otherwise add up while the wearer stands
WALKING_HOP_S = 0.8
FRAME_S = 0.1
MEMORY_S, MEMORY_WALKED_M, LONGEST_MEMORY_S = 40.0, 2.0, 600.0
DRIFTED_AFTER_M = 6.0


class Moment(NamedTuple):
    time_s: float  # since the first frame
    step_s: float  # since the frame before
    walked_m: float
    walking: bool


class Odometer:
    def __init__(self, t_ns: int, position: Array) -> None:
        self._start_ns, self._hop_from, self._hop_s = t_ns, position[:2].copy(), -math.inf
        self.now = Moment(-FRAME_S, FRAME_S, 0.0, False)

    def advance(self, t_ns: int, position: Array) -> Moment:
        time_s, walked_m = (t_ns - self._start_ns) / SECOND_NS, self.now.walked_m
        if (hop_m := math.dist(position[:2], self._hop_from)) >= HOP_M:
            self._hop_from, self._hop_s, walked_m = position[:2].copy(), time_s, walked_m + hop_m
        step_s = max(time_s - self.now.time_s, 0.0)
        self.now = Moment(time_s, step_s, walked_m, time_s - self._hop_s <= max(WALKING_HOP_S, step_s))
        return self.now


@kernel
def forgotten(now: Moment, seen_s: float, seen_walked_m: float) -> bool:
    """Standing still adds no drift, so what is beside a wearer who waits is kept far longer."""
    return now.time_s - seen_s > (MEMORY_S if now.walked_m - seen_walked_m > MEMORY_WALKED_M else LONGEST_MEMORY_S)
