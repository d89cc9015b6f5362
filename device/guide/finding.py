"""Helping the camera to recognise where it is. No step is asked for: with no position, the ground is unknown."""

import math

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.geometry import wrap_angle
from device.guide.pilot import Pilot
from device.guide.wearer import Wearer
from firmware_bridge.readings import SECOND_NS

PATIENCE_NS = 2 * SECOND_NS  # a fix often comes with no help at all
LOOKING_NS = 20 * SECOND_NS
REMINDER_NS = 60 * SECOND_NS


class Finding:
    """Look all round. If that fails, say so, and leave the wearer to move on by their own means."""

    def __init__(self, pilot: Pilot, now_ns: int) -> None:
        self._pilot, self._due_ns = pilot, now_ns + PATIENCE_NS
        self._looked_rad = self._heading_rad = 0.0
        self.has_set_moving = self.is_turning = False

    def update(self, wearer: Wearer) -> list[Cue]:
        now_ns = wearer.t_ns
        if not self.has_set_moving:
            # Someone who will not stand still is not asked to turn.
            if now_ns < self._due_ns or not (self._pilot.is_ready(wearer) or self._pilot.is_ignored):
                return self._pilot.settle(wearer)
            self.has_set_moving, self.is_turning = True, not self._pilot.is_ignored
            if self.is_turning:
                self._heading_rad, self._due_ns = wearer.heading_rad, now_ns + LOOKING_NS
                return [make_cue("look_around", now_ns)]
        self._looked_rad += wrap_angle(wearer.heading_rad - self._heading_rad)
        self._heading_rad = wearer.heading_rad
        if now_ns < self._due_ns and not (self.is_turning and abs(self._looked_rad) > math.tau):
            return []
        cues = self._pilot.stop(now_ns) if self.is_turning else []
        self.is_turning, self._due_ns = False, now_ns + REMINDER_NS
        return [*cues, make_cue("position_unknown", now_ns)]
