"""The doors, places, stairs and lifts that can be seen from a floor's corridors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from device.directions.spaces import Spaces
from device.directions.way import Kind, Point
from device.geometry import Array
from device.grid import Cell, Grid
from device.guide.route import strip
from device.site.model import Floor, Landing, Place

EDGE_M = 0.5  # how near to the corridor a flight must begin
FLIGHT_M2 = 0.8
SAME_FLIGHT_M = 3.0
NEAREST_DOOR_M = 3.0  # of a room's several doors, those that are further than this beyond the nearest are not its own
WALL_M, BEHIND_WALL_M = 3.0, (0.6, 1.8)
STEP_M = 0.1
DOOR_SPACING_M = 2.0


@dataclass(frozen=True, slots=True)
class Landmark:
    kind: Kind
    position: Array  # in or beside a corridor
    places: tuple[Place, ...] = ()
    wait: Point | None = None


def find_landmarks(floor: Floor, spaces: Spaces, places: list[Place], landings: list[Landing]) -> list[Landmark]:
    behind: list[list[Place]] = [[] for _ in spaces.doors]
    found = []
    for place in places:
        position = np.array([place.x_m, place.y_m])
        if spaces.room_at(position) == 0:
            found.append(Landmark("place", position, (place,)))
        for index in _doors_to(position, spaces):
            behind[index].append(place)
    found += [Landmark("door", door.position, tuple(inside)) for door, inside in zip(spaces.doors, behind, strict=True)]
    for landing in landings:
        doors = [spaces.doors[index].position for index in _doors_to(np.array(landing.wait_m), spaces)]
        place = Place(landing.name, landing.floor, *landing.wait_m)
        found += [Landmark(landing.kind, at, (place,), landing.wait_m) for at in doors or [np.array(landing.towards_m)]]
    listed = [landing.towards_m for landing in landings if landing.kind == "stairs"]
    unlisted = (at for at in _flights(floor.grid, spaces) if all(math.dist(at, to) > SAME_FLIGHT_M for to in listed))
    return found + [Landmark("stairs", position) for position in unlisted]


def _doors_to(position: Array, spaces: Spaces) -> list[int]:
    room = spaces.room_at(position)
    away_m = {index: math.dist(door.position, position) for index, door in enumerate(spaces.doors) if door.room == room}
    return [index for index, distance_m in away_m.items() if distance_m < min(away_m.values()) + NEAREST_DOOR_M]


def _flights(plan: Grid, spaces: Spaces) -> Iterator[Array]:
    """The middle of each edge where a corridor meets steps up, or a drop, which is how steps down look."""
    labels = cv2.connectedComponents(np.isin(plan.cells, (Cell.DROP, Cell.STAIRS_UP)).view(np.uint8))[1]
    beside = ndimage.binary_dilation(spaces.halls, iterations=round(EDGE_M / spaces.grid.cell_m))
    for label, window in enumerate(ndimage.find_objects(labels), 1):
        points = plan.centre(np.argwhere(labels[window] == label) + np.array([part.start for part in window]))
        edge = points[spaces.grid.sample(beside, points) > 0]
        if len(points) * plan.cell_m**2 > FLIGHT_M2 and len(edge):
            yield edge.mean(axis=0)


def unseen_doors(plan: Grid, start: Array, heading_rad: float, length_m: float, left: bool) -> Iterator[float]:
    """How far along a shut door could be: it looks like wall, but the survey saw nothing behind it."""
    cells = plan.sample(plan.cells, strip(start, heading_rad, length_m, 2 * (WALL_M + BEHIND_WALL_M[1]), STEP_M))
    cells = cells[:, cells.shape[1] // 2 :] if left else cells[:, cells.shape[1] // 2 - 1 :: -1]
    is_wall = cells[:, : round(WALL_M / STEP_M)] != Cell.FREE
    beyond = is_wall.argmax(axis=1)[:, None] + np.arange(*(round(depth_m / STEP_M) for depth_m in BEHIND_WALL_M))
    is_blank = is_wall.any(axis=1) & ((np.take_along_axis(cells, beyond, axis=1) == Cell.UNKNOWN).mean(axis=1) > 0.9)
    for (run,) in ndimage.find_objects(ndimage.label(is_blank)[0]) if len(is_blank) else ():
        count = int((run.stop - run.start) * STEP_M / DOOR_SPACING_M)
        yield from ((run.start + (run.stop - run.start) * (k + 0.5) / count) * STEP_M for k in range(count))
