"""What keeps a map upright and its floors flat: gravity where it was felt, and the floor where it was seen."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from calibration.mapping.graph import Footings, Plumbs
from calibration.mapping.stills import Stills
from device.geometry import Array, about_z, rigid

GRAVITY_SIGMA_RAD, NORMAL_SIGMA_RAD = 0.02, 0.04
LEVEL_COSINE = math.cos(math.radians(6))
SAME_FLOOR_M = 0.07  # under half of a step
FOLLOWING = 0.3  # how fast a floor's height follows the drift


def upright_start(stills: Stills) -> Array:
    """Odometry's poses, with each piece that felt no gravity turned so that its level surfaces are level."""
    poses = stills.odom_from_camera.copy()
    for piece in np.unique(stills.pieces[np.isnan(stills.ups[:, 0])]):
        own = stills.pieces == piece
        normals, up = np.matvec(poses[own, :3, :3], stills.floor_normals[own]), -poses[own, :3, 1].sum(axis=0)
        if len(normals := normals[~np.isnan(normals[:, 0])]):
            sample = normals[:: len(normals) // 200 + 1]
            agreeing = sample @ normals.T > LEVEL_COSINE
            up = normals[agreeing[agreeing.sum(axis=1).argmax()]].sum(axis=0)
        poses[own] = rigid(Rotation.align_vectors([[0.0, 0.0, 1.0]], [up])[0].as_matrix()) @ poses[own]
    return poses


def plumbs_of(stills: Stills, poses: Array) -> Plumbs:
    felt = ~np.isnan(stills.ups[:, 0])
    known = np.flatnonzero(felt | _sees_level(stills, poses))
    ups = np.where(felt[:, None], stills.ups, stills.floor_normals)
    return Plumbs(known, ups[known], np.where(felt, GRAVITY_SIGMA_RAD, NORMAL_SIGMA_RAD)[known])


def footings_of(stills: Stills, poses: Array) -> Footings:
    """A floor lasts for as long as its height changes no faster than drift. Stairs or a step begin another."""
    seeing = np.flatnonzero(~np.isnan(stills.floor_points[:, 0]) & _sees_level(stills, poses) & ~stills.fixed)
    seen_m = np.vecdot(poses[seeing, 2, :3], stills.floor_points[seeing]) + poses[seeing, 2, 3]
    floors, count, piece = [], 0, -1
    heights_m: dict[int, float] = {}
    for still, height_m in zip(seeing, seen_m.tolist(), strict=True):
        if stills.pieces[still] != piece:
            piece, heights_m = stills.pieces[still], {}
        near = (floor for floor in reversed(heights_m) if abs(heights_m[floor] - height_m) < SAME_FLOOR_M)
        floor = next(near, count)
        # The floor that was seen last goes to the end, and is tried first.
        heights_m[floor] = height_m + (1 - FOLLOWING) * (heights_m.pop(floor, height_m) - height_m)
        floors.append(floor)
        count = max(count, floor + 1)
    return Footings(seeing, stills.floor_points[seeing], np.array(floors, np.intp))


def squared_up(stills: Stills, poses: Array, placed: NDArray[np.bool_]) -> Array:
    """The poses, moved so that most walls run along x or y, and the first one stands over the origin."""
    normals = (stills.walls[placed] @ poses[placed, :3, :3].mT).reshape(-1, 3)
    across = (normals[:, 0] + 1j * normals[:, 1])[np.abs(normals[:, 2]) < 0.3]
    turn, footings = about_z(-np.angle((across**4).sum()) / 4), footings_of(stills, poses)
    origin, on_floor = poses[placed][0, :3, 3].copy(), placed[footings.stills]
    if on_floor.any():
        commonest = on_floor & (footings.floors == np.bincount(footings.floors[on_floor]).argmax())
        seeing = poses[footings.stills[commonest]]
        origin[2] = np.median(np.vecdot(seeing[:, 2, :3], footings.in_camera[commonest]) + seeing[:, 2, 3])
    return rigid(turn, -turn @ origin) @ poses


def _sees_level(stills: Stills, poses: Array) -> NDArray[np.bool_]:
    return np.vecdot(poses[:, 2, :3], stills.floor_normals) > LEVEL_COSINE
