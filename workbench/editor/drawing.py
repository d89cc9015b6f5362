"""A floor as what its SVG needs. The units are metres, with y negated as SVG's runs down."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.site_check.coverage import Cover
from calibration.site_check.finding import Finding
from device.grid import Grid
from device.site.description import ON_FLOORS, Point, points_of
from workbench.editor.desk import Desk
from workbench.editor.pinning import backdrop_of
from workbench.report.plan import Box, grid_box, grid_picture

# Stripes and dots, so that they differ in more than colour. Blue, green, red and opacity.
UNSEEN, ONE_WAY = (0, 60, 184, 170), (196, 86, 18, 200)


@dataclass(frozen=True, slots=True)
class Shape:
    kind: str
    points: list[Point]
    label: str = ""


@dataclass(frozen=True, slots=True)
class Drawing:
    number: int
    name: str
    box: Box
    picture: str
    cover_box: Box
    cover: str
    backdrop: tuple[int, Box] | None  # which of the site's plans, and where it lies
    shapes: list[Shape]


def drawing_of(desk: Desk, number: int, weak_spots: Sequence[Finding] = (), path: Sequence[Point] = ()) -> Drawing:
    """Weak spots are numbered in the order given."""
    floor = desk.floor(number)
    shapes = [
        _shape(table, points_of(entry), getattr(entry, "name", ""))
        for table in reversed(ON_FLOORS)
        for entry in getattr(desk.description, table)
        if entry.floor == floor.name
    ]
    for count, finding in enumerate(weak_spots, 1):
        shapes += [_shape("weak", [spot.point], str(count)) for spot in finding.spots if spot.floor == floor.name]
    shapes += [_shape("route", path)] if path else []
    cover = desk.appraisal.covers[floor.name]
    plan = grid_box(floor.grid), grid_picture(floor.grid)
    return Drawing(number, floor.name, *plan, grid_box(cover), _hatched(cover), backdrop_of(desk.folder, floor), shapes)


def _shape(kind: str, points: Sequence[Point], label: str = "") -> Shape:
    return Shape(kind, [(round(x_m, 2), round(-y_m, 2)) for x_m, y_m in points], label)


def _hatched(cover: Grid) -> str:
    cells = cover.cells.T[::-1]
    rows, columns = np.ogrid[: cells.shape[0], : cells.shape[1]]
    picture = np.zeros((*cells.shape, 4), np.uint8)
    picture[(cells == Cover.NONE) & ((rows + columns) % 4 == 0)] = UNSEEN
    picture[(cells == Cover.ONE_WAY) & (rows % 3 == 0) & (columns % 3 == 0)] = ONE_WAY
    return f"data:image/png;base64,{base64.b64encode(cv2.imencode('.png', picture)[1].tobytes()).decode()}"
