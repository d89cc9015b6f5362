"""Moving the wearer along a route, one instruction at a time.

Where there is room they turn as they walk. Where there is not, they stop, are lined up, and go on slowly.
"""

import math
from enum import Enum, auto

import numpy as np

from device.cues.cue import Cue
from device.cues.table import make_cue, metres, small_steps, speaking_ns
from device.cues.vibration import length_ms
from device.geometry import Array, wrap_angle
from device.guide.route import TURN_RAD, Corner, Route, bearing, towards
from device.guide.steering import Steering, side_of
from device.guide.terrain import Terrain
from device.guide.wearer import STANDING_M_S, STEADY_RAD_S, Habits, Wearer
from firmware_bridge.readings import SECOND_NS

NARROW_M = 0.62  # clearance under which the wearer is slowed
TURNING_ROOM_M = 0.8
SMALL_STEP_M, SIDE_STEP_M = 0.35, 0.2
GRAZE_M = 0.31  # clearance at which a shoulder may touch, given the errors of the map
STEPPED_LEG_M = 1.2  # a shorter leg is over before a stop could be cued, so it is counted out in steps
SLOW_M_S = 0.6
REMINDER_S = 7.0


class Phase(Enum):
    STOPPING = auto()
    STANDING = auto()
    TURNING = auto()
    WALKING = auto()


def turn_words(angle_rad: float) -> str:
    """People turn about 17 degrees further than they are told, so each word starts above its textbook angle."""
    degrees, side = abs(math.degrees(angle_rad)), side_of(angle_rad)
    return (
        f"slightly {side}"
        if degrees < 65
        else side
        if degrees < 118
        else f"sharp {side}"
        if degrees < 158
        else "around"
    )


class Pilot:
    def __init__(self, habits: Habits) -> None:
        self._habits, self._steering = habits, Steering(habits)
        self.phase = Phase.STOPPING
        self._since_ns = self._settled_ns = self._moved_ns = self._motors_free_ns = 0
        self._slowed = self._turns_on_the_move = False
        self._corrections = self.stands = 0
        self._turn_from_rad = self._turn_rad = 0.0

    def is_ready(self, wearer: Wearer) -> bool:
        """Whether the wearer stands still, with everything that was asked of them done."""
        still = wearer.speed_m_s < STANDING_M_S and abs(self._habits.turn_rate_rad_s) < STEADY_RAD_S
        waiting = wearer.t_ns < max(self._settled_ns, self._motors_free_ns) or self._steering.is_waiting(wearer.t_ns)
        return self.phase is Phase.STANDING and still and not waiting

    def hold(self, until_ns: int) -> None:
        self._settled_ns = max(self._settled_ns, until_ns)

    def yield_motors(self, cue: Cue) -> None:
        self._motors_free_ns = max(self._motors_free_ns, cue.t_ns + length_ms(cue.vibration) * 1_000_000)

    def halted(self, cue: Cue) -> None:
        """The wearer has been told to stop, by whichever stage."""
        self._enter(Phase.STOPPING, cue.t_ns)
        self.hold(cue.t_ns + max(speaking_ns(cue), round((self._habits.reaction_s + 0.3) * SECOND_NS)))
        self._corrections = 0
        self.stands += 1

    def stop(self, now_ns: int) -> list[Cue]:
        cue = make_cue("stop", now_ns)
        self.halted(cue)
        return [cue]

    def settle(self, wearer: Wearer) -> list[Cue]:
        """Bring the wearer to a stand, telling them again if they walk on."""
        if self.phase in (Phase.WALKING, Phase.TURNING):
            return self.stop(wearer.t_ns)
        if wearer.t_ns >= self._settled_ns:
            if wearer.speed_m_s < STANDING_M_S:
                self.phase = Phase.STANDING
            elif wearer.speed_m_s > 2 * STANDING_M_S and wearer.t_ns > self._settled_ns + SECOND_NS:
                return self.stop(wearer.t_ns)
        return []

    def follow(self, wearer: Wearer, route: Route, terrain: Terrain) -> list[Cue]:
        self._steering.watch(wearer)
        if self.phase is Phase.WALKING:
            cues = self._walk(wearer, route, terrain)
            return self.stop(wearer.t_ns) if self.phase is Phase.WALKING and self._must_stop(wearer, terrain) else cues
        if self.phase is Phase.TURNING:
            return self._turn(wearer)
        return self._set_off(wearer, route, terrain) if self.is_ready(wearer) else self.settle(wearer)

    def take_steps(self, now_ns: int, distance_m: float, direction: str) -> list[Cue]:
        count = max(1, round(distance_m / (SMALL_STEP_M if direction == "forward" else SIDE_STEP_M)))
        cue = make_cue("steps", now_ns, steps=small_steps(count), direction=direction)
        self.halted(cue)
        self.hold(now_ns + speaking_ns(cue) + round((self._habits.reaction_s + 0.6 * count) * SECOND_NS))
        return [cue]

    def _enter(self, phase: Phase, now_ns: int) -> None:
        self.phase, self._since_ns, self._moved_ns = phase, now_ns, now_ns

    def _set_off(self, wearer: Wearer, route: Route, terrain: Terrain) -> list[Cue]:
        """A short first leg is there to bring the wearer on to the second, which side steps do more simply."""
        now_ns = wearer.t_ns
        aside_m = _side_step_m(wearer, route, terrain)
        if aside_m is not None and abs(aside_m) < SIDE_STEP_M * 0.6:
            route.finish_leg()
            aside_m = None
        wanted_rad = bearing(wearer.position, route.waypoints[1]) if aside_m is None else bearing(*route.waypoints[1:3])
        error_rad, leg_m = wrap_angle(wanted_rad - wearer.heading_rad), route.leg_left_m(wearer.position)
        narrow = self._room_m(wearer, route, terrain, 2.5) < NARROW_M
        # Each further correction is asked for less readily, so that nobody is kept fidgeting.
        allowed = 20 if aside_m is not None else (5 if narrow else 10) + min(self._corrections, 8)
        if abs(error_rad) > math.radians(allowed):
            self._corrections += 1
            if abs(error_rad) <= TURN_RAD:
                return [self._steering.tap(wearer, error_rad)]
            return self._start_turn(wearer, error_rad, on_the_move=False)
        if aside_m is not None:
            return self.take_steps(now_ns, abs(aside_m), side_of(aside_m))
        if leg_m < STEPPED_LEG_M and (route.on_last_leg or abs(route.corners(wearer.position)[0].bend_rad) > TURN_RAD):
            return self.take_steps(now_ns, leg_m, "forward")
        distance_m = route.next_turn(wearer.position).distance_m
        self._slowed = narrow or distance_m < 3
        self._enter(Phase.WALKING, now_ns)
        return [make_cue("walk_slowly" if self._slowed else "walk", now_ns, distance=metres(distance_m))]

    def _start_turn(self, wearer: Wearer, angle_rad: float, on_the_move: bool) -> list[Cue]:
        self._enter(Phase.TURNING, wearer.t_ns)
        self._turn_from_rad, self._turn_rad, self._turns_on_the_move = wearer.heading_rad, angle_rad, on_the_move
        return [make_cue("turn", wearer.t_ns, direction=turn_words(angle_rad), side=side_of(angle_rad))]

    def _turn(self, wearer: Wearer) -> list[Cue]:
        """Signal the end of the turn one reaction time before it is reached."""
        habits, way = self._habits, math.copysign(1, self._turn_rad)
        elapsed_s, rate = (wearer.t_ns - self._since_ns) / SECOND_NS, way * habits.turn_rate_rad_s
        turned = (way * (wearer.heading_rad - self._turn_from_rad) + 1) % math.tau - 1
        if elapsed_s < habits.reaction_s + 0.4:  # too soon to see it, so go by their habit
            reached = habits.turning_rad_s * elapsed_s
        else:
            reached = turned + rate * habits.reaction_s
        if reached >= abs(self._turn_rad):
            self._enter(Phase.WALKING if self._turns_on_the_move else Phase.STANDING, wearer.t_ns)
            self._steering.expect(wearer, way * min(abs(self._turn_rad) - turned, 3.0), 0.0)
            self.hold(wearer.t_ns + round((habits.reaction_s + 0.25) * SECOND_NS))
            return [make_cue("turn_done", wearer.t_ns)]
        if elapsed_s > habits.reaction_s + 0.8 and rate < STEADY_RAD_S:  # they stopped short, or never began
            if self._turns_on_the_move:
                return self.stop(wearer.t_ns)
            self._enter(Phase.STANDING, wearer.t_ns)
            self.hold(wearer.t_ns + (2 * SECOND_NS if turned < TURN_RAD / 2 else 0))
        return []

    def _walk(self, wearer: Wearer, route: Route, terrain: Terrain) -> list[Cue]:
        now_ns, speed = wearer.t_ns, wearer.speed_m_s
        if speed > STANDING_M_S:
            self._moved_ns = now_ns
        elif now_ns - self._moved_ns > REMINDER_S * SECOND_NS:
            self._enter(Phase.STANDING, now_ns)
            return []
        corner, lead_m = route.corners(wearer.position)[0], self._habits.stopping_m(speed)
        stops_there = route.on_last_leg or (
            abs(corner.bend_rad) > TURN_RAD and not self._can_turn_walking(route, corner, terrain)
        )
        if stops_there:
            if corner.distance_m <= lead_m:
                return self.stop(now_ns)
        elif corner.distance_m <= lead_m + 0.15:
            route.finish_leg()
            if abs(corner.bend_rad) > TURN_RAD:
                return self._start_turn(wearer, wrap_angle(route.heading_rad - wearer.heading_rad), on_the_move=True)
        if self._steering.is_waiting(now_ns) or now_ns < self._motors_free_ns:
            return []
        room_m = self._room_m(wearer, route, terrain, lead_m + 2.0)
        careful = room_m < NARROW_M or (stops_there and corner.distance_m < lead_m + 2.0)
        if careful and not self._slowed and speed > SLOW_M_S:
            self._slowed = True
            return self._change_pace("slow", now_ns)
        error_rad = self._steering.error_rad(wearer, route, max(1.1, 1.8 * speed) if careful else 3.0)
        if abs(error_rad) > 1.4 * TURN_RAD:
            return self.stop(now_ns)
        if speed > STANDING_M_S and abs(error_rad) > math.radians(4.5 if careful else 8):
            return [self._steering.tap(wearer, error_rad)]
        if (
            self._slowed
            and not careful
            and corner.distance_m > 4
            and self._room_m(wearer, route, terrain, 5) >= NARROW_M
        ):
            self._slowed = False
            return self._change_pace("resume", now_ns)
        return []

    def _change_pace(self, kind: str, now_ns: int) -> list[Cue]:
        cue = make_cue(kind, now_ns)
        self.yield_motors(cue)
        return [cue]

    def _can_turn_walking(self, route: Route, corner: Corner, terrain: Terrain) -> bool:
        """There is room after the corner, and room to overshoot it."""
        beyond = corner.position + towards(route.heading_rad) * 0.4
        after = route.points(corner.position, np.arange(0, 2.5, 0.25))
        roomy = terrain.clearance_at(after).min() >= TURNING_ROOM_M and terrain.clearance_at(beyond) >= NARROW_M
        return bool(roomy) and abs(corner.bend_rad) < 2.0 and math.dist(*route.waypoints[1:3]) > 2.5

    def _must_stop(self, wearer: Wearer, terrain: Terrain) -> bool:
        """Whether this is the last moment to stop short of something on the wearer's present course."""
        if wearer.speed_m_s < STANDING_M_S:
            return False
        reach_m = self._habits.stopping_m(wearer.speed_m_s) + 0.1 + 0.15 * wearer.speed_m_s
        room: Array = terrain.clearance_at(self._steering.course(wearer, np.arange(0, reach_m, 0.05)))
        return bool(room.min() < min(GRAZE_M, room[0] - 0.03))

    @staticmethod
    def _room_m(wearer: Wearer, route: Route, terrain: Terrain, reach_m: float) -> float:
        return float(terrain.clearance_at(route.points(wearer.position, np.arange(0, reach_m, 0.1))).min())


def _side_step_m(wearer: Wearer, route: Route, terrain: Terrain) -> float | None:
    """How far to the left the line of the second leg lies, if it is close and stepping on to it is safe."""
    if route.on_last_leg or route.leg_left_m(wearer.position) > STEPPED_LEG_M:
        return None
    second = Route(route.waypoints[1:])
    aside_m = -second.left_of_leg_m(wearer.position)
    landing = wearer.position + aside_m * towards(second.heading_rad + math.pi / 2)
    room = terrain.clearance_at(
        np.vstack([np.linspace(wearer.position, landing, 12), np.linspace(landing, route.waypoints[1], 12)])
    )
    fits = abs(aside_m) < 4.5 * SIDE_STEP_M and second.leg_left_m(landing) > 0.3
    return aside_m if fits and room.min() >= min(room[0] - 0.03, room[-1] - 0.03, 0.4) else None
