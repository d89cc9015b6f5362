"""A floor as a passer-by thinks of it: straight stretches of corridor, with things to the left and right."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from device.directions.centre_lines import centre_lines
from device.directions.landmarks import find_landmarks, unseen_doors
from device.directions.sights import Sight, Stretch, side_of
from device.directions.spaces import Spaces
from device.directions.way import Point, Side
from device.geometry import Array, wrap_angle
from device.guide.route import bearing, towards
from device.site.model import Floor, Landing, Place

AT_CORNER_M = 1.0
IN_SIGHT_M = 1.4  # how far down a side corridor a thing still counts as at the junction
FACING_RAD = math.radians(55)  # someone who stands at a slant may mean either way
ASIDE_M = 0.5


@dataclass(frozen=True, slots=True)
class Start:
    ahead: Stretch
    behind: Stretch
    door_m: float | None = None  # how far it is to the door, from inside a room
    room: tuple[Place, ...] = ()


class Corridors:
    def __init__(self, floor: Floor, places: list[Place], landings: list[Landing]) -> None:
        self._plan, self._spaces = floor.grid, Spaces(floor.grid)
        self._lines = centre_lines(self._spaces.halls, self._spaces.grid)
        self._edges = np.array([(near, far) for near, others in self._lines.items() for far in others if near < far])
        found = find_landmarks(floor, self._spaces, places, landings) if self._lines else []
        self._landmarks = [(landmark, _nearest(self._edges, landmark.position)[1]) for landmark in found]
        self._stretches: dict[tuple[Point, Point], Stretch] = {}

    def starts(self, position: Array, heading_rad: float) -> Iterator[Start]:
        """From a room, directions begin outside its door, whichever way the wearer faces."""
        room = self._spaces.room_at(position)
        if not self._lines:
            return
        for door in (door for door in self._spaces.doors if door.room == room):
            out = self._from(door.position, door.outward_rad)
            inside = next(landmark.places for landmark, _ in self._landmarks if landmark.position is door.position)
            yield Start(out, out, math.dist(position, door.position), inside)
        if room == 0:
            along_rad = bearing(*self._edges[_nearest(self._edges, position)[0]])
            for facing_rad in along_rad + np.arange(4) * math.pi / 2:
                if abs(wrap_angle(facing_rad - heading_rad)) < FACING_RAD:
                    yield Start(self._from(position, facing_rad), self._from(position, facing_rad + math.pi))

    def stretch(self, corner: Point, onward: Point) -> Stretch:
        if (corner, onward) not in self._stretches:
            heading_rad = bearing(np.array(corner), np.array(onward))
            self._stretches[corner, onward] = self._walk(corner, heading_rad, [onward])
        return self._stretches[corner, onward]

    def _from(self, position: Array, heading_rad: float) -> Stretch:
        index, foot = _nearest(self._edges, position)
        ends = [_point(end) for end in self._edges[index]]
        corner = min(ends, key=lambda end: math.dist(end, foot))
        if math.dist(corner, foot) < AT_CORNER_M:
            return self._walk(corner, heading_rad, self._lines[corner])
        return self._walk(_point(foot), heading_rad, ends)

    def _walk(self, here: Point, heading_rad: float, others: list[Point]) -> Stretch:
        corners, sights, along_m = [here], [], 0.0
        while True:
            bends = {other: wrap_angle(bearing(np.array(here), np.array(other)) - heading_rad) for other in others}
            ahead = sorted((other for other in others if side_of(bends[other]) == "ahead"), key=bends.__getitem__)
            exits = [(side_of(bend), other) for other, bend in bends.items() if side_of(bend) in ("left", "right")]
            if len(ahead) > 1:  # a fork
                exits += [("right", ahead[0]), ("left", ahead[-1])]
            is_last = len(ahead) != 1 or ahead[0] in corners
            if exits or is_last:
                sights.append(Sight("junction" if exits else "end", along_m, "ahead", here, (), tuple(exits), is_last))
            if is_last:
                break
            heading_rad, along_m = heading_rad + bends[ahead[0]], along_m + math.dist(here, ahead[0])
            here, others = ahead[0], self._lines[ahead[0]]
            corners.append(here)
        # A last short leg lets a stretch of no length, such as the one across a corridor, have a direction.
        legs = np.array(list(pairwise([*corners, _point(np.array(here) + 0.01 * towards(heading_rad))])))
        sights += [*self._landmarks_along(legs), *self._unseen_along(legs)]
        return Stretch(tuple(corners), tuple(sorted(sights, key=lambda sight: sight.along_m)))

    def _landmarks_along(self, legs: Array) -> Iterator[Sight]:
        lengths_m = np.hypot(*(legs[:, 1] - legs[:, 0]).T)
        for landmark, foot in self._landmarks:
            index, abreast = _nearest(legs, landmark.position)
            if math.dist(_nearest(legs, foot)[1], foot) < IN_SIGHT_M:
                side = side_of(bearing(abreast, landmark.position) - bearing(*legs[index]))
                side = side if math.dist(abreast, landmark.position) > ASIDE_M else "ahead"
                along_m = float(lengths_m[:index].sum() + math.dist(legs[index, 0], abreast))
                yield Sight(landmark.kind, along_m, side, landmark.wait or _point(foot), landmark.places)

    def _unseen_along(self, legs: Array) -> Iterator[Sight]:
        along_m, sides = 0.0, tuple[Side, Side](("left", "right"))
        for near, far in legs[:-1]:
            for side in sides:
                for door_m in unseen_doors(self._plan, near, bearing(near, far), math.dist(near, far), side == "left"):
                    point = _point(near + door_m * towards(bearing(near, far)))
                    yield Sight("door", along_m + door_m, side, point, is_unseen=True)
            along_m += math.dist(near, far)


def _point(position: Array) -> Point:
    return float(position[0]), float(position[1])


def _nearest(edges: Array, position: Array) -> tuple[int, Array]:
    """Which edge is nearest, and the point on it."""
    near, run = edges[:, 0], edges[:, 1] - edges[:, 0]
    feet = near + run * np.clip(((position[:2] - near) * run).sum(axis=1) / (run**2).sum(axis=1), 0, 1)[:, None]
    index = int(np.hypot(*(feet - position[:2]).T).argmin())
    return index, feet[index]
