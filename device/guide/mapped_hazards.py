"""Hazards that the site records, for when depth misses them: stairs in glare, and glass always."""

import numpy as np

from device.geometry import Array
from device.grid import Cell, Grid
from device.guide.route import strip
from device.guide.steering import straight_on
from device.guide.wearer import Wearer
from device.hazards.hazard import Hazard, HazardKind
from device.settings import Settings

KINDS: dict[Cell, HazardKind] = {Cell.DROP: "drop", Cell.STAIRS_UP: "stairs_up", Cell.GLASS: "glass"}
IN_SIGHT_M = 4.5


def with_mapped(
    seen: list[Hazard], floor: Grid, position: Array, heading_rad: float, settings: Settings
) -> list[Hazard]:
    """What is seen and what is mapped, nearest first."""
    points = strip(position, heading_rad, settings.warning_range_m, settings.way_width_m, floor.cell_m)
    way = floor.sample(floor.cells, points)
    if way.max() <= Cell.OBSTACLE.value:
        return seen
    reachable = np.cumsum(way == Cell.OBSTACLE, axis=0) == 0  # stairs behind a wall are no hazard
    hazards = list(seen)
    for cell, kind in KINDS.items():
        rows, columns = np.nonzero((way == cell) & reachable)
        if len(rows):
            left_m = (columns.mean() + 0.5) * floor.cell_m - settings.way_width_m / 2
            hazards.append(Hazard(kind, float(rows[0] * floor.cell_m), float(left_m), 0.0, 0.0))
    return sorted(hazards, key=lambda hazard: hazard.distance_m)


def is_mapped_floor(floor: Grid, wearer: Wearer, reach_m: float) -> bool:
    """Whether the site has floor all the way ahead, or up to something solid."""
    way = floor.sample(floor.cells, straight_on(wearer, reach_m))
    return bool((way[np.cumsum(way == Cell.OBSTACLE) == 0] == Cell.FREE).all())


def has_drop_in_sight(floor: Grid, position: Array) -> bool:
    (top, left), (bottom, right) = (floor.index(position + side * IN_SIGHT_M).clip(0) for side in (-1, 1))
    return bool((floor.cells[top:bottom, left:right] == Cell.DROP.value).any())


def rules_out_drops(floor: Grid, wearer: Wearer) -> bool:
    """A plan with no drop anywhere, as from video, may never have been searched for them."""
    is_level = not has_drop_in_sight(floor, wearer.position) and is_mapped_floor(floor, wearer, IN_SIGHT_M)
    return is_level and bool((floor.cells == Cell.DROP.value).any())
