"""The occupied cells at each of the network's three levels, and who neighbours whom, through a hash of the voxels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from device.hazards.kernel import kernel

VOXEL_M = 0.05
LOWEST_M, HIGHEST_M = 0.1, 2.1  # the floor is left out, as it is from the live map
LAYERS = round((HIGHEST_M - LOWEST_M) / VOXEL_M)
VOTER_M = 4 * VOXEL_M  # the cells of the middle level, each of which votes

Indices = NDArray[np.int32]


class Level(NamedTuple):
    cells: Indices  # i, j and k, a row each
    slots: Indices  # for each cell of the level below: eight times its parent here, plus which eighth it fills
    neighbours: Indices  # for each cell, the 27 round it, counted from 1; 0 where there is none


def in_reach(points: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Which points, each x, y and a height above the floor, the network is shown."""
    return np.abs(points[:, 2] - (LOWEST_M + HIGHEST_M) / 2) < (HIGHEST_M - LOWEST_M) / 2 - 1e-4


def voxels_under(points: NDArray[np.floating]) -> Indices:
    return np.floor(points / VOXEL_M).astype(np.int32) - np.array([0, 0, round(LOWEST_M / VOXEL_M)], np.int32)


def levels_over(voxels: Indices) -> list[Level]:
    """Cells of 10, 20 and 40 cm. Voxels may repeat."""
    levels, below = [], np.ascontiguousarray(voxels, np.int32)
    for _ in range(3):
        table = np.zeros(2 << len(below).bit_length(), np.int32)
        cells, slots = np.empty_like(below), np.empty(len(below), np.int32)
        below = cells[: _halve(below, table, cells, slots)].copy()
        neighbours = np.zeros((len(below), 27), np.int32)
        _link(below, table, neighbours)
        levels.append(Level(below, slots, neighbours))
    return levels


@kernel
def _place(table: Indices, cells: Indices, i: int, j: int, k: int) -> int:
    """Where the table holds this cell, or would."""
    mask = len(table) - 1
    place = ((i * 73856093 + j * 19349663 + k * 83492791) * 2654435761 >> 16) & mask
    while table[place]:
        held = table[place] - 1
        if cells[held, 0] == i and cells[held, 1] == j and cells[held, 2] == k:
            break
        place = (place + 1) & mask
    return place


@kernel
def _halve(below: Indices, table: Indices, cells: Indices, slots: Indices) -> int:
    count = 0
    for n in range(len(below)):
        i, j, k = below[n, 0], below[n, 1], below[n, 2]
        place = _place(table, cells, i >> 1, j >> 1, k >> 1)
        if not table[place]:
            cells[count, 0], cells[count, 1], cells[count, 2] = i >> 1, j >> 1, k >> 1
            count += 1
            table[place] = count
        slots[n] = 8 * (table[place] - 1) + 4 * (i & 1) + 2 * (j & 1) + (k & 1)
    return count


@kernel
def _link(cells: Indices, table: Indices, neighbours: Indices) -> None:
    for n in range(len(cells)):
        neighbours[n, 13] = n + 1
        for way in range(13):  # each link gives its opposite too
            i, j, k = cells[n, 0] + way // 9 - 1, cells[n, 1] + way // 3 % 3 - 1, cells[n, 2] + way % 3 - 1
            other = table[_place(table, cells, i, j, k)]
            if other:
                neighbours[n, way], neighbours[other - 1, 26 - way] = other, n + 1
