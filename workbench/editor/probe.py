"""What lies at a spot of the plan, in words, for someone who explores it by ear."""

import math

import cv2
import numpy as np

from calibration.site_check.coverage import Cover
from device.grid import Cell, Grid
from device.site.description import Point
from device.site.model import Floor, Site
from workbench.report.plan import CELL_STYLES

NEAR_M, FARTHEST_M = 3.0, 20.0
SIDES = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}
COVER_WORDS = {Cover.NONE: "Seen only from afar", Cover.ONE_WAY: "Filmed facing one way only"}


def words_at(site: Site, floor: Floor, cover: Grid, point: Point) -> str:
    here = Cell(int(floor.grid.sample(floor.grid.cells, point)))
    parts = [CELL_STYLES[here][0]]
    for room in (room for room in site.rooms if room.floor == floor.name):
        if cv2.pointPolygonTest(np.array(room.corners_m, np.float32), point, False) >= 0:
            parts.append(f"In {room.name}")
    named = [(math.dist(point, (p.x_m, p.y_m)), p.name) for p in site.places if p.floor == floor.name]
    named += [(math.dist(point, one.wait_m), one.name) for one in site.landings if one.floor == floor.name]
    parts += [f"{apart_m:.1f} m from {name}" for apart_m, name in sorted(named)[:1] if apart_m < NEAR_M]
    parts.append(COVER_WORDS.get(Cover(int(cover.sample(cover.cells, point))), ""))
    along_m = np.arange(0, FARTHEST_M, floor.grid.cell_m / 2)
    for side, step in SIDES.items():
        cells = floor.grid.sample(floor.grid.cells, point + np.outer(along_m, step))
        if (cells != here).any():
            edge = (cells != here).argmax()
            parts.append(f"{CELL_STYLES[Cell(cells[edge])][0]} {along_m[edge]:.1f} m {side}")
    return ". ".join(filter(None, parts)) + "."
