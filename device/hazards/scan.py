"""A view's points, sorted into sectors and rings round the camera, so that the ground can be followed outwards."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from device.hazards.kernel import kernel
from device.hazards.view import View

SECTORS, RINGS, RING_M = 96, 46, 0.1
RANGE_M = RINGS * RING_M
BELOW_CAMERA_M = 0.25  # nothing higher can be ground


class Scan(NamedTuple):
    """Coordinates are from the camera, along odom's axes. A bin's number is `ring * SECTORS + sector`."""

    points: NDArray[np.float32]  # x, y, z for each pixel
    bins: NDArray[np.int32]  # for each pixel; -1 where it has no reading in range
    starts: NDArray[np.int32]  # bin b holds heights[starts[b] : starts[b + 1]]
    heights: NDArray[np.float32]  # z of the points that are low enough to be ground


def scan_of(view: View) -> Scan:
    pixels = view.depth_m.size
    scan = Scan(
        np.empty((pixels, 3), np.float32),
        np.full(pixels, -1, np.int32),
        np.zeros(RINGS * SECTORS + 2, np.int32),
        np.empty(pixels, np.float32),
    )
    _sort_points(view, scan)
    return scan


def flat_patches(scan: Scan, noise_per_m: float) -> Array:
    """The bins that hold one level surface, nearest first: a row of x, y, z, range and spread in height for each."""
    patches = np.empty((RINGS * SECTORS, 5))
    return patches[: _find_flat(scan, noise_per_m, BIN_CENTRES, patches)]


@kernel
def bin_at(x: float, y: float) -> int:
    """Sectors are equal steps round a diamond, which needs no arc tangent. Beyond RANGE_M the answer is -1."""
    ring = int(math.sqrt(x * x + y * y) * (1 / RING_M))
    rise = y / (abs(x) + abs(y) + 1e-6)
    quarters = 1 + rise if x >= 0 else 3 - rise
    return ring * SECTORS + min(int(quarters * (SECTORS / 4)), SECTORS - 1) if ring < RINGS else -1


@kernel
def height_noise_m(noise_per_m: float, range_m: float, below_m: float) -> float:
    """Depth noise grows with the square of depth and lies along the ray, so this much of it is vertical."""
    return noise_per_m * math.sqrt(range_m * range_m + below_m * below_m) * abs(below_m)


def _bin_centres() -> Array:
    quarters = (np.arange(SECTORS) + 0.5) * 4 / SECTORS
    rise = np.where(quarters < 2, quarters - 1, 3 - quarters)
    bearings = np.stack([np.where(quarters < 2, 1, -1) * (1 - np.abs(rise)), rise], axis=1)
    bearings /= np.linalg.norm(bearings, axis=1, keepdims=True)
    return (((np.arange(RINGS) + 0.5) * RING_M)[:, None, None] * bearings).reshape(-1, 2)


BIN_CENTRES = _bin_centres()


@kernel
def _sort_points(view: View, scan: Scan) -> None:
    points, bins, starts, heights = scan
    turn, (rows, columns), per_column = view.rotation, view.depth_m.shape, 1 / view.fx
    for row in range(rows):
        down = (row - view.cy) / view.fy
        for column in range(columns):
            depth_m, pixel, right = view.depth_m[row, column], row * columns + column, (column - view.cx) * per_column
            if depth_m > 0:
                x = depth_m * (turn[0, 0] * right + turn[0, 1] * down + turn[0, 2])
                y = depth_m * (turn[1, 0] * right + turn[1, 1] * down + turn[1, 2])
                points[pixel, 0], points[pixel, 1] = x, y
                points[pixel, 2] = depth_m * (turn[2, 0] * right + turn[2, 1] * down + turn[2, 2])
                bins[pixel] = bin_at(x, y)
                if bins[pixel] >= 0 and points[pixel, 2] < -BELOW_CAMERA_M:
                    starts[bins[pixel] + 2] += 1
    for number in range(2, len(starts)):
        starts[number] += starts[number - 1]
    for pixel in range(len(bins)):
        if bins[pixel] >= 0 and points[pixel, 2] < -BELOW_CAMERA_M:
            heights[starts[bins[pixel] + 1]] = points[pixel, 2]
            starts[bins[pixel] + 1] += 1


@kernel
def _find_flat(scan: Scan, noise_per_m: float, centres: Array, patches: Array) -> int:
    found = 0
    for number in range(RINGS * SECTORS):
        count, total, squares = scan.starts[number + 1] - scan.starts[number], 0.0, 0.0
        if count < 3:
            continue
        for index in range(scan.starts[number], scan.starts[number + 1]):
            height_m = float(scan.heights[index])
            total += height_m
            squares += height_m * height_m
        mean, range_m = total / count, (number // SECTORS + 0.5) * RING_M
        spread = math.sqrt(max(squares / count - mean * mean, 0.0) * count / (count - 1))
        if spread < 0.012 + 1.8 * height_noise_m(noise_per_m, range_m, mean):
            patches[found, 0], patches[found, 1] = centres[number, 0], centres[number, 1]
            patches[found, 2], patches[found, 3], patches[found, 4] = mean, range_m, spread
            found += 1
    return found
