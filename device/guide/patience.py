"""Among people a shut way is usually shut for a moment: it is waited for and tried again before it is given up."""

import math

import numpy as np

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.geometry import Array
from device.guide.pilot import Pilot
from device.guide.planner import SQUEEZE_M, plan_route
from device.guide.room import STEPPED_LEG_M
from device.guide.route import Route
from device.guide.wearer import Wearer
from device.guide.whereabouts import Whereabouts
from firmware_bridge.readings import SECOND_NS

DOUBT_NS = 19 * SECOND_NS // 10  # just under the time between two tries
UNEXPLAINED_NS = 39 * SECOND_NS // 10  # with nobody seen there
BEFORE_DETOUR_NS, LONGEST_NS = 12 * SECOND_NS, 40 * SECOND_NS  # with someone there
LONGEST_HOLD_NS = 5 * SECOND_NS
FORK_M, APART_M = 4.0, 3.5  # two routes that are this far apart so soon go different ways
REJOINED_M, SLACK_M = 6.0, 3.0
SHUTS_WITHIN_M, DOUBTED_M = 1.5, 1.5


class Patience:
    def __init__(self, here: Whereabouts, pilot: Pilot) -> None:
        self._here, self._pilot = here, pilot
        self._route: Route | None = None
        self._shut_ns: int | None = None
        self._has_told = self._was_someone = False
        self._held_ns: int | None = None

    def lets_someone_by(self, wearer: Wearer) -> bool:
        """Whether a standing wearer's next instruction is put off, since it could send them into someone."""
        if not (self._here.is_someone_passing and self._pilot.is_ready(wearer)):
            self._held_ns = None
            return False
        self._held_ns = self._held_ns or wearer.t_ns
        return wearer.t_ns - self._held_ns < LONGEST_HOLD_NS

    def go_on(self, route: Route | None) -> None:
        self._route, self._shut_ns = route, None
        self._has_told = self._was_someone = False

    def turns_away(self, start: Array, route: Route) -> bool:
        """From the way that was being taken, for no gain. Each passer-by could tip the choice between two ways."""
        if self._route is None or not self._here.is_among_people:
            return False
        is_shorter = _length_m(route, start) < _length_m(self._route, start) - SLACK_M
        return not is_shorter and math.dist(route.points(start, FORK_M), self._route.points(start, FORK_M)) > APART_M

    def same_way(self, start: Array) -> Route | None:
        """Round whatever is near, and back on to the way that was being taken, if that is open."""
        terrain, old = self._here.terrain, self._route
        assert terrain
        assert old
        corners = old.corners(start)  # joining just short of one would leave a leg too short to walk
        join_m = next(
            (one.distance_m for one in corners if abs(one.distance_m - REJOINED_M) < STEPPED_LEG_M), REJOINED_M
        )
        onward = old.points(start, np.arange(join_m, corners[-1].distance_m, 0.1))
        if not len(onward) or terrain.clearance_at(onward).min() < SQUEEZE_M:
            return None
        if (near := plan_route(terrain, start, onward[0])) is None or _length_m(near, start) > join_m + SLACK_M:
            return None
        return Route(np.vstack([near.waypoints, *(one.position for one in corners if one.distance_m > join_m)]))

    def wait(self, wearer: Wearer, goal: Array, has_another_way: bool) -> list[Cue] | None:
        """For each try that finds the way shut. None when it is not worth waiting for."""
        here, now_ns = self._here, wearer.t_ns
        if not here.is_among_people or (spot := self._shut_at(wearer.position, goal)) is None:
            return None
        self._shut_ns = self._shut_ns or now_ns
        waited_ns, is_someone = now_ns - self._shut_ns, here.has_someone_near(spot, SHUTS_WITHIN_M)
        self._was_someone |= is_someone
        worth_ns = BEFORE_DETOUR_NS if self._was_someone else UNEXPLAINED_NS
        if waited_ns >= (LONGEST_NS if is_someone and not has_another_way else worth_ns):
            return None
        cues = self._pilot.stop_if_moving(now_ns)
        if waited_ns >= DOUBT_NS:
            here.doubt(spot, DOUBTED_M)
        if is_someone and waited_ns >= DOUBT_NS and not self._has_told:
            self._has_told = True
            cues += self._pilot.say(make_cue("person_in_way", now_ns))
        return cues

    def doubt(self, wearer: Wearer, goal: Array) -> None:
        """For each try after the way was given up."""
        if self._here.is_among_people and (spot := self._shut_at(wearer.position, goal)) is not None:
            self._here.doubt(spot, DOUBTED_M)

    def _shut_at(self, position: Array, goal: Array) -> Array | None:
        """The first tight spot on the way that was being taken. None if the site itself has no way."""
        terrain = self._here.terrain
        assert terrain
        if (route := self._route or plan_route(terrain.as_mapped, position, goal)) is None:
            return None
        points = route.points(position, np.arange(0, max(_length_m(route, position), 0) + 0.1, 0.1))
        return points[np.argmax(terrain.clearance_at(points) < SQUEEZE_M)]


def _length_m(route: Route, start: Array) -> float:
    return route.corners(start)[-1].distance_m
