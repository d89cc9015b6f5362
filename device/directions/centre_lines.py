"""The middle lines of a patch of floor, first as cells and then as straight lines between corners."""

import math
from collections import defaultdict
from itertools import pairwise, product

import cv2
import numpy as np
from numpy.typing import NDArray

from device.directions.way import Point
from device.grid import Grid

Mask = NDArray[np.bool_]
Lines = dict[Point, list[Point]]  # each corner's neighbours

SPUR_M = 0.9  # a side branch must reach this far beyond the wall of the corridor that it leaves
WOBBLE_M = 0.6  # a line that strays less than this is straight
ONE_JUNCTION_M = 1.8
_ROUND = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))


def _is_spare(code: int) -> bool:
    """Whether a cell with these neighbours is no end of a line, and joins nothing (Yokoi's number is 1)."""
    gap = [not code >> (bit % 8) & 1 for bit in range(9)]
    return code.bit_count() > 1 and sum(gap[k] and not (gap[k + 1] and gap[k + 2]) for k in (0, 2, 4, 6)) == 1


_SPARE = np.array([_is_spare(code) for code in range(256)])


def clearance(mask: Mask) -> NDArray[np.float32]:
    """In cells."""
    return np.asarray(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5), np.float32)


def _thinned(mask: Mask) -> Mask:
    """Peeled from the walls inwards, so the line stays in the middle at any angle. The border must be empty."""
    left, depth = mask.copy(), clearance(mask)
    rows, columns = np.nonzero(mask)
    for level in np.arange(1, depth.max() + 3):
        due = left[rows, columns] & (depth[rows, columns] <= level)
        i, j = rows[due], columns[due]
        # Cells of one parity never touch, so they can all go at once.
        groups = [(i % 2 == odd_row) & (j % 2 == odd_column) for odd_row, odd_column in product((0, 1), repeat=2)]
        for u, v in [(i[group], j[group]) for group in groups] * 2:
            code = sum(left[u + du, v + dv].astype(np.intp) << bit for bit, (du, dv) in enumerate(_ROUND))
            left[u, v] &= ~_SPARE[code]
    return left


def centre_lines(mask: Mask, grid: Grid) -> Lines:
    line, depth = _thinned(mask), clearance(mask)
    while True:
        cells = {(int(i), int(j)) for i, j in np.argwhere(line)}
        links: Lines = {(i, j): [(i + u, j + v) for u, v in _ROUND if _joins(cells, i, j, u, v)] for i, j in cells}
        paths = _paths(links)
        spurs = [path[1:] for path in paths if _is_spur(path, links, depth, SPUR_M / grid.cell_m)]
        if not spurs:
            break
        line[tuple(np.vstack(spurs).T)] = False
        line = _thinned(line)

    edges = set()
    for path in paths:
        if path <= path[::-1]:
            corners = [(x, y) for x, y in grid.centre(_straightened(path, WOBBLE_M / grid.cell_m)).tolist()]
            edges |= {(near, far) for near, far in pairwise(corners) if near != far}
    lines: Lines = defaultdict(list)
    for near, far in sorted({(min(edge), max(edge)) for edge in _without_stubs(edges)}):
        lines[near].append(far)
        lines[far].append(near)
    return dict(lines)


def _without_stubs(edges: set[tuple[Point, Point]]) -> set[tuple[Point, Point]]:
    """Thinning cuts a corner in two, and splits a crossroads. Each is drawn together again."""
    while edges and math.dist(*(stub := min(sorted(edges), key=lambda edge: math.dist(*edge)))) < ONE_JUNCTION_M:
        counts = [sum(end in edge for edge in edges) for end in stub]
        x, y = np.average(stub, axis=0, weights=[count == max(counts) for count in counts]).tolist()
        moved = dict.fromkeys(stub, (x, y))
        edges = {(moved.get(near, near), moved.get(far, far)) for near, far in edges if {near, far} != set(stub)}
    return edges


def _joins(cells: set[tuple[int, int]], i: int, j: int, u: int, v: int) -> bool:
    """A diagonal is left out where two square steps do as well."""
    return (i + u, j + v) in cells and not (u and v and ((i + u, j) in cells or (i, j + v) in cells))


def _paths(links: Lines) -> list[list[Point]]:
    """From each end or fork to the next, both ways. A plain ring is cut at its first cell."""
    paths: list[list[Point]] = []
    passed: set[Point] = set()
    for start in sorted(links, key=lambda cell: (len(links[cell]) == 2, cell)):
        if len(links[start]) == 2 and start in passed:
            continue
        for first in links[start]:
            path = [start, first]
            while len(links[path[-1]]) == 2 and path[-1] != start:
                path.append(next(cell for cell in links[path[-1]] if cell != path[-2]))
            paths.append(path)
            passed.update(path)
    return paths


def _is_spur(path: list[Point], links: Lines, depth: NDArray[np.float32], reach: float) -> bool:
    root, tip = path[0], path[-1]
    if len(links[root]) < 3 or len(links[tip]) > 1:
        return False
    root_depth, tip_depth = (depth[int(i), int(j)] for i, j in (root, tip))
    return bool(len(path) < 3 * (root_depth + reach) and math.dist(root, tip) + tip_depth < 1.5 * root_depth + reach)


def _straightened(path: list[Point], wobble: float) -> NDArray[np.float32]:
    halves = (path[: len(path) // 2 + 1], path[len(path) // 2 :]) if path[0] == path[-1] else (path,)
    return np.vstack([cv2.approxPolyDP(np.array(half, np.float32), wobble, closed=False)[:, 0] for half in halves])
