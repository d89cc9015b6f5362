"""Hazards that the site records, for when depth misses them: stairs in glare, and glass always."""

import math

import numpy as np

from device.grid import Cell, Grid
from device.guide.route import towards
from device.guide.wearer import Wearer
from device.hazards.hazard import Hazard, HazardKind
from device.settings import Settings

KINDS: dict[Cell, HazardKind] = {Cell.DROP: "drop", Cell.STAIRS_UP: "stairs_up"}


def with_mapped(seen: list[Hazard], floor: Grid, wearer: Wearer, settings: Settings) -> list[Hazard]:
    """What is seen and what is mapped, nearest first."""
    ahead = np.arange(0, settings.warning_range_m, floor.cell_m)
    aside = np.arange(-settings.way_width_m / 2, settings.way_width_m / 2, floor.cell_m) + floor.cell_m / 2
    forward, left = towards(wearer.heading_rad), towards(wearer.heading_rad + math.pi / 2)
    way = floor.sample(floor.cells, wearer.position + ahead[:, None, None] * forward + aside[None, :, None] * left)
    if way.max() <= Cell.OBSTACLE:
        return seen
    reachable = np.cumsum(way == Cell.OBSTACLE, axis=0) == 0  # stairs behind a wall are no hazard
    hazards = list(seen)
    for cell, kind in KINDS.items():
        rows, columns = np.nonzero((way == cell) & reachable)
        if len(rows):
            hazards.append(Hazard(kind, float(ahead[rows[0]]), float(aside[columns].mean()), 0.0, 0.0))
    return sorted(hazards, key=lambda hazard: hazard.distance_m)
