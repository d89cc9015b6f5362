"""One journey to one place on one floor: its route, kept fit to walk."""

import math
from dataclasses import replace

import numpy as np

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.geometry import Array
from device.grid import Cell
from device.guide.doorways import doorway_along
from device.guide.narration import Narration
from device.guide.patience import Patience
from device.guide.pilot import Phase, Pilot
from device.guide.planner import SQUEEZE_M, plan_route
from device.guide.room import grazes
from device.guide.route import Route, bearing, towards
from device.guide.steering import straight_on
from device.guide.terrain import Terrain
from device.guide.vantage import way_to_vantage
from device.guide.wearer import STANDING_M_S, Wearer
from device.site.model import Place
from firmware_bridge.readings import SECOND_NS

ARRIVED_M = 0.5
PASSED_M = 4.0  # of a point on the way, which is left behind before the wearer would be stopped at it
OFF_ROUTE_M = 1.0
WATCHED_M = np.arange(0.5, 5.0, 0.1)
ROOM_WANTED_M = 0.7
ROOM_LOST_M = 0.1
REPLAN_NS = SECOND_NS // 2
DETOUR_M = 8.0
BLOCKED_NS = 2 * SECOND_NS  # time for a passer-by, or a phantom, to clear
BEFORE_DOOR_M = 0.8


class Journey:
    def __init__(
        self,
        place: Place,
        terrain: Terrain,
        pilot: Pilot,
        via: list[Array],
        facing: Array | None = None,
        patience: Patience | None = None,
    ) -> None:
        """Points are taken off `via` as they are passed. At the end the wearer is turned towards `facing`."""
        self._place, self.terrain, self._pilot, self._via, self._facing = place, terrain, pilot, via, facing
        self._narration, self._patience = Narration(terrain.floor, pilot), patience
        self.route: Route | None = None
        self.arrived = False
        self._planned_ns, self._planned_halt = 0, -1
        self._planned_left_m = self._planned_room_m = np.empty(0)  # the clearance along the route, from the goal back
        self._left_m = math.inf
        self._beyond_m = 0.0  # from the route's end to the goal, while it leads only to a closer look
        self._shut_door: Array | None = None
        self._no_way_since_ns: int | None = None
        self._is_waiting = self._has_doubted = False

    @property
    def remaining_m(self) -> float | None:
        if self.route is None or self._shut_door is not None:
            return None
        stops = np.array([*self._via, (self._place.x_m, self._place.y_m)])
        return self._left_m + float(np.hypot(*np.diff(stops, axis=0).T).sum())

    def update(self, wearer: Wearer) -> list[Cue]:
        pilot = self._pilot
        if self._is_waiting:
            return self._look_again(wearer)
        if self._needs_plan(wearer) and (cues := self._plan(wearer)):
            return cues
        is_standing = pilot.is_ready(wearer) or pilot.is_turning_on_the_spot
        end = self.route.waypoints[-1] if self.route else self._goal
        if is_standing and not (self._via or self._beyond_m) and math.dist(wearer.position, end) < ARRIVED_M:
            return self._arrive(wearer)
        if self.route is None:
            return pilot.settle(wearer)
        self._left_m = self.route.corners(wearer.position)[-1].distance_m + self._beyond_m
        if self._patience and self._patience.lets_someone_by(wearer):
            return []
        cues = pilot.follow(wearer, self.route, self.terrain)
        return cues or self._narration.update(wearer, self.route, is_the_last=not self._via)

    @property
    def _goal(self) -> Array:
        return self._via[0] if self._via else np.array([self._place.x_m, self._place.y_m])

    def _arrive(self, wearer: Wearer) -> list[Cue]:
        facing = self._facing if self._shut_door is None else self._shut_door
        if facing is not None and (cues := self._pilot.face(wearer, bearing(wearer.position, facing))) is not None:
            return cues
        if self._shut_door is None:
            self.arrived = self._pilot.is_ready(wearer)
            return self._pilot.settle(wearer)
        return self._wait(make_cue("door_shut", wearer.t_ns))

    def _wait(self, why: Cue) -> list[Cue]:
        """The wearer is left to themselves, to open a door or get clear of a desk, until there is a way."""
        self.route, self._is_waiting, self._left_m = None, True, math.inf
        return self._pilot.say(why)

    def _look_again(self, wearer: Wearer) -> list[Cue]:
        is_moving = wearer.speed_m_s >= STANDING_M_S
        if wearer.t_ns - self._planned_ns < (REPLAN_NS if is_moving else BLOCKED_NS):
            return []
        self._planned_ns, self._planned_halt = wearer.t_ns, -1
        self._is_waiting = plan_route(self.terrain, wearer.position, self._goal) is None
        if self._is_waiting and self._patience:
            self._patience.doubt(wearer, self._goal)
        return self._pilot.stop(wearer.t_ns) if is_moving and not self._is_waiting else []

    def _keep_to_the_way(self, wearer: Wearer, start: Array) -> list[Cue] | None:
        """Among people, rather than give it up or turn back at once. None unless the wearer is to wait."""
        if self.route is None:
            return self._wait_for_people(wearer, has_another_way=False)
        if self._beyond_m or not (self._patience and self._patience.turns_away(start, self.route)):
            return None
        if route := self._patience.same_way(start):
            self.route = route
            return None
        if (cues := self._wait_for_people(wearer, has_another_way=True)) is not None:
            self.route = None
        return cues

    def _wait_for_people(self, wearer: Wearer, has_another_way: bool) -> list[Cue] | None:
        return self._patience.wait(wearer, self._goal, has_another_way) if self._patience else None

    def _needs_plan(self, wearer: Wearer) -> bool:
        if self._via and self._left_m < PASSED_M:
            self._via.pop(0)
            if self._patience:
                self._patience.go_on(None)
            self._left_m = math.inf
            return True
        ready, since_ns = self._pilot.is_ready(wearer), wearer.t_ns - self._planned_ns
        if ready and self._planned_halt != self._pilot.halts:
            return True
        if self.route is None:
            return ready and since_ns >= BLOCKED_NS
        return since_ns >= REPLAN_NS and self._is_spoilt(wearer, self.route)

    def _is_spoilt(self, wearer: Wearer, route: Route) -> bool:
        """The walker has left the route, or something now stands close to the next few metres of it."""
        if self._pilot.phase in (Phase.STOPPING, Phase.TURNING):
            return False
        if self._beyond_m or abs(route.left_of_leg_m(wearer.position)) > OFF_ROUTE_M:
            return True
        soon = route.points(wearer.position, WATCHED_M)
        then = np.interp(self._left_m - WATCHED_M, self._planned_left_m, self._planned_room_m)
        return bool((self.terrain.clearance_at(soon) < np.minimum(then, ROOM_WANTED_M) - ROOM_LOST_M).any())

    def _plan(self, wearer: Wearer) -> list[Cue]:
        now_ns, pilot, terrain, start = wearer.t_ns, self._pilot, self.terrain, wearer.position
        if pilot.phase is Phase.WALKING:  # they cannot change course before they have reacted
            course = straight_on(wearer, wearer.speed_m_s * pilot.habits.reaction_s + 0.05)
            start = start if grazes(course, terrain, SQUEEZE_M) else course[-1]
        self.route, self._planned_ns, self._planned_halt = plan_route(terrain, start, self._goal), now_ns, pilot.halts
        if self._shut_door is not None:  # the way on from the door is no detour
            self._left_m = math.inf
        self._shut_door, self._beyond_m = None, 0.0
        if self.route is None or self.route.corners(start)[-1].distance_m >= self._left_m + DETOUR_M:
            self._look_closer(start)
        if (cues := self._keep_to_the_way(wearer, start)) is not None:
            return cues
        if self.route is None and self._via:
            self._via.clear()  # the destination may have another way to it
            self._left_m = math.inf
            return self._plan(wearer)
        if self.route is None and pilot.is_ready(wearer):
            self.route = self._past_fringes(start)
        if self.route is None and self._doubts_sightings(wearer):
            return self._plan(wearer)
        if self.route is None:
            mapped = plan_route(terrain.as_mapped, start, self._goal)
            self.route = mapped and self._up_to_shut_door(start, mapped)
            if self.route is None:
                return pilot.stop_if_moving(now_ns) or self._no_way(wearer, is_mapped=mapped is not None)
        left_m = self.route.corners(start)[-1].distance_m + self._beyond_m
        is_detour = left_m >= self._left_m + DETOUR_M
        cues = self._wait_for_people(wearer, has_another_way=True) if is_detour else None
        if is_detour and (not self._has_waited(now_ns) or cues is not None):
            self.route = None
            return cues or pilot.stop_if_moving(now_ns)
        if self._patience and self._shut_door is None and not self._beyond_m:
            self._patience.go_on(self.route)
        self._left_m, self._no_way_since_ns = left_m, None
        self._planned_left_m = np.arange(0, self._left_m + 0.05, 0.05)
        self._planned_room_m = terrain.clearance_at(self.route.points(start, self._left_m - self._planned_left_m))
        return pilot.stop_if_moving(now_ns) + pilot.say(make_cue("detour", now_ns)) if is_detour else []

    def _look_closer(self, start: Array) -> None:
        mapped = plan_route(self.terrain.as_mapped, start, self._goal)
        if mapped and (route := way_to_vantage(self.terrain, start, mapped)):
            self.route = route
            self._beyond_m = max(mapped.corners(start)[-1].distance_m - route.corners(start)[-1].distance_m, ARRIVED_M)

    def _past_fringes(self, start: Array) -> Route | None:
        """A doorway that was seen while the position slipped seems narrower than it is."""
        self.terrain.overlook_fringes(start)
        if (route := plan_route(self.terrain, start, self._goal)) is None:
            self.terrain.overlook_fringes(None)
        return route

    def _has_waited(self, now_ns: int) -> bool:
        self._no_way_since_ns = self._no_way_since_ns or now_ns
        return now_ns - self._no_way_since_ns >= BLOCKED_NS

    def _doubts_sightings(self, wearer: Wearer) -> bool:
        """Before giving up, go back once to a way that was shut earlier: it may have been a trolley, or a phantom."""
        if self._has_doubted or not self._has_waited(wearer.t_ns):
            return False
        self._has_doubted = True
        self.terrain.trust_only_what_is_in_sight(wearer.position)
        return True

    def _up_to_shut_door(self, start: Array, mapped: Route) -> Route | None:
        """A door that stood open for the survey is no reason to give up short of it."""
        points = mapped.points(start, np.arange(0, mapped.corners(start)[-1].distance_m, 0.1))
        is_shut, floor = self.terrain.clearance_at(points) < SQUEEZE_M / 2, self.terrain.floor
        walls = replace(floor, cells=np.where(self.terrain.loose, np.uint8(Cell.FREE), floor.cells))
        for index in (np.flatnonzero(is_shut[1:] > is_shut[:-1]) + 1).tolist():
            heading_rad = bearing(points[max(index - 2, 0)], points[min(index + 4, len(points) - 1)])
            before = points[index] - BEFORE_DOOR_M * towards(heading_rad)
            if doorway_along(walls, before, heading_rad, 2 * BEFORE_DOOR_M) is not None:
                self._shut_door, self._left_m = points[index], math.inf
                return plan_route(self.terrain, start, before)
        return None

    def _no_way(self, wearer: Wearer, is_mapped: bool) -> list[Cue]:
        self._shut_door = None
        if not self._has_waited(wearer.t_ns):
            return []
        kind = "blocked" if is_mapped else "no_route"
        if self.terrain.is_among_furniture(wearer.position, SQUEEZE_M + 0.08) and not self._risks_a_drop(wearer):
            kind = "hemmed_in"
        return self._wait(make_cue(kind, wearer.t_ns, place=self._place.name))

    def _risks_a_drop(self, wearer: Wearer) -> bool:
        """One is near, and the wearer is not plainly walking away from it, as at the top of the stairs."""
        room_m = self.terrain.clearance_at(straight_on(wearer, 1.0))
        is_leaving = room_m[0] > 0 and (np.diff(room_m[::4]) >= 0).all() and room_m[-1] > ROOM_WANTED_M
        return self.terrain.has_drop_near(wearer.position) and not is_leaving
