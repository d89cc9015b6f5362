"""One journey to one place: its route, kept fit to walk, and what is said along it."""

import math

import numpy as np

from device.cues.cue import Cue
from device.cues.table import make_cue, metres, speaking_ns
from device.guide.pilot import Phase, Pilot
from device.guide.planner import plan_route
from device.guide.route import Route, towards
from device.guide.terrain import Terrain
from device.guide.turning import turn_words
from device.guide.wearer import Habits, Wearer
from device.site.model import Place
from firmware_bridge.readings import SECOND_NS

ARRIVED_M = 0.45
OFF_ROUTE_M = 1.0
WATCHED_M = np.arange(0.5, 5.0, 0.1)
ROOM_WANTED_M = 0.7
ROOM_LOST_M = 0.1
REPLAN_NS = SECOND_NS // 2
DETOUR_M = 8.0
BLOCKED_NS = 2 * SECOND_NS  # time for a passer-by, or a phantom, to clear
ANNOUNCE_M = 6.0
REASSURE_M = 15.0


class Journey:
    def __init__(self, place: Place, pilot: Pilot, habits: Habits) -> None:
        self.place, self._pilot, self._habits = place, pilot, habits
        self._goal = np.array([place.x_m, place.y_m])
        self.route: Route | None = None
        self.arrived = False
        self._planned_ns, self._planned_halt = 0, -1
        self._planned_left_m = self._planned_room_m = np.empty(0)  # the clearance along the route, from the goal back
        self._length_m = self._spoke_at_m = math.inf
        self._no_way_since_ns: int | None = None
        self._told_no_way = False
        self._announced = np.full(2, np.inf)

    def update(self, wearer: Wearer, terrain: Terrain) -> list[Cue]:
        ready = self._pilot.is_ready(wearer)
        if ready and math.dist(wearer.position, self.route.waypoints[-1] if self.route else self._goal) < ARRIVED_M:
            self.arrived = True
            return [make_cue("arrived", wearer.t_ns, place=self.place.name)]
        due = wearer.t_ns - self._planned_ns >= REPLAN_NS
        replan = ready and self._planned_halt != self._pilot.halts
        replan |= due and (ready if self.route is None else self._is_spoilt(wearer, self.route, terrain))
        if replan and (cues := self._plan(wearer, terrain)):
            return cues
        if self.route is None:
            return self._pilot.settle(wearer)
        return self._pilot.follow(wearer, self.route, terrain) or self._narrate(wearer, self.route)

    def _is_spoilt(self, wearer: Wearer, route: Route, terrain: Terrain) -> bool:
        """The walker has left the route, or something now stands close to the next few metres of it."""
        if self._pilot.phase in (Phase.STOPPING, Phase.TURNING):
            return False
        if abs(route.left_of_leg_m(wearer.position)) > OFF_ROUTE_M:
            return True
        soon = route.points(wearer.position, WATCHED_M)
        then = np.interp(self._remaining_m(wearer, route) - WATCHED_M, self._planned_left_m, self._planned_room_m)
        return bool((terrain.clearance_at(soon) < np.minimum(then, ROOM_WANTED_M) - ROOM_LOST_M).any())

    def _plan(self, wearer: Wearer, terrain: Terrain) -> list[Cue]:
        now_ns, walking = wearer.t_ns, self._pilot.phase is Phase.WALKING
        # A walker cannot change course before they have reacted, so plan from where they will be by then.
        start = wearer.position + towards(wearer.heading_rad) * wearer.speed_m_s * self._habits.reaction_s * walking
        self.route, self._planned_ns = plan_route(terrain, start, self._goal), now_ns
        self._planned_halt = self._pilot.halts
        if self.route is None:
            return self._pilot.stop(now_ns) if walking else self._no_way(wearer, terrain)
        self._no_way_since_ns, self._told_no_way = None, False
        before_m, self._length_m = self._length_m, self.route.corners(start)[-1].distance_m
        self._planned_left_m = np.arange(0, self._length_m + 0.05, 0.05)
        self._planned_room_m = terrain.clearance_at(self.route.points(start, self._length_m - self._planned_left_m))
        if self._length_m < before_m + DETOUR_M:
            return []
        cues = [*(self._pilot.stop(now_ns) if walking else []), make_cue("detour", now_ns)]
        self._pilot.hold(now_ns + sum(map(speaking_ns, cues)))
        return cues

    def _no_way(self, wearer: Wearer, terrain: Terrain) -> list[Cue]:
        """Say so once, and keep looking: the way may clear."""
        self._no_way_since_ns = self._no_way_since_ns or wearer.t_ns
        if self._told_no_way or wearer.t_ns - self._no_way_since_ns < BLOCKED_NS:
            return []
        self._told_no_way = True
        on_the_map = plan_route(Terrain(terrain.floor), wearer.position, self._goal) is not None
        cue = make_cue("blocked" if on_the_map else "no_route", wearer.t_ns, place=self.place.name)
        self._pilot.hold(wearer.t_ns + speaking_ns(cue))
        return [cue]

    def _narrate(self, wearer: Wearer, route: Route) -> list[Cue]:
        self._length_m = left_m = self._remaining_m(wearer, route)
        turn = route.next_turn(wearer.position)
        if self._pilot.phase is not Phase.WALKING or left_m > self._spoke_at_m + 2:
            self._spoke_at_m = left_m
            return []
        quiet_m = self._spoke_at_m - left_m
        if (
            turn.bend_rad
            and 3.5 < turn.distance_m <= ANNOUNCE_M
            and quiet_m > 1.5
            and math.dist(turn.position, self._announced) > 3
        ):
            self._announced, self._spoke_at_m = turn.position, left_m
            return [
                make_cue(
                    "turn_ahead", wearer.t_ns, distance=metres(turn.distance_m), direction=turn_words(turn.bend_rad)
                )
            ]
        if quiet_m > REASSURE_M and turn.distance_m > ANNOUNCE_M + 3:
            self._spoke_at_m = left_m
            return [make_cue("remaining", wearer.t_ns, distance=metres(left_m))]
        return []

    @staticmethod
    def _remaining_m(wearer: Wearer, route: Route) -> float:
        return route.corners(wearer.position)[-1].distance_m
