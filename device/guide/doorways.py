"""Telling a doorway from the plan: a gap of a door's width in something long and thin."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from device.geometry import Array
from device.grid import Cell, Grid
from device.guide.route import strip

NARROWEST_M, WIDEST_M = 0.6, 1.4
WALL_M, THICKEST_M = 0.45, 0.5  # how far the wall must run on from each jamb, and how thick it may be
SLANT_M = 0.15  # the wall need not cross the line squarely


def doorway_along(plan: Grid, start: Array, heading_rad: float, reach_m: float) -> float | None:
    """How far along this line the first doorway lies."""
    cell_m = plan.cell_m
    run, slant, depth = (round(length_m / cell_m) for length_m in (WALL_M, SLANT_M, THICKEST_M + SLANT_M))
    way = plan.sample(plan.cells, strip(start, heading_rad, reach_m + depth * cell_m, 2 * (WIDEST_M + WALL_M), cell_m))
    shut, middle = maximum_filter1d(way != Cell.FREE, 2 * slant + 1, axis=0), way.shape[1] // 2
    sides = shut[:, middle:], shut[:, middle - 1 :: -1]
    open_cells = np.array([np.where(side.any(axis=1), side.argmax(axis=1), middle) for side in sides])
    widths_m = open_cells.sum(axis=0) * cell_m
    for row in np.flatnonzero((widths_m >= NARROWEST_M) & (widths_m <= WIDEST_M)):
        if not 0 < row < len(way) - depth:
            continue
        is_wall = all(side[row, jamb : jamb + run].all() for side, jamb in zip(sides, open_cells[:, row], strict=True))
        if is_wall and min(widths_m[max(0, row - depth)], widths_m[row + depth]) > widths_m[row] + WALL_M:
            return float((row + slant) * cell_m)
    return None
