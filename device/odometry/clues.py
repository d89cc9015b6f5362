"""What is known, at one moment, about the way that the body faces."""

from typing import NamedTuple


class Clues(NamedTuple):
    span_s: float  # since the last clues
    camera_rad: float
    turn_rad: float  # of the camera, in that span
    velocity: complex  # of the spine along the ground, x + iy
    velocity_sigma_m_s: float
    foot_rad: float | None  # the pod's yaw in its own frame, while it is flat on the ground
    rested_s: float | None  # how long it has been flat; None with no pod
    stride_s: float
