"""A plan view of the ground, shared by a site's floors and the live map."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from device.geometry import Array


class Cell(IntEnum):
    UNKNOWN = 0
    FREE = 1
    OBSTACLE = 2  # something between the floor and the top of the head
    DROP = 3
    STAIRS_UP = 4
    GLASS = 5  # only a site can know: depth cameras look through it
    KEEP_OUT = 6  # floor that a technician has closed to routes


@dataclass(frozen=True, slots=True)
class Grid:
    """`cells[i, j]` covers the square whose lowest corner is `origin_m + (i, j) * cell_m`."""

    origin_m: Array
    cell_m: float
    cells: NDArray[np.uint8]

    def index(self, points: ArrayLike) -> NDArray[np.intp]:
        """The (i, j) under each point; it may lie outside the grid."""
        return np.floor((np.asarray(points)[..., :2] - self.origin_m) / self.cell_m).astype(np.intp)

    def centre(self, indices: ArrayLike) -> Array:
        return self.origin_m + (np.asarray(indices) + 0.5) * self.cell_m

    def sample(self, layer: NDArray, points: ArrayLike, outside: float = 0) -> NDArray:
        """What `layer`, which has the shape of `cells`, holds under each point."""
        indices = self.index(points)
        inside = np.clip(indices, 0, np.array(layer.shape) - 1)
        return np.where((indices == inside).all(axis=-1), layer[inside[..., 0], inside[..., 1]], outside)
