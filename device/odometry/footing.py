"""What the foot tells the filter. It is not the body, but halfway through each swing it passes under it."""

import cmath
import math
from collections import deque

import numpy as np

from device.geometry import Array, about_z
from device.odometry.filter import FOOT_OFFSET, FOOT_YAW, FOOTPRINT, POSITION, SIZE, VELOCITY, YAW, Filter, facing_rad
from device.track.stride import FootState, Stride
from firmware_bridge.readings import SECOND_NS

SILENT_NS = 500_000_000
STANDING_S = 1.1  # longer than the stance of a slow walk
LEVEL_RISE_M = 0.09  # half of a stair: less is the tracker's drift
LONGEST_STRIDE_M = 2.5
WALKING_M, STRIDE_NS = 0.35, 3 * SECOND_NS // 2
SHUFFLE_M, SHUFFLE_RAD = 0.1, 0.2  # less says nothing of where the body is
WIDEST_SIGMA_M = 0.5  # a stride that is a guess across a gap
GATE = 20.0


class Footing:
    def __init__(self) -> None:
        self.latest: FootState | None = None
        self.tied = False  # whether the filter knows the last footprint and the foot's frame
        self.stride_s, self._stood = 1.25, False
        self._waiting: deque[Stride] = deque(maxlen=8)
        self._last: Stride | None = None
        self._moved_ns = self._misses = 0
        self._recent: deque[FootState] = deque(maxlen=200)

    def add(self, state: FootState, strides: list[Stride]) -> None:
        if not state.tracking:
            self.latest = None
            return
        if not self.present(state.t_ns):
            self._waiting.clear()
            self.tied, self._moved_ns = False, state.t_ns - SECOND_NS // 2
        if not state.at_rest:
            self._moved_ns = state.t_ns
        self.latest = state
        self._recent.append(state)
        self._waiting.extend(stride for stride in strides if stride.covariance[0, 0] < WIDEST_SIGMA_M**2)
        self.tied &= all(stride.covariance[0, 0] < WIDEST_SIGMA_M**2 for stride in strides)

    def present(self, t_ns: int) -> bool:
        return self.latest is not None and t_ns - self.latest.t_ns < SILENT_NS

    def rested_s(self, t_ns: int) -> float | None:
        """How long the foot has been flat on the ground; None with no pod."""
        return (self.latest.t_ns - self._moved_ns) / SECOND_NS if self.latest and self.present(t_ns) else None

    def flat_yaw_rad(self, t_ns: int) -> float | None:
        return self.latest.yaw_rad if self.latest and self.latest.at_rest and self.present(t_ns) else None

    def standing(self, t_ns: int) -> bool:
        return (self.rested_s(t_ns) or 0.0) > STANDING_S

    def walking(self, t_ns: int) -> bool:
        """Rather than standing, or turning on the spot."""
        then = next((state for state in reversed(self._recent) if state.t_ns < t_ns - STRIDE_NS), None)
        if then is None or self.latest is None or not self.present(t_ns):
            return False
        return math.dist(then.position[:2], self.latest.position[:2]) > WALKING_M

    def correct(self, filter_: Filter) -> None:
        """Take in what the foot did up to the filter's time."""
        while self._waiting and _middle_ns(self._waiting[0]) <= filter_.t_ns:
            stride = self._waiting.popleft()
            if not stride.length_m < LONGEST_STRIDE_M:
                self.tied = False
            elif stride.length_m < SHUFFLE_M and abs(stride.turn_rad) < SHUFFLE_RAD:
                filter_.state[FOOTPRINT] += _step_in_odom(filter_, stride)
                continue
            elif self.tied:
                self._step(filter_, stride)
            elif stride.length_m > 0.35:
                self._tie(filter_, stride)
            if self._last and 0.7 < (period_s := (stride.end_ns - self._last.end_ns) / SECOND_NS) < 2:
                self.stride_s += 0.5 * (period_s - self.stride_s)
            self._last, self._stood = stride, False
        if self.tied and self.standing(filter_.t_ns) and not self._stood:
            self._stand_over(filter_)
        if self.tied and self._last and not filter_.inertial and self.present(filter_.t_ns):
            self._tether(filter_, self._last)

    def _tie(self, filter_: Filter, stride: Stride) -> None:
        """Find the foot frame's yaw from the camera's travel if that is known, or else from the way it faces."""
        travel = complex(*filter_.moved_since(stride.start_ns)[:2])
        known = abs(travel) > 0.15 and filter_.velocity_sigma_m_s < 0.1
        heading_rad = cmath.phase(travel) if known else facing_rad(filter_.rotation)
        filter_.restart(FOOT_YAW, heading_rad - stride.heading_rad, 0.35 if filter_.inertial or known else 0.1, YAW)
        filter_.restart(FOOTPRINT, filter_.state[POSITION], 2.0, like=POSITION)
        self.tied, self._misses = True, 0
        self._pass_under(filter_, stride)

    def _step(self, filter_: Filter, stride: Stride) -> None:
        odom_from_foot, step = about_z(filter_.state[FOOT_YAW]), _step_in_odom(filter_, stride)
        filter_.state[FOOTPRINT] += step
        change = np.eye(SIZE)
        change[FOOTPRINT, FOOT_YAW] = -step[1], step[0], 0
        filter_.covariance = change @ filter_.covariance @ change.T
        filter_.covariance[FOOTPRINT, FOOTPRINT] += odom_from_foot @ stride.covariance[:3, :3] @ odom_from_foot.T
        filter_.loosen(FOOTPRINT, (0.015 * stride.length_m) ** 2)
        filter_.loosen(FOOT_YAW, stride.covariance[3, 3] + 0.004**2)
        filter_.loosen(FOOT_OFFSET, 0.005**2)
        self._misses = 0 if self._pass_under(filter_, stride) else self._misses + 1
        if self._misses >= 2:
            self.tied = False
            filter_.loosen(VELOCITY, (1.0, 1.0, 0.01))

    def _pass_under(self, filter_: Filter, stride: Stride) -> bool:
        middle_ns, step, (residual, jacobian) = _middle_ns(stride), _step_in_odom(filter_, stride), _beneath(filter_)
        residual += filter_.moved_since(middle_ns) - step / 2
        jacobian[:, VELOCITY] = -np.eye(3) * (filter_.t_ns - middle_ns) / SECOND_NS
        jacobian[:, FOOT_YAW] = -step[1] / 2, step[0] / 2, 0
        # The rule is exact only in a steady walk, where each stride is like the last.
        last = self._last
        steady = last is not None and stride.end_ns - last.end_ns < 2 * SECOND_NS
        unlike_m = math.dist(stride.displacement, last.displacement) if last and steady else 0.5 + stride.length_m / 2
        sigma_m = 0.04 + 0.25 * unlike_m + 0.08 * abs(stride.turn_rad)
        return filter_.correct(jacobian, residual, (sigma_m, sigma_m, 0.04 + 0.3 * abs(step[2])), GATE)

    def _stand_over(self, filter_: Filter) -> None:
        """Someone who has stopped stands over their feet."""
        self._stood, (residual, jacobian) = True, _beneath(filter_)
        filter_.correct(jacobian, residual, (0.12, 0.12, 0.05), GATE)

    def _tether(self, filter_: Filter, last: Stride) -> None:
        """With no IMU to bridge the strides, the body is at least never far from the foot."""
        then = next((state for state in reversed(self._recent) if state.t_ns <= filter_.t_ns), None)
        if then is not None:
            foot = filter_.state[FOOTPRINT] + about_z(filter_.state[FOOT_YAW]) @ (then.position - last.position)
            jacobian = np.eye(SIZE)[:2] - np.eye(SIZE)[FOOTPRINT][:2]
            filter_.correct(jacobian, (foot - filter_.state[POSITION])[:2], 0.7, GATE)


def _beneath(filter_: Filter) -> tuple[Array, Array]:
    """How far the camera is from its usual place above the last footprint, and the jacobian of that."""
    jacobian = np.zeros((3, SIZE))
    jacobian[:, POSITION], jacobian[:, FOOTPRINT] = np.eye(3), -np.eye(3)
    jacobian[:, FOOT_OFFSET] = -about_z(facing_rad(filter_.rotation))[:, :2]
    return -jacobian @ filter_.state, jacobian


def _middle_ns(stride: Stride) -> int:
    return (stride.start_ns + stride.end_ns) // 2


def _step_in_odom(filter_: Filter, stride: Stride) -> Array:
    return about_z(filter_.state[FOOT_YAW]) @ stride.displacement * (1, 1, abs(stride.rise_m) > LEVEL_RISE_M)
