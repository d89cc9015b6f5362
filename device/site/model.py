"""A mapped building. Its frame has z up, in metres."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from device.geometry import Transform
from device.grid import Grid
from device.locate.visual_map import VisualMap


@dataclass(frozen=True, slots=True)
class Floor:
    name: str
    height_m: float
    grid: Grid


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    floor: str
    x_m: float
    y_m: float


@dataclass(frozen=True, slots=True)
class Voxels:
    """The occupied cubes; cube (i, j, k) has its lowest corner at (i, j, k) * size_m."""

    size_m: float
    indices: NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Site:
    name: str
    floors: tuple[Floor, ...]  # empty when the survey saw no floor: such a site locates, and cannot guide
    places: tuple[Place, ...]
    voxels: Voxels
    visual: VisualMap
    source_from_site: Transform  # into the frame of the poses that built it
    frames_used: int
    frames_total: int
