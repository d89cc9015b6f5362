"""Helping the camera to recognise where it is. No turn is given, since no route is known.

The wearer looks all round. If that fails, they are stopped facing open floor and walk on by their cane, with every
hazard warning. Taps keep them to the floor that the camera sees, which is how a bare corridor is left behind.
"""

import math
from enum import Enum, auto

import numpy as np

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.geometry import wrap_angle
from device.grid import Grid
from device.guide.open_way import OpenWays
from device.guide.pilot import Pilot
from device.guide.wearer import STANDING_M_S, Wearer
from firmware_bridge.readings import SECOND_NS

PATIENCE_NS = 2 * SECOND_NS  # a fix often comes with no help at all
LOOKING_NS = 25 * SECOND_NS
REMINDER_NS = 60 * SECOND_NS
STEERING_NS = SECOND_NS // 4
MOST_LOOKS = 5  # after which the wearer is left in peace
ALL_ROUND_RAD, NEARLY_AHEAD_RAD = np.radians(np.arange(0, 360, 5)), np.radians(np.arange(-35, 36, 5))
OPEN_M, DEAD_END_M, RETURN_COST_M = 1.2, 0.5, 1.5
TAPPED_RAD = math.radians(7)


class _Step(Enum):
    HALTING = auto()
    LOOKING = auto()
    FACING = auto()
    WALKING = auto()


class Finding:
    def __init__(self, pilot: Pilot, now_ns: int) -> None:
        self._pilot, self._due_ns, self._step = pilot, now_ns + PATIENCE_NS, _Step.HALTING
        self._looks = self._halts = self._steer_ns = 0
        self._looked_rad = self._heading_rad = 0.0
        self._open_rad: float | None = None  # where this look is to end
        self._came_rad: float | None = None
        self.has_set_moving = False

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
        is_news, self.has_set_moving = self._came_rad is None, True
        # Someone who will not stand still is not asked to turn.
        if self._step is _Step.HALTING and not pilot.is_ignored:
            self._step, self._looks, self._due_ns = _Step.LOOKING, self._looks + 1, wearer.t_ns + LOOKING_NS
            self._looked_rad, self._heading_rad, self._open_rad = 0.0, wearer.heading_rad, None
            return [make_cue("look_around", wearer.t_ns)]
        self._looks = MOST_LOOKS if pilot.is_ignored else self._looks
        self._step, self._halts, self._came_rad = _Step.WALKING, pilot.halts, wearer.heading_rad
        self._due_ns = wearer.t_ns + REMINDER_NS
        return [make_cue("position_unknown" if is_news else "walk_by_cane", wearer.t_ns)]

    def _look(self, wearer: Wearer, live: Grid | None) -> list[Cue]:
        self._looked_rad += wrap_angle(wearer.heading_rad - self._heading_rad)
        self._heading_rad, habits = wearer.heading_rad, self._pilot.habits
        is_done = wearer.t_ns >= self._due_ns
        # The camera sees ahead of the turn, so it has been all round before the wearer has.
        if self._open_rad is None and abs(self._looked_rad) > 0.85 * math.tau:
            self._open_rad = self._most_open_rad(wearer, live) if live else None
            is_done |= self._open_rad is None
        if self._open_rad is not None:
            coming_rad = wearer.heading_rad + habits.turn_rate_rad_s * (habits.reaction_s - 0.15)
            is_done |= abs(wrap_angle(self._open_rad - coming_rad)) < 0.08
        if not is_done:
            return []
        self._step, self._due_ns = _Step.FACING, wearer.t_ns
        return self._pilot.stop(wearer.t_ns)

    def _most_open_rad(self, wearer: Wearer, live: Grid) -> float | None:
        worth_m = OpenWays(live, wearer.position).worth_m(ALL_ROUND_RAD)
        backwards = 0 if self._came_rad is None else np.maximum(-np.cos(ALL_ROUND_RAD - self._came_rad), 0)
        best = int(np.argmax((worth_m > OPEN_M) * (worth_m + RETURN_COST_M * (1 - backwards))))
        return float(ALL_ROUND_RAD[best]) if worth_m[best] > OPEN_M else None

    def _walk(self, wearer: Wearer, live: Grid | None) -> list[Cue]:
        pilot, may_help = self._pilot, self._looks < MOST_LOOKS
        if may_help and pilot.halts != self._halts:
            self._step, self._due_ns = _Step.HALTING, wearer.t_ns
            return []
        if wearer.t_ns >= self._due_ns:
            self._due_ns = wearer.t_ns + REMINDER_NS
            return [make_cue("position_unknown", wearer.t_ns)]
        if not (may_help and live) or wearer.speed_m_s < 2 * STANDING_M_S or wearer.t_ns < self._steer_ns:
            return []
        self._steer_ns, self._came_rad = wearer.t_ns + STEERING_NS, wearer.heading_rad
        worth_m = OpenWays(live, wearer.position).worth_m(wearer.heading_rad + NEARLY_AHEAD_RAD)
        if worth_m.max() < DEAD_END_M:
            return pilot.stop(wearer.t_ns)
        error_rad = float(NEARLY_AHEAD_RAD[np.argmax(worth_m - 0.6 * np.abs(NEARLY_AHEAD_RAD))])
        return pilot.nudge(wearer, error_rad) if abs(error_rad) > TAPPED_RAD else []
