"""Whether there is room for each kind of move."""

import math

import numpy as np

from device.geometry import Array
from device.grid import Cell, Grid
from device.guide.route import Corner, Route, strip, towards
from device.guide.steering import straight_on
from device.guide.terrain import Terrain
from device.guide.wearer import Wearer

NARROW_M = 0.6  # clearance under which the wearer is slowed
GRAZE_M = 0.31  # clearance at which a shoulder may touch, given the errors of the map
TOUCH_M = 0.22
TURNING_ROOM_M = 0.75
STEPPED_LEG_M = 1.2  # a shorter leg is over before a stop could be cued, so it is counted out in steps
WIDEST_SIDE_STEPS_M = 0.9
FIRST_PACES_M, DODGES_M = 0.95, (0.2, -0.2, 0.4, -0.4)


def is_narrow(position: Array, route: Route, terrain: Terrain, reach_m: float) -> bool:
    return bool(terrain.clearance_at(route.points(position, np.arange(0, reach_m, 0.1))).min() < NARROW_M)


def grazes(course: Array, terrain: Terrain, wanted_m: float = GRAZE_M) -> bool:
    """Whether a course comes too close to something. Leaving a spot that is already tight is no graze."""
    room = terrain.clearance_at(course)
    return bool(room.min() < min(wanted_m, room[0] - 0.03))


def can_turn_walking(route: Route, corner: Corner, terrain: Terrain, overshoot_m: float) -> bool:
    """There is room after the corner, and room to miss the turn and be stopped."""
    beyond = corner.position + np.outer(np.arange(0, overshoot_m + 0.1, 0.1), towards(route.heading_rad))
    after = route.points(corner.position, np.arange(0, 2.0, 0.25))
    roomy = terrain.clearance_at(after).min() >= TURNING_ROOM_M and terrain.clearance_at(beyond).min() >= GRAZE_M
    return bool(roomy) and abs(corner.bend_rad) < 2.0 and math.dist(*route.waypoints[1:3]) > 2.5


def side_step_m(position: Array, route: Route, terrain: Terrain) -> float | None:
    """How far to the left the second leg's line lies, if the first leg is only a short way on to it."""
    if route.on_last_leg or route.leg_left_m(position) > STEPPED_LEG_M:
        return None
    second = Route(route.waypoints[1:])
    aside_m = -second.left_of_leg_m(position)
    landing = position + aside_m * towards(second.heading_rad + math.pi / 2)
    course = np.vstack([np.linspace(position, landing, 12), np.linspace(landing, route.waypoints[1], 12)])
    fits = abs(aside_m) < WIDEST_SIDE_STEPS_M and second.leg_left_m(landing) > 0.3
    wanted_m = min(0.4, float(terrain.clearance_at(course[-1])) - 0.03)
    return aside_m if fits and not grazes(course, terrain, wanted_m) else None


def dodge_m(wearer: Wearer, terrain: Terrain) -> float | None:
    """The side step, to the left, that clears the first paces, if they would otherwise end in a late stop or a bump."""
    course, left = straight_on(wearer, FIRST_PACES_M), towards(wearer.heading_rad + math.pi / 2)
    if not grazes(course, terrain, GRAZE_M - 0.03):
        return None
    room_m = {}
    for aside_m in DODGES_M:
        across, onward = np.linspace(course[0], course[0] + 1.4 * aside_m * left, 8), course + aside_m * left
        if not grazes(np.vstack([across, onward]), terrain):
            room_m[aside_m] = float(terrain.clearance_at([across[-1], *onward]).min())
    best_m = max(room_m, key=lambda aside_m: room_m[aside_m] - 0.3 * abs(aside_m), default=None)
    return best_m if best_m and room_m[best_m] > GRAZE_M else None


def is_seen_clear(live: Grid, position: Array, heading_rad: float, distance_m: float) -> bool:
    """With no site to go by: nothing is in the way, and floor has been seen where it ends."""
    way = live.sample(live.cells, strip(position, heading_rad, distance_m + 0.9, 0.9, live.cell_m))
    return bool((way <= Cell.FREE).all() and (way[round(distance_m / live.cell_m) :] == Cell.FREE).mean() > 0.5)
