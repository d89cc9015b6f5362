"""Which way the floor lies open, by what the camera has seen and with no site."""

import cv2
import numpy as np

from device.geometry import Array
from device.grid import Cell, Grid
from device.guide.room import FIRST_PACES_M, TOUCH_M
from device.guide.route import strip
from device.hazards.way import BLIND_M

ALONG_M = np.arange(0.4, 4.0, 0.1)
PASSABLE_M, ROOMY_M = 0.35, 0.9
STEPS_BERTH_M, FACED_M = 0.7, 2.5
SEEN_NEARBY_M = 0.35  # polish leaves gaps in the floor's readings


def faces_steps(live: Grid, position: Array, heading_rad: float) -> bool:
    way = live.sample(live.cells, strip(position, heading_rad, FACED_M, 2 * STEPS_BERTH_M, live.cell_m))
    return bool((way > Cell.OBSTACLE).any())


def faces_an_obstacle(live: Grid, position: Array, heading_rad: float) -> bool:
    """So near that a warning would come too late for someone who sets off."""
    way = live.sample(live.cells, strip(position, heading_rad, FIRST_PACES_M, 2 * TOUCH_M, live.cell_m))
    return bool((way == Cell.OBSTACLE).any())


class OpenWays:
    def __init__(self, live: Grid, position: Array) -> None:
        self._live, self._position = live, position
        is_step = (live.cells == Cell.DROP) | (live.cells == Cell.STAIRS_UP)
        self._room_m = np.minimum(self._away_m(live.cells > Cell.FREE), self._away_m(is_step) - STEPS_BERTH_M)
        self._is_floor = self._away_m(live.cells == Cell.FREE) < SEEN_NEARBY_M

    def worth_m(self, headings_rad: Array) -> Array:
        """For each heading, the metres of seen floor before anything is met, counting less where it is tight."""
        ways = np.column_stack([np.cos(headings_rad), np.sin(headings_rad)])
        points = self._position + ALONG_M[:, None, None] * ways
        room_m = self._live.sample(self._room_m, points)
        is_reached = np.minimum.accumulate(room_m, axis=0) > PASSABLE_M
        is_floor = self._live.sample(self._is_floor, points) > 0
        is_gap = ~is_floor & (np.logical_or.accumulate(is_floor, axis=0) | (ALONG_M > BLIND_M)[:, None])
        counted = is_reached & is_floor & ~np.logical_or.accumulate(is_gap, axis=0)
        return (counted * np.minimum(room_m / ROOMY_M, 1)).sum(axis=0) * (ALONG_M[1] - ALONG_M[0])

    def _away_m(self, mask: np.ndarray) -> Array:
        return np.asarray(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3), float) * self._live.cell_m
