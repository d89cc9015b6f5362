"""Robust least squares on a pose, in the image and in depth together, with the uncertainty that is left."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array, Transform, rigid
from device.locate.pnp import moved

CORNER_SIGMA_PX = 0.7  # at the corner's own level
SURVEY_SIGMA_M = 0.004  # how far keyframes disagree about a point
INLIER_SIGMAS = 3.2
_DAMPING = 1e-3 * np.eye(6)


@dataclass(frozen=True, slots=True)
class Solution:
    camera_from_site: Transform
    inliers: NDArray[np.bool_]
    sigma_m: float  # along the worst axis, were the matches' errors independent
    sigma_rad: float
    information: Array  # the inverse covariance of a shift and then a turn, in the camera's frame


def refine(corners: Array, points: Array, camera_from_site: Transform) -> Solution:
    """Rows are as in `pnp`. The pose must already be roughly right."""
    squared_sigmas = np.empty(len(corners))
    for softness in (4.0, 2.0, 1.5, 1.5):
        normal = _normal_equations(corners, points, camera_from_site, softness, squared_sigmas)
        information = normal[:6, :6] + _DAMPING
        covariance = np.linalg.inv(information)
        step = covariance @ normal[:6, 6]
        camera_from_site = rigid(cv2.Rodrigues(step[3:])[0], step[:3]) @ camera_from_site
    # Callers feed one answer into the next guess, which would let rounding errors grow.
    camera_from_site[:3, :3] = cv2.Rodrigues(cv2.Rodrigues(camera_from_site[:3, :3])[0])[0]
    sigma_m, sigma_rad = np.sqrt(np.linalg.eigvalsh([covariance[:3, :3], covariance[3:, 3:]])[:, -1])
    return Solution(camera_from_site, squared_sigmas < INLIER_SIGMAS**2, float(sigma_m), float(sigma_rad), information)


@njit(cache=True, nogil=True, error_model="numpy")
def _normal_equations(
    corners: Array, points: Array, camera_from_site: Transform, softness: float, squared_sigmas: Array
) -> Array:
    """The 6 x 6 matrix for a shift and turn in the camera's frame, with the right-hand side as a seventh column."""
    normal = np.zeros((7, 7))
    for n in range(len(corners)):
        x, y, z = moved(camera_from_site, points[n, 0], points[n, 1], points[n, 2])
        if z < 0.1:
            squared_sigmas[n] = math.inf
            continue
        u, v, depth = x / z, y / z, corners[n, 3]
        miss_u, miss_v = corners[n, 0] - u, corners[n, 1] - v
        variance = (CORNER_SIGMA_PX * corners[n, 2]) ** 2 + (SURVEY_SIGMA_M / z) ** 2
        squared_sigmas[n] = (miss_u**2 + miss_v**2) / variance
        trust = _trust(squared_sigmas[n], softness)
        _add(normal, (1 / z, 0.0, -u / z, -u * v, 1 + u * u, -v, miss_u), trust / variance)
        _add(normal, (0.0, 1 / z, -v / z, -1 - v * v, u * v, u, miss_v), trust / variance)
        if depth > 0:
            variance = (0.015 + 0.003 * (depth**2 + points[n, 3] ** 2)) ** 2
            trust *= _trust((depth - z) ** 2 / variance, softness)
            _add(normal, (0.0, 0.0, 1.0, y, -x, 0.0, depth - z), trust / variance)
    return normal


@njit(cache=True, nogil=True)
def _trust(squared_sigmas: float, softness: float) -> float:
    """Geman and McClure's weight, which lets a gross error count for nothing."""
    return 1 / (1 + squared_sigmas / (2 * softness) ** 2) ** 2


@njit(cache=True, nogil=True)
def _add(normal: Array, row: tuple[float, ...], weight: float) -> None:
    for i in range(6):
        for j in range(7):
            normal[i, j] += weight * row[i] * row[j]
