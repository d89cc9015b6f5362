"""Small floor plans, drawn in metres."""

import numpy as np

from device.geometry import about_z
from device.grid import Cell, Grid


def plan(*areas, turned_rad=0.0):
    """Each area is (cell, x0, x1, y0, y1), and later ones paint over earlier. All else is wall."""
    grid = Grid(np.array([-15.0, -15.0]), 0.05, np.full((800, 800), Cell.OBSTACLE, np.uint8))
    x, y = (grid.centre(np.indices(grid.cells.shape).transpose(1, 2, 0)) @ about_z(turned_rad)[:2, :2]).transpose(
        2, 0, 1
    )
    for cell, x0, x1, y0, y1 in areas:
        grid.cells[(x0 < x) & (x < x1) & (y0 < y) & (y < y1)] = cell
    return grid


CORRIDOR = (Cell.FREE, 0, 12, 0, 2.2)
DOORWAY = (Cell.FREE, 8, 8.9, 2.1, 2.4)
ROOM = (Cell.FREE, 6, 11, 2.35, 7)
