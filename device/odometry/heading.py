"""The way the body faces, and its speed, without the sway of each step or the glances of a head."""

import cmath
import math
from collections import deque
from typing import NamedTuple

from device.geometry import wrap_angle
from device.settings import Mount
from firmware_bridge.readings import SECOND_NS

TWIST_RAD, SWAY_RAD = 0.13, 0.35  # more than a step turns the chest, and the direction of travel
WALKING_M_S = 0.3
NECK_RAD = 0.75  # a head is seldom turned further than this
HEAD_LEADS_S = 0.25


class Clues(NamedTuple):
    t_ns: int
    camera_rad: float
    velocity: complex  # along the ground, x + iy
    velocity_sigma_m_s: float
    foot_rad: float | None  # the pod's yaw in its own frame, while it is flat on the ground
    stepping: bool | None  # None with no pod


class Heading:
    def __init__(self, mount: Mount) -> None:
        self._on_head = mount == "head"
        self._past: deque[Clues] = deque(maxlen=100)
        self._mounting_rad = self._walked_s = 0.0
        self._variance = 0.2**2
        self._toe_rad: float | None = None  # from the pod's yaw to the heading
        self._toe_s = 0.0
        self.heading_rad = self.speed_m_s = 0.0

    def update(self, now: Clues, stride_s: float) -> None:
        if self._past and now.t_ns <= self._past[-1].t_ns:
            return
        if not self._past:
            self.heading_rad = now.camera_rad
        last = self._past[-1] if self._past else now
        self._past.append(now)
        span_s = min((now.t_ns - last.t_ns) / SECOND_NS, 0.5)
        # Half a stride ago, the sway was equal and opposite.
        other, like = self._before(stride_s / 2), self._before(stride_s)
        self.speed_m_s = abs(now.velocity + self._before(stride_s / 4).velocity) / 2
        travel_rad = _steady(
            cmath.phase(now.velocity), cmath.phase(other.velocity), cmath.phase(like.velocity), SWAY_RAD
        )
        walking = min(abs(now.velocity), abs(other.velocity)) > WALKING_M_S
        if self._on_head:
            self._under_head(now, span_s, travel_rad if walking else None)
        else:
            walking &= now.velocity_sigma_m_s < 0.15 * self.speed_m_s
            self._under_chest(
                _steady(now.camera_rad, other.camera_rad, like.camera_rad, TWIST_RAD), span_s, travel_rad, walking
            )
        self.heading_rad = wrap_angle(self.heading_rad)

    def _before(self, ago_s: float) -> Clues:
        t_ns = self._past[-1].t_ns - (ago_s - 0.025) * SECOND_NS
        return next((clues for clues in reversed(self._past) if clues.t_ns <= t_ns), self._past[0])

    def _under_chest(self, chest_rad: float, span_s: float, travel_rad: float, walking: bool) -> None:
        """A strap is never quite straight; walking ahead shows by how much."""
        askew_rad = wrap_angle(travel_rad - chest_rad - self._mounting_rad)
        if walking and abs(askew_rad) < 0.3:
            self._walked_s = min(self._walked_s + span_s, 20.0)
            self._mounting_rad += askew_rad * span_s / (self._walked_s + 2)
        self.heading_rad = chest_rad + self._mounting_rad

    def _under_head(self, now: Clues, span_s: float, travel_rad: float | None) -> None:
        """A one-state Kalman filter. A turn of the head is a glance, unless the feet or the travel follow it."""
        lately = self._before(HEAD_LEADS_S)
        turn_rad_s = wrap_angle(now.camera_rad - lately.camera_rad) / HEAD_LEADS_S
        if travel_rad is not None and abs(wrap_angle(travel_rad - now.camera_rad)) > NECK_RAD + 0.2:
            travel_rad = None  # sideways or backwards
        neck_rad = wrap_angle(lately.camera_rad - self.heading_rad)
        if now.stepping is not False and travel_rad is None and turn_rad_s * neck_rad > 0:
            self.heading_rad += turn_rad_s * span_s * min(abs(neck_rad) / 0.3, 1.0)
        moving = now.stepping is not False or travel_rad is not None
        self._variance += span_s * (0.004 + 0.25 * turn_rad_s**2 if moving else 0.0005 + 0.01 * turn_rad_s**2)
        self._measure(lately.camera_rad, 0.4, span_s)
        if travel_rad is not None:
            self._measure(travel_rad, (0.02 + 0.4 * now.velocity_sigma_m_s) / (self.speed_m_s + 0.01), span_s)
        if now.foot_rad is not None:
            self._with_foot(now.foot_rad, span_s, travel_rad is not None, turn_rad_s)
        if now.stepping is None:
            self._toe_rad, self._toe_s = None, 0.0
        neck_rad = wrap_angle(now.camera_rad - self.heading_rad)
        self.heading_rad += neck_rad - min(max(neck_rad, -NECK_RAD), NECK_RAD)

    def _with_foot(self, foot_rad: float, span_s: float, walking: bool, turn_rad_s: float) -> None:
        if self._toe_rad is None:
            self._toe_rad = self.heading_rad - foot_rad
        if walking and abs(turn_rad_s) < 0.3:
            self._toe_s = min(self._toe_s + span_s, 3.0)
            self._toe_rad += wrap_angle(self.heading_rad - foot_rad - self._toe_rad) * span_s / (self._toe_s + 1e-9)
        learnt = self._toe_s > 0.3
        self._measure(foot_rad + self._toe_rad, (0.04 if learnt else 0.2) + 0.25 * abs(turn_rad_s), span_s)

    def _measure(self, heading_rad: float, sigma_rad: float, span_s: float) -> None:
        """`sigma_rad` is that of a whole second's readings."""
        gain = self._variance * span_s / (self._variance * span_s + sigma_rad**2)
        self.heading_rad += gain * wrap_angle(heading_rad - self.heading_rad)
        self._variance *= 1 - gain


def _steady(now_rad: float, opposite_rad: float, like_rad: float, sway_rad: float) -> float:
    """The middle of a sway. A difference that no sway explains is a turn, and is followed at once."""
    swing_rad = (wrap_angle(now_rad - opposite_rad) + wrap_angle(like_rad - opposite_rad)) / 2
    return now_rad - swing_rad / 2 * math.exp(-((swing_rad / (1.5 * sway_rad)) ** 4))
