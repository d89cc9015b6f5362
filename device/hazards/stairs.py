"""Flights that go up, told from other things on the floor by their profile: wide, and rising a step at a time."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from device.hazards.floor_map import CELLS, cell_of
from device.hazards.kernel import kernel

Heights = NDArray[np.uint8]  # centimetres, for each cell of the plan

FIRST_STEP_CM, TALLEST_RISE_CM, LEAST_RISE_CM, LEAST_FLIGHT_CM = (8, 30), 30, 10, 26
DEEPEST_TREAD_CELLS, HALF_WIDTH_CELLS = 12, 3
STEEPEST_CM_PER_CELL = 9  # a spiral staircase, near its post
LOWEST_THING_CM = 80
ABOVE_TREAD_M = 0.15  # what is no higher than this above a tread is part of the stairs
BEARINGS = np.exp(1j * np.arange(16) * math.tau / 16)


def tread_heights_cm(solid: Array, origin_m: Array) -> Heights:
    """For each cell of the plan, the height of the stairs that cover it, or 0."""
    bottoms, tops, treads = np.zeros((3, CELLS, CELLS), np.uint8)
    _column_tops(solid, origin_m, bottoms, tops)
    # Treads are seen at a slant, in stripes; closing fills between them.
    tops = np.asarray(cv2.morphologyEx(tops, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)), np.uint8)
    if not _mark_flights(tops, treads):
        return treads
    return np.asarray(cv2.dilate(treads, np.ones((2 * HALF_WIDTH_CELLS + 5,) * 2, np.uint8)), np.uint8)


@kernel
def _column_tops(solid: Array, origin_m: Array, bottoms: Heights, tops: Heights) -> None:
    """The top of the lowest thing in each column, whatever hangs above it."""
    for index in range(len(solid)):  # choices of values, where branches could not be predicted
        i, j = cell_of(origin_m, solid[index, 0], solid[index, 1])
        height_cm = min(int(100 * solid[index, 2]), 255)
        bottoms[i, j] = min(bottoms[i, j] + 255 * (bottoms[i, j] == 0), height_cm)
    for index in range(len(solid)):
        i, j = cell_of(origin_m, solid[index, 0], solid[index, 1])
        height_cm = min(int(100 * solid[index, 2]), 255)
        tops[i, j] = max(tops[i, j], height_cm * (height_cm < bottoms[i, j] + LOWEST_THING_CM))


@kernel
def _top_at(tops: Heights, at: complex) -> int:
    inside = 0 <= at.real < CELLS and 0 <= at.imag < CELLS
    return int(np.int64(tops[int(at.real), int(at.imag)])) if inside else 0


@kernel
def _climb(tops: Heights, start: complex, along: complex) -> int:
    """How many cells of staircase run this way from a first step; 0 if it is no staircase."""
    first_cm = _top_at(tops, start)
    if not FIRST_STEP_CM[0] < first_cm < FIRST_STEP_CM[1]:
        return 0
    top_cm, tread_cm, tread_from, length = first_cm, first_cm, 0, 0
    for step in range(1, 80):
        here_cm = _top_at(tops, start + step * along)
        if here_cm > min(top_cm + TALLEST_RISE_CM, first_cm + 25 + step * STEEPEST_CM_PER_CELL):
            break
        if 0 < here_cm < top_cm - 2 * LEAST_RISE_CM or step - tread_from > DEEPEST_TREAD_CELLS:
            break
        if here_cm > tread_cm + LEAST_RISE_CM:
            tread_cm, tread_from = here_cm, step
        if here_cm > top_cm - FIRST_STEP_CM[0]:
            top_cm, length = max(top_cm, here_cm), step
    # A box's face, blurred by noise, also rises; but only stairs go on rising a tread's depth further in.
    return length if tread_from >= 4 and length >= 5 and top_cm > LEAST_FLIGHT_CM else 0


@kernel
def _mark_flights(tops: Heights, treads: Heights) -> bool:
    """Places in the plan are complex numbers here, so that turning is multiplying."""
    found = False
    for i in range(CELLS):
        for j in range(i % 2, CELLS, 2):
            if not FIRST_STEP_CM[0] < tops[i, j] < FIRST_STEP_CM[1]:
                continue
            for bearing in range(len(BEARINGS)):
                start, along = complex(i + 0.5, j + 0.5), BEARINGS[bearing]
                length = _climb(tops, start, along) if _top_at(tops, start - 3 * along) <= FIRST_STEP_CM[0] else 0
                for side in range(-1, 2, 2):
                    if length and not _climb(tops, start + along * complex(1, side * HALF_WIDTH_CELLS), along):
                        length = 0
                top_cm = 0
                for step in range(length):
                    at, found = start + step * along, True
                    top_cm = max(top_cm, _top_at(tops, at))
                    treads[int(at.real), int(at.imag)] = max(_top_at(treads, at), top_cm)
    return found
