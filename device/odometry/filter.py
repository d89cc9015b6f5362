"""The error-state Kalman filter that holds the camera's motion, and what the depth image and the foot tie it to."""

import math
from collections import deque

import cv2
import numpy as np
from numpy.typing import ArrayLike

from device.geometry import BODY_FROM_OPTICAL, Array, about_z, wrap_angle
from device.odometry.inertial import Samples, integrate
from firmware_bridge.readings import SECOND_NS

# Turns are errors only, about odom's axes; the rotations themselves are kept as matrices.
POSITION, VELOCITY, TURN, ACCEL_BIAS, GYRO_BIAS, KEY_POSITION, KEY_TURN, FOOTPRINT = (
    slice(first, first + 3) for first in range(0, 24, 3)
)
YAW, KEY_YAW = TURN.stop - 1, KEY_TURN.stop - 1
FOOT_YAW, FOOT_OFFSET, FLOOR, TURN_SCALE, PACE, SIZE = 24, slice(25, 27), 27, 28, 29, 30

INERTIAL_NOISE = np.repeat([1e-3, 0.012, 4e-4, 2e-3, 1e-4], 3) ** 2  # a second's worth
GYRO_SCALE_RAD2_PER_RAD = 2e-5
COASTING_NOISE = np.array([0.05, 0.05, 0.08, 0.6, 0.6, 0.1, 0.3, 0.3, 0.6]) ** 2
COASTING_S = np.array([3.0, 3.0, 0.2])  # how long a velocity lasts
SETTLING_S = 15.0  # older errors of position are left to fusion
TRAIL_STEPS = 40
_IDENTITY, _NO_JACOBIAN = np.eye(SIZE), np.zeros((0, 0))


def cross_matrix(vector: Array) -> Array:
    x, y, z = vector.tolist()
    return np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])


def facing_rad(odom_from_camera: Array) -> float:
    """The camera's heading, read from its x axis, which stays level however far it looks down."""
    return math.atan2(odom_from_camera[0, 0], -odom_from_camera[1, 0])


class Filter:
    def __init__(self, t_ns: int, up: Array, tilt_rad: float, speed_m_s: float) -> None:
        self.t_ns, self.state, self.covariance = t_ns, np.zeros(SIZE), np.zeros((SIZE, SIZE))
        self.rotation, self.key_rotation = BODY_FROM_OPTICAL.copy(), np.eye(3)
        self.inertial = False  # whether the IMU covered the latest advance
        self.rate_rad_s = 0.0
        self.drift_m2 = self.drift_rad2 = self._shed_m2 = self._counted_m2 = 0.0
        self._totals_m2 = deque([0.0], maxlen=4)
        self._settled_ns = t_ns
        self._trail = np.array([[0.0, 0.0, 0.0, t_ns]])  # x, y, z and time
        self._velocity = np.zeros(3)  # as the latest advance left it
        for part, sigma in ((VELOCITY, speed_m_s), (ACCEL_BIAS, 0.12), (GYRO_BIAS, 0.015), (FOOT_OFFSET, 0.12)):
            self.restart(part, 0.0, sigma)
        self.restart(TURN_SCALE, 0.0, 0.006)
        self.restart(PACE, 0.8, 0.2)
        self.level(up, tilt_rad)

    def level(self, up: Array, sigma_rad: float) -> None:
        """Take a new direction for up, in the camera's axes, and keep the heading."""
        yaw_rad, right = facing_rad(self.rotation), np.array([1.0, 0.0, 0.0]) - up[0] * up
        right /= max(math.hypot(*right), 1e-9)
        self.rotation = about_z(yaw_rad) @ np.array([np.cross(up, right), -right, up])
        self.restart(slice(TURN.start, YAW), 0.0, sigma_rad)

    @property
    def tilt_sigma_rad(self) -> float:
        return math.sqrt(self.covariance[TURN.start, TURN.start] + self.covariance[TURN.start + 1, TURN.start + 1])

    @property
    def velocity_sigma_m_s(self) -> float:
        return math.sqrt(self.covariance[VELOCITY, VELOCITY].trace())

    def restart(self, part: slice | int, value: ArrayLike, sigma: ArrayLike, like: slice | int | None = None) -> None:
        """Give a part of the state a new value, whose error is `sigma` on top of that of the part `like`."""
        self.state[part] = value
        self.covariance[part] = 0 if like is None else self.covariance[like]
        self.covariance[:, part] = 0 if like is None else self.covariance[:, like]
        self.loosen(part, np.square(sigma))

    def loosen(self, part: slice | int, variance: ArrayLike) -> None:
        self.covariance.reshape(-1, copy=False)[:: SIZE + 1][part] += np.asarray(variance)

    def ahead(self, t_ns: int, samples: Samples) -> tuple[Array, Array]:
        """The state and rotation at a later time, with the filter left where it is."""
        state, rotation = self.state.copy(), self.rotation.copy()
        if samples.cover(self.t_ns, t_ns):
            integrate(samples.times_ns, samples.values, self.t_ns, t_ns, state, rotation, _NO_JACOBIAN)
        else:
            _coast(state, (t_ns - self.t_ns) / SECOND_NS)
        return state, rotation

    def advance(self, t_ns: int, samples: Samples) -> None:
        span_s, jacobian = (t_ns - self.t_ns) / SECOND_NS, _IDENTITY.copy()
        position, rotation = self.state[POSITION].copy(), self.rotation.copy()
        relearnt = self.state[VELOCITY] - self._velocity
        self.inertial = samples.cover(self.t_ns, t_ns)
        if self.inertial:
            integrate(samples.times_ns, samples.values, self.t_ns, t_ns, self.state, self.rotation, jacobian)
            # Nearly all of a walker's turning is about the vertical, so one number holds the gyroscope's scale error.
            jacobian[YAW, TURN_SCALE] = swung_rad = wrap_angle(facing_rad(self.rotation) - facing_rad(rotation))
            self.rotation = about_z(swung_rad * self.state[TURN_SCALE]) @ self.rotation
            self.loosen(TURN_SCALE, 1e-4**2 * span_s)
            turned_rad = math.sqrt(max(3 - float(np.vdot(rotation, self.rotation)), 0.0))
            self.rate_rad_s = turned_rad / span_s
            self.loosen(slice(0, GYRO_BIAS.stop), INERTIAL_NOISE * span_s)
            self.loosen(TURN, GYRO_SCALE_RAD2_PER_RAD * turned_rad * min(self.rate_rad_s, 1.0))
        else:
            kept = _coast(self.state, span_s)
            jacobian[POSITION, VELOCITY], jacobian[VELOCITY, VELOCITY] = np.diag(COASTING_S * (1 - kept)), np.diag(kept)
            self.rate_rad_s = 0.0
            self.loosen(slice(0, TURN.stop), COASTING_NOISE * min(span_s, 1.0))
        self.covariance = jacobian @ self.covariance @ jacobian.T
        if not self.inertial and span_s > 1:  # anything may have happened
            self.loosen(slice(0, VELOCITY.stop), np.array([span_s, span_s, 0.1, 1, 1, 0.1]) * (1 - 1 / span_s))
        self.t_ns = t_ns
        self._trail[:, :3] += np.outer((self._trail[:, 3] - self._trail[-1, 3]) / SECOND_NS, relearnt)
        self._trail = np.vstack(
            [self._trail[-TRAIL_STEPS:], [*self._trail[-1, :3] + self.state[POSITION] - position, t_ns]]
        )
        self._velocity = self.state[VELOCITY].copy()

    def moved_since(self, t_ns: int) -> Array:
        """The camera's displacement from a moment in the last few seconds, at the velocity now believed."""
        *axes, times = self._trail.T
        moved = np.array([axis[-1] - np.interp(t_ns, times, axis) for axis in axes])
        return moved + (self.state[VELOCITY] - self._velocity) * (self.t_ns - max(t_ns, times[0])) / SECOND_NS

    def correct(self, jacobian: Array, residual: Array, sigmas: ArrayLike, gate: float = math.inf) -> bool:
        """Take a measurement in, unless its squared Mahalanobis distance is beyond `gate`."""
        shared = jacobian @ self.covariance
        information = np.linalg.inv(
            shared @ jacobian.T + _IDENTITY[: len(residual), : len(residual)] * np.square(sigmas)
        )
        if not residual @ information @ residual <= gate:
            return False
        gain = shared.T @ information
        covariance = self.covariance - gain @ shared
        self.covariance = (covariance + covariance.T) / 2
        error = gain @ residual
        self.state += error
        self.rotation = cv2.Rodrigues(error[TURN])[0] @ self.rotation
        self.key_rotation = cv2.Rodrigues(error[KEY_TURN])[0] @ self.key_rotation
        self.state[TURN] = self.state[KEY_TURN] = 0
        return True

    def observe(self, part: slice, value: ArrayLike, sigmas: ArrayLike, gate: float = math.inf) -> bool:
        """Measure a part of the state directly."""
        return self.correct(_IDENTITY[part], np.asarray(value, float) - self.state[part], sigmas, gate)

    def settle(self, distrust: float) -> None:
        """Move the uncertainty of heading, and slowly that of position, out of the filter and into the drift.

        Odom is whatever frame makes the present heading right, so nothing learnt later swings the path walked so far.
        """
        span_s, self._settled_ns = (self.t_ns - self._settled_ns) / SECOND_NS, self.t_ns
        covariance, state = self.covariance, self.state
        self.drift_rad2 += covariance[YAW, YAW]
        # Doubt that the next stride takes away again is not drift, so only its lower envelope counts.
        self._totals_m2.append(self._shed_m2 + covariance[0, 0] + covariance[1, 1])
        gained_m2 = max(min(self._totals_m2) - self._counted_m2, 0.0)
        self.drift_m2, self._counted_m2 = self.drift_m2 + distrust * gained_m2, self._counted_m2 + gained_m2
        change = np.eye(SIZE)
        change[[YAW, KEY_YAW, FOOT_YAW], YAW] -= 1
        change[VELOCITY.start : VELOCITY.start + 2, YAW] = state[VELOCITY][1], -state[VELOCITY][0]
        for part in (KEY_POSITION, FOOTPRINT):
            change[part.start : part.start + 2, YAW] = state[part][1] - state[1], state[0] - state[part][0]
        for part in (POSITION, KEY_POSITION, FOOTPRINT):
            change[part, POSITION] -= np.diag([1.0, 1.0, 0.0]) * min(span_s / SETTLING_S, 1.0)
        self.covariance = change @ covariance @ change.T
        self._shed_m2 = self._totals_m2[-1] - self.covariance[0, 0] - self.covariance[1, 1]


def _coast(state: Array, span_s: float) -> Array:
    """With no IMU, carry on and slow down. Gives the share of the velocity that is kept."""
    kept = np.exp(-span_s / COASTING_S)
    state[POSITION] += state[VELOCITY] * COASTING_S * (1 - kept)
    state[VELOCITY] *= kept
    return kept
