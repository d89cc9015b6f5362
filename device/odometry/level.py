"""Level surfaces in a depth image: which way is up, and where the floor is."""

import math

import numpy as np

from device.geometry import Array
from device.odometry.surfels import NORMAL, POINT, SIGMA, Surfels

USUAL_UP = np.array([0.0, -math.cos(0.4), -math.sin(0.4)])  # of a camera that looks a little down
FEWEST_PATCHES = 40
FLOOR_BELOW_M = (0.8, 2.1)


def find_up(seen: Surfels) -> Array | None:
    """With nothing known: the normal that most patches share, among those that could be a floor or a table."""
    normals = seen.rows[:, NORMAL]
    normals = normals[normals @ USUAL_UP > math.cos(0.7)]
    if len(normals) < 2 * FEWEST_PATCHES:
        return None
    tried = normals[:: len(normals) // 60 + 1]
    return refine_up(seen, tried[np.argmax(np.sum(tried @ normals.T > math.cos(0.1), axis=1))])


def refine_up(seen: Surfels, up: Array) -> Array | None:
    """The mean normal of the patches that are nearly level."""
    for within_rad in (0.2, 0.12, 0.12):
        level = seen.rows.compress(seen.rows[:, NORMAL] @ up > math.cos(within_rad), axis=0)
        if len(level) < FEWEST_PATCHES:
            return None
        up = level[:, SIGMA] ** -1 @ level[:, NORMAL]
        up = up / math.hypot(*up)
    return up


def floor_point(seen: Surfels, up: Array, expected_below_m: float | None) -> Array | None:
    """The middle of the level floor in view, at the height expected or else where most of it lies. A ramp is none."""
    level = seen.rows.compress((seen.rows[:, NORMAL] @ up > 0.95) & (seen.rows[:, 2] < 4), axis=0)
    below_m = -level[:, POINT] @ up
    if expected_below_m is None:
        counts, edges = np.histogram(below_m, 26, FLOOR_BELOW_M)
        expected_below_m = float(edges[np.argmax(counts)]) + 0.025
    floor = level.compress(np.abs(below_m - expected_below_m) < 0.07, axis=0)
    if len(floor) < FEWEST_PATCHES:
        return None
    middle = floor.sum(axis=0) / len(floor)
    return middle[POINT] if middle[NORMAL] @ up > math.cos(0.04) * math.hypot(*middle[NORMAL]) else None
