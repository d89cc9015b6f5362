"""A route as a few straight legs, and a walker's progress along it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from device.geometry import Array, wrap_angle

TURN_RAD = math.radians(40)  # a lesser bend is steered by vibration and never spoken


def bearing(start: Array, end: Array) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])


def towards(heading_rad: float) -> Array:
    return np.array([math.cos(heading_rad), math.sin(heading_rad)])


def strip(start: Array, heading_rad: float, length_m: float, width_m: float, step_m: float) -> Array:
    """Points over the ground ahead: a row for each step forward, running from right to left."""
    ahead, aside = np.arange(0, length_m, step_m), np.arange(-width_m / 2, width_m / 2, step_m) + step_m / 2
    way = complex(math.cos(heading_rad), math.sin(heading_rad))  # NumPy is slow along a last axis of two
    return ((complex(start[0], start[1]) + ahead * way)[:, None] + aside * (1j * way))[..., None].view(np.float64)


@dataclass(frozen=True, slots=True)
class Corner:
    position: Array
    distance_m: float
    bend_rad: float  # positive to the left; 0 at the goal


class Route:
    """`waypoints` starts with the leg being walked; legs are dropped as they are finished."""

    def __init__(self, waypoints: Array) -> None:
        self.waypoints, legs = waypoints, np.diff(waypoints, axis=0)
        self._along_m: list[float] = np.cumsum([0, *np.hypot(*legs.T)]).tolist()
        self._bends_rad = [*map(wrap_angle, np.diff(np.arctan2(legs[:, 1], legs[:, 0]))), 0.0]

    @property
    def heading_rad(self) -> float:
        return bearing(self.waypoints[0], self.waypoints[1])

    @property
    def on_last_leg(self) -> bool:
        return len(self.waypoints) == 2

    def finish_leg(self) -> None:
        self.waypoints, self._along_m, self._bends_rad = self.waypoints[1:], self._along_m[1:], self._bends_rad[1:]

    def leg_left_m(self, position: Array) -> float:
        return float((self.waypoints[1] - position) @ towards(self.heading_rad))

    def left_of_leg_m(self, position: Array) -> float:
        return float((position - self.waypoints[0]) @ towards(self.heading_rad + math.pi / 2))

    def corners(self, position: Array) -> list[Corner]:
        """The end of each leg, with its distance along the route."""
        walked_m = self._along_m[1] - self.leg_left_m(position)
        ends = zip(self.waypoints[1:], self._along_m[1:], self._bends_rad, strict=True)
        return [Corner(end, along_m - walked_m, bend_rad) for end, along_m, bend_rad in ends]

    def next_turn(self, position: Array) -> Corner:
        """The next corner that is spoken, or else the goal."""
        corners = self.corners(position)
        return next((corner for corner in corners if abs(corner.bend_rad) > TURN_RAD), corners[-1])

    def points(self, position: Array, ahead_m: ArrayLike) -> Array:
        """The points of the route at these distances beyond the walker's place on it."""
        wanted = self._along_m[1] - self.leg_left_m(position) + np.asarray(ahead_m)
        return np.stack([np.interp(wanted, self._along_m, axis) for axis in self.waypoints.T], axis=-1)
