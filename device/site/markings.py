"""Painting a floor's grid with what a technician has typed, because a depth camera cannot see it."""

from pathlib import Path

import cv2
import numpy as np

from device.grid import Cell, Grid
from device.site.description import FILE_NAME, Description, LineEntry, Point
from firmware_bridge.errors import InputError

DOOR_DEPTH_M = 0.25  # to each side of its line: a shut leaf, and the floor at its foot that the camera did not see


def with_markings(grid: Grid, floor: str, description: Description, folder: Path) -> Grid:
    def pixels(*points: Point) -> np.ndarray:
        indices = grid.index(points)
        if (indices.max(axis=0) < 0).any() or (indices.min(axis=0) >= grid.cells.shape).any():
            (x0, y0), (x1, y1) = grid.centre([(0, 0), grid.cells.shape])
            raise InputError(
                f"{folder / FILE_NAME}: what is marked at {list(points[0])} is outside {floor!r}; "
                f"give metres, with x from {x0:.1f} to {x1:.1f} and y from {y0:.1f} to {y1:.1f}"
            )
        return indices[:, ::-1].astype(np.int32)

    cells = grid.cells.copy()
    # Hazards come after doors, and keep-out areas cover only what could be walked: nothing typed hides a hazard.
    for door in description.doors:
        if door.floor == floor:
            opened = _inside(pixels(*_doorway(door, grid.cell_m)), grid)
            cells[opened & np.isin(cells, (Cell.OBSTACLE, Cell.UNKNOWN))] = Cell.FREE
    for pane in description.glass:
        if pane.floor == floor:
            # Joined by edges, not corners, so that no diagonal step slips through.
            cv2.polylines(cells, [pixels(pane.from_m, pane.to_m)], False, int(Cell.GLASS), 1, cv2.LINE_4)
    for drop in description.drops:
        if drop.floor == floor:
            cells[_inside(pixels(*drop.corners_m), grid)] = Cell.DROP
    for area in description.keep_out:
        if area.floor == floor:
            # Unknown ground too, since the camera may find floor there.
            cells[_inside(pixels(*area.corners_m), grid) & np.isin(cells, (Cell.FREE, Cell.UNKNOWN))] = Cell.KEEP_OUT
    return Grid(grid.origin_m, grid.cell_m, cells)


def _doorway(door: LineEntry, cell_m: float) -> list[Point]:
    """Its corners, half a cell short of each jamb, so that no gap is wider than was typed."""
    start, end = complex(*door.from_m), complex(*door.to_m)
    along = (end - start) / abs(end - start)
    start, end, across = start + along * cell_m / 2, end - along * cell_m / 2, 1j * along * DOOR_DEPTH_M
    return [(round(z.real, 3), round(z.imag, 3)) for z in (start - across, end - across, end + across, start + across)]


def _inside(corners: np.ndarray, grid: Grid) -> np.ndarray:
    # Corners that were typed out of order still cover the area between them.
    outline = cv2.convexHull(corners) if crosses_itself(corners) else corners
    return cv2.fillPoly(np.zeros(grid.cells.shape, np.uint8), [outline], 1) > 0


def crosses_itself(corners: np.ndarray) -> bool:
    """A simple outline turns through one whole circle; a bow tie through none."""
    sides = np.diff(corners @ (1, 1j), append=corners[:1] @ (1, 1j))
    sides = sides[sides != 0]
    return round(abs(np.angle(sides / np.roll(sides, 1)).sum()) / (2 * np.pi)) != 1
