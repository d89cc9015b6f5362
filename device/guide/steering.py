"""Keeping a walker on a leg by taps, allowing for the taps that they have not yet answered."""

import math

import numpy as np

from device.cues.cue import Cue
from device.cues.phrasing import side_of
from device.cues.table import make_cue
from device.geometry import Array, wrap_angle
from device.guide.route import Route, bearing, towards
from device.guide.wearer import Habits, Wearer
from firmware_bridge.readings import SECOND_NS

TAP_RAD = np.radians([6, 14, 28])  # what wearers are taught that one, two and three taps mean
BEARING_RAD_S = math.radians(45)
ANSWERED_SHARES = (0.5, 1.6)


def straight_on(wearer: Wearer, reach_m: float) -> Array:
    return wearer.position + np.outer(np.arange(0, reach_m, 0.05), towards(wearer.heading_rad))


class Steering:
    def __init__(self, habits: Habits) -> None:
        self._habits = habits
        self._from_rad = self._swing_rad = self._taught_rad = 0.0
        self._halfway_ns = self._answered_ns = 0

    def is_waiting(self, now_ns: int) -> bool:
        return now_ns < self._answered_ns

    def expect(self, wearer: Wearer, swing_rad: float, swing_s: float) -> None:
        """A cue has just gone out that should turn the wearer this much further."""
        self._from_rad, self._swing_rad, self._taught_rad = wearer.heading_rad, swing_rad, 0.0
        self._halfway_ns = wearer.t_ns + round((self._habits.reaction_s + swing_s / 2) * SECOND_NS)
        self._answered_ns = wearer.t_ns + round((self._habits.reaction_s + swing_s + 0.15) * SECOND_NS)

    def watch(self, wearer: Wearer) -> None:
        if self._taught_rad and not self.is_waiting(wearer.t_ns):
            self._habits.answered_tap(self._taught_rad, wrap_angle(wearer.heading_rad - self._from_rad))
            self._taught_rad = 0.0

    def tap(self, wearer: Wearer, error_rad: float) -> Cue:
        taps = int(np.abs(TAP_RAD * self._habits.tap_gain - abs(error_rad)).argmin())
        swing_rad = TAP_RAD[taps] * self._habits.tap_gain
        self.expect(wearer, math.copysign(swing_rad, error_rad), swing_rad / BEARING_RAD_S)
        self._taught_rad = math.copysign(TAP_RAD[taps], error_rad)
        return make_cue("bear", wearer.t_ns, side=side_of(error_rad), taps=taps + 1)

    def courses(self, wearer: Wearer, reach_m: float) -> list[Array]:
        """Points along the ways that the wearer may go if nothing more is said: they may answer weakly or strongly."""
        if not self.is_waiting(wearer.t_ns):
            return [straight_on(wearer, reach_m)]
        ahead_m = np.arange(0, reach_m, 0.05)
        unchanged_m = np.minimum(ahead_m, wearer.speed_m_s * max(0, self._halfway_ns - wearer.t_ns) / SECOND_NS)
        before = wearer.position + np.outer(unchanged_m, towards(wearer.heading_rad))
        owed = [wrap_angle(self._from_rad + share * self._swing_rad - wearer.heading_rad) for share in ANSWERED_SHARES]
        headings = {wearer.heading_rad + owed_rad * (owed_rad * self._swing_rad > 0) for owed_rad in owed}
        return [before + np.outer(ahead_m - unchanged_m, towards(heading)) for heading in headings]

    def error_rad(self, wearer: Wearer, route: Route, reach_m: float) -> float:
        """The turn, made once the wearer has reacted, that meets the leg's line `reach_m` further on."""
        then = wearer.position + towards(wearer.heading_rad) * wearer.speed_m_s * (self._habits.reaction_s + 0.15)
        aim = route.waypoints[1] + towards(route.heading_rad) * (reach_m - route.leg_left_m(then))
        return wrap_angle(bearing(then, aim) - wearer.heading_rad)
