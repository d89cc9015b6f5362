"""The named rooms on a site's floors."""

from collections import defaultdict

import cv2
import numpy as np

from device.directions.spaces import Spaces
from device.geometry import Array
from device.site.model import Floor, Room, Site

# Furniture moves, so the wearer may stand a little off the surveyed floor.
NEARBY_M = np.mgrid[-1:1:11j, -1:1:11j].reshape(2, -1).T


class RoomPlan:
    """A room that is drawn in the site comes first. Else a space behind a door is named after the one place in it."""

    def __init__(self, site: Site) -> None:
        self._floors = {floor.name: _FloorRooms(site, floor) for floor in site.floors}
        self.names = tuple(dict.fromkeys(name for floor in self._floors.values() for name in floor.names))

    def at(self, floor: str, position: Array) -> str | None:
        """The name, which is empty outside the named rooms. None in a nook that furniture cuts off from its room."""
        return self._floors[floor].at(position)


class _FloorRooms:
    def __init__(self, site: Site, floor: Floor) -> None:
        self._spaces = spaces = Spaces(floor.grid)
        self._drawn = sorted((room for room in site.rooms if room.floor == floor.name), key=_area_m2)
        inside = defaultdict(list)
        for place in (place for place in site.places if place.floor == floor.name):
            position = np.array([place.x_m, place.y_m])
            if self._drawn_at(position) is None and self._is_surveyed(position):
                inside[spaces.room_at(position)].append(place.name)
        self._named = {door.room: names[0] if len(names := inside[door.room]) == 1 else "" for door in spaces.doors}
        self.names = [*(room.name for room in self._drawn), *filter(None, self._named.values())]

    def at(self, position: Array) -> str | None:
        if name := self._drawn_at(position):
            return name
        space = self._spaces.room_at(position)
        return self._named.get(space) if space > 0 and self._is_surveyed(position) else ""

    def _drawn_at(self, position: Array) -> str | None:
        """The smallest, where one is drawn inside another."""
        point = float(position[0]), float(position[1])
        return next((one.name for one in self._drawn if cv2.pointPolygonTest(_outline(one), point, False) >= 0), None)

    def _is_surveyed(self, position: Array) -> bool:
        grid = self._spaces.grid
        return bool(grid.sample(grid.cells, position[:2] + NEARBY_M).any())


def _outline(room: Room) -> np.ndarray:
    return np.array(room.corners_m, np.float32)


def _area_m2(room: Room) -> float:
    return cv2.contourArea(_outline(room))
