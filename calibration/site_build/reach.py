"""Where the guide could lead someone, by its own planner."""

import numpy as np
from scipy import ndimage

from device.geometry import Array
from device.guide.planner import COARSE, SQUEEZE_M, plan_route
from device.guide.terrain import Terrain
from device.site.description import Point
from device.site.model import Floor, Site


class Reach:
    """From the floor's largest connected stretch of ground that is wide enough to walk."""

    def __init__(self, floor: Floor) -> None:
        self.terrain = Terrain(floor.grid)
        labels, _ = ndimage.label(self.terrain.clearance_m[::COARSE, ::COARSE] >= SQUEEZE_M)
        largest = np.bincount(labels.ravel(), minlength=2)[1:].argmax() + 1
        self._ground = floor.grid.centre(COARSE * np.argwhere(labels == largest))

    def standing_place(self, point: Point) -> Array | None:
        """Where a route to the point would end."""
        if not len(self._ground):
            return None
        start = self._ground[np.square(self._ground - point).sum(axis=1).argmin()]
        route = plan_route(self.terrain, start, np.array(point))
        return route.waypoints[-1] if route else None


def unreachable_places(site: Site) -> list[str]:
    """Each is judged on its own floor."""
    names = []
    for floor in site.floors:
        if places := [place for place in site.places if place.floor == floor.name]:
            reach = Reach(floor)
            names += [place.name for place in places if reach.standing_place((place.x_m, place.y_m)) is None]
    return names
