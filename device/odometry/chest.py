"""The body's heading under a camera on the chest, which twists with each step and is never strapped on straight."""

import cmath
import math
from bisect import bisect
from collections import deque

from device.geometry import wrap_angle
from device.odometry.clues import Clues

TWIST_RAD = 0.2  # well over what a step twists the chest
WALKING_M_S = 0.3
STRAP_SIGMA_RAD, SWAY_SIGMA_RAD = 0.05, 0.02
STRAP_PRIOR_S, STRAP_MEMORY_S = 2.0, 20.0
REMEMBERED = 60


class Chest:
    def __init__(self, camera_rad: float) -> None:
        self._times_s, self._yaws_rad = deque([0.0], REMEMBERED), deque([camera_rad], REMEMBERED)
        self._strap_rad = self._walked_s = 0.0
        self.heading_rad = camera_rad

    @property
    def sigma_rad(self) -> float:
        return math.hypot(SWAY_SIGMA_RAD, STRAP_SIGMA_RAD * STRAP_PRIOR_S / (self._walked_s + STRAP_PRIOR_S))

    def update(self, now: Clues) -> None:
        time_s, yaw_rad = self._times_s[-1] + now.span_s, self._yaws_rad[-1] + now.turn_rad
        self._times_s.append(time_s)
        self._yaws_rad.append(yaw_rad)
        # Half a stride ago the twist was opposite, and a stride ago the same. This difference is blind to a steady
        # turn, so it adds no lag; one too large for any twist is the start or end of a turn, and is left alone.
        swing_rad = (yaw_rad + self._yaw_at(time_s - now.stride_s)) / 2 - self._yaw_at(time_s - now.stride_s / 2)
        chest_rad = yaw_rad - swing_rad / 2 * math.exp(-((swing_rad / TWIST_RAD) ** 4))
        askew_rad, speed_m_s = wrap_angle(cmath.phase(now.velocity) - chest_rad - self._strap_rad), abs(now.velocity)
        if speed_m_s > max(WALKING_M_S, 6 * now.velocity_sigma_m_s) and abs(askew_rad) < 0.35:
            self._walked_s = min(self._walked_s + now.span_s, STRAP_MEMORY_S)
            self._strap_rad += askew_rad * now.span_s / (self._walked_s + STRAP_PRIOR_S)
        self.heading_rad = chest_rad + self._strap_rad

    def _yaw_at(self, time_s: float) -> float:
        """For a time before the latest."""
        times_s, yaws_rad = self._times_s, self._yaws_rad
        if not (after := bisect(times_s, time_s)):
            return yaws_rad[0]
        share = (time_s - times_s[after - 1]) / (times_s[after] - times_s[after - 1])
        return yaws_rad[after - 1] + share * (yaws_rad[after] - yaws_rad[after - 1])
