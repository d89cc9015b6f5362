"""The plan of a floor that no depth camera saw. It is known to be walkable only where somebody walked, and close by."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from calibration.imports.plan import Plan
from calibration.site_build.floor_votes import CELL_M, grid_around
from calibration.site_build.walkable import EIGHT_WAYS, LONGEST_STRIDE_M, OBSTACLE_HEIGHTS_M, Mask, cropped
from calibration.video.path import climbs
from device.geometry import Array
from device.grid import Cell, Grid

HELD_AHEAD_M = 0.3  # of the feet: a phone can be held out over a staircase
BODY_M = 0.3  # either side of the walk, whatever else is believed to be there
WAY_M = 0.4  # either side, unless something was seen or is drawn
PLAN_REACH_M = 1.0  # either side, where the plan is open. A plan may leave out a stairwell, so no further
LOWEST_OBSTACLE_M = 0.3  # depth from motion is too rough to tell less from the floor
LOWER_GROUND_M = (-3.0, -0.25)
LOWER_MARGIN_M = 0.5
FEWEST_VOXELS = 3  # above a cell


@dataclass(frozen=True, slots=True)
class Tread:
    """Where the feet were."""

    feet: Array
    climbing: NDArray[np.bool_]
    onward: NDArray[np.bool_]  # the way to the next frame is known


def tread_of(poses: Array, names: Sequence[str], carried_m: float) -> Tread:
    """Frames in different folders are of different walks."""
    ahead = np.cross((0, 0, 1), poses[:, :3, 0])  # level, even when the camera looks straight down
    feet, folders = (
        poses[:, :3, 3] - HELD_AHEAD_M * ahead - (0, 0, carried_m),
        np.array([n.rpartition("/")[0] for n in names]),
    )
    onward = (folders[1:] == folders[:-1]) & (np.linalg.norm(np.diff(feet, axis=0), axis=1) < LONGEST_STRIDE_M)
    return Tread(feet, climbs(poses[:, :3, 3]), onward)


def trodden_floor(height_m: float, treads: Sequence[Tread], seen: Array, scanned: Array, plan: Plan | None) -> Grid:
    here = [np.abs(tread.feet[:, 2] - height_m) < 1.0 for tread in treads]
    grid = grid_around(np.concatenate([tread.feet[on] for tread, on in zip(treads, here, strict=True)]))
    level, stairs = np.zeros((2, *grid.cells.shape), np.uint8)
    for tread, on in zip(treads, here, strict=True):
        _draw(level, grid, tread, on & ~tread.climbing)
        _draw(stairs, grid, tread, on & tread.climbing)
    away_m = _distance_m(level > 0)
    away_m[_distance_m(stairs > 0) < away_m] = np.inf
    drawn = plan.lines(grid) if plan else np.zeros(level.shape, bool)
    solid = _count(grid, seen, height_m, LOWEST_OBSTACLE_M, OBSTACLE_HEIGHTS_M[1]) >= FEWEST_VOXELS
    solid |= _count(grid, scanned, height_m, *OBSTACLE_HEIGHTS_M) > 0
    solid = ndimage.binary_closing(solid, EIGHT_WAYS) | solid | drawn
    # The body did pass: this opens the doors that a plan draws shut.
    solid &= away_m > BODY_M
    free = away_m <= WAY_M
    if plan:
        below = _count(grid, np.vstack([seen, scanned]), height_m, *LOWER_GROUND_M) > 0
        open_ = (away_m <= PLAN_REACH_M) & ~solid & ~drawn
        open_ &= (
            _distance_m(ndimage.binary_opening(ndimage.binary_closing(below, EIGHT_WAYS), EIGHT_WAYS)) > LOWER_MARGIN_M
        )
        clear = (level > 0) & (_distance_m(drawn) > BODY_M)
        free |= ndimage.binary_dilation(clear, iterations=round(1.4 * PLAN_REACH_M / CELL_M), mask=open_)
    free = ndimage.binary_propagation(away_m == 0, mask=free & ~solid)
    cells = np.select([free, solid & (away_m < 5)], [Cell.FREE, Cell.OBSTACLE], Cell.UNKNOWN).astype(np.uint8)
    return cropped(Grid(grid.origin_m, CELL_M, cells))


def _draw(layer: NDArray[np.uint8], grid: Grid, tread: Tread, chosen: NDArray[np.bool_]) -> None:
    pixels = grid.index(tread.feet)[:, ::-1].astype(np.int32)
    joined = np.append(chosen[1:] & tread.onward, False)
    ends = np.where(joined[:, None], np.roll(pixels, -1, axis=0), pixels)
    cv2.polylines(layer, list(np.stack([pixels, ends], axis=1)[chosen]), False, 1)


def _distance_m(mask: Mask) -> NDArray[np.float32]:
    return np.asarray(
        cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) * CELL_M, np.float32
    )


def _count(grid: Grid, points: Array, floor_m: float, low_m: float, high_m: float) -> NDArray[np.intp]:
    cells = grid.index(points[(points[:, 2] > floor_m + low_m) & (points[:, 2] < floor_m + high_m)])
    inside = cells[((cells >= 0) & (cells < grid.cells.shape)).all(axis=1)]
    flat = np.ravel_multi_index(tuple(inside.T), grid.cells.shape)
    return np.bincount(flat, minlength=grid.cells.size).reshape(grid.cells.shape)
