"""One depth image as the hazard stage uses it: small, free of distortion and stray pixels, with its pose."""

import math
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from device.geometry import Array, Transform
from device.hazards.kernel import kernel
from firmware_bridge.camera import DepthImage, Intrinsics

WORKING_PIXELS = 160 * 120
OUT_OF_VIEW, NO_DEPTH_MM = -1.0, 1 << 16


class View(NamedTuple):
    depth_m: NDArray[np.float32]  # 0 is no reading
    fx: float
    fy: float
    cx: float
    cy: float
    rotation: Array  # odom from camera
    position: Array


def view_of(depth: DepthImage, odom_from_camera: Transform) -> View:
    optics, millimetres = depth.intrinsics, depth.millimetres
    if any(optics.distortion):
        millimetres = np.asarray(cv2.remap(millimetres, _straightening(optics), np.empty(0), cv2.INTER_NEAREST))
    block = max(1, round(math.sqrt(millimetres.size / WORKING_PIXELS)))
    pooled = np.zeros((millimetres.shape[0] // block, millimetres.shape[1] // block), np.float32)
    depth_m = np.zeros_like(pooled)
    # Always a fresh copy: numba would compile again for an array that is strided or read-only.
    _pool_nearest(np.array(millimetres, np.uint16, order="C"), block, pooled)
    _keep_connected(pooled, depth_m)
    middle = (block - 1) / 2
    return View(
        depth_m,
        optics.fx / block,
        optics.fy / block,
        (optics.cx - middle) / block,
        (optics.cy - middle) / block,
        odom_from_camera[:3, :3].copy(),
        odom_from_camera[:3, 3].copy(),
    )


@kernel
def project(view: View, x: float, y: float, z: float) -> tuple[int, int, float]:
    """The row, column and depth of a point given from the camera along odom's axes; the depth may be OUT_OF_VIEW."""
    turn = view.rotation
    depth_m = turn[0, 2] * x + turn[1, 2] * y + turn[2, 2] * z
    if depth_m < 0.1:
        return 0, 0, OUT_OF_VIEW
    inverse = 1 / depth_m
    column = (turn[0, 0] * x + turn[1, 0] * y + turn[2, 0] * z) * inverse * view.fx + view.cx + 0.5
    row = (turn[0, 1] * x + turn[1, 1] * y + turn[2, 1] * z) * inverse * view.fy + view.cy + 0.5
    if 1 <= row < view.depth_m.shape[0] - 1 and 1 <= column < view.depth_m.shape[1] - 1:
        return int(row), int(column), depth_m
    return 0, 0, OUT_OF_VIEW


@lru_cache(maxsize=4)
def _straightening(optics: Intrinsics) -> NDArray:
    size, distortion = (optics.width, optics.height), np.array(optics.distortion)
    columns, rows = cv2.initUndistortRectifyMap(optics.matrix, distortion, np.eye(3), optics.matrix, size, cv2.CV_32FC1)
    return np.rint(np.dstack([columns, rows]).clip(-1, max(size))).astype(np.int16)


@kernel
def _pool_nearest(millimetres: NDArray[np.uint16], block: int, pooled: NDArray[np.float32]) -> None:
    """Each block's nearest surface that is at least a line of pixels, so a pole survives and a stray pixel does not."""
    for row in range(pooled.shape[0]):
        for column in range(pooled.shape[1]):
            top, left, passed = np.uint64(row * block), np.uint64(column * block), 0  # unsigned indices are quicker
            for _ in range(3):
                nearest = NO_DEPTH_MM
                for down in range(top, top + np.uint64(block)):
                    for across in range(left, left + np.uint64(block)):
                        reading = int(millimetres[down, across])
                        nearest = min(nearest, reading if reading > passed else NO_DEPTH_MM)
                if nearest == NO_DEPTH_MM:
                    break
                limit, total, count = nearest + 20 + (nearest * nearest >> 15), 0, 0
                for down in range(top, top + np.uint64(block)):
                    for across in range(left, left + np.uint64(block)):
                        reading = int(millimetres[down, across])
                        same = (reading > passed) & (reading <= limit)
                        total += reading * same
                        count += same
                if count >= block:
                    pooled[row, column] = 0.001 * total / count
                    break
                passed = limit


@kernel
def _keep_connected(pooled: NDArray[np.float32], kept: NDArray[np.float32]) -> None:
    """Keep the pixels that two neighbours agree with, as on the thinnest line. Glare's random depths have none."""
    for row in range(pooled.shape[0] - 2):
        for column in range(pooled.shape[1] - 2):
            depth_m = pooled[row + 1, column + 1]
            tolerance_m, agreeing = np.float32(0.02) + np.float32(0.015) * depth_m * depth_m, np.int32(0)
            for down in range(3):
                for across in range(3):
                    agreeing += abs(pooled[row + down, column + across] - depth_m) < tolerance_m
            kept[row + 1, column + 1] = depth_m if agreeing >= 3 else 0
