"""Telling a drop from a reflection, when a ray returns from below the floor's level.

Most tests take the floor map's records, and the ray by where it crosses the floor: cell (i, j), at (x, y, z) from the
camera. Its reading lies `stretch` times as far.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from device.hazards.kernel import kernel
from device.hazards.view import View, project

STRIDE_M, STRIDE_CELLS = 0.1, 2
EDGE_CELLS, BROAD_CELLS = 3, 7  # the floor's edge, which jitters; more floor than a stray sliver
ISLAND_SHARE = 0.45  # of the image, both ways
SEAM_PIXELS, BEHIND_SHARE, CLEAR_M = 2, 0.8, 0.08
FOOT_PIXELS = 8
SHIN_M = 0.25
FRESH_M = 2.0  # floor seen longer ago than this may have drifted over a real edge


def on_islands(view: View, heights_m: NDArray[np.float32], pixels: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Which of these pixels lie in a small patch of readings that is joined to nothing, as a lamp's image in polish is.

    A drop is joined to the floor's near edge, or to a wall. `heights_m` are above the floor, for each pixel.
    """
    bridged = cv2.dilate((view.depth_m > 0).view(np.uint8), np.ones((2, 2), np.uint8)) > 0  # over a stereo shadow
    seams = _seams(view.depth_m, heights_m)
    _, patches, boxes, _ = cv2.connectedComponentsWithStats((bridged & ~seams).view(np.uint8), connectivity=4)
    shares = np.asarray(boxes)[:, [cv2.CC_STAT_HEIGHT, cv2.CC_STAT_WIDTH]] / view.depth_m.shape
    is_island = (shares.max(axis=1) < ISLAND_SHARE).take(np.asarray(patches, np.int32))
    is_mainland = bridged & ~seams & ~is_island & (heights_m < -CLEAR_M)
    is_island |= seams & (cv2.dilate(is_mainland.view(np.uint8), np.ones((2 * SEAM_PIXELS + 3,) * 2, np.uint8)) == 0)
    return is_island.ravel()[pixels]


def _seams(depth_m: NDArray[np.float32], heights_m: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Where sunken readings only pass behind something that stands on the floor, or behind floor that is further on."""
    around = np.ones((2 * SEAM_PIXELS + 1,) * 2, np.uint8)
    above = around * (np.arange(len(around)) < SEAM_PIXELS)[:, None]
    above[:, np.arange(len(around)) != SEAM_PIXELS] = 0
    not_sunken_m = np.where((depth_m > 0) & (heights_m > -CLEAR_M), depth_m, np.float32(np.inf))
    # The foot of a wall is no higher than the floor's noise, so it is known by what is just above it.
    raised = ((depth_m > 0) & (heights_m > CLEAR_M)).view(np.uint8)
    standing = cv2.dilate(raised, np.ones((FOOT_PIXELS, 1), np.uint8), anchor=(0, FOOT_PIXELS - 1))
    nearest_m = np.minimum(
        cv2.erode(np.where(standing, not_sunken_m, np.float32(np.inf)), around), cv2.erode(not_sunken_m, above)
    )
    is_behind = (heights_m < -CLEAR_M) & (nearest_m < BEHIND_SHARE * depth_m)
    return cv2.dilate(is_behind.view(np.uint8), np.ones((3, 3), np.uint8)) > 0


@kernel
def passes_under_floor(records: NDArray, i: int, j: int, x: float, y: float, beyond_m: float, walked_m: float) -> bool:
    """Whether floor has been seen over the ray's next `beyond_m`. No light comes from under solid floor."""
    per_m, covered = STRIDE_CELLS / (math.sqrt(x * x + y * y) + 1e-6), 0
    for step in range(2, min(int(beyond_m / STRIDE_M), 25)):
        over_i, over_j = int(i + 0.5 + step * x * per_m), int(j + 0.5 + step * y * per_m)
        if 0 <= over_i < records.shape[0] and 0 <= over_j < records.shape[1]:
            over = records[over_i, over_j]
            covered += over.floor_s > 0 and walked_m - over.seen_walked_m < FRESH_M
    return covered >= 2


@kernel
def passes_under_wall(view: View, x: float, y: float, z: float, stretch: float, noise_m: float) -> bool:
    """Whether something stands on the floor's level between the ray's crossing and its reading."""
    row, column, behind_m = project(view, x * stretch, y * stretch, z + SHIN_M)
    if behind_m < 0:
        return True  # at the very edge of the view, where there is no telling
    return _readings_between(view, row, column, behind_m / stretch - 0.4, behind_m - 0.3 - 3 * noise_m) >= 6


@kernel
def has_twin(view: View, x: float, y: float, z: float, stretch: float, noise_m: float) -> bool:
    """Whether the reading could be the image of something above the floor. A stairwell's wall could; a tread not."""
    row, column, twin_m = project(view, x * stretch, y * stretch, z * (2 - stretch))
    return twin_m < 0 or _readings_between(view, row, column, 0.0, twin_m + 0.08 + 3 * noise_m) > 0


@kernel
def edge_watched_m(records: NDArray, i: int, j: int, x: float, y: float, walked_m: float) -> float:
    """For how much walking the floor has ended where it now does, on the way back from this cell; -1 if it is unseen.

    A real edge stays put. Polish turns into a mirror at a certain slant, so its edge keeps ahead of the wearer.
    """
    range_m = math.sqrt(x * x + y * y) + 1e-6
    watched_m, cells = 0.0, 0
    for step in range(int(range_m / STRIDE_M * STRIDE_CELLS)):
        cell = records[int(i + 0.5 - step * x / range_m), int(j + 0.5 - step * y / range_m)]
        if cell.floor_s == 0:
            watched_m, cells = 0.0, 0
            continue
        cells += 1
        if cells <= EDGE_CELLS:
            watched_m = max(watched_m, walked_m - cell.floor_since_m)
        elif cells == BROAD_CELLS:
            return watched_m
    return -1.0


@kernel
def _readings_between(view: View, row: int, column: int, least_m: float, most_m: float) -> int:
    """Of the nine round this pixel."""
    count = 0
    for down in range(-1, 2):
        for across in range(-1, 2):
            count += max(least_m, 0.0) < view.depth_m[row + down, column + across] < most_m
    return count
