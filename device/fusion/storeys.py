"""The site's floors and lifts: when the wearer may have changed floor without a step, and to which."""

import math
from collections.abc import Sequence

import numpy as np

from device.fusion.placing import Placing
from device.odometry.motion import Motion, Ride
from device.site.model import CAMERA_HEIGHT_M, Floor, Landing
from firmware_bridge.readings import SECOND_NS

CAR_MIDDLE_M, CAR_RADIUS_M = 1.1, 1.0  # beyond the door
# The shortest rides that could go unfelt: a platform lift's, and any lift's when there is no body IMU.
GENTLE_RIDE_NS, UNFELT_RIDE_NS = 20 * SECOND_NS, 3 * SECOND_NS


class Storeys:
    def __init__(self, floors: Sequence[Floor], landings: Sequence[Landing]) -> None:
        self._heights_m = [floor.height_m for floor in floors] or [0.0]
        self._cars = [_car(landing) for landing in landings if landing.kind == "lift"]
        self._last_ride: Ride | None = None
        self._steady_ns = 0  # when the wearer was last out of a lift, or known to be riding

    def ride(self, motion: Motion, leader: Placing | None) -> Ride | None:
        """The ride that has just ended, or that may have been made."""
        if motion.last_ride and motion.last_ride.end_ns > (self._last_ride.end_ns if self._last_ride else -1):
            self._last_ride, self._steady_ns = motion.last_ride, motion.t_ns
            return motion.last_ride
        if motion.riding or not (leader and any(math.dist(leader.mean[:2], car) < CAR_RADIUS_M for car in self._cars)):
            self._steady_ns = motion.t_ns
        if motion.t_ns - self._steady_ns < (GENTLE_RIDE_NS if motion.is_inertial else UNFELT_RIDE_NS):
            return None
        self._steady_ns = motion.t_ns
        return Ride(motion.t_ns)

    def rises_m(self, start: Placing, ride: Ride) -> list[float]:
        """To each floor that the ride may have reached, the likeliest first."""
        left_m = min(self._heights_m, key=lambda height_m: abs(height_m + CAMERA_HEIGHT_M - start.mean[2]))
        rises_m = sorted((height_m - left_m for height_m in self._heights_m), key=lambda m: abs(m - ride.rise_m))
        return [rise_m for rise_m in rises_m if ride.allows(rise_m)]


def _car(landing: Landing) -> list[float]:
    door, way = np.array(landing.towards_m), np.subtract(landing.towards_m, landing.wait_m)
    return (door + way * CAR_MIDDLE_M / max(math.hypot(*way), 1e-6)).tolist()
