"""One guess at `site_from_odom`: a Kalman filter on the camera's place in the site and the yaw between the frames."""

import math
from dataclasses import dataclass

import numpy as np

from device.geometry import Array, Transform, about_z, rigid, wrap_angle
from device.odometry.motion import Motion

DRIFT_SHARES = np.diag([0.5, 0.5, 0.2, 0])  # of the drift along the ground, since the floor holds the height
ANOTHER_FLOOR = np.diag(np.square([0.1, 0.1, 0.15, 0.02]))  # how well the floors of a site line up
_IDENTITY = np.eye(4)


@dataclass(frozen=True, slots=True)
class Placing:
    motion: Motion
    mean: Array  # the camera's x, y and z in the site at that motion, and the yaw of odom in the site
    covariance: Array

    @staticmethod
    def seen(motion: Motion, site_from_camera: Transform, sigma_m: float, sigma_rad: float) -> "Placing":
        """What one pose of the camera says by itself."""
        turn = site_from_camera[:3, :3] @ motion.odom_from_camera[:3, :3].T
        yaw_rad = math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])
        variances = np.square([sigma_m, sigma_m, sigma_m, sigma_rad])
        return Placing(motion, np.append(site_from_camera[:3, 3], yaw_rad), np.diag(variances))

    @property
    def site_from_odom(self) -> Transform:
        turn = about_z(self.mean[3])
        return rigid(turn, self.mean[:3] - turn @ self.motion.position)

    @property
    def site_from_camera(self) -> Transform:
        return self.site_from_odom @ self.motion.odom_from_camera

    @property
    def sigma_m(self) -> float:
        return math.sqrt(self.covariance[0, 0] + self.covariance[1, 1])

    @property
    def sigma_rad(self) -> float:
        return math.sqrt(self.covariance[3, 3])

    def carried_to(self, motion: Motion) -> "Placing":
        """The same guess at another moment, widened by odometry's drift in between."""
        x, y, z = (about_z(self.mean[3]) @ (motion.position - self.motion.position)).tolist()
        drift_m2, drift_rad2 = (
            abs(motion.drift_m2 - self.motion.drift_m2),
            abs(motion.drift_rad2 - self.motion.drift_rad2),
        )
        jacobian = _IDENTITY.copy()
        jacobian[0, 3], jacobian[1, 3] = -y, x
        covariance = jacobian @ self.covariance @ jacobian.T + DRIFT_SHARES * drift_m2
        midway = np.array([-0.58 * y, 0.58 * x, 0, 1])  # a turn that creeps in swings only the path that follows it
        covariance += drift_rad2 * midway * midway[:, None]
        return Placing(motion, self.mean + np.array([x, y, z, 0]), covariance)

    def raised(self, rise_m: float) -> "Placing":
        return Placing(self.motion, self.mean + np.array([0, 0, rise_m, 0]), self.covariance + ANOTHER_FLOOR)

    def _to(self, other: "Placing") -> Array:
        return np.append(other.mean[:3] - self.mean[:3], wrap_angle(other.mean[3] - self.mean[3]))

    def disagreement(self, other: "Placing", slack_m: float, slack_rad: float) -> float:
        """The squared Mahalanobis distance to another placing of the same moment."""
        slack = np.diag(np.square([slack_m, slack_m, slack_m, slack_rad]))
        return float(self._to(other) @ np.linalg.solve(self.covariance + other.covariance + slack, self._to(other)))

    def near(self, other: "Placing", within_m: float, within_rad: float) -> bool:
        x, y, z, yaw = self._to(other).tolist()
        return math.hypot(x, y, z) < within_m and abs(yaw) < within_rad

    def told(self, directions: Array, offsets: Array, sigma: float, gate: float) -> "Placing":
        """With measurements of some combinations of its four numbers, unless they are beyond belief."""
        information = np.linalg.inv(directions @ self.covariance @ directions.T + np.eye(len(offsets)) * sigma**2)
        if offsets @ information @ offsets > gate:
            return self
        gain = self.covariance @ directions.T @ information
        covariance = self.covariance - gain @ directions @ self.covariance
        return Placing(self.motion, self.mean + gain @ offsets, (covariance + covariance.T) / 2)

    def joined(self, other: "Placing", worth: float = 1.0) -> "Placing":
        """With a measurement of the same moment, which is `worth` a share of an independent one."""
        gain = self.covariance @ np.linalg.inv(self.covariance + other.covariance / worth)
        covariance = self.covariance - gain @ self.covariance
        return Placing(self.motion, self.mean + gain @ self._to(other), (covariance + covariance.T) / 2)
