"""The way the body faces, and its speed, without the sway of each step or the glances of a head."""

import cmath

from device.geometry import wrap_angle
from device.odometry.chest import Chest
from device.odometry.clues import Clues
from device.odometry.footing import Footing
from device.odometry.head import Head
from device.settings import Mount
from firmware_bridge.readings import SECOND_NS

LEVER_M = 0.1  # how far a camera is ahead of the spine that it turns about
SHORTEST_SPAN_S, LONGEST_SPAN_S = 0.02, 0.5
SPEED_LAG_S = 0.12


class Heading:
    def __init__(self, mount: Mount, t_ns: int, camera_rad: float) -> None:
        self._carrier = Head(camera_rad) if mount == "head" else Chest(camera_rad)
        self._t_ns, self._camera_rad = t_ns, camera_rad
        self.speed_m_s = 0.0

    @property
    def heading_rad(self) -> float:
        return wrap_angle(self._carrier.heading_rad)

    @property
    def sigma_rad(self) -> float:
        return self._carrier.sigma_rad

    def update(self, t_ns: int, camera_rad: float, velocity: complex, velocity_sigma_m_s: float, foot: Footing) -> None:
        span_s, turn_rad = (t_ns - self._t_ns) / SECOND_NS, wrap_angle(camera_rad - self._camera_rad)
        if span_s < SHORTEST_SPAN_S:
            return
        self._t_ns, self._camera_rad = t_ns, camera_rad
        velocity -= 1j * cmath.rect(LEVER_M * turn_rad / span_s, camera_rad)
        span_s = min(span_s, LONGEST_SPAN_S)
        self.speed_m_s += (abs(velocity) - self.speed_m_s) * min(span_s / SPEED_LAG_S, 1.0)
        flat_rad, rested_s = foot.flat_yaw_rad(t_ns), foot.rested_s(t_ns)
        self._carrier.update(
            Clues(span_s, camera_rad, turn_rad, velocity, velocity_sigma_m_s, flat_rad, rested_s, foot.stride_s)
        )
