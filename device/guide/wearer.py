"""The wearer as the guide sees them: where they are, and how they have answered cues so far."""

import math
from collections import deque
from dataclasses import dataclass

from device.geometry import Array, Transform, apply, wrap_angle, yaw_of
from device.guide.route import towards
from device.odometry.motion import Motion
from firmware_bridge.readings import SECOND_NS

CAMERA_AHEAD_M = 0.1  # of the spine, on either mount
STANDING_M_S = 0.15
STEADY_RAD_S = math.radians(12)
TURN_BEGUN_RAD = math.radians(12)
BRAKING_S = 0.25  # the distance that a stop takes once it has begun, over the speed


@dataclass(frozen=True, slots=True)
class Wearer:
    t_ns: int
    position: Array
    heading_rad: float
    speed_m_s: float
    heading_sigma_rad: float = 0.0


def wearer_in(motion: Motion, plan_from_odom: Transform | None = None) -> Wearer:
    """On a plan, or else in the `odom` frame."""
    heading_rad, camera = motion.heading_rad, motion.position
    if plan_from_odom is not None:
        heading_rad, camera = wrap_angle(heading_rad + yaw_of(plan_from_odom)), apply(plan_from_odom, camera)
    position = camera[:2] - CAMERA_AHEAD_M * towards(heading_rad)
    return Wearer(motion.t_ns, position, heading_rad, motion.speed_m_s, motion.heading_sigma_rad)


class Habits:
    """Learnt from how turns and taps are answered, since each cue must lead by the wearer's own delay."""

    def __init__(self) -> None:
        self.reaction_s = 0.95  # from a cue until odometry shows the answer; slow until shown otherwise
        self.turning_rad_s = math.radians(70)
        self.turn_rate_rad_s = 0.0  # at present, positive to the left
        self._asked_rad2 = self._given_rad2 = math.radians(20) ** 2  # as if one tap had been answered exactly
        self._recent: deque[Wearer] = deque()
        self._asked: Wearer | None = None
        self._begun_ns: int | None = None
        self._turns = 0

    @property
    def tap_gain(self) -> float:
        """How much of the taught angle this wearer gives for a tap."""
        return min(max(self._given_rad2 / self._asked_rad2, 0.5), 1.6)

    @property
    def speed_m_s(self) -> float:
        return self._recent[-1].speed_m_s if self._recent else 0.0

    def answered_tap(self, taught_rad: float, given_rad: float) -> None:
        self._asked_rad2 = 0.97 * self._asked_rad2 + taught_rad**2
        self._given_rad2 = 0.97 * self._given_rad2 + taught_rad * given_rad

    def stopping_m(self, speed_m_s: float) -> float:
        return speed_m_s * (self.reaction_s + BRAKING_S)

    def asked_to_turn(self, wearer: Wearer) -> None:
        self._asked, self._begun_ns = wearer, None

    def watch(self, wearer: Wearer) -> None:
        self._recent.append(wearer)
        while wearer.t_ns - self._recent[0].t_ns > SECOND_NS // 4:
            self._recent.popleft()
        if elapsed_ns := wearer.t_ns - self._recent[0].t_ns:
            self.turn_rate_rad_s = wrap_angle(wearer.heading_rad - self._recent[0].heading_rad) * SECOND_NS / elapsed_ns
        if self._asked:
            self._time_turn(wearer, self._asked)

    def _time_turn(self, wearer: Wearer, asked: Wearer) -> None:
        turned_rad = abs(wrap_angle(wearer.heading_rad - asked.heading_rad))
        if wearer.t_ns - asked.t_ns > 2.5 * SECOND_NS:
            self._asked = None
        elif self._begun_ns is None:
            self._begun_ns = wearer.t_ns if turned_rad > TURN_BEGUN_RAD else None
        elif turned_rad > 3.5 * TURN_BEGUN_RAD:
            rate = min(max((turned_rad - TURN_BEGUN_RAD) * SECOND_NS / (wearer.t_ns - self._begun_ns), 0.6), 2.2)
            reaction = min(max((self._begun_ns - asked.t_ns) / SECOND_NS - TURN_BEGUN_RAD / rate, 0.4), 1.6)
            self._turns += 1
            weight = max(1 / (self._turns + 0.4), 0.25)
            self.reaction_s += weight * (reaction - self.reaction_s)
            self.turning_rad_s += weight * (rate - self.turning_rad_s)
            self._asked = None
