"""One depth image as the hazard stage uses it: small and free of stray pixels, with its pose."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array, Transform, pixel_rays
from device.hazards.kernel import kernel
from firmware_bridge.camera import DepthImage, Intrinsics

WORKING_PIXELS = 160 * 120
OUT_OF_VIEW, NO_READING_MM = -1.0, 1e6


class Lens(NamedTuple):
    fx: float
    fy: float
    cx: float
    cy: float
    k1: float
    k2: float
    p1: float
    p2: float
    k3: float
    most_right: float  # the furthest that any ray goes across and down, at a depth of 1
    most_down: float


class View(NamedTuple):
    depth_m: NDArray[np.float32]  # 0 is no reading
    rays: NDArray[np.float32]  # 2 x pixels: how far right and down each one looks, at a depth of 1
    lens: Lens
    rotation: Array  # odom from camera
    position: Array


def view_of(depth: DepthImage, odom_from_camera: Transform) -> View:
    halvings = max(0, round(math.log2(depth.millimetres.size / WORKING_PIXELS) / 2))
    millimetres = depth.millimetres.astype(np.float32, order="C")
    for _ in range(halvings):
        whole, millimetres = millimetres, np.empty((len(millimetres) // 2, millimetres.shape[1] // 2), np.float32)
        _halve(whole, millimetres)
    depth_m = np.zeros_like(millimetres)
    _keep_connected(millimetres, depth_m)
    rays, lens = _optics(depth.intrinsics, 2**halvings, *depth_m.shape)
    return View(depth_m, rays, lens, odom_from_camera[:3, :3].copy(), odom_from_camera[:3, 3].copy())


@kernel
def project(view: View, x: float, y: float, z: float) -> tuple[int, int, float]:
    """The row, column and depth of a point given from the camera along odom's axes; the depth may be OUT_OF_VIEW."""
    turn, lens = view.rotation, view.lens
    depth_m = turn[0, 2] * x + turn[1, 2] * y + turn[2, 2] * z
    right, down = turn[0, 0] * x + turn[1, 0] * y + turn[2, 0] * z, turn[0, 1] * x + turn[1, 1] * y + turn[2, 1] * z
    # Outside the view, the distortion's polynomial may fold points back into the image.
    if depth_m < 0.1 or abs(right) > lens.most_right * depth_m or abs(down) > lens.most_down * depth_m:
        return 0, 0, OUT_OF_VIEW
    right, down = right / depth_m, down / depth_m
    square = right * right + down * down
    swell = 1 + square * (lens.k1 + square * (lens.k2 + square * lens.k3)) + 2 * (lens.p1 * down + lens.p2 * right)
    column = (right * swell + lens.p2 * square) * lens.fx + lens.cx + 0.5
    row = (down * swell + lens.p1 * square) * lens.fy + lens.cy + 0.5
    if 1 <= row < view.depth_m.shape[0] - 1 and 1 <= column < view.depth_m.shape[1] - 1:
        return int(row), int(column), depth_m
    return 0, 0, OUT_OF_VIEW


@kernel
def may_see(view: View, x: float, y: float, z: float, rise_m: float) -> bool:
    """A quick test for the many points that lie to the side: False if none from z to `rise_m` above it can project."""
    turn, most_right = view.rotation, view.lens.most_right
    depth_m, right = turn[0, 2] * x + turn[1, 2] * y + turn[2, 2] * z, turn[0, 0] * x + turn[1, 0] * y + turn[2, 0] * z
    return abs(right) <= most_right * depth_m + rise_m * (abs(turn[2, 0]) + most_right * abs(turn[2, 2])) + 1e-6


@lru_cache(maxsize=4)
def _optics(whole: Intrinsics, block: int, height: int, width: int) -> tuple[NDArray[np.float32], Lens]:
    middle = (block - 1) / 2
    fx, fy, cx, cy = whole.fx / block, whole.fy / block, (whole.cx - middle) / block, (whole.cy - middle) / block
    small = replace(whole, width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy)
    rays = pixel_rays(small).reshape(-1, 3).T[:2].copy()
    return rays, Lens(*map(float, (fx, fy, cx, cy, *whole.distortion, *np.abs(rays).max(axis=1))))


@kernel
def _same_surface_mm(depth_mm: np.float32) -> np.float32:
    return np.float32(20) + np.float32(2e-5) * depth_mm * depth_mm


@kernel
def _halve(whole: NDArray[np.float32], half: NDArray[np.float32]) -> None:
    """Of each four pixels, the nearest surface that two agree on: a pole survives, and a stray pixel does not."""
    none, zero, one = np.float32(NO_READING_MM), np.float32(0), np.float32(1)
    for row in range(half.shape[0]):
        upper, lower, halved = whole[2 * row], whole[2 * row + 1], half[row]
        for column in range(half.shape[1]):
            a, b, c, d = upper[2 * column], upper[2 * column + 1], lower[2 * column], lower[2 * column + 1]
            a, b, c, d = a if a > 0 else none, b if b > 0 else none, c if c > 0 else none, d if d > 0 else none
            a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)  # a sorting network, which compiles to vectors
            a, c, b, d = min(a, c), max(a, c), min(b, d), max(b, d)
            b, c = min(b, c), max(b, c)
            nearest = c if d - c < _same_surface_mm(c) else none
            nearest = b if c - b < _same_surface_mm(b) else nearest
            nearest = a if b - a < _same_surface_mm(a) else nearest
            limit = min(nearest + _same_surface_mm(nearest), none)
            in_a, in_b = one if (a >= nearest) & (a < limit) else zero, one if (b >= nearest) & (b < limit) else zero
            in_c, in_d = one if (c >= nearest) & (c < limit) else zero, one if (d >= nearest) & (d < limit) else zero
            halved[column] = (a * in_a + b * in_b + c * in_c + d * in_d) / max(in_a + in_b + in_c + in_d, one)


@kernel
def _keep_connected(millimetres: NDArray[np.float32], kept_m: NDArray[np.float32]) -> None:
    """Keep the pixels that two neighbours agree with, as on the thinnest line. Glare's random depths have none."""
    for row in range(millimetres.shape[0] - 2):
        for column in range(millimetres.shape[1] - 2):
            depth_mm, agreeing = millimetres[row + 1, column + 1], 0
            for down in range(3):
                for across in range(3):
                    agreeing += abs(millimetres[row + down, column + across] - depth_mm) < _same_surface_mm(depth_mm)
            kept_m[row + 1, column + 1] = depth_mm * np.float32(0.001 if agreeing >= 3 else 0)
