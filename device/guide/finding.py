"""Helping the camera to recognise where it is. No direction is given, since the position is unknown."""

import math

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.geometry import wrap_angle
from device.grid import Grid
from device.guide.pilot import Pilot
from device.guide.room import is_seen_clear
from device.guide.wearer import Wearer
from firmware_bridge.readings import SECOND_NS

PATIENCE_NS = 2 * SECOND_NS  # a fix often comes with no help at all
LOOKING_NS = 25 * SECOND_NS
MOVE_M = 1.75
MOVES = 6


class Finding:
    """Look all round; if that fails, move on over floor that has been seen clear, and look again."""

    def __init__(self, pilot: Pilot, now_ns: int) -> None:
        self._pilot, self._due_ns = pilot, now_ns + PATIENCE_NS
        self._looked_rad: float | None = None
        self._heading_rad = 0.0
        self._may_move, self._moves = False, 0

    @property
    def is_turning(self) -> bool:
        return self._looked_rad is not None

    def update(self, wearer: Wearer, live: Grid | None) -> list[Cue]:
        """`wearer` and `live` are both in the `odom` frame."""
        now_ns = wearer.t_ns
        if self._moves > MOVES:
            return []
        if self._looked_rad is None:
            if now_ns < self._due_ns or not self._pilot.is_ready(wearer):
                return self._pilot.settle(wearer)
            if self._may_move and is_seen_clear(live, wearer.position, wearer.heading_rad, MOVE_M):
                self._may_move = False
                return self._pilot.take_steps(now_ns, MOVE_M, "forward")
            self._looked_rad, self._heading_rad, self._due_ns = 0.0, wearer.heading_rad, now_ns + LOOKING_NS
            return [make_cue("look_around", now_ns)]
        self._looked_rad += wrap_angle(wearer.heading_rad - self._heading_rad)
        self._heading_rad = wearer.heading_rad
        # They turn on a little after being told to stop, so it is the way ahead of that which must be clear.
        ending_rad = wearer.heading_rad + math.copysign(0.5, self._looked_rad)
        is_round = abs(self._looked_rad) > 0.85 * math.tau
        if now_ns < self._due_ns and not (is_round and is_seen_clear(live, wearer.position, ending_rad, MOVE_M)):
            return []
        self._looked_rad, self._due_ns, self._may_move, self._moves = None, now_ns, True, self._moves + 1
        return [*self._pilot.stop(now_ns), *([make_cue("position_unknown", now_ns)] if self._moves > MOVES else [])]
