"""Flights that go up, told from other things on the floor by their profile: wide, and rising a step at a time."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from device.hazards.floor_map import CELL_M, CELLS
from device.hazards.kernel import kernel

Heights = NDArray[np.float32]

FIRST_STEP_M = (0.08, 0.3)
TALLEST_RISE_M, LEAST_RISE_M, DEEPEST_TREAD_CELLS = 0.3, 0.1, 12
STEEPEST = 1.8  # a spiral staircase, near its post
HALF_WIDTH_CELLS, BEARINGS = 3, 16
ABOVE_TREAD_M = 0.15  # what is no higher than this above a tread is part of the stairs


def tread_heights(solid: Array, origin_m: Array) -> Heights:
    """For each cell of the plan, the height of the stairs that cover it, or 0."""
    tops, treads = np.zeros((2, CELLS, CELLS), np.float32)
    _column_tops(solid, origin_m, np.zeros((CELLS, CELLS), np.int64), tops)
    # Treads are seen at a slant, in stripes; closing fills between them.
    tops = np.asarray(cv2.morphologyEx(tops, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)), np.float32)
    if not _mark_flights(tops, treads):
        return treads
    return np.asarray(cv2.dilate(treads, np.ones((2 * HALF_WIDTH_CELLS + 5,) * 2, np.uint8)), np.float32)


@kernel
def _column_tops(solid: Array, origin_m: Array, layers: NDArray[np.int64], tops: Heights) -> None:
    """The top of the lowest thing in each column, whatever hangs above it."""
    for sweep in range(2):
        for index in range(len(solid)):
            i, j = int((solid[index, 0] - origin_m[0]) / CELL_M), int((solid[index, 1] - origin_m[1]) / CELL_M)
            layer = int(solid[index, 2] / CELL_M)
            if sweep == 0:
                layers[i, j] |= 1 << layer
            elif (1 << layer) >> 16 < layers[i, j] & -layers[i, j]:  # within 0.8 m of the lowest
                tops[i, j] = max(tops[i, j], solid[index, 2])


@kernel
def _top_at(tops: Heights, i: float, j: float) -> float:
    return tops[int(i + 0.5), int(j + 0.5)] if 0 <= i < CELLS - 1 and 0 <= j < CELLS - 1 else 0.0


@kernel
def _climb(tops: Heights, i: float, j: float, along_i: float, along_j: float) -> int:
    """How many cells of staircase run this way from a first step; 0 if it is no staircase."""
    first_m = _top_at(tops, i, j)
    if not FIRST_STEP_M[0] < first_m < FIRST_STEP_M[1]:
        return 0
    top_m, tread_m, tread_from, length = first_m, first_m, 0, 0
    for step in range(1, 80):
        here_m = _top_at(tops, i + step * along_i, j + step * along_j)
        if here_m > top_m + TALLEST_RISE_M or here_m > first_m + 0.25 + STEEPEST * step * CELL_M:
            break
        if 0 < here_m < top_m - 0.2 or step - tread_from > DEEPEST_TREAD_CELLS:
            break
        if here_m > tread_m + LEAST_RISE_M:
            tread_m, tread_from = here_m, step
        if here_m > top_m - 0.08:
            top_m, length = max(top_m, here_m), step
    # A box's face, blurred by noise, also rises; but only stairs go on rising a tread's depth further in.
    return length if tread_from >= 4 and length >= 5 and top_m > 0.26 else 0


@kernel
def _mark_flights(tops: Heights, treads: Heights) -> bool:
    found = False
    for i in range(CELLS):
        for j in range(i % 2, CELLS, 2):
            if not FIRST_STEP_M[0] < tops[i, j] < FIRST_STEP_M[1]:
                continue
            for bearing in range(BEARINGS):
                along_i, along_j = math.cos(bearing * math.tau / BEARINGS), math.sin(bearing * math.tau / BEARINGS)
                if _top_at(tops, i - 3 * along_i, j - 3 * along_j) > FIRST_STEP_M[0]:
                    continue
                length = _climb(tops, float(i), float(j), along_i, along_j)
                for side in (-HALF_WIDTH_CELLS, HALF_WIDTH_CELLS):
                    if length:
                        start_i, start_j = i + along_i - side * along_j, j + along_j + side * along_i
                        length = length if _climb(tops, start_i, start_j, along_i, along_j) else 0
                top_m = 0.0
                for step in range(length):
                    at_i, at_j = i + step * along_i, j + step * along_j
                    top_m, found = max(top_m, _top_at(tops, at_i, at_j)), True
                    cell = int(at_i + 0.5), int(at_j + 0.5)
                    treads[cell] = max(treads[cell], top_m)
    return found
