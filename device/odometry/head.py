"""The body's heading under a headset. A turn of the head is a glance, unless the feet or the travel follow it."""

import cmath
import math

import numpy as np

from device.geometry import about_z, wrap_angle
from device.odometry.clues import Clues

NECK_RAD = 0.75  # a head is seldom turned further than this
WALKING_M_S = 0.15
# As the head turns away from the body: the share that the body follows, and the doubt that this adds.
WALKING, STEPPING, STANDING = (0.5, 0.09), (0.8, 0.08), (0.5, 0.6)
WANDER_RAD, SWAY_M_S, SWAY_LASTS_S = 0.025, 0.04, 4.0
# Standard deviations of a whole second's readings.
HEAD_SIGMA_RAD, FOOT_SIGMA_RAD, SIDEWAYS_SIGMA_M_S = 0.4, 0.04, 0.005
FOOT_LAGS_S = 0.6  # a planted foot is left behind by a turn
RESTED_S = 1.1


class Head:
    """A Kalman filter on the heading, and on the sideways sway of the steps, which swings once in each stride."""

    def __init__(self, camera_rad: float) -> None:
        self._state, self._covariance = np.array([0.0, 0.0, camera_rad]), np.diag([0.003, 0.003, 0.03])
        self._turning_rad2_s2 = 0.0
        self._toe: _Toe | None = None

    @property
    def heading_rad(self) -> float:
        return float(self._state[2])

    @property
    def sigma_rad(self) -> float:
        return math.sqrt(self._covariance[2, 2])

    def update(self, now: Clues) -> None:
        ahead = now.velocity * cmath.rect(1, -self.heading_rad)
        walking = ahead.real > WALKING_M_S and abs(ahead.imag) < 1.2 * ahead.real
        self._predict(now, walking)
        self._measure((0, 0, 1), wrap_angle(now.camera_rad - self.heading_rad), HEAD_SIGMA_RAD**2 / now.span_s)
        if walking:
            ahead = now.velocity * cmath.rect(1, -self.heading_rad)
            sideways = ahead.imag - self._state[0]
            variance = SIDEWAYS_SIGMA_M_S**2 + (0.1 * sideways) ** 2 + (0.15 * now.velocity_sigma_m_s) ** 2
            self._measure((1, 0, ahead.real), sideways, variance / now.span_s)
        self._with_foot(now)
        neck_rad = wrap_angle(now.camera_rad - self.heading_rad)
        self._state[2] += neck_rad - min(max(neck_rad, -NECK_RAD), NECK_RAD)

    def _predict(self, now: Clues, walking: bool) -> None:
        stepping = now.rested_s is None or now.rested_s < 0.45 * now.stride_s
        share, doubt = WALKING if walking else STEPPING if stepping else STANDING
        swing = about_z(math.tau * now.span_s / now.stride_s)
        swing[:2] *= math.exp(-now.span_s / SWAY_LASTS_S)
        self._state = swing @ self._state
        if wrap_angle(now.camera_rad - now.turn_rad - self.heading_rad) * now.turn_rad > 0:
            self._state[2] += share * now.turn_rad
        self._turning_rad2_s2 += ((now.turn_rad / now.span_s) ** 2 - self._turning_rad2_s2) * min(now.span_s / 0.125, 1)
        wander = WANDER_RAD**2 * (1 if walking or stepping else 0.2) + doubt * self._turning_rad2_s2
        self._covariance = swing @ self._covariance @ swing.T + np.diag([SWAY_M_S**2, SWAY_M_S**2, wander]) * now.span_s

    def _with_foot(self, now: Clues) -> None:
        if now.rested_s is None:
            self._toe = None
        elif self._toe is None:
            self._toe = None if now.foot_rad is None else _Toe(self.heading_rad, now.foot_rad)
        else:
            self._toe.update(now)
            if now.foot_rad is not None:
                variance = FOOT_SIGMA_RAD**2 + FOOT_LAGS_S**2 * self._turning_rad2_s2 + self._toe.variance / 2
                away_rad = wrap_angle(now.foot_rad + self._toe.offset_rad - self.heading_rad)
                self._measure((0, 0, 1), away_rad, variance / now.span_s)

    def _measure(self, row: tuple[float, float, float], residual: float, variance: float) -> None:
        shared = self._covariance @ row
        gain = shared / (shared @ row + variance)
        self._state += gain * residual
        self._covariance -= gain[:, None] * shared


class _Toe:
    """From the pod's yaw to the body's heading. Each straight stride measures it, free of sway."""

    def __init__(self, heading_rad: float, foot_rad: float) -> None:
        self.offset_rad, self.variance = heading_rad - foot_rad, 0.2**2
        self._from_rad, self._travel, self._since_s, self._swinging = foot_rad, 0j, 0.0, False

    def update(self, now: Clues) -> None:
        self._travel, self._since_s = self._travel + now.velocity * now.span_s, self._since_s + now.span_s
        self.variance += 2e-5 * now.span_s
        landed, self._swinging = self._swinging and self._since_s > 0.6, now.foot_rad is None
        if now.foot_rad is None or not (landed or (now.rested_s or 0) > RESTED_S):
            return
        if not landed:  # over a long wait, the head points where the feet do
            self._measure(wrap_angle(now.camera_rad - now.foot_rad - self.offset_rad), HEAD_SIGMA_RAD**2 / now.span_s)
        elif abs(self._travel) > 0.4 and self._since_s < 2.5:
            turn_rad = wrap_angle(now.foot_rad - self._from_rad)
            residual = wrap_angle(cmath.phase(self._travel) - self._from_rad - turn_rad / 2 - self.offset_rad)
            variance = 0.06**2 + (0.04 / abs(self._travel)) ** 2 + (turn_rad / 2) ** 2
            if residual**2 < 6 * (variance + self.variance) and abs(residual) < NECK_RAD:
                self._measure(residual, variance)
            else:  # a sidestep, or else the offset is wrong and must be let go
                self.variance += 0.04**2
        self._from_rad, self._travel, self._since_s = now.foot_rad, 0j, 0.0 if landed else 0.5

    def _measure(self, residual: float, variance: float) -> None:
        gain = self.variance / (self.variance + variance)
        self.offset_rad, self.variance = self.offset_rad + gain * residual, self.variance * (1 - gain)
