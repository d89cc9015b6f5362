"""Leaving in peace a wearer who stands and does not answer, as when they have stopped to talk."""

import math

from device.geometry import wrap_angle
from device.guide.wearer import Wearer
from firmware_bridge.readings import SECOND_NS

MOST_UNANSWERED = 4
REMINDER_NS = 20 * SECOND_NS
MOVED_M, TURNED_RAD = 0.15, math.radians(6)


class Prompting:
    def __init__(self) -> None:
        self._first: Wearer | None = None
        self._unanswered = self._latest_ns = 0

    def allows(self, wearer: Wearer) -> bool:
        """Whether to give an instruction now, which is then counted."""
        if self._first is None or _has_moved(self._first, wearer):
            self._first, self._unanswered = wearer, 0
        if self._unanswered >= MOST_UNANSWERED and wearer.t_ns - self._latest_ns < REMINDER_NS:
            return False
        self._unanswered, self._latest_ns = self._unanswered + 1, wearer.t_ns
        return True


def _has_moved(then: Wearer, now: Wearer) -> bool:
    has_turned = abs(wrap_angle(now.heading_rad - then.heading_rad)) > TURNED_RAD + now.heading_sigma_rad
    return has_turned or math.dist(now.position, then.position) > MOVED_M
