"""Point-to-plane alignment of two depth images, which says in which directions it can be believed."""

import math
from dataclasses import dataclass

import cv2
import numba
import numpy as np

from device.geometry import Array, Transform, rigid
from device.hazards.kernel import kernel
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
    prior = np.diag([sigma_m**-2 * PATCHES_PER_SAMPLE] * 3 + [sigma_rad**-2 * PATCHES_PER_SAMPLE] * 3)
    slack_m, moved = min(sigma_m + LEVER_M * sigma_rad, 0.5), np.zeros(6)
    for _ in range(24):
        sums, matches, misfit = _accumulate(key.grid, lens, seen.rows, rotation, position, slack_m)
        if sums[0, 0] + sums[1, 1] + sums[2, 2] == 0:
            return None
        step = -cv2.solve(sums[:6] + prior, (sums[12] + prior @ moved)[:, None])[1].ravel()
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


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _accumulate(
    key: Array, lens: Array, seen: Array, turn: Array, shift: Array, slack_m: float
) -> tuple[Array, int, float]:
    """The normal matrix, the same across both images' normals, and the gradient; the matches and their misfit."""
    terms = np.empty((14, len(seen)))
    count, matches, misfit = _pair(key, lens, seen, turn, shift, slack_m, terms)
    sums, weighted = np.empty((13, 6)), np.empty(count)
    for row in range(6):  # long sums over the patches, which compile to vectors
        for pair in range(count):
            weighted[pair] = terms[13, pair] * terms[row, pair]
        for term in range(13):
            total = 0.0
            for pair in range(count):
                total += weighted[pair] * terms[term, pair]
            if term < 12:
                sums[term // 6 * 6 + row, term % 6] = total
            else:
                sums[12, row] = total
    return sums, matches, misfit / max(matches, 1)


@kernel
def _pair(
    key: Array, lens: Array, seen: Array, turn: Array, shift: Array, slack_m: float, terms: Array
) -> tuple[int, int, float]:
    """A column for each patch that lands on the key: the jacobians by its normal and by ours, the error, a weight."""
    count, matches, misfit = 0, 0, 0.0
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
        theirs = other[3], other[4], other[5]
        ours = (
            turn[0, 0] * patch[3] + turn[0, 1] * patch[4] + turn[0, 2] * patch[5],
            turn[1, 0] * patch[3] + turn[1, 1] * patch[4] + turn[1, 2] * patch[5],
            turn[2, 0] * patch[3] + turn[2, 1] * patch[4] + turn[2, 2] * patch[5],
        )
        facing = ours[0] * theirs[0] + ours[1] * theirs[1] + ours[2] * theirs[2]
        dx, dy, dz = x + shift[0] - other[0], y + shift[1] - other[1], z + shift[2] - other[2]
        if facing < 0.8 or dx * dx + dy * dy + dz * dz > (0.15 * other[2] + 2 * slack_m) ** 2:
            continue
        _write_jacobian(terms[:6, count], theirs, x, y, z)
        _write_jacobian(terms[6:12, count], ours, x, y, z)
        error = dx * theirs[0] + dy * theirs[1] + dz * theirs[2]
        variance = patch[6] * patch[6] + other[6] * other[6]
        terms[12, count] = error
        terms[13, count] = 1 / (variance * (1 + error * error / (6 * variance + slack_m * slack_m)) ** 2)
        count += 1
        if error * error < 9 * variance:
            matches += 1
            misfit += error * error / variance
    return count, matches, misfit


@kernel
def _write_jacobian(into: Array, normal: tuple[float, float, float], x: float, y: float, z: float) -> None:
    a, b, c = normal
    into[0], into[1], into[2] = a, b, c
    into[3], into[4], into[5] = y * c - z * b, z * a - x * c, x * b - y * a
