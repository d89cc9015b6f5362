"""Painting a floor's grid with what a technician has typed, because a depth camera cannot see it."""

from pathlib import Path

import cv2
import numpy as np

from device.grid import Cell, Grid
from device.site.description import FILE_NAME, Description, Point
from firmware_bridge.errors import InputError


def with_markings(grid: Grid, floor: str, description: Description, folder: Path) -> Grid:
    def pixels(*points: Point) -> np.ndarray:
        indices = grid.index(points)
        if (indices.max(axis=0) < 0).any() or (indices.min(axis=0) >= grid.cells.shape).any():
            (x0, y0), (x1, y1) = grid.centre([(0, 0), grid.cells.shape])
            raise InputError(
                f"{folder / FILE_NAME}: the glass or drop at {list(points[0])} is outside {floor!r}; "
                f"give metres, with x from {x0:.1f} to {x1:.1f} and y from {y0:.1f} to {y1:.1f}"
            )
        return indices[:, ::-1].astype(np.int32)

    cells = grid.cells.copy()
    for pane in description.glass:
        if pane.floor == floor:
            # Joined by edges, not corners, so that no diagonal step slips through.
            cv2.polylines(cells, [pixels(pane.from_m, pane.to_m)], False, int(Cell.GLASS), 1, cv2.LINE_4)
    for drop in description.drops:
        if drop.floor == floor:
            corners = pixels(*drop.corners_m)
            # Corners that were typed out of order still cover the area between them.
            cv2.fillPoly(cells, [cv2.convexHull(corners) if _crosses_itself(corners) else corners], int(Cell.DROP))
    return Grid(grid.origin_m, grid.cell_m, cells)


def _crosses_itself(corners: np.ndarray) -> bool:
    """A simple outline turns through one whole circle; a bow tie through none."""
    sides = np.diff(corners @ (1, 1j), append=corners[:1] @ (1, 1j))
    sides = sides[sides != 0]
    return round(abs(np.angle(sides / np.roll(sides, 1)).sum()) / (2 * np.pi)) != 1
