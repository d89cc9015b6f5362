"""Where to stand for a closer look at a drop that seems to shut the way.

From afar, the blank patches of a polished floor cannot be told from the hole beside them. They move as the wearer does.
"""

import numpy as np

from device.geometry import Array
from device.guide.planner import SQUEEZE_M, plan_route
from device.guide.route import Route
from device.guide.terrain import Terrain

STEP_M, SIGHT_M = 0.1, 5.0
STAND_OFF_M = 1.2  # short of the last passable spot, and so about 1.7 m from the edge
LEAST_WALK_M = 0.5


def way_to_vantage(terrain: Terrain, start: Array, mapped: Route) -> Route | None:
    """A few paces along the mapped way, over floor that is clear today. None if nothing would be gained."""
    points = mapped.points(start, np.arange(0, SIGHT_M, STEP_M))
    is_open = terrain.clearance_at(points) >= SQUEEZE_M
    brinks = [index for index in np.flatnonzero(is_open[:-1] > is_open[1:]) if terrain.has_drop_near(points[index])]
    if not brinks or not len(spots := np.flatnonzero(is_open[: max(brinks[0] - round(STAND_OFF_M / STEP_M), 0)])):
        return None
    route = plan_route(terrain, start, points[spots[-1]])
    return route if route and LEAST_WALK_M < route.corners(start)[-1].distance_m < SIGHT_M else None
