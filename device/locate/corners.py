"""Corners at several scales, spread over the whole image so that a plain wall's few marks are kept."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

LEVELS = 6  # each smaller than the last by the root of two
LEVEL_SHARES = (0.22, 0.24, 0.21, 0.16, 0.11, 0.06)
LEAST_STRENGTH = 1.5e-5  # of cornerMinEigenVal; just above a camera's noise
BORDER_PX = 4
CELLS = 6  # across and down


@dataclass(frozen=True, slots=True)
class Level:
    grey: NDArray[np.uint8]
    corners: NDArray[np.float32]  # column and row in this level, strongest first
    scale: float  # full-size pixels to one of this level
    offset: float

    @property
    def full_size_corners(self) -> NDArray[np.float32]:
        return self.corners * np.float32(self.scale) + np.float32(self.offset)


def find_corners(grey: NDArray[np.uint8], count: int) -> list[Level]:
    """At most `count` corners, in the levels of the image's pyramid."""
    smooth = cv2.GaussianBlur(grey, (5, 5), 0.9)
    images = [smooth, cv2.resize(cv2.GaussianBlur(grey, (7, 7), 1.2), None, fx=0.5**0.5, fy=0.5**0.5)]
    while len(images) < LEVELS:
        images.append(cv2.pyrDown(images[-2]))
    levels = []
    for number, (image, share) in enumerate(zip(images, LEVEL_SHARES, strict=True)):
        corners = _spread(_peaks(cv2.cornerMinEigenVal(image, 3)), image.shape, round(share * count))
        # resize keeps the image's edges in place, and pyrDown the centre of its first pixel.
        offset = (math.sqrt(2) - 1) / 2 * (number % 2)
        levels.append(Level(np.asarray(image, np.uint8), corners, 2 ** (number / 2), offset))
    return levels


def _peaks(strength: cv2.typing.MatLike) -> NDArray[np.float32]:
    return _refine_peaks(strength, cv2.dilate(strength, np.ones((5, 5), np.uint8)))


@njit(cache=True)
def _refine_peaks(strength: NDArray[np.float32], highest: NDArray[np.float32]) -> NDArray[np.float32]:
    """Column, row and strength of each local maximum, placed between pixels by a parabola."""
    height, width = strength.shape
    peaks, count = np.empty((height * width // 4, 3), np.float32), 0
    for row in range(BORDER_PX, height - BORDER_PX):
        for column in range(BORDER_PX, width - BORDER_PX):
            here = strength[row, column]
            if here < highest[row, column] or here < LEAST_STRENGTH:
                continue
            left, right = strength[row, column - 1], strength[row, column + 1]
            above, below = strength[row - 1, column], strength[row + 1, column]
            if here > left and here > above:
                peaks[count, 0] = column + 0.5 * (right - left) / (2 * here - left - right)
                peaks[count, 1] = row + 0.5 * (below - above) / (2 * here - above - below)
                peaks[count, 2] = here
                count += 1
    return peaks[:count]


def _spread(peaks: NDArray[np.float32], shape: tuple[int, ...], count: int) -> NDArray[np.float32]:
    """The best peaks, each marked down by the number of stronger ones in its cell."""
    cells = (peaks[:, 1] * (CELLS / shape[0])).astype(int) * CELLS + (peaks[:, 0] * (CELLS / shape[1])).astype(int)
    order = np.lexsort((-peaks[:, 2], cells))
    rank = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    merit = peaks[order, 2] / (1.0 + rank) ** 2
    return np.ascontiguousarray(peaks[order[np.argsort(-merit, kind="stable")[:count]], :2])
