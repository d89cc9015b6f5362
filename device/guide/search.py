"""The cheapest way across a grid of costs."""

import heapq
import math

import numpy as np
from numba import njit
from numpy.typing import NDArray


def cheapest_path(cost: NDArray[np.float32], start: NDArray[np.intp], goal: NDArray[np.intp]) -> NDArray[np.intp]:
    """The cells from `start` to `goal`, or none. A cell costs at least 1 to cross, or infinity where it is barred."""
    if not all(0 <= index < size for cell in (start, goal) for index, size in zip(cell, cost.shape, strict=True)):
        return np.empty((0, 2), np.intp)
    first, last = (int(np.ravel_multi_index(tuple(cell), cost.shape)) for cell in (start, goal))
    spent, came_from = np.full(cost.size, np.inf), np.full(cost.size, -1, np.int32)
    _a_star(np.ascontiguousarray(cost), first, last, spent, came_from)
    path = [last] if math.isfinite(spent[last]) else []
    while path and path[-1] != first:
        path.append(came_from[path[-1]])
    return np.column_stack(np.unravel_index(np.array(path[::-1], np.intp), cost.shape))


@njit(cache=True)
def _a_star(cost: NDArray[np.float32], first: int, last: int, spent: NDArray, came_from: NDArray) -> None:
    rows, columns = cost.shape
    spent[first] = 0.0
    frontier = [(0.0, 0.0, first)]
    while frontier:
        _, so_far, cell = heapq.heappop(frontier)
        if cell == last:
            return
        if so_far > spent[cell]:
            continue
        row, column = cell // columns, cell % columns
        for i in range(max(row - 1, 0), min(row + 2, rows)):
            for j in range(max(column - 1, 0), min(column + 2, columns)):
                total = so_far + cost[i, j] * (math.sqrt(2.0) if i != row and j != column else 1.0)
                if total < spent[i * columns + j]:
                    spent[i * columns + j], came_from[i * columns + j] = total, cell
                    left = math.sqrt((i - last // columns) ** 2 + (j - last % columns) ** 2)
                    heapq.heappush(frontier, (total + left, total, i * columns + j))
