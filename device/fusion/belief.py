"""What fusion tells the guide."""

from dataclasses import dataclass

from device.geometry import Array, Transform


@dataclass(frozen=True, slots=True)
class Belief:
    """The likeliest placing of the `odom` frame in the site, and the wearer's standard deviations under it."""

    site_from_odom: Transform
    sigma_m: float
    sigma_rad: float
    sure: bool  # confirmed, without a live rival, and tight enough to give a turn from
    candidates: tuple[Array, ...] = ()  # while unsure, where the camera is under each rival that a fix has shown
