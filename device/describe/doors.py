"""The doorways along a route."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.ndimage import minimum_filter1d

from device.geometry import Array
from device.grid import Cell, Grid
from device.guide.doorways import WIDEST_M, doorway_along
from device.guide.route import Route, bearing, strip, towards
from device.guide.terrain import Terrain

RUN_UP_M, SLANTS_RAD = 0.9, np.radians([0, 15, -15, 30, -30])
APART_M = 1.0


def doors_on(terrain: Terrain, route: Route) -> Iterator[tuple[float, Array]]:
    """The walk to each, and where it is. A route may cross a doorway at a slant, so each neck is tried several ways."""
    start, found_m = route.waypoints[0], -math.inf
    along_m = np.arange(0, route.corners(start)[-1].distance_m, 0.1)
    points = route.points(start, along_m)
    room_m = terrain.clearance_at(points)
    is_neck = (room_m < WIDEST_M / 2) & (room_m == minimum_filter1d(room_m, 9))
    for neck in np.flatnonzero(is_neck & ~np.roll(is_neck, 1)):
        onward_rad = bearing(*route.points(start, along_m[neck] + np.array([-0.3, 0.3])))
        for heading_rad in onward_rad + SLANTS_RAD if along_m[neck] > found_m + APART_M else ():
            before = points[neck] - RUN_UP_M * towards(heading_rad)
            if _is_in_a_wall(terrain.floor, points[neck], heading_rad) and (
                door_m := doorway_along(terrain.floor, before, heading_rad, 1.5 * RUN_UP_M)
            ):
                found_m = along_m[neck]
                yield found_m, before + door_m * towards(heading_rad)
                break


def _is_in_a_wall(plan: Grid, door: Array, heading_rad: float) -> bool:
    """Unlike a gap in the furniture, it has wall well to each side, and on one face has floor along both."""
    around = plan.sample(plan.cells, strip(door - 0.7 * towards(heading_rad), heading_rad, 1.5, 4.0, 0.1)) == Cell.FREE
    is_walled = ~around[3:-3].all(axis=0)
    return bool(is_walled[:12].all() and is_walled[-12:].all() and around[[0, -1]][:, [12, -13]].all(axis=1).any())
