"""Which way is up in one depth image, which comes with no gravity: floors face up, and walls face across."""

import math

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from device.geometry import BODY_FROM_OPTICAL, Array
from device.hazards.view import view_of
from firmware_bridge.camera import DepthImage

PITCHES_DEG, ROLLS_DEG = np.arange(-20, 66, 2.0), np.arange(-20, 21, 2.0)
USUAL_PITCH_DEG = 15.0
ALIGNED_RAD, MOST_NORMALS = 0.1, 3000


def camera_attitude(depth: DepthImage, pitch_down_deg: float | None = None) -> Array:
    """The rotation from optical axes into a frame with z up and x where the camera faces."""
    if pitch_down_deg is not None:
        return _attitude(pitch_down_deg, 0.0)
    normals = _normals(depth)
    if len(normals) < 50:
        return _attitude(USUAL_PITCH_DEG, 0.0)
    pitches, rolls = (np.radians(grid).ravel() for grid in np.meshgrid(PITCHES_DEG, ROLLS_DEG))
    ups = -np.column_stack([np.sin(rolls) * np.cos(pitches), np.cos(rolls) * np.cos(pitches), np.sin(pitches)])
    cosines = normals @ ups.T
    level, plumb = np.exp((np.abs(cosines) - 1) / ALIGNED_RAD**2), np.exp(-((cosines / ALIGNED_RAD) ** 2) / 2)
    # One bare wall fits any roll; of equal fits, take the most usual.
    unusual = (pitches - math.radians(USUAL_PITCH_DEG)) ** 2 + rolls**2
    up = ups[np.argmax((level + 0.5 * plumb).mean(axis=0) - 0.05 * unusual)]
    for _ in range(4):
        cosine = normals @ up
        floors = normals[np.abs(cosine) > math.cos(1.5 * ALIGNED_RAD)]
        walls = normals[np.abs(cosine) < ALIGNED_RAD]
        fit = floors.T @ floors - 0.5 * walls.T @ walls + 20 * np.outer(up, up)
        best = np.linalg.eigh(fit).eigenvectors[:, -1]
        up = best * np.sign(best @ up)
    return _attitude(math.degrees(math.asin(-up[2])), math.degrees(math.atan2(-up[0], -up[1])))


def _attitude(pitch_down_deg: float, roll_deg: float) -> Array:
    return Rotation.from_euler("YX", [pitch_down_deg, roll_deg], degrees=True).as_matrix() @ BODY_FROM_OPTICAL


def _normals(depth: DepthImage) -> Array:
    """Unit normals of the image's smooth parts. Inverse depth is linear in the pixel over any plane."""
    view = view_of(depth, np.eye(4))
    rays = view.rays.T.reshape(*view.depth_m.shape, 2)
    valid = (view.depth_m > 0) & (view.depth_m < 5)
    inverse = np.divide(1, view.depth_m, out=np.zeros(valid.shape), where=valid)
    smooth = cv2.GaussianBlur(inverse, (7, 7), 2)
    down, across = np.gradient(smooth)
    normals = np.dstack([across * view.lens.fx, down * view.lens.fy, smooth])
    normals[..., 2] -= (normals[..., :2] * rays).sum(axis=-1)
    flat = cv2.erode((valid & (np.abs(smooth - inverse) < 0.01)).view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    kept = normals[flat][:: 1 + np.count_nonzero(flat) // MOST_NORMALS]
    return kept / np.linalg.norm(kept, axis=1, keepdims=True)
