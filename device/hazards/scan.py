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

    points: NDArray[np.float32]  # 3 x pixels: x, y and z
    bins: NDArray[np.int32]  # for each pixel; -1 where it has no reading in range
    starts: NDArray[np.int32]  # bin b holds heights[starts[b] : starts[b + 1]]
    heights: NDArray[np.float32]  # z of the points that are low enough to be ground


def scan_of(view: View) -> Scan:
    pixels = view.depth_m.size
    scan = Scan(
        np.empty((3, pixels), np.float32),
        np.empty(pixels, np.int32),
        np.zeros(RINGS * SECTORS + 2, np.int32),
        np.empty(pixels, np.float32),
    )
    np.matmul(view.rotation[:, :2].astype(np.float32), view.rays, out=scan.points)
    _sort_points(view, view.depth_m.ravel(), scan)
    return scan


def flat_patches(scan: Scan, noise_per_m: float) -> Array:
    """The bins that hold one level surface, nearest first: a row of x, y, z, range and spread in height for each."""
    patches = np.empty((RINGS * SECTORS, 5))
    return patches[: _find_flat(scan, noise_per_m, BIN_CENTRES, patches)]


@kernel
def bin_at(x: float, y: float) -> int:
    """Sectors are equal steps round a diamond, which needs no arc tangent. Beyond RANGE_M the answer is -1."""
    east, north, one = np.float32(x), np.float32(y), np.float32(1)  # single precision, for wider vectors
    ring = np.int32(math.sqrt(east * east + north * north) * np.float32(1 / RING_M))
    rise = north / (abs(east) + abs(north) + np.float32(1e-6))
    quarters = one + rise if east >= 0 else np.float32(3) - rise
    sector = min(np.int32(quarters * np.float32(SECTORS / 4)), np.int32(SECTORS - 1))
    return int(ring * SECTORS + sector) if 0 <= ring < RINGS else -1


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
def _sort_points(view: View, depth_m: NDArray[np.float32], scan: Scan) -> None:
    """Finish the points, which come as their rays' turned right and down parts, and bin them by a counting sort."""
    points, bins, starts, heights = scan
    for axis in range(3):
        along, forward = points[axis], np.float32(view.rotation[axis, 2])
        for pixel in range(len(bins)):
            along[pixel] = (along[pixel] + forward) * depth_m[pixel]
    xs, ys, zs = points[0], points[1], points[2]
    for pixel in range(len(bins)):
        number = bin_at(xs[pixel], ys[pixel])
        bins[pixel] = number if depth_m[pixel] > 0 else -1
    for pixel in range(len(bins)):
        if bins[pixel] >= 0 and zs[pixel] < -BELOW_CAMERA_M:
            starts[bins[pixel] + 2] += 1
    for number in range(2, len(starts)):
        starts[number] += starts[number - 1]
    for pixel in range(len(bins)):
        if bins[pixel] >= 0 and zs[pixel] < -BELOW_CAMERA_M:
            heights[starts[bins[pixel] + 1]] = zs[pixel]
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
