"""When neither the IMU nor the depth image sees the camera turn, it is taken to go round with the foot."""

import math

from device.geometry import about_z, wrap_angle
from device.odometry.filter import YAW, Filter
from device.odometry.footing import Footing
from device.settings import Mount

LAG_S = 0.2
DRIFT_RAD2_S = 3e-4
LOOSE_RAD = {"chest": 0.1, "head": 0.35}  # how far the camera turns without the foot


class Steering:
    def __init__(self, mount: Mount) -> None:
        self._loose_rad, self._unturned_rad, self._steering = LOOSE_RAD[mount], 0.0, False
        self._foot_rad: float | None = None

    def update(self, filter_: Filter, footing: Footing, span_s: float, needed: bool) -> None:
        if not footing.present(filter_.t_ns):
            self._foot_rad = None
        elif (foot_rad := footing.flat_yaw_rad(filter_.t_ns)) is not None:
            self._unturned_rad += 0 if self._foot_rad is None else wrap_angle(foot_rad - self._foot_rad)
            self._foot_rad = foot_rad
        was_steering, self._steering = self._steering, needed and self._foot_rad is not None
        if not self._steering:
            self._unturned_rad = 0.0
            return
        turn_rad = self._unturned_rad * (1 - math.exp(-span_s / LAG_S))
        self._unturned_rad -= turn_rad
        filter_.rotation = about_z(turn_rad) @ filter_.rotation
        filter_.restart(YAW, 0.0, 0.01)
        filter_.drift_rad2 += DRIFT_RAD2_S * span_s + (0 if was_steering else self._loose_rad**2)
