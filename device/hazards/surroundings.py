"""What is confirmed round the wearer after one frame. Every question is answered from this, so the answers agree."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from device.grid import Cell, Grid
from device.hazards.drops import DROP
from device.hazards.floor_map import CELL_M, FloorMap, cell_of
from device.hazards.kernel import kernel
from device.hazards.stairs import ABOVE_TREAD_M, Heights, tread_heights_cm

OBSTACLE, STAIRS_UP = int(Cell.OBSTACLE), int(Cell.STAIRS_UP)


@dataclass(frozen=True, slots=True)
class Surroundings:
    """The three lists hold a row of x, y and height for each point."""

    plan: Grid
    obstacles: Array
    stairs: Array
    drops: Array


def surroundings_of(floor: FloorMap, solid: Array, headroom_m: float) -> Surroundings:
    origin_m, cells = floor.origin_m, floor.cells.copy()
    drops = np.empty((0, 3))
    if len(dropped := np.flatnonzero(cells == DROP)):
        i, j = np.divmod(dropped, len(cells))
        drops = np.column_stack([(np.column_stack([i, j]) + 0.5) * CELL_M + origin_m, floor.levels_m[i, j]])
    obstacles, stairs = np.empty_like(solid), np.empty_like(solid)
    treads = tread_heights_cm(solid, origin_m)
    counts = _sort_solid(solid, origin_m, treads, headroom_m, cells, obstacles, stairs)
    return Surroundings(Grid(origin_m, CELL_M, cells), obstacles[: counts[0]], stairs[: counts[1]], drops)


@kernel
def _sort_solid(
    solid: Array,
    origin_m: Array,
    treads: Heights,
    headroom_m: float,
    cells: NDArray[np.uint8],
    obstacles: Array,
    stairs: Array,
) -> tuple[int, int]:
    """Part the voxels into obstacles and stairs, leaving out what a walker passes under, and draw them in `cells`."""
    obstacle_count, stair_count = 0, 0
    for index in range(len(solid)):
        x, y, height_m = solid[index, 0], solid[index, 1], solid[index, 2]
        i, j = cell_of(origin_m, x, y)
        if treads[i, j] > 0 and height_m < 0.01 * treads[i, j] + ABOVE_TREAD_M:
            stairs[stair_count, 0], stairs[stair_count, 1], stairs[stair_count, 2] = x, y, height_m
            stair_count += 1
            cells[i, j] = STAIRS_UP if cells[i, j] != OBSTACLE else OBSTACLE
        elif height_m < headroom_m:
            obstacles[obstacle_count, 0], obstacles[obstacle_count, 1], obstacles[obstacle_count, 2] = x, y, height_m
            obstacle_count += 1
            cells[i, j] = OBSTACLE if cells[i, j] != DROP else DROP
    return obstacle_count, stair_count
