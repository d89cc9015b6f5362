"""The steps of the right foot, which keep up with a torso whose future is not known.

Points on the floor are complex numbers, x + iy.
"""

import cmath
import math

import numpy as np

Pose = tuple[float, float, float, float, float, float]  # x, y, z, then yaw, pitch (nose down) and roll

# Shares of one stride, which begins as the heel rises.
TOE_OFF, STEEPEST, HEEL_STRIKE, FLAT, MID_STANCE = 0.14, 0.24, 0.61, 0.71, 0.86
TOE_M, HEEL_M = 0.09, -0.13  # the points that the foot rolls on, ahead of the pod
POD_HEIGHT_M = 0.07


def ease(value: float, start: float, end: float) -> float:
    """From 0 to 1 with the least jerk, as limbs move."""
    share = min(max((value - start) / (end - start), 0.0), 1.0)
    return share**3 * (10 - 15 * share + 6 * share * share)


class Gait:
    """`phase` runs from 0 to 1 in each stride, and rests at 0 while the wearer stands."""

    def __init__(self, rng: np.random.Generator, place: complex, ground_m: float, heading_rad: float) -> None:
        self._rng = rng
        self._stance_m = -1j * rng.uniform(0.07, 0.12)
        self._toe_out_rad = -rng.uniform(0.03, 0.25)
        self._tempo = rng.uniform(0.92, 1.08)
        self._from = self._to = (place + self._stance_m * cmath.rect(1, heading_rad), ground_m, heading_rad)
        self._stepping, self._since_strike_s, self._strike = False, math.inf, 0.0
        self._wobble_rad_s = rng.uniform((8, 8, 60), (20, 20, 90)).tolist()
        self._time_s = self._effort = self._reach = 0.0
        self._vary()
        self.phase = 0.0

    def advance(
        self, step_s: float, place: complex, velocity: complex, ground_m: float, heading_rad: float, turn_rad_s: float
    ) -> Pose:
        """The pod's pose, `step_s` after the last."""
        self._time_s += step_s
        self._since_strike_s += step_s
        period_s = self._tempo * self._lateness * (1.62 - 0.42 * min(abs(velocity), 1.5))
        if not self._stepping:
            behind_m = abs(place + self._stance_m * cmath.rect(1, heading_rad) - self._from[0])
            self._stepping = behind_m > 0.14 or abs(heading_rad - self._from[2]) > 0.2
        if self._stepping:
            ahead_s = (MID_STANCE - self.phase) * period_s
            facing_rad = heading_rad + 0.5 * turn_rad_s * ahead_s
            footprint = place + velocity * ahead_s + self._stance_m * cmath.rect(1, facing_rad) + self._miss_m
            self._aim(step_s, footprint, ground_m, facing_rad + self._miss_rad)
            self._step(step_s / period_s)
        return self._pod()

    def _aim(self, step_s: float, footprint: complex, ground_m: float, facing_rad: float) -> None:
        """Re-aim the swing, less and less as the heel comes down."""
        gain = 14 * step_s * (1 - ease(self.phase, 0.3, HEEL_STRIKE - 0.04))
        place, height_m, yaw_rad = self._to
        self._to = (
            place + gain * (footprint - place),
            height_m + gain * (ground_m - height_m),
            yaw_rad + gain * (facing_rad - yaw_rad),
        )
        forward_m = ((self._to[0] - self._from[0]) * cmath.rect(1, -self._from[2])).real
        self._reach += gain * (min(max(forward_m, 0.0), 1.5) - self._reach)
        self._effort += gain * (0.3 + 0.6 * self._reach - self._effort)

    def _step(self, share: float) -> None:
        if self.phase < HEEL_STRIKE <= self.phase + share:
            self._since_strike_s, self._strike = 0.0, self._effort * self._rng.uniform(0.6, 1.4)
        self.phase += share
        if self.phase >= 1:
            self.phase, self._stepping, self._from = 0.0, False, self._to
            self._vary()

    def _vary(self) -> None:
        """No two strides are alike."""
        late, along, across, yaw, lift, roll = self._rng.standard_normal(6).tolist()
        self._lateness, self._miss_m, self._miss_rad = 1 + 0.03 * late, 0.02 * complex(along, across), 0.05 * yaw
        self._lift_m, self._roll_rad = 0.035 + 0.005 * lift, 0.16 + 0.04 * roll

    def _pod(self) -> Pose:
        phase, effort = self.phase, self._effort
        swing = ease(phase, TOE_OFF - 0.06, HEEL_STRIKE + 0.04)
        arc = (4 * swing * (1 - swing)) ** 2
        push, kick, settle = ease(phase, 0, STEEPEST), ease(phase, 0.19, HEEL_STRIKE), ease(phase, 0.58, FLAT)
        pitch = effort * (1.15 * push - 1.55 * kick + 0.4 * settle)
        (start, start_m, start_rad), (end, end_m, end_rad) = self._from, self._to
        yaw = start_rad + swing * (end_rad - start_rad) + self._toe_out_rad - 0.12 * effort * arc
        pivot_m = TOE_M + swing * (HEEL_M - TOE_M)
        forward_m = pivot_m * (1 - math.cos(pitch)) + POD_HEIGHT_M * math.sin(pitch)
        up_m = pivot_m * math.sin(pitch) + POD_HEIGHT_M * math.cos(pitch) + self._lift_m * arc
        if self._since_strike_s < 0.2:  # the shoe rings
            up_m += (
                2.5e-3 * self._strike * math.exp(-45 * self._since_strike_s) * math.sin(95 * self._since_strike_s) ** 2
            )
        place = start + swing * (end - start) + cmath.rect(1, yaw) * complex(forward_m, -0.025 * effort * arc)
        # A foot under a moving body is never quite still: the sole gives, and the pod creeps with it.
        busy = math.sqrt(effort) * ease(phase, 0, 0.1) * ease(-phase, -1, -0.93)
        give = busy * math.sin(2 * math.tau * phase)
        rocking, tilting, tremor = (math.sin(rate * self._time_s) for rate in self._wobble_rad_s)
        pitch += 0.012 * give + (0.0008 + 0.006 * busy) * rocking
        roll = self._roll_rad * effort * arc + 0.008 * give + (0.0008 + 0.008 * busy) * tilting
        place += cmath.rect(0.0012 * give, yaw)
        up_m += 4e-5 * busy * tremor
        return place.real, place.imag, start_m + swing * (end_m - start_m) + up_m, yaw + 0.005 * give, pitch, roll
