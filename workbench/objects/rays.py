"""Depth images of a generated room, by casting rays at its solids."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array, Transform
from firmware_bridge.camera import Intrinsics
from workbench.objects.parts import BALL, BOX, TUBE

FAR_M, NEAR_M = 20.0, 0.05


def cast(
    solids: Array, world_from_camera: Transform, lens: Intrinsics
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Each pixel's depth, and the solid that it sees: -1 for the floor, or for nothing."""
    depth, seen = np.empty((lens.height, lens.width), np.float32), np.full((lens.height, lens.width), -1, np.int32)
    _cast(solids, world_from_camera, np.array([lens.fx, lens.fy, lens.cx, lens.cy]), depth, seen)
    return depth, seen


@njit(cache=True, error_model="numpy")
def _cast(solids: Array, pose: Transform, optics: Array, depth: NDArray, seen: NDArray) -> None:
    (rows, columns), (fx, fy, cx, cy) = depth.shape, optics
    for v in range(rows):
        for u in range(columns):
            down = -(pose[2, 0] * (u - cx) / fx + pose[2, 1] * (v - cy) / fy + pose[2, 2])
            depth[v, u] = min(FAR_M, pose[2, 3] / down) if down > 0 else FAR_M
    axes, eye, corners = np.empty((3, 3)), np.empty(3), np.empty((8, 3))
    for n in range(len(solids)):
        _as_seen(solids[n], pose, axes, eye, corners)
        left, right, top, bottom = _bounds(corners)
        shape, half = int(solids[n, 0]), solids[n, 4:7]
        for axis in range(3):  # in these units every solid reaches 1 from its middle
            eye[axis] /= half[axis]
            for along in range(3):
                axes[axis, along] /= half[axis]
        for v in range(max(0, math.ceil(top * fy + cy)), min(rows, math.floor(bottom * fy + cy) + 1)):
            for u in range(max(0, math.ceil(left * fx + cx)), min(columns, math.floor(right * fx + cx) + 1)):
                a, b = (u - cx) * (1 / fx), (v - cy) * (1 / fy)
                dx, dy = axes[0, 0] * a + axes[0, 1] * b + axes[0, 2], axes[1, 0] * a + axes[1, 1] * b + axes[1, 2]
                hit = _hit(shape, eye[0], eye[1], eye[2], dx, dy, axes[2, 0] * a + axes[2, 1] * b + axes[2, 2])
                if NEAR_M < hit < depth[v, u]:
                    depth[v, u], seen[v, u] = hit, n


@njit(cache=True)
def _as_seen(solid: Array, pose: Transform, axes: Array, eye: Array, corners: Array) -> None:
    """The solid's axes and corners in the camera's frame, and the camera in the solid's."""
    cos, sin, upright, lean = math.cos(solid[7]), math.sin(solid[7]), math.cos(solid[8]), math.sin(solid[8])
    in_world = (cos, sin, 0.0), (-sin * upright, cos * upright, lean), (sin * lean, -cos * lean, upright)
    corners[:] = 0
    for axis in range(3):
        x, y, z = in_world[axis]
        eye[axis] = x * (pose[0, 3] - solid[1]) + y * (pose[1, 3] - solid[2]) + z * (pose[2, 3] - solid[3])
        for along in range(3):
            axes[axis, along] = x * pose[0, along] + y * pose[1, along] + z * pose[2, along]
            for corner in range(8):
                corners[corner, along] += axes[axis, along] * (
                    (2 * (corner >> axis & 1) - 1) * solid[4 + axis] - eye[axis]
                )


@njit(cache=True, error_model="numpy")
def _bounds(corners: Array) -> tuple[float, float, float, float]:
    """In the image plane, of the part of the box that is before the camera."""
    left, right, top, bottom = 9.0, -9.0, 9.0, -9.0
    for one in range(8):
        for axis in range(3 if corners[one, 2] > NEAR_M else 0):
            other = one ^ 1 << axis
            share = min(1.0, (corners[one, 2] - NEAR_M) / max(corners[one, 2] - corners[other, 2], 1e-9))
            for part in (0.0, share):
                z = corners[one, 2] + part * (corners[other, 2] - corners[one, 2])
                x = (corners[one, 0] + part * (corners[other, 0] - corners[one, 0])) / z
                y = (corners[one, 1] + part * (corners[other, 1] - corners[one, 1])) / z
                left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    return left, right, top, bottom


@njit(cache=True, error_model="numpy", inline="always")
def _slab(start: float, step: float) -> tuple[float, float]:
    each = 1 / step
    return -start * each - abs(each), -start * each + abs(each)


@njit(cache=True, error_model="numpy", inline="always")
def _hit(shape: int, x: float, y: float, z: float, dx: float, dy: float, dz: float) -> float:
    low, high = _slab(z, dz)
    if shape == BOX:
        (x_in, x_out), (y_in, y_out) = _slab(x, dx), _slab(y, dy)
        enters, leaves = max(x_in, y_in), min(x_out, y_out)
    else:
        ball = 1.0 * (shape == BALL)
        a, b, c = dx * dx + dy * dy + ball * dz * dz, x * dx + y * dy + ball * z * dz, x * x + y * y + ball * z * z - 1
        if b * b < a * c:
            return FAR_M
        root = math.sqrt(b * b - a * c)
        enters, leaves = (-b - root) / a, (-b + root) / a
        if shape == TUBE and enters < low:
            enters = leaves
    return max(enters, low) if max(enters, low) <= min(leaves, high) else FAR_M
