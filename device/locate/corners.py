"""Corners at several scales, spread over the whole image so that a plain wall's few marks are kept."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

LEVELS = 6  # each smaller than the last by the root of two
LEVEL_SHARES = (0.22, 0.24, 0.21, 0.16, 0.11, 0.06)
LEAST_STRENGTH = 1.5e-5  # just above a camera's noise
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
        corners = _spread(_peaks(np.asarray(image, np.uint8)), image.shape, round(share * count))
        # resize keeps the image's edges in place, and pyrDown the centre of its first pixel.
        offset = (math.sqrt(2) - 1) / 2 * (number % 2)
        levels.append(Level(np.asarray(image, np.uint8), corners, 2 ** (number / 2), offset))
    return levels


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _peaks(grey: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Column, row and strength of each corner, placed between pixels by a parabola.

    The strength is Shi and Tomasi's. Only the last eight rows of each step are held, so that they stay in the cache.
    """
    height, width = grey.shape
    products, strength = np.zeros((8, 3, width), np.float32), np.zeros((8, width), np.float32)
    sums, highest = np.zeros((3, width), np.float32), np.zeros((2, width), np.float32)
    peaks, count = np.empty((height * width // 4, 3), np.float32), 0
    for newest in range(1, height - 1):
        _multiply_gradients(grey[newest - 1], grey[newest], grey[newest + 1], products[newest & 7])
        _weaker_direction(
            products[(newest - 2) & 7],
            products[(newest - 1) & 7],
            products[newest & 7],
            sums,
            strength[(newest - 1) & 7],
        )
        row = newest - 3
        if row < BORDER_PX:
            continue
        above, middle, below = strength[(row - 1) & 7], strength[row & 7], strength[(row + 1) & 7]
        top, bottom, down, around = strength[(row - 2) & 7], strength[(row + 2) & 7], highest[0], highest[1]
        for x in range(width):
            down[x] = max(top[x], above[x], middle[x], below[x], bottom[x], np.float32(LEAST_STRENGTH))
        for x in range(width - 4):
            around[x + 2] = max(down[x], down[x + 1], down[x + 2], down[x + 3], down[x + 4])
        for x in range(BORDER_PX, width - BORDER_PX):
            here = middle[x]
            if here == around[x] and here > middle[x - 1] and here > above[x]:
                peaks[count, 0] = x + 0.5 * (middle[x + 1] - middle[x - 1]) / (2 * here - middle[x - 1] - middle[x + 1])
                peaks[count, 1] = row + 0.5 * (below[x] - above[x]) / (2 * here - above[x] - below[x])
                peaks[count, 2] = here
                count += 1
    return peaks[:count]


@njit(cache=True, nogil=True, fastmath=True)
def _multiply_gradients(
    above: NDArray[np.uint8], middle: NDArray[np.uint8], below: NDArray[np.uint8], products: NDArray[np.float32]
) -> None:
    unit = np.float32(1 / 765)
    for x in range(len(middle) - 2):
        across = (np.float32(middle[x + 2]) - np.float32(middle[x])) * unit
        down = (np.float32(below[x + 1]) - np.float32(above[x + 1])) * unit
        products[0, x + 1], products[1, x + 1], products[2, x + 1] = across * across, across * down, down * down


@njit(cache=True, nogil=True, fastmath=True)
def _weaker_direction(
    above: NDArray[np.float32],
    middle: NDArray[np.float32],
    below: NDArray[np.float32],
    sums: NDArray[np.float32],
    strength: NDArray[np.float32],
) -> None:
    """The lesser eigenvalue of the products, summed over three by three pixels."""
    for k in range(3):
        for x in range(len(strength)):
            sums[k, x] = above[k, x] + middle[k, x] + below[k, x]
    for x in range(len(strength) - 2):
        across = (sums[0, x] + sums[0, x + 1] + sums[0, x + 2]) * np.float32(0.5)
        mixed = sums[1, x] + sums[1, x + 1] + sums[1, x + 2]
        down = (sums[2, x] + sums[2, x + 1] + sums[2, x + 2]) * np.float32(0.5)
        strength[x + 1] = across + down - np.sqrt((across - down) * (across - down) + mixed * mixed)


def _spread(peaks: NDArray[np.float32], shape: tuple[int, ...], count: int) -> NDArray[np.float32]:
    """The best peaks, each marked down by the number of stronger ones in its cell."""
    cells = (peaks[:, 1] * (CELLS / shape[0])).astype(int) * CELLS + (peaks[:, 0] * (CELLS / shape[1])).astype(int)
    order = np.argsort(cells - peaks[:, 2] / 4)  # by cell and then by strength, which is under 2
    sizes = np.bincount(cells)
    rank = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
    merit = peaks[order, 2] / (1.0 + rank) ** 2
    return np.ascontiguousarray(peaks[order[np.argsort(-merit)[:count]], :2])
