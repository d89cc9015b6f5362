"""The question that the engine puts to the slow camera stage, and the answer that comes back late."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from device.geometry import Array, Transform
from device.odometry.motion import Motion
from device.people.masks import Mask
from firmware_bridge.readings import CameraFrame

Marks = Mapping[tuple[int, ...], float]  # by cube of the site, so that what is seen twice counts once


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
    lost_at: Motion | None = None  # while the position is unsure, for whoever tries the frame in other sites
    masks: tuple[Mask, ...] = ()  # round people


@dataclass(frozen=True, slots=True)
class Fix:
    """A pose that local features have confirmed."""

    site_from_camera: Transform
    sigma_m: float
    sigma_rad: float
    inliers: int
    depth_verified: bool  # False only when there was too little depth to test; a failed test gives no fix
    evidence: float = 20.0  # for weighing rivals, by ratio: 3 to 10 barely passes, and 20 or more is convincing
    marks: Marks = field(default_factory=dict)  # what was seen that only this place has; from a search with one answer


@dataclass(frozen=True, slots=True)
class FixResult:
    t_ns: int  # the frame's
    fixes: tuple[Fix, ...]  # best first; several mean that places look alike
    proposals: tuple[Guess, ...] = ()  # the regressor's, when there was a search
    rooms: tuple[float, ...] = ()  # on a site of room-labelled video, the chance of each of its rooms
