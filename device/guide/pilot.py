"""Moving the wearer along a route, one instruction at a time.

Where there is room they turn as they walk. Where there is not, they stop, are lined up, and go on slowly.
"""

import math
from dataclasses import replace
from enum import Enum, auto

from device.cues.cue import Cue, Priority
from device.cues.phrasing import distance_words, side_of, small_steps, turn_words
from device.cues.table import as_spoken, make_cue, speaking_ns, stops_the_wearer
from device.cues.vibration import length_ms
from device.geometry import wrap_angle
from device.guide.prompting import Prompting
from device.guide.room import (
    NARROW_M,
    STEPPED_LEG_M,
    TOUCH_M,
    can_turn_walking,
    dodge_m,
    grazes,
    is_narrow,
    side_step_m,
)
from device.guide.route import TURN_RAD, Corner, Route, bearing
from device.guide.steering import BEARING_RAD_S, Steering, straight_on
from device.guide.terrain import Terrain
from device.guide.turning import STALLED_S, Turn
from device.guide.wearer import STANDING_M_S, STEADY_RAD_S, Habits, Wearer
from device.settings import Settings
from firmware_bridge.readings import SECOND_NS

SIDE_STEP_M, STEP_S = 0.2, 0.6
SMALL_STEPS = {"centre": (0.35, 0.0), "left": (SIDE_STEP_M, math.pi / 2), "right": (SIDE_STEP_M, -math.pi / 2)}
LONG_STEPS = 1.45  # times what is taught
SLOW_M_S = 0.6
CORNER_HUSH_S = 0.7
REMINDER_NS = 4 * SECOND_NS
KNOWN_HEADING_RAD, HEADING_WAIT_NS = math.radians(8), 4 * SECOND_NS
MOST_REPEATS = 2  # of a stop; whoever walks on after that means to
SPOKEN_LEG_M = 15.0  # a shorter one is soon followed by the news of its turn


class Phase(Enum):
    STOPPING = auto()
    STANDING = auto()
    TURNING = auto()
    WALKING = auto()


class Pilot:
    def __init__(self, habits: Habits, settings: Settings) -> None:
        self.habits, self.settings, self._steering = habits, settings, Steering(habits)
        self.phase, self._prompting = Phase.STOPPING, Prompting()
        self.halts = 0  # so that others can tell one stand from the next
        self.announced: Corner | None = None  # the turn that the wearer has been told to expect
        self._turn: Turn | None = None
        self._settled_ns = self._still_by_ns = self._moved_ns = self._motors_free_ns = self._ear_free_ns = 0
        self._slowed = False
        self._is_under_way = False  # since the wearer was last told anything but an instruction
        self._corrections = self._repeats = 0

    @property
    def is_turning_on_the_spot(self) -> bool:
        return self.phase is Phase.TURNING and not (self._turn and self._turn.on_the_move)

    @property
    def is_ignored(self) -> bool:
        return self._repeats > MOST_REPEATS

    def is_in_control(self, now_ns: int) -> bool:
        """Whether the wearer moves on an instruction, or is still answering a stop."""
        return self.phase in (Phase.WALKING, Phase.TURNING) or now_ns < self._still_by_ns

    def is_ready(self, wearer: Wearer) -> bool:
        """Whether the wearer stands still, with everything that was asked of them done and heard."""
        still = wearer.speed_m_s < STANDING_M_S and abs(self.habits.turn_rate_rad_s) < STEADY_RAD_S
        is_free = wearer.t_ns >= max(self._settled_ns, self._ear_free_ns) and self._may_buzz(wearer)
        return self.phase is Phase.STANDING and still and is_free

    def overhear(self, cue: Cue) -> None:
        """Answers to questions hold nothing up, since an instruction cuts in on them."""
        self._yield_motors(cue)
        if cue.priority <= Priority.TURN:
            queued_ns = self._ear_free_ns if cue.priority >= Priority.FAULT else 0
            self._ear_free_ns = max(self._ear_free_ns, max(queued_ns, cue.t_ns) + self._speaking_ns(cue))
        self._is_under_way &= cue.priority not in (Priority.FAULT, Priority.TURN)
        if stops_the_wearer(cue):
            self._expect_still(cue.t_ns, 0.4 * self.habits.speed_m_s)

    def say(self, cue: Cue) -> list[Cue]:
        self.overhear(cue)
        return [cue]

    def stop(self, now_ns: int) -> list[Cue]:
        return self.say(make_cue("stop", now_ns))

    def stop_if_moving(self, now_ns: int) -> list[Cue]:
        if self.phase in (Phase.WALKING, Phase.TURNING):
            return self.stop(now_ns)
        self._repeats = 0
        return []

    def settle(self, wearer: Wearer) -> list[Cue]:
        """Bring the wearer to a stand, telling them again if they walk on."""
        if self.phase in (Phase.WALKING, Phase.TURNING):
            return self.stop(wearer.t_ns)
        if wearer.speed_m_s > 2 * STANDING_M_S and wearer.t_ns > max(self._still_by_ns, self._ear_free_ns):
            repeats = self._repeats + 1
            cues = self.stop(wearer.t_ns) if repeats <= MOST_REPEATS else []
            self._repeats = repeats
            return cues
        if wearer.speed_m_s < STANDING_M_S and wearer.t_ns >= self._settled_ns and self.phase is Phase.STOPPING:
            self.phase = Phase.STANDING
        elif self.is_ignored and self.is_ready(wearer):  # they stand somewhere new
            self.halts, self._repeats = self.halts + 1, 0
        return []

    def face(self, wearer: Wearer, heading_rad: float) -> list[Cue] | None:
        """Turn a standing wearer this way. None once they face it."""
        if self.phase is Phase.TURNING and self._turn:
            return self._watch_turn(wearer, self._turn)
        if self.awaits_heading(wearer):
            return []
        return self._correct(wearer, wrap_angle(heading_rad - wearer.heading_rad), 15)

    def nudge(self, wearer: Wearer, error_rad: float) -> list[Cue]:
        """A tap for someone who walks by their own means, unless the last is still to be answered."""
        if not self._may_buzz(wearer):
            return []
        self._yield_motors(tap := self._steering.tap(wearer, error_rad))
        return [tap]

    def swerve(self, wearer: Wearer, angle_rad: float) -> list[Cue]:
        """A tap off the route, which cannot wait for the last to be answered. Steering brings them back."""
        if self.phase is not Phase.WALKING or wearer.t_ns < self._motors_free_ns:
            return []
        self._yield_motors(tap := self._steering.tap(wearer, angle_rad * self.habits.tap_gain))
        self._steering.expect(wearer, angle_rad * self.habits.tap_gain, abs(angle_rad) / BEARING_RAD_S)  # no lesson
        return [tap]

    def follow(self, wearer: Wearer, route: Route, terrain: Terrain) -> list[Cue]:
        self._steering.watch(wearer)
        if self.phase is Phase.WALKING:
            cues = self._pass_corner(wearer, route, terrain) or self._steer(wearer, route, terrain)
            return self.stop(wearer.t_ns) if self.phase is Phase.WALKING and self._must_stop(wearer, terrain) else cues
        if self.phase is Phase.TURNING and self._turn:
            return self._watch_turn(wearer, self._turn)
        if not self.is_ready(wearer):
            return self.settle(wearer)
        if self.awaits_heading(wearer) and is_narrow(wearer.position, route, terrain, 2.0):
            return []
        return self._line_up(wearer, route, terrain) if self._prompting.allows(wearer) else []

    def _line_up(self, wearer: Wearer, route: Route, terrain: Terrain) -> list[Cue]:
        aside_m = side_step_m(wearer.position, route, terrain)
        if aside_m is not None and abs(aside_m) < SIDE_STEP_M * 0.6:
            route.finish_leg()
            aside_m = None
        wanted_rad = bearing(wearer.position, route.waypoints[1]) if aside_m is None else bearing(*route.waypoints[1:3])
        error_rad, corner = wrap_angle(wanted_rad - wearer.heading_rad), route.corners(wearer.position)[0]
        narrow = is_narrow(wearer.position, route, terrain, 2.5)
        in_the_open = not narrow and not grazes(straight_on(wearer, 2.0), terrain, NARROW_M)
        # Each further correction is asked for less readily, so that nobody is kept fidgeting.
        allowed_degrees = 18 if in_the_open or aside_m is not None else 5 + min(self._corrections, 8)
        if cues := self._correct(wearer, error_rad, allowed_degrees):
            return cues
        if aside_m is None and corner.distance_m >= STEPPED_LEG_M:
            aside_m = dodge_m(wearer, terrain)
        if aside_m is not None:
            return self._take_steps(wearer, terrain, abs(aside_m), side_of(aside_m))
        if corner.distance_m < STEPPED_LEG_M and (route.on_last_leg or abs(corner.bend_rad) > TURN_RAD):
            return self._take_steps(wearer, terrain, corner.distance_m, "centre")
        distance_m = route.next_turn(wearer.position).distance_m
        self.phase, self._moved_ns, self._slowed = Phase.WALKING, wearer.t_ns, narrow or distance_m < 3
        self._is_under_way = True
        kind = "walk_slowly" if self._slowed else "walk" if distance_m > SPOKEN_LEG_M else "walk_on"
        return [make_cue(kind, wearer.t_ns, distance=distance_words(distance_m, self.settings))]

    def _correct(self, wearer: Wearer, error_rad: float, allowed_degrees: float) -> list[Cue] | None:
        if abs(error_rad) <= max(math.radians(allowed_degrees), 1.5 * wearer.heading_sigma_rad):
            return None
        self._corrections += 1
        if abs(error_rad) <= TURN_RAD:
            return [self._steering.tap(wearer, error_rad)]
        return self._begin_turn(wearer, error_rad, on_the_move=False)

    def _take_steps(self, wearer: Wearer, terrain: Terrain, distance_m: float, motor: str) -> list[Cue]:
        """No more of them than leave room for someone whose small steps are long."""
        now_ns, (step_m, turn_rad) = wearer.t_ns, SMALL_STEPS[motor]
        count, way = max(1, round(distance_m / step_m)), replace(wearer, heading_rad=wearer.heading_rad + turn_rad)
        while count > 1 and grazes(straight_on(way, LONG_STEPS * step_m * count + 0.1), terrain):
            count -= 1
        kind = "steps" if motor == "centre" else "side_step" if count == 1 else "side_steps"
        cue = make_cue(kind, now_ns, steps=small_steps(count), side=motor, count=count)
        self._expect_still(now_ns + self._speaking_ns(cue) + round(STEP_S * count * SECOND_NS), 0.7)
        return [cue]

    def _begin_turn(self, wearer: Wearer, angle_rad: float, on_the_move: bool) -> list[Cue]:
        self.phase, self._turn = Phase.TURNING, Turn(wearer, angle_rad, self.habits, on_the_move)
        told = self.announced
        is_expected = told and math.dist(told.position, wearer.position) < 2.5 and told.bend_rad * angle_rad > 0
        # A buzz alone asks for no more than a right angle, and its end is signalled.
        is_lining_up = self._is_under_way and not on_the_move
        kind = "turn_now" if (is_expected or is_lining_up) and abs(angle_rad) < 2.0 else "turn"
        return [make_cue(kind, wearer.t_ns, direction=turn_words(angle_rad, self.settings), side=side_of(angle_rad))]

    def _watch_turn(self, wearer: Wearer, turn: Turn) -> list[Cue]:
        if turn.is_due_to_end(wearer):
            self.phase, self._moved_ns = Phase.WALKING if turn.on_the_move else Phase.STANDING, wearer.t_ns
            self._steering.expect(wearer, turn.left_rad(wearer), swing_s=0.15)
            return [make_cue("turn_done", wearer.t_ns)]
        if turn.has_stalled(wearer):
            if turn.on_the_move:
                return self.stop(wearer.t_ns)
            self.phase = Phase.STANDING
            self._settled_ns = wearer.t_ns + (2 * SECOND_NS if abs(turn.left_rad(wearer)) > TURN_RAD else 0)
        return []

    def _pass_corner(self, wearer: Wearer, route: Route, terrain: Terrain) -> list[Cue]:
        corner, lead_m = route.corners(wearer.position)[0], self.habits.stopping_m(wearer.speed_m_s)
        if self._stops_at_corner(wearer, route, terrain):
            return self._halt(wearer, terrain) if corner.distance_m <= lead_m else []
        if corner.distance_m > lead_m + 0.15:
            return []
        route.finish_leg()
        if abs(corner.bend_rad) <= TURN_RAD:
            return []
        if wearer.t_ns < self._motors_free_ns:  # the turn would be felt too late
            return self.stop(wearer.t_ns)
        return self._begin_turn(wearer, wrap_angle(route.heading_rad - wearer.heading_rad), on_the_move=True)

    def _halt(self, wearer: Wearer, terrain: Terrain) -> list[Cue]:
        """A stop that the route plans for. It needs no words where there is room to miss it and be told again."""
        is_urgent = grazes(straight_on(wearer, 2.5 * self.habits.stopping_m(wearer.speed_m_s) + 0.3), terrain)
        return self.say(make_cue("stop" if is_urgent else "halt", wearer.t_ns))

    def _steer(self, wearer: Wearer, route: Route, terrain: Terrain) -> list[Cue]:
        now_ns, speed = wearer.t_ns, wearer.speed_m_s
        if speed < STANDING_M_S:  # they may pause; after a while they are set off again
            self.phase = Phase.STANDING if now_ns - self._moved_ns > REMINDER_NS else self.phase
            return []
        self._moved_ns = now_ns
        reach_m, leg_m = self.habits.stopping_m(speed) + 2.0, route.leg_left_m(wearer.position)
        careful = is_narrow(wearer.position, route, terrain, reach_m)
        careful |= grazes(straight_on(wearer, reach_m), terrain)
        careful |= route.next_turn(wearer.position).distance_m < reach_m
        if careful and not self._slowed and speed > SLOW_M_S and now_ns >= self._motors_free_ns:
            return self._change_pace(now_ns, slowed=True)
        # A tap just before a corner would be answered after it, and leave none to spare for the corner itself.
        if not self._may_buzz(wearer) or leg_m < self.habits.stopping_m(speed) + 0.15 + CORNER_HUSH_S * speed:
            return []
        error_rad = self._steering.error_rad(wearer, route, max(1.1, 1.8 * speed) if careful else 3.0)
        if abs(error_rad) > 1.4 * TURN_RAD:
            return self.stop(now_ns)
        if abs(error_rad) > math.radians(5 if careful else 8):
            return self.nudge(wearer, error_rad)
        if self._slowed and not careful and leg_m > 4 and not is_narrow(wearer.position, route, terrain, 4.5):
            return self._change_pace(now_ns, slowed=False)
        return []

    def _change_pace(self, now_ns: int, slowed: bool) -> list[Cue]:
        self._slowed = slowed
        self._yield_motors(cue := make_cue("slow" if slowed else "resume", now_ns))
        return [cue]

    def _must_stop(self, wearer: Wearer, terrain: Terrain) -> bool:
        """Whether this is the last moment to stop short of something on the wearer's present course."""
        if wearer.speed_m_s < STANDING_M_S:
            return False
        reach_m = self.habits.stopping_m(wearer.speed_m_s) + 0.1 + 0.15 * wearer.speed_m_s
        # A tap can go unfelt, so it may excuse a near miss but never a hit.
        if grazes(straight_on(wearer, reach_m - 0.1), terrain, TOUCH_M):
            return True
        return any(grazes(course, terrain) for course in self._steering.courses(wearer, reach_m))

    def awaits_heading(self, wearer: Wearer) -> bool:
        """Under a headset, the way that the body faces is known only once the feet have rested."""
        asked_ns = max(self._settled_ns, self._moved_ns)
        return wearer.heading_sigma_rad > KNOWN_HEADING_RAD and wearer.t_ns < asked_ns + HEADING_WAIT_NS

    def _may_buzz(self, wearer: Wearer) -> bool:
        return wearer.t_ns >= self._motors_free_ns and not self._steering.is_waiting(wearer.t_ns)

    def _yield_motors(self, cue: Cue) -> None:
        self._motors_free_ns = max(self._motors_free_ns, cue.t_ns + length_ms(cue.vibration) * 1_000_000)

    def _expect_still(self, told_ns: int, slack_s: float) -> None:
        self.phase, self._corrections, self._repeats, self.halts = Phase.STOPPING, 0, 0, self.halts + 1
        self._settled_ns = told_ns + round((self.habits.reaction_s + 0.3) * SECOND_NS)
        self._still_by_ns = self._settled_ns + round((slack_s + 0.3) * SECOND_NS)

    def _speaking_ns(self, cue: Cue) -> int:
        return speaking_ns(as_spoken(cue, self.settings.verbosity), self.settings.words_per_minute)

    def _stops_at_corner(self, wearer: Wearer, route: Route, terrain: Terrain) -> bool:
        corner = route.corners(wearer.position)[0]
        overshoot_m = max(wearer.speed_m_s, SLOW_M_S) * (self.habits.reaction_s + STALLED_S)
        is_turn = abs(corner.bend_rad) > TURN_RAD
        return route.on_last_leg or (is_turn and not can_turn_walking(route, corner, terrain, overshoot_m))
