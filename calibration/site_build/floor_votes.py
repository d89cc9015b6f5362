"""What the survey saw where the floor should be: the floor, or something lower."""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import ndimage

from calibration.site_build.level import FLOOR_TOLERANCE_M, Level
from calibration.site_build.surfaces import RANGE_M, VOXEL_M, depth_towards, sigma_m, view_bounds
from calibration.site_build.views import View
from device.geometry import Array, invert
from device.grid import Grid
from firmware_bridge.errors import InputError

CELL_M = VOXEL_M
LARGEST_FLOOR_M2 = 100_000
ON_FLOOR_M = 0.05
BELOW_FLOOR_M = 0.08
BLOCK_CELLS = 10


class FloorVotes:
    """Each view looks at each cell's centre, so a drop begins at its very edge although its treads are hidden."""

    def __init__(self, level: Level, cameras: Array) -> None:
        """`cameras` are the positions that the views will come from."""
        self.grid = grid_around(cameras)
        shape = self.grid.cells.shape
        self.height_m = _floor_heights(level, self.grid)
        self.floor, self.lower = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        self.lower_views = np.zeros(shape, np.float32)

    def add(self, view: View) -> None:
        low, high = np.clip(self.grid.index(view_bounds(view, RANGE_M)), 0, self.grid.cells.shape)
        tallies, to_camera = (self.height_m, self.floor, self.lower, self.lower_views), invert(view.world_from_camera)
        eye_m = view.world_from_camera[2, 3]
        _vote(*tallies, self.grid.origin_m, low, high, view.millimetres, view.optics, to_camera, eye_m)


def grid_around(cameras: Array) -> Grid:
    """Unknown cells, as far as any of the cameras can see."""
    margin_m = 1.5 * RANGE_M
    origin_m = np.floor((cameras[:, :2].min(axis=0) - margin_m) / CELL_M) * CELL_M
    size_m = cameras[:, :2].max(axis=0) + margin_m - origin_m
    if size_m.prod() > LARGEST_FLOOR_M2:
        raise InputError(
            f"the poses span {size_m[0]:.0f} x {size_m[1]:.0f} m, over the limit of {LARGEST_FLOOR_M2:,} m² a "
            "floor; check that they are in metres, or split the survey"
        )
    shape = tuple(np.ceil(size_m / CELL_M / BLOCK_CELLS).astype(int) * BLOCK_CELLS)
    return Grid(origin_m, CELL_M, np.zeros(shape, np.uint8))


def _floor_heights(level: Level, grid: Grid) -> NDArray[np.float32]:
    """The floor's height under each cell. It follows a survey's slow drift, and is too stiff to follow a step."""
    shape = tuple(side // BLOCK_CELLS for side in grid.cells.shape)
    blocks = np.ravel_multi_index(tuple(grid.index(level.points).T // BLOCK_CELLS), shape, mode="clip")
    heights_m = np.full(shape, level.height_m)
    for _ in range(4):
        above_m = level.points[:, 2] - heights_m.flat[blocks]
        near = np.abs(above_m) < FLOOR_TOLERANCE_M
        total_m, count = (
            ndimage.gaussian_filter(np.bincount(blocks, weights, heights_m.size).reshape(shape), 3.0)
            for weights in (above_m * near, 1.0 * near)
        )
        heights_m += total_m / (count + 0.5)
    return heights_m.astype(np.float32).repeat(BLOCK_CELLS, 0).repeat(BLOCK_CELLS, 1)


@njit(cache=True)
def _vote(
    height_m: NDArray,
    floor: NDArray,
    lower: NDArray,
    lower_views: NDArray,
    origin_m: Array,
    low: NDArray,
    high: NDArray,
    millimetres: NDArray,
    optics: Array,
    to_camera: Array,
    eye_m: float,
) -> None:
    for i in range(low[0], high[0]):
        for j in range(low[1], high[1]):
            x, y, z = origin_m[0] + (i + 0.5) * CELL_M, origin_m[1] + (j + 0.5) * CELL_M, float(height_m[i, j])
            depth_m, measured_m = depth_towards(x, y, z, millimetres, optics, to_camera)
            if measured_m <= 0:
                continue
            below_m = (eye_m - z) * (measured_m / depth_m - 1)
            if abs(below_m) < ON_FLOOR_M:
                floor[i, j] += 1 / sigma_m(depth_m) ** 2
            elif below_m > BELOW_FLOOR_M + 0.005 * depth_m:
                lower[i, j] += 1 / sigma_m(depth_m) ** 2
                lower_views[i, j] += 1
