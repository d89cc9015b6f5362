"""A small site to edit: two floors, each a corridor with a room behind a door and a store behind a shut one."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import msgspec
import numpy as np

from calibration.imports.pins import Pinning, PlanEntry, write_pinning
from calibration.site_build.report import FILE_NAME, FrameReport, PieceReport, Report
from calibration.site_build.work import work_folder
from device.grid import Cell, Grid
from device.site.model import Floor, Place
from device.site.store import load_site, save_site

MARKUP = '<img src=x onerror="document.title=1"> & "{{ 7*7 }}"'
PLACES = (
    Place("entrance", "ground", 1.0, 1.1),
    Place("office", "ground", 8.45, 5.0, ("desk, front",), "room", "The desk is ahead."),
    Place("store", "ground", 2.5, 5.0),
    Place("ward", "upstairs", 8.45, 5.0),
)


@cache
def two_floors():
    cells = np.full((260, 150), Cell.OBSTACLE, np.uint8)
    grid = Grid(np.array([-0.5, -0.5]), 0.05, cells)
    for x0, x1, y0, y1 in ((0, 12, 0, 2.2), (8, 8.9, 2.1, 2.4), (6, 11, 2.35, 6.5), (0, 5, 2.35, 6.5)):
        (i0, j0), (i1, j1) = grid.index([(x0, y0), (x1, y1)])
        cells[i0:i1, j0:j1] = Cell.FREE
    floors = Floor("ground", 0.0, grid), Floor("upstairs", 3.2, grid)
    released = load_site(Path(__file__).with_name("released") / "1f64f46/site")
    return replace(released, name="clinic", floors=floors, places=PLACES, landings=(), source_from_site=np.eye(4))


def write_site(folder):
    save_site(two_floors(), folder)
    return folder


def add_frames(folder, y_m=-1.0):
    """As a build from video leaves them, with a plan of 5 cm to a pixel and no pins yet."""
    (work := work_folder(folder)).mkdir()
    cv2.imwrite(str(work / "frame.jpg"), np.full((36, 64, 3), 120, np.uint8))
    cv2.imwrite(str(folder / "plan.png"), cv2.rectangle(np.full((140, 240), 255, np.uint8), (5, 5), (234, 134), 0, 2))
    write_pinning(folder, Pinning((PlanEntry("plan.png", 0.05),)))
    frames = tuple(
        FrameReport(f"walk.mp4@{n}.000", str(work / "frame.jpg"), (n + 1.0, y_m, 1.4), (1, 0, 0)) for n in range(3)
    )
    (work / FILE_NAME).write_bytes(msgspec.json.encode(Report(("walk.mp4",), (PieceReport("piece 1", True, frames),))))
