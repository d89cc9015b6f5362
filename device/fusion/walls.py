"""The walls in a depth image, laid on the site's. Where nothing can be recognised, they still hold the heading and the
place across a corridor."""

import math
from bisect import bisect_left, bisect_right

import numpy as np
from numpy.typing import NDArray

from device.fusion.placing import Placing
from device.geometry import Array
from device.odometry.surfels import NORMAL, POINT, Surfels
from device.site.model import Voxels

BAND_M, RANGE_M, UPRIGHT = 0.45, 4.0, 0.25  # the band is about the camera's height, above most furniture
REACH_M, NEAR_REACH_M, THICKNESS_M = 0.45, 0.15, 0.11
FITS_M, LEAST_SHARE = 0.06, 0.7
LEAST_AREA_M2 = 0.5  # that faces a direction, for it to count: more than a person or a sign
LEAST_SPREAD_M, LEVER_M, SIGMA_M = 0.8, 3.0, 0.07
GATE = 12.0


class Walls:
    def __init__(self, voxels: Voxels) -> None:
        self._voxels = voxels  # a site keeps them in the order of x

    def aligned(self, placing: Placing, seen: Surfels) -> Placing:
        """`seen` is of the placing's own moment. If the walls do not fit, the placing comes back as it was."""
        rotation, rows = placing.site_from_camera[:3, :3], seen.rows
        reaches, normals = rows[:, POINT] @ rotation.T, rows[:, NORMAL] @ rotation.T
        is_wall = (abs(normals[:, 2]) < UPRIGHT) & (abs(reaches[:, 2]) < BAND_M) & (np.hypot(*reaches.T[:2]) < RANGE_M)
        rows, reaches, normals = rows[is_wall], reaches[is_wall, :2], normals[is_wall, :2]
        squint = rows[:, 2] / abs(np.sum(rows[:, POINT] * rows[:, NORMAL], axis=1))
        areas_m2 = (rows[:, 2] * seen.cell_px / seen.intrinsics.fx) ** 2 * squint
        if areas_m2.sum() < LEAST_AREA_M2:
            return placing
        gaps_m = self._gaps_m(placing, reaches, normals)
        levers_m = reaches[:, 0] * normals[:, 1] - reaches[:, 1] * normals[:, 0]
        shift, fits = _consensus(np.column_stack([normals, levers_m]), gaps_m, areas_m2)
        if areas_m2 @ fits < LEAST_SHARE * areas_m2.sum():
            return placing
        measured = _measured(normals, levers_m, areas_m2 * fits)
        return placing.told(np.insert(measured, 2, 0, axis=1), measured @ shift, SIGMA_M, GATE)

    def _gaps_m(self, placing: Placing, reaches: Array, normals: Array) -> Array:
        """How far in front of each patch the site's wall lies, or NaN. Of a partition's two faces, the near one."""
        size_m, reach_m = self._voxels.size_m, min(NEAR_REACH_M + 3 * placing.sigma_m, REACH_M)
        plan, corner = self._plan(placing.mean[:3])
        offsets_m = np.arange(reach_m, -reach_m, -size_m / 2)
        probes = (placing.mean[:2] + reaches)[:, None] + normals[:, None] * offsets_m[:, None]
        cells = np.floor(probes / size_m).astype(int) - corner
        hits = plan[cells[..., 0], cells[..., 1]]
        hits &= offsets_m > offsets_m[hits.argmax(axis=1), None] - THICKNESS_M
        return np.where(hits.any(axis=1), hits @ offsets_m / np.maximum(hits.sum(axis=1), 1), np.nan)

    def _plan(self, camera: Array) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
        """The cells around the camera that are solid through much of the band, and the first of them."""
        size_m, indices = self._voxels.size_m, self._voxels.indices
        centre, half = np.floor(camera / size_m).astype(np.int32), math.ceil((RANGE_M + REACH_M) / size_m) + 1
        slab = indices[bisect_left(indices[:, 0], centre[0] - half) : bisect_right(indices[:, 0], centre[0] + half)]
        near = slab[abs(slab[:, 2] - centre[2]) < round(BAND_M / size_m), :2] - (centre[:2] - half)
        near = near[(near.min(axis=1) >= 0) & (near.max(axis=1) <= 2 * half)]
        counts = np.bincount(near @ (2 * half + 1, 1), minlength=(2 * half + 1) ** 2).reshape(2 * half + 1, -1)
        return counts * size_m > BAND_M / 2, (centre[:2] - half).astype(np.int64)


def _measured(normals: Array, levers_m: Array, areas_m2: Array) -> Array:
    """Rows of x, y and yaw: the walls' shift in each way that they face, and their turn if they are long."""
    facing_m2, ways = np.linalg.eigh(normals.T * areas_m2 @ normals)
    ways, facing_m2 = ways.T[facing_m2 > LEAST_AREA_M2], facing_m2[facing_m2 > LEAST_AREA_M2]
    middles_m = ways @ (normals.T @ (areas_m2 * levers_m)) / facing_m2
    is_long = areas_m2 @ (levers_m - normals @ ways.T @ middles_m) ** 2 > LEAST_AREA_M2 * LEAST_SPREAD_M**2
    return np.vstack([np.column_stack([ways, middles_m]), *[(0, 0, LEVER_M)] * int(is_long)])


def _consensus(jacobian: Array, gaps_m: Array, areas_m2: Array) -> tuple[Array, NDArray[np.bool_]]:
    """The shift and turn that close most gaps, and which they close."""
    weights, gaps_m, misfits_m = areas_m2 * np.isfinite(gaps_m), np.nan_to_num(gaps_m), np.zeros(len(gaps_m))
    for slack_m in (1.0, 0.2, 0.1, 0.05, 0.05):
        weighted = jacobian.T * (weights / (1 + (misfits_m / slack_m) ** 2) ** 2)
        shift = np.linalg.solve(weighted @ jacobian + 0.01 * np.eye(3), weighted @ gaps_m)
        misfits_m = gaps_m - jacobian @ shift
    return shift.astype(float), (weights > 0) & (abs(misfits_m) < FITS_M)
