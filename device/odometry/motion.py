"""What odometry tells the other stages."""

import math
from dataclasses import dataclass

from device.geometry import Array, Transform


@dataclass(frozen=True, slots=True)
class Ride:
    """In a lift. By default, of unknown height."""

    end_ns: int
    rise_m: float = 0.0
    sigma_m: float = math.inf

    def allows(self, rise_m: float) -> bool:
        return abs(rise_m - self.rise_m) < 3.5 * self.sigma_m


@dataclass(frozen=True, slots=True)
class Motion:
    """The wearer in the `odom` frame, which has z up, drifts slowly and never jumps."""

    t_ns: int
    odom_from_camera: Transform
    # The way the body faces and would walk, free of the sway of each step. On a headset the camera may point elsewhere.
    heading_rad: float
    speed_m_s: float
    # Running totals since the start, so that the drift between any two moments is a subtraction.
    drift_m2: float
    drift_rad2: float
    tilt_sigma_rad: float = 0.0  # wide when neither the IMU nor a level surface shows which way is up
    cuts: int = 0  # how often the view has changed at a stroke with no motion to explain it
    heading_sigma_rad: float = 0.0  # of the body against the camera: wide on a headset, standing or turning
    is_inertial: bool = True  # False with no body IMU, which alone feels a lift
    riding: bool = False  # in a lift that is moving, and odom with it
    last_ride: Ride | None = None

    @property
    def position(self) -> Array:
        return self.odom_from_camera[:3, 3]
