"""One camera frame, reduced to what locating needs, in terms that do not depend on the camera."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array
from device.locate.corners import Level, find_corners
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from firmware_bridge.errors import InputError

LONGEST_SIDE_PX = 640  # larger images are shrunk to this
SHORTEST_SIDE_PX = 64
VIEW_WIDTH, VIEW_HEIGHT = 64, 48
FARTHEST_M = 20.0


@dataclass(frozen=True, slots=True)
class View:
    """A small undistorted image."""

    optics: NDArray[np.float32]  # fx, fy, cx, cy
    depth_mm: NDArray[np.uint16]
    grey: NDArray[np.uint8]


@dataclass(frozen=True, slots=True)
class Sight:
    pixels: NDArray[np.uint8]  # blue, green, red
    levels: list[Level]
    corners: Array  # a row each: x and y at a depth of 1, the angle of a pixel at its level, and depth in m or 0
    view: View


def look(colour: ColourImage, depth: DepthImage | None, corner_count: int) -> Sight:
    pixels, lens = colour.decode(), colour.intrinsics
    height, width = pixels.shape[:2]
    if (width, height) != (lens.width, lens.height):
        stated = f"{lens.width} x {lens.height}"
        raise InputError(f"a colour image is {width} x {height}, not the {stated} stated; correct the camera's size")
    shrink = max(1.0, max(width, height) / LONGEST_SIDE_PX)
    if min(width, height) / shrink < SHORTEST_SIDE_PX:
        raise InputError(f"a colour image of {width} x {height} is too small to locate by; use a larger one")
    if shrink > 1:
        pixels = np.asarray(cv2.resize(pixels, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA))
    levels = find_corners(_exposed(pixels), corner_count)
    at = (np.concatenate([level.full_size_corners for level in levels]) + 0.5) * shrink - 0.5
    corners = np.zeros((len(at), 4))
    if len(at):
        corners[:, :2] = cv2.undistortPoints(at[:, None], lens.matrix, np.array(lens.distortion))[:, 0]
        corners[:, 2] = np.concatenate([np.full(len(k.corners), k.scale * shrink / lens.fx) for k in levels])
    optics, view_at = _view_pixels(lens)
    depth_mm = np.zeros((VIEW_HEIGHT, VIEW_WIDTH), np.uint16)
    if depth is not None:
        corners[:, 3] = _depth_mm_at(depth, lens, at) / 1000
        depth_mm = _depth_mm_at(depth, lens, view_at.reshape(-1, 2)).astype(np.uint16).reshape(depth_mm.shape)
    small = levels[-1]
    small_at = ((view_at + 0.5) / shrink - 0.5 - small.offset) / small.scale
    blurred = cv2.GaussianBlur(small.grey, (3, 3), 0.7)
    grey = cv2.remap(blurred, small_at[..., 0], small_at[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return Sight(pixels, levels, corners, View(optics, depth_mm, np.asarray(grey, np.uint8)))


def roll_of(up_in_camera: Array) -> float:
    """How far clockwise the scene appears turned, at the image's centre."""
    return math.atan2(up_in_camera[0], -up_in_camera[1])


def _exposed(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Grey, with a dim image brightened, so that one threshold finds corners in any light."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    gain = 235 / max(float(np.percentile(grey[::16, ::16], 99)), 80.0)
    return np.asarray(cv2.convertScaleAbs(grey, alpha=gain) if gain > 1 else grey, np.uint8)


@lru_cache(maxsize=8)
def _view_pixels(lens: Intrinsics) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The view's optics, and where each of its pixels lies in the full image."""
    across, down = VIEW_WIDTH / lens.width, VIEW_HEIGHT / lens.height
    optics = (lens.fx * across, lens.fy * down, (lens.cx + 0.5) * across - 0.5, (lens.cy + 0.5) * down - 0.5)
    view = Intrinsics(VIEW_WIDTH, VIEW_HEIGHT, *optics).matrix
    size = (VIEW_WIDTH, VIEW_HEIGHT)
    at = cv2.initUndistortRectifyMap(lens.matrix, np.array(lens.distortion), np.eye(3), view, size, cv2.CV_32FC1)
    return np.array(optics, np.float32), np.dstack(at).astype(np.float32)


def _depth_mm_at(depth: DepthImage, lens: Intrinsics, at: NDArray[np.floating]) -> Array:
    own = depth.intrinsics
    in_depth = (at - (lens.cx, lens.cy)) * (own.fx / lens.fx, own.fy / lens.fy) + (own.cx, own.cy)
    return _nearest_surface(np.require(depth.millimetres, requirements=("C", "W")), in_depth)


@njit(cache=True, nogil=True)
def _nearest_surface(millimetres: NDArray[np.uint16], at: Array) -> Array:
    """The mean depth of the nearest surface within a pixel: a corner on an outline belongs to what is in front."""
    height, width = millimetres.shape
    depths = np.zeros(len(at))
    for n in range(len(at)):
        column, row = round(at[n, 0]), round(at[n, 1])
        rows, columns = range(max(row - 1, 0), min(row + 2, height)), range(max(column - 1, 0), min(column + 2, width))
        nearest, total, count = 1000 * FARTHEST_M, 0.0, 0
        for i in rows:
            for j in columns:
                if 0 < millimetres[i, j] < nearest:
                    nearest = float(millimetres[i, j])
        for i in rows:
            for j in columns:
                if 0 < millimetres[i, j] < 1.12 * nearest:
                    total, count = total + millimetres[i, j], count + 1
        if count > 1:
            depths[n] = total / count
    return depths
