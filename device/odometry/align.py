"""Point-to-plane alignment of two depth images, which says in which directions it can be believed."""

import math
from dataclasses import dataclass

import cv2
import numba
import numpy as np

from device.geometry import Array, Transform, rigid
from device.odometry.surfels import Surfels

FEWEST_MATCHES = 60
LEVER_M = 2.5  # a typical range, which puts turns and shifts on one scale
PATCHES_PER_SAMPLE = 6  # neighbouring patches share pixels and errors
LEAST_SHARE = 5e-4  # of the information, below which a direction is unobserved
_UNITS = np.repeat([1.0, 1 / LEVER_M], 3)


@dataclass(frozen=True, slots=True)
class Alignment:
    """Errors are a shift and then a turn of the camera about its own centre, both in the key's axes.

    Each row of `directions` is one combination of those six that was measured, with its standard deviation.
    A blank corridor gives five rows, and a bare floor three; in the others the pose means nothing.
    """

    key_from_camera: Transform
    directions: Array
    sigmas: Array
    overlap: float  # the share of the image's patches that lie on the key's


def align(
    key: Surfels, seen: Surfels, key_from_camera: Transform, sigma_m: float = 0.15, sigma_rad: float = 0.15
) -> Alignment | None:
    """Refine a guess that has these standard deviations. None if the images do not fit together near it."""
    optics = key.intrinsics
    lens = np.array([optics.fx, optics.fy, optics.cx + 0.5, optics.cy + 0.5]) / key.cell_px
    rotation, position = key_from_camera[:3, :3].copy(), key_from_camera[:3, 3].copy()
    prior = np.diag(np.repeat([sigma_m**-2, sigma_rad**-2], 3) * PATCHES_PER_SAMPLE)
    slack_m, moved = min(sigma_m + LEVER_M * sigma_rad, 0.5), np.zeros(6)
    for _ in range(24):
        sums, matches, misfit = _accumulate(key.grid, lens, seen.rows, rotation, position, slack_m)
        if sums[0, 0] + sums[1, 1] + sums[2, 2] == 0:
            return None
        step = -np.linalg.solve(sums[:6] + prior, sums[12] + prior @ moved)
        moved += step
        position += step[:3]
        rotation = cv2.Rodrigues(step[3:])[0] @ rotation
        step_m = math.hypot(*(step / _UNITS).tolist())
        if slack_m < 0.01 and step_m < 0.002:
            break
        slack_m = min(slack_m * 0.8, max(slack_m * 0.3, 2 * step_m))
    if matches < max(FEWEST_MATCHES, 0.15 * len(seen.rows)):
        return None
    # Noisy normals seem to measure every direction. Those of two images agree only where the shape is real.
    claimed, vectors = np.linalg.eigh(sums[:6] * _UNITS * _UNITS[:, None])
    directions = vectors.T * _UNITS
    agreed = np.sum(directions @ sums[6:12] * directions, axis=1)
    real = (agreed > 0.6 * claimed) & (agreed > LEAST_SHARE * claimed[-1])
    sigmas = np.sqrt(PATCHES_PER_SAMPLE * max(misfit, 0.3) / agreed[real])
    return Alignment(rigid(rotation, position), vectors.T[real] / _UNITS, sigmas, matches / len(seen.rows))


@numba.njit(cache=True, fastmath=True)
def _accumulate(
    key: Array, lens: Array, seen: Array, turn: Array, shift: Array, slack_m: float
) -> tuple[Array, int, float]:
    """The normal matrix, the same across both images' normals, and the gradient; the matches and their misfit."""
    sums, ours, theirs = np.zeros((13, 6)), np.zeros(6), np.zeros(6)
    matches, misfit = 0, 0.0
    for index in range(len(seen)):
        patch = seen[index]
        x = turn[0, 0] * patch[0] + turn[0, 1] * patch[1] + turn[0, 2] * patch[2]
        y = turn[1, 0] * patch[0] + turn[1, 1] * patch[1] + turn[1, 2] * patch[2]
        z = turn[2, 0] * patch[0] + turn[2, 1] * patch[1] + turn[2, 2] * patch[2]
        if z + shift[2] < 0.1:
            continue
        u, v = lens[0] * (x + shift[0]) / (z + shift[2]) + lens[2], lens[1] * (y + shift[1]) / (z + shift[2]) + lens[3]
        if not (0 <= u < key.shape[1] and 0 <= v < key.shape[0]):
            continue
        other = key[int(v), int(u)]
        if other[6] == 0:
            continue
        facing = 0.0
        for axis in range(3):
            ours[axis] = turn[axis, 0] * patch[3] + turn[axis, 1] * patch[4] + turn[axis, 2] * patch[5]
            theirs[axis] = other[3 + axis]
            facing += ours[axis] * theirs[axis]
        dx, dy, dz = x + shift[0] - other[0], y + shift[1] - other[1], z + shift[2] - other[2]
        if facing < 0.8 or dx * dx + dy * dy + dz * dz > (0.15 * other[2] + 2 * slack_m) ** 2:
            continue
        for normal in (ours, theirs):
            normal[3] = y * normal[2] - z * normal[1]
            normal[4] = z * normal[0] - x * normal[2]
            normal[5] = x * normal[1] - y * normal[0]
        error = dx * theirs[0] + dy * theirs[1] + dz * theirs[2]
        variance = patch[6] * patch[6] + other[6] * other[6]
        weight = 1 / (variance * (1 + error * error / (6 * variance + slack_m * slack_m)) ** 2)
        if error * error < 9 * variance:
            matches += 1
            misfit += error * error / variance
        for row in range(6):
            sums[12, row] += weight * theirs[row] * error
            for column in range(6):
                sums[row, column] += weight * theirs[row] * theirs[column]
                sums[6 + row, column] += weight * theirs[row] * ours[column]
    return sums, matches, misfit / max(matches, 1)
