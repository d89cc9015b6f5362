"""Rides in a lift, from the weight that the body IMU feels. The car is the wearer's world, so odom rides with it."""

import math

import numpy as np

from device.odometry.filter import POSITION, VELOCITY, Filter
from device.odometry.inertial import Samples
from device.odometry.motion import Ride

HALF_STEP_NS = 250_000_000  # a mean over one step is free of its bounce
FELT_M_S2, PUSH_M_S2 = 0.06, 0.15
SETTING_OFF_M_S, SETTING_OFF_S = 0.25, 0.7
STANDING_M_S = 0.3  # along the ground: slower than any climb of stairs that rises at SETTING_OFF_M_S
CAR_M, LONGEST_PUSH_S, LONGEST_RIDE_S = 2.5, 10.0, 120.0
WEIGHING_S = 3.0
DEEPEST_CROUCH_M = 1.0
HEIGHT, CLIMB = POSITION.stop - 1, VELOCITY.stop - 1


class Lift:
    def __init__(self) -> None:
        self.riding = False
        self.last_ride: Ride | None = None
        self._push_m_s = self._push_s = self._shaken_m_s = 0.0  # of the present push, which has one sign throughout
        self._speed_m_s = self._top_m_s = self._rise_m = self._ridden_s = 0.0
        self._boarded_at = (0.0, 0.0)
        self._weight_m_s2 = self._weighed_s = 0.0

    def update(
        self, filter_: Filter, samples: Samples, span_s: float, height_before_m: float, is_walking: bool
    ) -> None:
        """After each advance of the filter, from which it takes the car's motion out again."""
        near = samples.between(filter_.t_ns - HALF_STEP_NS, filter_.t_ns + HALF_STEP_NS)
        if not filter_.inertial or not len(near):
            self._end(filter_.t_ns, is_measured=False)
            return
        state = filter_.state
        felt = near[:, :3]
        force_m_s2 = self._excess_m_s2(math.hypot(*(mean := np.ones(len(felt)) @ felt / len(felt)).tolist()), span_s)
        is_standing = not is_walking and math.hypot(*state[VELOCITY][:2]) < STANDING_M_S
        shake_m_s2 = math.sqrt(np.square(felt - mean).sum() / len(near))
        if abs(force_m_s2) < FELT_M_S2 or force_m_s2 * self._push_m_s < 0 or not (is_standing or self.riding):
            self._push_m_s = self._push_s = self._shaken_m_s = 0.0
            if not self.riding or abs(self._speed_m_s) < self._top_m_s / 2:
                self._end(filter_.t_ns, is_measured=True)
        else:
            self._push_m_s, self._push_s = self._push_m_s + force_m_s2 * span_s, self._push_s + span_s
            self._shaken_m_s += shake_m_s2 * span_s
        self._rise_m += (self._speed_m_s + force_m_s2 * span_s / 2) * span_s
        self._speed_m_s, self._ridden_s = self._speed_m_s + force_m_s2 * span_s, self._ridden_s + span_s
        self._top_m_s = max(self._top_m_s, abs(self._speed_m_s))
        least_m_s = max(SETTING_OFF_M_S, self._shaken_m_s, PUSH_M_S2 * self._push_s)  # a step up is not smooth
        if not self.riding and abs(self._push_m_s) > least_m_s and self._push_s > SETTING_OFF_S:
            self.riding, self._boarded_at = True, (state[0], state[1])
        if self._push_s > LONGEST_PUSH_S:  # it is the sensor that has changed
            self._weighed_s = 0.0
            self._end(filter_.t_ns, is_measured=False)
        if self.riding and (math.dist(state[:2], self._boarded_at) > CAR_M or self._ridden_s > LONGEST_RIDE_S):
            self._end(filter_.t_ns, is_measured=False)
        if self.riding or (is_standing and abs(force_m_s2) > max(PUSH_M_S2, shake_m_s2)):
            state[HEIGHT] = height_before_m
            filter_.restart(CLIMB, 0.0, 0.1)

    def _excess_m_s2(self, felt_m_s2: float, span_s: float) -> float:
        """Over what this sensor usually feels, which may be off gravity by as much as a lift's push."""
        self._weighed_s += span_s
        excess_m_s2 = felt_m_s2 - self._weight_m_s2
        if self._weighed_s < WEIGHING_S:
            self._weight_m_s2 += excess_m_s2 * span_s / self._weighed_s
            return 0.0
        if not self.riding and abs(excess_m_s2) < PUSH_M_S2:
            self._weight_m_s2 += min(max(excess_m_s2, -FELT_M_S2), FELT_M_S2) * min(span_s / WEIGHING_S, 1.0)
        return excess_m_s2

    def _end(self, t_ns: int, is_measured: bool) -> None:
        if self.riding:
            # The car has stopped, so the speed that is left is error, which is taken to have grown evenly.
            drift_m = self._speed_m_s * self._ridden_s / 2
            rise_m = self._rise_m - drift_m
            sigma_m = 0.15 + 0.04 * abs(rise_m) + abs(drift_m) / 2
            if not is_measured:
                self.last_ride = Ride(t_ns)
            elif abs(rise_m) > DEEPEST_CROUCH_M:
                self.last_ride = Ride(t_ns, rise_m, sigma_m)
        self.riding = False
        self._speed_m_s = self._top_m_s = self._rise_m = self._ridden_s = 0.0
