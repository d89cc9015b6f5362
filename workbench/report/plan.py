"""A walk on its floor plan, as what an SVG needs. Its units are metres, with y negated as SVG's runs down."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from device.grid import Cell, Grid
from workbench.report.record import EstimatedPoint, TruePoint, WalkRecord

CELL_STYLES = {
    Cell.FREE: ("Walkable", "#ffffff"),
    Cell.OBSTACLE: ("Wall or obstacle", "#3b4350"),
    Cell.DROP: ("Drop", "#f0a29b"),
    Cell.STAIRS_UP: ("Stairs up", "#c9b6ea"),
    Cell.GLASS: ("Glass", "#3fc1d4"),
    Cell.KEEP_OUT: ("Keep out", "#f3d27a"),
    Cell.UNKNOWN: ("Not seen", "#e4e7eb"),
}
STEP_NS = 200_000_000  # a finer path only makes the file larger
SMALLEST_VIEW_M = 6.0
JUMP_M = 2.0


@dataclass(frozen=True, slots=True)
class Box:
    x: float
    y: float
    width: float
    height: float


def grid_box(grid: Grid) -> Box:
    (x_m, y_m), (width_m, height_m) = grid.origin_m, np.array(grid.cells.shape) * grid.cell_m
    return Box(*np.round([x_m, -y_m - height_m, width_m, height_m], 3).tolist())


def grid_picture(grid: Grid) -> str:
    palette = np.zeros((256, 3), np.uint8)
    for cell, (_, colour) in CELL_STYLES.items():
        palette[cell] = list(bytes.fromhex(colour[1:]))[::-1]
    png = cv2.imencode(".png", palette[grid.cells.T[::-1]], [cv2.IMWRITE_PNG_COMPRESSION, 9])[1]
    return f"data:image/png;base64,{base64.b64encode(png.tobytes()).decode()}"


def view_box(walk: WalkRecord, grid: Grid | None) -> Box:
    """Around the plan and the paths, at least as wide as it is high."""
    points = [(point[1], -point[2]) for point in (*(walk.true_path or ()), *walk.estimated_path)]
    if grid:
        box = grid_box(grid)
        points += [(box.x, box.y), (box.x + box.width, box.y + box.height)]
    corners = np.array([point for point in points if np.isfinite(point).all()] or [(0.0, 0.0)])
    size = np.maximum(np.ptp(corners, axis=0), SMALLEST_VIEW_M) * 1.06
    size[0] = max(size[0], 1.4 * size[1])
    return Box(*np.round([*(corners.min(axis=0) + corners.max(axis=0) - size) / 2, *size], 2).tolist())


def thinned(path: Sequence[TruePoint | EstimatedPoint], start_ns: int) -> list[list[float]]:
    """Rows of seconds, x, y and whatever else the points hold, with the first and the last."""
    finite = [point for point in path if np.isfinite(point[1:]).all()]
    kept = [next(points) for _, points in groupby(finite, lambda point: point.t_ns // STEP_NS)] + finite[-1:]
    rows = (((t_ns - start_ns) / 1e9, x_m, -y_m, *rest) for t_ns, x_m, y_m, *rest in kept)
    return [[round(float(value), 2) for value in row] for row in rows]


def polyline(rows: Sequence[Sequence[float]]) -> str:
    return " ".join(f"{row[1]:g},{row[2]:g}" for row in rows)


def stretches(estimates: Sequence[Sequence[float]]) -> list[tuple[bool, str]]:
    """The estimated path, in pieces that were sure or not. A jump is left open, as nobody walked it."""
    pieces: list[list[Sequence[float]]] = []
    for row in estimates:
        if not pieces or row[4] != pieces[-1][-1][4] or math.dist(row[1:3], pieces[-1][-1][1:3]) > JUMP_M:
            pieces.append([row])  # twice, so that a lone point is drawn
        pieces[-1].append(row)
    return [(bool(piece[0][4]), polyline(piece)) for piece in pieces]
