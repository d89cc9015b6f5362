"""What the site has near the wearer. A place behind a wall is told by its door, and never through the wall."""

import math
from collections.abc import Iterable

import numpy as np

from device.cues.words import words
from device.describe.doors import doors_on
from device.describe.thing import Thing, distinct, offset_of
from device.geometry import Array, wrap_angle
from device.grid import Cell, Grid
from device.guide.planner import plan_route
from device.guide.route import bearing
from device.guide.terrain import Terrain
from device.guide.wearer import Wearer
from device.guide.whereabouts import Whereabouts
from device.site.model import Landing, Place, Site, name_key

REACH_M = 15.0
MOST_ROUTES, MARGIN_M = 3, 4.5  # the hazard path waits for these, so they are few, and on a small part of the plan
ROUNDABOUT, SLACK_M = 1.2, 1.0  # a walk that is longer than this, against the straight line, goes round a corner
DEEPEST_ROOM_M = 8.0
WIDEST_PASSAGE_M, SHORTEST_PASSAGE_M = 3.5, 8.0
ENDS = {
    Cell.OBSTACLE: ("body", "thing_mapped"),
    Cell.DROP: ("drop", "thing_drop"),
    Cell.STAIRS_UP: ("stairs_up", "thing_stairs_up"),
    Cell.GLASS: ("glass", "thing_glass"),
}


def landmarks(here: Whereabouts, places: Iterable[Place], within_rad: float = math.pi) -> list[Thing]:
    """Places, doors, stairs and lifts, nearest first. Routes are spent on those within this angle of straight on."""
    site, floor, wearer = here.site, here.floor, here.wearer
    if not (site and floor and wearer):
        return []
    spots = [(np.array([place.x_m, place.y_m]), place) for place in places if place.floor == floor.name]
    things, hidden = [], []
    for point, place in sorted(spots, key=lambda spot: math.dist(spot[0], wearer.position)):
        if abs(offset := offset_of(point, wearer)) > REACH_M:
            break
        if _is_in_line(floor.grid, wearer.position, point):
            things.append(Thing("place", place.name, offset, about=place.description))
        elif abs(math.atan2(offset.imag, offset.real)) <= within_rad:
            hidden.append((point, place))
    for point, place in hidden[:MOST_ROUTES]:
        things += _by_its_way_in(place, point, floor.grid, wearer)
    for landing in (landing for landing in site.landings if landing.floor == floor.name):
        offset = offset_of(np.array(landing.towards_m), wearer)
        if abs(offset) <= REACH_M and _is_in_line(floor.grid, wearer.position, np.array(landing.wait_m)):
            things.append(Thing(*_landing_kind(site, landing), offset, about=landing.description))
    return distinct(things)


def end_of_the_way(plan: Grid, wearer: Wearer) -> list[Thing]:
    """What the plan has straight ahead, if it knows."""
    (distance_m,), (cell,) = _cast(plan, wearer.position, np.array([wearer.heading_rad]))
    if cell not in ENDS:
        return []
    kind, key = ENDS[cell]
    return [Thing(kind, words(key), complex(distance_m))]


def passage(plan: Grid, wearer: Wearer) -> tuple[float, float] | None:
    """Its width, and its direction from straight on, if the wearer stands in one."""
    angles_rad = np.linspace(0, math.tau, 72, endpoint=False)
    across_m = _cast(plan, wearer.position, wearer.heading_rad + angles_rad)[0].reshape(2, -1).sum(axis=0)
    along = int(across_m.argmax())
    # The lines near the square are taken together, so that an open door is not mistaken for the width.
    width_m = float(np.roll(across_m, -along)[12:25].min())
    if width_m > WIDEST_PASSAGE_M or across_m[along] < max(SHORTEST_PASSAGE_M, 4 * width_m):
        return None
    return width_m, wrap_angle(2 * angles_rad[along]) / 2


def _cast(plan: Grid, start: Array, headings_rad: Array) -> tuple[Array, Array]:
    """How far the free floor runs along each heading, and the cell that ends it."""
    along_m = np.arange(0, REACH_M, plan.cell_m / 2)
    rays = np.column_stack([np.cos(headings_rad), np.sin(headings_rad)])
    cells = plan.sample(plan.cells, start + along_m[:, None] * rays[:, None])
    ends = np.where((is_shut := cells != Cell.FREE).any(axis=1), is_shut.argmax(axis=1), len(along_m) - 1)
    return along_m[ends], cells[np.arange(len(ends)), ends]


def _is_in_line(plan: Grid, start: Array, end: Array) -> bool:
    return bool(_cast(plan, start, np.array([bearing(start, end)]))[0][0] >= math.dist(start, end) - plan.cell_m)


def _by_its_way_in(place: Place, point: Array, plan: Grid, wearer: Wearer) -> list[Thing]:
    ends = np.array([wearer.position, point])
    low, high = np.maximum(plan.index([ends.min(axis=0) - MARGIN_M, ends.max(axis=0) + MARGIN_M]), 0)
    cells = plan.cells[low[0] : high[0], low[1] : high[1]].copy()
    terrain = Terrain(Grid(plan.origin_m + low * plan.cell_m, plan.cell_m, cells))
    if (route := plan_route(terrain, wearer.position, point)) is None:
        return []
    doors = list(doors_on(terrain, route))
    length_m = route.corners(wearer.position)[-1].distance_m
    walk_m, target = doors[0] if doors else (length_m, point)
    if walk_m > ROUNDABOUT * abs(offset := offset_of(target, wearer)) + SLACK_M:
        return []
    if not doors:  # only furniture is between
        return [Thing("place", place.name, offset, about=place.description)]
    if len(doors) > 1 or length_m > walk_m + DEEPEST_ROOM_M:
        return [Thing("door", words("thing_doorway"), offset)]
    return [Thing("door", words("thing_door", place=place.name), offset, about=place.description)]


def _landing_kind(site: Site, landing: Landing) -> tuple[str, str]:
    if landing.kind == "lift":
        return "lift", words("thing_lift")
    heights_m = {floor.name: floor.height_m for floor in site.floors}
    joined = [one for one in site.landings if name_key(one.name) == name_key(landing.name) and one is not landing]
    goes_down = [heights_m[one.floor] < heights_m[landing.floor] for one in joined]
    if not any(goes_down):
        return "stairs_up", words("thing_stairs_up")
    return "drop", words("thing_stairs_down" if all(goes_down) else "thing_stairs")
