"""Choosing the stairs or lift to another floor. The safer way is worth a long walk."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from device.guide.planner import SQUEEZE_M, plan_route
from device.guide.whereabouts import Whereabouts
from device.site.model import Landing, Place, Site, name_key

# In metres of level walking. Most falls happen on the way down.
LIFT_M, STAIRS_UP_M, STAIRS_DOWN_M = 15.0, 50.0, 80.0


@dataclass(frozen=True, slots=True)
class Flight:
    """One ride in a lift, or the stairs from one floor to the next."""

    start: Landing
    end: Landing
    rise_m: float

    @property
    def is_down(self) -> bool:
        return self.rise_m < 0

    @property
    def steps(self) -> int:
        return (self.end if self.is_down else self.start).steps_up

    @property
    def cost_m(self) -> float:
        return LIFT_M if self.start.kind == "lift" else STAIRS_DOWN_M if self.is_down else STAIRS_UP_M


def way_between(here: Whereabouts, place: Place, avoids_stairs: bool) -> tuple[float, Flight | None]:
    """The cost of the best way, and its first flight. Other floors are crossed as the crow flies, until reached."""
    site, floor, terrain, wearer = here.site, here.floor, here.terrain, here.wearer
    if not (site and floor and terrain and wearer):
        return math.inf, None

    def walk_m(to_m: tuple[float, float]) -> float:
        if terrain.as_mapped.clearance_at(wearer.position) < SQUEEZE_M:  # at a desk, say, which they will leave
            return math.dist(wearer.position, to_m)
        route = plan_route(terrain.as_mapped, wearer.position, np.array(to_m))
        return route.corners(wearer.position)[-1].distance_m if route else math.inf

    if place.floor == floor.name:
        return walk_m((place.x_m, place.y_m)), None
    landings = [landing for landing in site.landings if not (avoids_stairs and landing.kind == "stairs")]
    order, reached = count(), set()
    starts = [(walk_m(landing.wait_m), landing) for landing in landings if landing.floor == floor.name]
    frontier = [(m + one.cost_m, next(order), one, one) for m, landing in starts for one in _flights(site, landing)]
    heapq.heapify(frontier)
    found: tuple[float, Flight | None] = math.inf, None
    while frontier:
        so_far_m, _, last, first = heapq.heappop(frontier)
        if last.end in reached:
            continue
        reached.add(last.end)
        total_m = so_far_m + math.dist(last.end.wait_m, (place.x_m, place.y_m))
        if last.end.floor == place.floor and total_m < found[0]:
            found = total_m, first
        for landing in (landing for landing in landings if landing.floor == last.end.floor):
            for one in _flights(site, landing):
                onward_m = math.dist(last.end.wait_m, landing.wait_m) + one.cost_m
                heapq.heappush(frontier, (so_far_m + onward_m, next(order), one, first))
    return found


def _flights(site: Site, start: Landing) -> Iterator[Flight]:
    heights_m = {floor.name: floor.height_m for floor in site.floors}
    joined = [landing for landing in site.landings if name_key(landing.name) == name_key(start.name)]
    joined.sort(key=lambda landing: heights_m[landing.floor])
    for index, end in enumerate(joined):
        floors_up = index - joined.index(start)
        if abs(floors_up) == 1 or (floors_up and start.kind == "lift"):
            rise_m = heights_m[end.floor] - heights_m[start.floor]
            yield Flight(_going_down(start) if floors_up < 0 else start, end, rise_m)


def _going_down(landing: Landing) -> Landing:
    if landing.down_m is None:
        return landing
    wait_x, wait_y = np.add(landing.wait_m, landing.down_m) - landing.towards_m
    return replace(landing, wait_m=(wait_x, wait_y), towards_m=landing.down_m)
