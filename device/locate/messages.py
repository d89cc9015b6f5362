"""The question that the engine puts to the slow camera stage, and the answer that comes back late."""

from dataclasses import dataclass

from device.geometry import Array, Transform
from firmware_bridge.readings import CameraFrame


@dataclass(frozen=True, slots=True)
class Guess:
    """A pose that nothing has confirmed, with its standard deviations and its share of belief."""

    site_from_camera: Transform
    sigma_m: float
    sigma_rad: float
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class FixRequest:
    frame: CameraFrame
    predicted: tuple[Guess, ...] = ()  # where fusion expects the camera, likeliest first
    search: bool = True  # look through the whole site too, and report every place that fits
    up_in_camera: Array | None = None  # a unit vector, where gravity is known


@dataclass(frozen=True, slots=True)
class Fix:
    """A pose that local features have confirmed."""

    site_from_camera: Transform
    sigma_m: float
    sigma_rad: float
    inliers: int
    depth_verified: bool  # False only when there was too little depth to test; a failed test gives no fix
    evidence: float = 20.0  # for weighing rivals, by ratio: 3 to 10 barely passes, and 20 or more is convincing


@dataclass(frozen=True, slots=True)
class FixResult:
    t_ns: int  # the frame's
    fixes: tuple[Fix, ...]  # best first; several mean that places look alike
    proposals: tuple[Guess, ...] = ()  # the regressor's, when there was a search
