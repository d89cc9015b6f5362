"""Tells level strides from stairs and ramps, so that height does not drift on a flat floor."""

import math

import numpy as np

from device.geometry import Array

LOWEST_STEP_M = 0.09  # risers are 0.10 m or more, and a measured rise is good to about 0.02 m
GENTLEST_RAMP = 1 / 30
LOWEST_RAMP_M = 0.13
FULL_STRIDE_M = 0.4  # shorter moves show neither the slope nor the usual error of a stride
LONGEST_STAIR_STRIDE_M = 1.7
MEMORY_STRIDES = 12


class Floor:
    """Learns from level strides what this sensor makes of a flat floor: a false slope, and the tilt of the sole."""

    def __init__(self) -> None:
        self._level_strides = 0
        self._false_slope = 0.0
        self._scatter = 0.022  # of the slope
        self._level_up: Array | None = None  # in the sensor's axes
        self._last_normal = np.array([0.0, 0.0, 1.0])
        self._ramp_strides = 0  # in a row, that looked like one ramp
        self._ramp_m = 0.0
        self._withheld_m = 0.0  # their rise, until there is no doubt

    def rise(self, measured: Array, world_from_sensor: Array) -> tuple[float, float]:
        """A stride's change of height and its deviation, from its measured displacement and the resting attitude."""
        length_m = math.hypot(measured[0], measured[1])
        rise_m = float(measured[2]) - self._false_slope * length_m
        deviation_m = math.hypot(0.008, self._scatter * length_m)
        if self._level_up is None:
            self._level_up = world_from_sensor[2].copy()
        normals = self._last_normal, world_from_sensor @ self._level_up
        self._last_normal = normals[1]
        caution = 2 if length_m > LONGEST_STAIR_STRIDE_M else 1  # fast strides err most, and few are taken on stairs
        step_m = caution * max(LOWEST_STEP_M, 3.5 * deviation_m)
        sloping = length_m > FULL_STRIDE_M and any(_sole_agrees(measured, rise_m, normal) for normal in normals)
        if not sloping or rise_m * self._ramp_m < 0:
            self._ramp_strides, self._ramp_m, self._withheld_m = 0, 0.0, 0.0
        if sloping:
            self._ramp_strides += 1
            self._ramp_m += rise_m
            self._withheld_m += rise_m
            sure_m = caution * max(LOWEST_RAMP_M, 3.5 * deviation_m * math.sqrt(self._ramp_strides))
            if abs(self._ramp_m) > sure_m or abs(rise_m) > step_m:
                rise_m, self._withheld_m = self._withheld_m, 0.0
                return rise_m, deviation_m
            return 0.0, max(deviation_m, abs(rise_m))
        if abs(rise_m) > step_m:
            return rise_m, deviation_m
        if length_m > FULL_STRIDE_M:
            self._level_strides = min(self._level_strides + 1, MEMORY_STRIDES)
            slope = rise_m / max(length_m, 1.0)
            self._false_slope += slope / (self._level_strides + 1)
            self._scatter = math.sqrt(self._scatter**2 + (slope**2 - self._scatter**2) / MEMORY_STRIDES)
            self._level_up += (world_from_sensor[2] - self._level_up) / self._level_strides
        return 0.0, max(0.005, abs(rise_m) / 2)


def _sole_agrees(measured: Array, rise_m: float, normal: Array) -> bool:
    """A gentle ramp rises little more than a stride's error, but it also tilts the sole by the same slope."""
    sole_rise_m = -float(normal[0] * measured[0] + normal[1] * measured[1])
    return abs(sole_rise_m) > GENTLEST_RAMP * math.hypot(measured[0], measured[1]) and 0.4 < rise_m / sole_rise_m < 2
