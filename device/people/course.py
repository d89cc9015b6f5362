"""Where someone is on the floor and where they are going: a Kalman filter at constant velocity."""

from dataclasses import dataclass

import numpy as np

from device.geometry import Array

WANDER_M2_S3 = 0.1  # how freely people change their velocity
UNKNOWN_M_S = 1.0


@dataclass(frozen=True, slots=True)
class Course:
    state: Array  # x, y and their rates
    covariance: Array

    @staticmethod
    def starting(position: Array, error: Array) -> "Course":
        covariance = np.eye(4) * UNKNOWN_M_S**2
        covariance[:2, :2] = error
        return Course(np.array([position[0], position[1], 0, 0]), covariance)

    @property
    def position(self) -> Array:
        return self.state[:2]

    @property
    def velocity(self) -> Array:
        return self.state[2:]

    def after(self, gap_s: float) -> "Course":
        step = np.eye(4) + gap_s * np.eye(4, k=2)
        wander = np.diag([gap_s**3 / 3] * 2 + [gap_s] * 2) + gap_s**2 / 2 * (np.eye(4, k=2) + np.eye(4, k=-2))
        return Course(step @ self.state, step @ self.covariance @ step.T + WANDER_M2_S3 * wander)

    def surprise(self, position: Array, error: Array) -> float:
        """The squared Mahalanobis distance of a measurement whose covariance is `error`."""
        miss = position[:2] - self.position
        return float(miss @ np.linalg.solve(self.covariance[:2, :2] + error, miss))

    def seen_at(self, position: Array, error: Array) -> "Course":
        gain = np.linalg.solve(self.covariance[:2, :2] + error, self.covariance[:2]).T
        return Course(self.state + gain @ (position[:2] - self.position), self.covariance - gain @ self.covariance[:2])


def error_of(from_camera: Array, by_depth: bool) -> Array:
    """The covariance of a sighting, which is widest along the line of sight."""
    range_m = max(float(np.linalg.norm(from_camera[:2])), 0.1)
    along_m, line = 0.04 + 0.003 * range_m**2 if by_depth else 0.09 * range_m, from_camera[:2] / range_m
    return (0.04 + 0.008 * range_m) ** 2 * np.eye(2) + along_m**2 * np.outer(line, line)
