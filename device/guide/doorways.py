"""Telling a doorway from the plan: a gap of a door's width in something long and thin."""

import numpy as np

from device.geometry import Array
from device.grid import Cell, Grid
from device.guide.route import strip

NARROWEST_M, WIDEST_M = 0.6, 1.4
WALL_M, THICKEST_M = 0.45, 0.5  # how far the wall must run on from each jamb, and how thick it may be


def doorway_along(plan: Grid, start: Array, heading_rad: float, reach_m: float) -> float | None:
    """How far along this line the first doorway lies."""
    cell_m, run, depth = plan.cell_m, round(WALL_M / plan.cell_m), round(THICKEST_M / plan.cell_m)
    way = plan.sample(plan.cells, strip(start, heading_rad, reach_m + THICKEST_M, 2 * WIDEST_M + 2 * WALL_M, cell_m))
    shut, middle = way != Cell.FREE, way.shape[1] // 2
    sides = shut[:, middle:], shut[:, middle - 1 :: -1]
    open_cells = np.array([np.where(side.any(axis=1), side.argmax(axis=1), middle) for side in sides])
    widths_m = open_cells.sum(axis=0) * cell_m
    for row in np.flatnonzero((widths_m >= NARROWEST_M) & (widths_m <= WIDEST_M)):
        if not 0 < row < len(way) - depth:
            continue
        # The wall may cross the line at a slant, so it is looked for over several rows.
        rows = slice(max(0, row - depth // 3), row + depth // 2)
        jambs = zip(sides, open_cells[:, row], strict=True)
        is_wall = all(side[rows, first : first + run].any(axis=0).all() for side, first in jambs)
        if is_wall and min(widths_m[max(0, row - depth)], widths_m[row + depth]) > widths_m[row] + WALL_M:
            return float(row * cell_m)
    return None
