"""A plan view of the ground, shared by a site's floors and the live map."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from device.geometry import Array


class Cell(IntEnum):
    """NumPy widens an array to 64 bits to compare it with a member, so work done on every frame uses `.value`."""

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
        points, (rows, columns) = np.asarray(points), layer.shape
        if points.ndim == 1:  # as it is many times on each tick
            (x, y), (origin_x, origin_y) = points[:2].tolist(), self.origin_m.tolist()
            row, column = (x - origin_x) / self.cell_m, (y - origin_y) / self.cell_m
            if 0 <= row < rows and 0 <= column < columns:
                return layer[int(row), int(column)]
        # An axis at a time: NumPy is slow along a last axis of two.
        i = np.floor((points[..., 0] - self.origin_m[0]) / self.cell_m).astype(np.intp)
        j = np.floor((points[..., 1] - self.origin_m[1]) / self.cell_m).astype(np.intp)
        inside = (i.view(np.uintp) < rows) & (j.view(np.uintp) < columns)  # what is negative seems huge
        return np.where(inside, layer.take(i * columns + j, mode="clip"), outside)
