"""The direction of travel, from a camera's poses alone."""

import math
from collections import deque

import numpy as np

from device.geometry import Array, Transform, wrap_angle
from firmware_bridge.readings import SECOND_NS

WINDOW_S, BASELINE_M, LEAST_TRAVEL_M = 2.5, 1.6, 0.15
SWAY_M, STRAIGHT_WITHIN_M = 0.03, 0.09
FACING_ERROR_RAD, GLANCE_RAD = math.radians(4), math.radians(14)


class Travel:
    def __init__(self) -> None:
        self._past: deque[tuple[int, float, float, float]] = deque(maxlen=256)  # time, x, y and facing

    def update(self, t_ns: int, world_from_camera: Transform) -> tuple[float, float]:
        """The heading and its likely error: along the last straight stretch walked, or else where the camera faces."""
        facing_rad = _facing_rad(world_from_camera)
        self._past.append((t_ns, world_from_camera[0, 3], world_from_camera[1, 3], facing_rad))
        while t_ns - self._past[0][0] > WINDOW_S * SECOND_NS:
            self._past.popleft()
        past = np.array(self._past)[::-1, 1:]
        away_m = np.hypot(*(past[:, :2] - past[0, :2]).T)
        past = past[: int(np.argmax(away_m > BASELINE_M)) + 1 if away_m.max() > BASELINE_M else len(past)]
        heading_rad, length_m, bend_m = _line_through(past[:, :2])
        while bend_m > STRAIGHT_WITHIN_M and length_m > 0.6 and len(past) > 3:  # a corner: use what came after it
            past = past[: len(past) * 3 // 4]
            heading_rad, length_m, bend_m = _line_through(past[:, :2])
        if length_m < LEAST_TRAVEL_M + 2 * bend_m:
            return facing_rad, FACING_ERROR_RAD
        error_rad = max(SWAY_M, bend_m) / length_m * (2 if length_m < 0.9 else 1)
        # Over the first step, sway hides the direction; a camera that faces about the same way knows it better.
        off_rad = wrap_angle(math.atan2(np.sin(past[:, 2]).sum(), np.cos(past[:, 2]).sum()) - heading_rad)
        if abs(off_rad) < min(1.2 * error_rad, GLANCE_RAD):
            heading_rad += off_rad * error_rad**2 / (error_rad**2 + FACING_ERROR_RAD**2)
            error_rad = min(error_rad, FACING_ERROR_RAD)
        return wrap_angle(heading_rad), error_rad


def _facing_rad(world_from_camera: Transform) -> float:
    forward, down = world_from_camera[:2, 2], world_from_camera[:2, 1]
    x, y = forward if np.hypot(*forward) > 0.2 else -down  # looking at the feet, ahead is the top of the image
    return math.atan2(y, x)


def _line_through(places: Array) -> tuple[float, float, float]:
    """The direction from the last of these places to the first, the length, and how far the worst lies off the line."""
    centred = places - places.mean(axis=0)
    x, y = (len(places) / 2 - np.arange(len(places))) @ centred
    heading_rad = math.atan2(y, x)
    cos, sin = math.cos(heading_rad), math.sin(heading_rad)
    return heading_rad, float((places[0] - places[-1]) @ (cos, sin)), float(np.abs(centred @ (-sin, cos)).max())
