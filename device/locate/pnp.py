"""A camera's pose from matches between corners and 3D points, most of which may be wrong.

A corner is a row as in `Sight.corners`. A point is a row: x, y, z in the site, and its range from its keyframe.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array, Transform

ROUGH_PX = 3.0  # at the corner's own level
ROUGH_RAD = 0.006
UP_COSINE = math.cos(math.radians(12))


def sample_consensus(corners: Array, points: Array, up_in_camera: Array | None, rounds: int) -> tuple[Transform, int]:
    """The `camera_from_site` that most matches agree with, and how many do. The likeliest matches come first."""
    camera_from_site = np.eye(4)
    if len(corners) < 4:
        return camera_from_site, 0
    # Early rounds draw from the best matches alone.
    reach = np.minimum(len(corners), 8 + np.arange(rounds) * (2 * len(corners) / rounds))
    samples = (np.random.default_rng(0).random((rounds, 3)) * reach[:, None]).astype(np.int64)
    up = np.zeros(3) if up_in_camera is None else np.array(up_in_camera, float)
    return camera_from_site, _search(corners, points, samples, up, camera_from_site)


@njit(cache=True, nogil=True, error_model="numpy")
def _search(corners: Array, points: Array, samples: NDArray[np.int64], up: Array, best: Transform) -> int:
    pose, near, far = np.zeros((4, 4)), np.empty((3, 3)), np.empty((3, 3))
    agreeing, most, needed = np.empty(len(corners), np.bool_), 0, 1e9
    for turn in range(len(samples)):
        if turn > needed:
            break
        if not _place_triangle(corners, points, samples[turn], near, far):
            continue
        _align(near, far, pose)
        upness = pose[0, 2] * up[0] + pose[1, 2] * up[1] + pose[2, 2] * up[2]
        if upness != 0 and upness < UP_COSINE:
            continue
        count = mark_agreeing(corners, points, pose, agreeing)
        if count > most:
            most, needed = count, 20 + 12 * (len(corners) / count) ** 3
            for i in range(3):
                for j in range(4):
                    best[i, j] = pose[i, j]
    return most


@njit(cache=True, nogil=True, error_model="numpy")
def mark_agreeing(corners: Array, points: Array, camera_from_site: Transform, agreeing: NDArray[np.bool_]) -> int:
    """Mark and count the matches that a rough pose explains, in the image and in depth."""
    count = 0
    for n in range(len(corners)):
        x, y, z = moved(camera_from_site, points[n, 0], points[n, 1], points[n, 2])
        reach, depth = (ROUGH_PX * corners[n, 2] + ROUGH_RAD) * z, corners[n, 3]
        in_image = (x - corners[n, 0] * z) ** 2 + (y - corners[n, 1] * z) ** 2 < reach**2
        agreeing[n] = in_image and z > 0.1 and (depth == 0 or abs(z - depth) < 0.1 + 0.12 * depth)
        count += agreeing[n]
    return count


@njit(cache=True, nogil=True, inline="always")
def moved(a_from_b: Transform, x: float, y: float, z: float) -> tuple[float, float, float]:
    return (
        a_from_b[0, 0] * x + a_from_b[0, 1] * y + a_from_b[0, 2] * z + a_from_b[0, 3],
        a_from_b[1, 0] * x + a_from_b[1, 1] * y + a_from_b[1, 2] * z + a_from_b[1, 3],
        a_from_b[2, 0] * x + a_from_b[2, 1] * y + a_from_b[2, 2] * z + a_from_b[2, 3],
    )


@njit(cache=True, nogil=True, error_model="numpy")
def _place_triangle(corners: Array, points: Array, sample: NDArray[np.int64], near: Array, far: Array) -> bool:
    """The three-point problem: slide three points along their rays until they form the site's triangle.

    Newton's method starts from the live depths, or else from the keyframe's ranges, and so finds the one root
    of the four that is worth testing. `near` gets the triangle in the camera's frame and `far` in the site's.
    """
    for i in range(3):
        near[i, 0], near[i, 1], near[i, 2] = corners[sample[i], 0], corners[sample[i], 1], 1.0
        for j in range(3):
            far[i, j] = points[sample[i], j]
    ab, bc, ca = _squared_gap(far, 0, 1), _squared_gap(far, 1, 2), _squared_gap(far, 2, 0)
    if min(ab, bc, ca) < 0.002:
        return False
    a, b, c = corners[sample[0], 3], corners[sample[1], 3], corners[sample[2], 3]
    measured = min(a, b, c) > 0
    if not measured:
        a, b, c = points[sample[0], 3], points[sample[1], 3], points[sample[2], 3]
    aa, bb, cc = _dot(near, 0, 0), _dot(near, 1, 1), _dot(near, 2, 2)
    cos_ab, cos_bc, cos_ca = _dot(near, 0, 1), _dot(near, 1, 2), _dot(near, 2, 0)
    for step in range(10):
        f = a * a * aa + b * b * bb - 2 * a * b * cos_ab - ab
        g = b * b * bb + c * c * cc - 2 * b * c * cos_bc - bc
        h = c * c * cc + a * a * aa - 2 * c * a * cos_ca - ca
        misfit = max(abs(f) / ab, abs(g) / bc, abs(h) / ca)
        if measured and step == 0 and misfit > 0.7:
            return False
        if misfit < 1e-4:
            for j in range(3):
                near[0, j], near[1, j], near[2, j] = a * near[0, j], b * near[1, j], c * near[2, j]
            return min(a, b, c) > 0
        f_a, f_b = a * aa - b * cos_ab, b * bb - a * cos_ab
        g_b, g_c = b * bb - c * cos_bc, c * cc - b * cos_bc
        h_c, h_a = c * cc - a * cos_ca, a * aa - c * cos_ca
        determinant = 2 * (f_a * g_b * h_c + f_b * g_c * h_a)
        a -= (f * g_b * h_c - f_b * g * h_c + f_b * g_c * h) / determinant
        b -= (g * h_c * f_a - g_c * h * f_a + g_c * h_a * f) / determinant
        c -= (h * f_a * g_b - h_a * f * g_b + h_a * f_b * g) / determinant
    return False


@njit(cache=True, nogil=True)
def _dot(rows: Array, i: int, j: int) -> float:
    return rows[i, 0] * rows[j, 0] + rows[i, 1] * rows[j, 1] + rows[i, 2] * rows[j, 2]


@njit(cache=True, nogil=True)
def _squared_gap(rows: Array, i: int, j: int) -> float:
    return _dot(rows, i, i) + _dot(rows, j, j) - 2 * _dot(rows, i, j)


@njit(cache=True, nogil=True, error_model="numpy")
def _align(near: Array, far: Array, near_from_far: Transform) -> None:
    """The motion that lays one triangle on its twin."""
    ours, theirs = _axes(near), _axes(far)
    for i in range(3):
        near_from_far[i, 3] = near[0, i]
        for j in range(3):
            turn = ours[i] * theirs[j] + ours[3 + i] * theirs[3 + j] + ours[6 + i] * theirs[6 + j]
            near_from_far[i, j] = turn
            near_from_far[i, 3] -= turn * far[0, j]


@njit(cache=True, nogil=True, error_model="numpy")
def _axes(triangle: Array) -> tuple[float, ...]:
    """Three unit vectors, end to end: along the first side, normal to the triangle, and across both."""
    ax, ay, az = triangle[1, 0] - triangle[0, 0], triangle[1, 1] - triangle[0, 1], triangle[1, 2] - triangle[0, 2]
    bx, by, bz = triangle[2, 0] - triangle[0, 0], triangle[2, 1] - triangle[0, 1], triangle[2, 2] - triangle[0, 2]
    nx, ny, nz = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    side, area = math.sqrt(ax * ax + ay * ay + az * az), math.sqrt(nx * nx + ny * ny + nz * nz)
    ax, ay, az, nx, ny, nz = ax / side, ay / side, az / side, nx / area, ny / area, nz / area
    return ax, ay, az, nx, ny, nz, ay * nz - az * ny, az * nx - ax * nz, ax * ny - ay * nx
