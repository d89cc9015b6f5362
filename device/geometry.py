"""Rigid transforms as 4 x 4 matrices named `a_from_b`, and the rays of a camera."""

import math
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from firmware_bridge.camera import DepthImage, Intrinsics

Array = NDArray[np.float64]
Transform = NDArray[np.float64]

GRAVITY_M_S2 = 9.80665
BODY_FROM_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
_IDENTITY = np.eye(4)


def rigid(rotation: ArrayLike, translation: ArrayLike = (0.0, 0.0, 0.0)) -> Transform:
    a_from_b = _IDENTITY.copy()
    a_from_b[:3, :3], a_from_b[:3, 3] = rotation, translation
    return a_from_b


def invert(a_from_b: Transform) -> Transform:
    rotation = a_from_b[:3, :3].T
    return rigid(rotation, -rotation @ a_from_b[:3, 3])


def apply(a_from_b: Transform, points: NDArray[np.floating]) -> Array:
    """Move one point, or a row of them each, from frame b into frame a."""
    return points @ a_from_b[:3, :3].T + a_from_b[:3, 3]


def about_z(yaw_rad: float) -> Array:
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def yaw_of(a_from_b: Transform) -> float:
    """The turn about z between two frames that both have z up."""
    return math.atan2(a_from_b[1, 0], a_from_b[0, 0])


def wrap_angle(angle_rad: float) -> float:
    """The same direction, from -pi to pi."""
    return math.remainder(angle_rad, math.tau)


def separation(a_from_b: Transform, a_from_c: Transform) -> tuple[float, float]:
    """How far apart two poses are, in metres and radians."""
    cosine = (np.sum(a_from_b[:3, :3] * a_from_c[:3, :3]) - 1) / 2
    return math.dist(a_from_b[:3, 3], a_from_c[:3, 3]), math.acos(min(1.0, max(-1.0, cosine)))


@lru_cache(maxsize=8)
def pixel_rays(intrinsics: Intrinsics) -> NDArray[np.float32]:
    """For each pixel, the undistorted point that it sees at a depth of 1: height x width x 3. Do not write to it."""
    rows, columns = np.mgrid[: intrinsics.height, : intrinsics.width].astype(np.float32)
    pixels = np.stack([columns, rows], axis=-1).reshape(-1, 1, 2)
    flat = cv2.undistortPoints(pixels, intrinsics.matrix, np.array(intrinsics.distortion))
    return np.dstack([flat.reshape(*rows.shape, 2), np.ones_like(rows)]).astype(np.float32)


def depth_points(depth: DepthImage, step: int = 1, range_m: float = math.inf) -> NDArray[np.float32]:
    """The points that every `step`th pixel sees within range, a row each, in the camera's optical frame."""
    metres = depth.millimetres[::step, ::step] * np.float32(0.001)
    seen = (metres > 0) & (metres <= range_m)
    return pixel_rays(depth.intrinsics)[::step, ::step][seen] * metres[seen, None]
