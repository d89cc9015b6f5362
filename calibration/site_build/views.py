"""Depth images made ready for mapping: undistorted, of a bounded size, with lone bad pixels removed."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.sequence import Shot
from device.geometry import Array, Transform
from firmware_bridge.camera import Intrinsics

LONGEST_SIDE = 320


@dataclass(frozen=True, slots=True)
class View:
    world_from_camera: Transform
    optics: Array  # fx, fy, cx, cy
    millimetres: NDArray[np.uint16]


def view_of(shot: Shot) -> View:
    """The shot must have depth and a pose."""
    depth = shot.depth()
    assert depth is not None
    assert shot.world_from_camera is not None
    optics, sources = _pinhole(depth.intrinsics)
    millimetres = cv2.medianBlur(depth.millimetres, 3)
    if sources is not None:
        millimetres = cv2.remap(millimetres, *sources, cv2.INTER_NEAREST)
    return View(np.ascontiguousarray(shot.world_from_camera), optics, np.asarray(millimetres, np.uint16))


@lru_cache(maxsize=8)
def _pinhole(lens: Intrinsics) -> tuple[Array, tuple[NDArray, NDArray] | None]:
    """The view's optics, and where each of its pixels lies in the original, unless they are the same."""
    shrink = max(1.0, max(lens.width, lens.height) / LONGEST_SIDE)
    ideal = lens.subsampled(round(lens.width / shrink), round(lens.height / shrink))
    optics = np.array([ideal.fx, ideal.fy, ideal.cx, ideal.cy])
    if shrink == 1 and not any(lens.distortion):
        return optics, None
    size, distortion = (ideal.width, ideal.height), np.array(lens.distortion)
    return optics, cv2.initUndistortRectifyMap(lens.matrix, distortion, np.eye(3), ideal.matrix, size, cv2.CV_32FC1)
