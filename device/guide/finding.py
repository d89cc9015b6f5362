"""Helping the camera to recognise where it is. No turn is given, since no route is known.

The wearer looks all round. If that fails, they are lined up with open floor and walk on by their cane, with every
hazard warning. Taps keep them to the floor that the camera sees, which is how a bare corridor is left behind.
"""

import math
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.geometry import Array, wrap_angle
from device.grid import Grid
from device.guide.open_way import OpenWays, faces_an_obstacle, faces_steps
from device.guide.pilot import Pilot
from device.guide.wearer import STANDING_M_S, Wearer
from firmware_bridge.readings import SECOND_NS

PATIENCE_NS = 2 * SECOND_NS  # a fix often comes with no help at all
LOOKING_NS = 25 * SECOND_NS
REMINDER_NS = 60 * SECOND_NS
STEERING_NS = SECOND_NS // 4
MOST_STARTS, MOST_TAPS = 8, 4  # after so many starts the wearer is left in peace
ALL_ROUND_RAD, AHEAD_RAD, NEARLY_AHEAD_RAD = (np.radians(np.arange(-most, most + 1, 5)) for most in (180, 75, 35))
OPEN_M, DEAD_END_M, RETURN_COST_M, BEARING_COST_M = 1.2, 0.5, 0.75, 0.5  # the costs are for each radian
TAPPED_RAD = math.radians(7)


class _Step(Enum):
    HALTING = auto()
    LOOKING = auto()
    LINING_UP = auto()
    WALKING = auto()


class Finding:
    def __init__(self, pilot: Pilot, now_ns: int) -> None:
        self._pilot, self._due_ns, self._step = pilot, now_ns + PATIENCE_NS, _Step.HALTING
        self._starts = self._taps = self._halts = self._steer_ns = 0
        self._looked_rad = self._heading_rad = 0.0
        self._open_rad: float | None = None
        self._going_rad: float | None = None
        self.has_set_moving = self._has_said = False

    @property
    def is_turning(self) -> bool:
        return self._step is _Step.LOOKING

    def update(self, wearer: Wearer, live: Grid | None) -> list[Cue]:
        """Both are in the `odom` frame."""
        pilot = self._pilot
        if self._step is _Step.LOOKING:
            return self._look(wearer, live)
        if self._step is _Step.WALKING:
            return self._walk(wearer, live)
        if wearer.t_ns < self._due_ns or not (pilot.is_ready(wearer) or pilot.is_ignored):
            return pilot.settle(wearer)
        if self._step is _Step.LINING_UP and pilot.awaits_heading(wearer):
            return []
        self.has_set_moving = True
        if pilot.is_ignored:  # someone who will not stand still is not asked to turn
            self._starts = MOST_STARTS
            return self._start(wearer, live, "position_unknown")
        if self._step is _Step.HALTING:
            self._open_rad = _most_open_rad(wearer, live, AHEAD_RAD, OPEN_M) if self._starts else None
            self._step, self._taps = _Step.LINING_UP, 0
            if self._open_rad is None:
                return self._begin_look(wearer)
        error_rad = 0.0 if self._open_rad is None else wrap_angle(self._open_rad - wearer.heading_rad)
        if abs(error_rad) > 1.5 * TAPPED_RAD and self._taps < MOST_TAPS:
            if not self._has_said:
                self._has_said = True
                return pilot.say(make_cue("lining_up", wearer.t_ns))
            self._taps += 1
            return pilot.nudge(wearer, error_rad)
        return self._start(wearer, live, "walk_by_cane" if self._has_said else "position_unknown")

    def _begin_look(self, wearer: Wearer) -> list[Cue]:
        self._step, self._due_ns, self._halts = _Step.LOOKING, wearer.t_ns + LOOKING_NS, self._pilot.halts
        self._looked_rad, self._heading_rad = 0.0, wearer.heading_rad
        return [make_cue("look_around", wearer.t_ns)]

    def _look(self, wearer: Wearer, live: Grid | None) -> list[Cue]:
        self._looked_rad += wrap_angle(wearer.heading_rad - self._heading_rad)
        self._heading_rad, pilot = wearer.heading_rad, self._pilot
        is_done = wearer.t_ns >= self._due_ns or pilot.halts != self._halts
        # The camera sees ahead of the turn, so it has been all round before the wearer has.
        if self._open_rad is None and abs(self._looked_rad) > 0.85 * math.tau:
            onward = replace(wearer, heading_rad=self._going_rad or wearer.heading_rad)
            self._open_rad = _most_open_rad(onward, live, ALL_ROUND_RAD, OPEN_M, RETURN_COST_M * bool(self._starts))
            is_done |= self._open_rad is None
        if self._open_rad is not None:
            coming_rad = wearer.heading_rad + pilot.habits.turn_rate_rad_s * (pilot.habits.reaction_s - 0.15)
            is_done |= abs(wrap_angle(self._open_rad - coming_rad)) < TAPPED_RAD
        if not is_done:
            return []
        self._step, self._due_ns = _Step.LINING_UP, wearer.t_ns
        return pilot.stop(wearer.t_ns) if pilot.halts == self._halts else []

    def _start(self, wearer: Wearer, live: Grid | None, kind: str) -> list[Cue]:
        self._step, self._halts, self._starts = _Step.WALKING, self._pilot.halts, self._starts + 1
        self._going_rad, self._due_ns = wearer.heading_rad, wearer.t_ns + REMINDER_NS
        self._has_said = True
        cue = _invitation(wearer, live, kind)
        if cue.kind != kind and self._starts < MOST_STARTS:
            self._step, self._due_ns = _Step.HALTING, wearer.t_ns
        return self._pilot.say(cue)

    def _walk(self, wearer: Wearer, live: Grid | None) -> list[Cue]:
        pilot, may_help = self._pilot, self._starts < MOST_STARTS
        if may_help and pilot.halts != self._halts:
            self._step, self._due_ns = _Step.HALTING, wearer.t_ns
            # After a warning they would feel their own way round, and the taps would then mislead them.
            return pilot.say(make_cue("stand_still", wearer.t_ns))
        if wearer.t_ns >= self._due_ns:
            self._due_ns = wearer.t_ns + REMINDER_NS
            return [_invitation(wearer, live, "position_unknown")]
        if not (may_help and live) or wearer.speed_m_s < 2 * STANDING_M_S or wearer.t_ns < self._steer_ns:
            return []
        self._steer_ns, self._going_rad = wearer.t_ns + STEERING_NS, wearer.heading_rad
        if (open_rad := _most_open_rad(wearer, live, NEARLY_AHEAD_RAD, DEAD_END_M)) is None:
            self._step, self._due_ns = _Step.HALTING, wearer.t_ns
            return pilot.stop(wearer.t_ns)
        error_rad = open_rad - wearer.heading_rad
        return pilot.nudge(wearer, error_rad) if abs(error_rad) > TAPPED_RAD else []


def _invitation(wearer: Wearer, live: Grid | None, kind: str) -> Cue:
    """Nobody who faces steps or an obstacle is asked to walk on."""
    if live and faces_steps(live, wearer.position, wearer.heading_rad):
        kind = "lost_at_steps"
    elif live and faces_an_obstacle(live, wearer.position, wearer.heading_rad):
        kind = "lost_at_obstacle"
    return make_cue(kind, wearer.t_ns)


def _most_open_rad(
    wearer: Wearer, live: Grid | None, turns_rad: Array, least_m: float, turn_cost_m: float = BEARING_COST_M
) -> float | None:
    if live is None:
        return None
    worth_m = OpenWays(live, wearer.position).worth_m(wearer.heading_rad + turns_rad)
    best = np.argmax(np.where(worth_m > least_m, worth_m - turn_cost_m * np.abs(turns_rad), -np.inf))
    return wearer.heading_rad + float(turns_rad[best]) if worth_m[best] > least_m else None
