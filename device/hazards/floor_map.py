"""Where the floor has been seen, and where it has been seen to be absent, in a square that rolls with the wearer.

Each frame, every cell in view is looked up in the depth image. A reading at the cell is floor. A reading beyond it
means that the ray went through the floor's level there: a drop, unless it is a reflection. No reading is no evidence.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array
from device.grid import Cell
from device.hazards.odometer import DRIFTED_AFTER_M, FRAME_S, Moment, forgotten
from device.hazards.scan import bin_at, height_noise_m
from device.hazards.view import View, project

CELL_M, CELLS, ROLL_CELLS = 0.05, 192, 10
SIGHT_M = 4.3
FLOOR_WITHIN_M, LEAST_DROP_M = 0.035, 0.06
CONFIRM_S, MIRRORABLE_RATE, BLANK_S = 0.25, 0.3, 0.35
SPREAD_CELLS = 26  # how far a drop reaches into the blank that adjoins it
MIRAGE_CELLS = 200.0  # more than the jitter of a real edge turns from drop into floor

CELL_RECORD = np.dtype(
    [
        ("floor_s", "f4"),  # evidence of floor, which rays that go through must first wear away
        ("through_s", "f4"),  # evidence of a drop, since floor was last seen
        ("blank_s", "f4"),  # time in view without a reading, since the last one
        ("level_m", "f4"),  # the height of what the cell's ray met
        ("seen_s", "f4"),
        ("seen_walked_m", "f4"),
        ("dropped", "?"),
        ("suspected", "u1"),  # frames of floor that it takes to prove a seeming drop a mirage
    ],
    align=True,
)
FREE, DROP, BLANK = int(Cell.FREE), int(Cell.DROP), 255


class Tally(NamedTuple):
    """Counts of the cells in one frame."""

    floor: int
    reflecting: int  # known floor that a ray went through
    mirages: int  # seeming drops that proved to be floor
    through: int


class FloorMap:
    def __init__(self) -> None:
        self._records = np.zeros((CELLS, CELLS), CELL_RECORD)
        self._corner = np.zeros(2, np.int64)
        self._through = np.empty((CELLS * CELLS, 5))
        self._reflecting_share, self._mirages, self._walked_m = 0.0, 0.0, 0.0
        self.cells = np.zeros((CELLS, CELLS), np.uint8)  # UNKNOWN, FREE or DROP; a new array each frame

    @property
    def origin_m(self) -> Array:
        return self._corner * CELL_M

    @property
    def levels_m(self) -> NDArray[np.float32]:
        return self._records["level_m"]

    def roll_to(self, position: Array) -> None:
        shift = np.floor(position[:2] / CELL_M).astype(np.int64) - CELLS // 2 - self._corner
        if np.abs(shift).max() > ROLL_CELLS:
            source = tuple(slice(max(step, 0), max(CELLS + step, 0)) for step in shift)
            target = tuple(slice(max(-step, 0), max(CELLS - step, 0)) for step in shift)
            raw = self._records.view(np.uint8).reshape(CELLS, CELLS, -1)  # copies far faster than records do
            kept = raw[source].copy()
            raw[:] = 0
            raw[target] = kept
            self._corner += shift

    def update(self, view: View, ground: Array, noise_per_m: float, climbed_m: float, now: Moment) -> None:
        corner = self.origin_m + CELL_M / 2 - view.position[:2]
        tally = Tally(*_look(self._records, corner, view, ground, noise_per_m, now, self._through))
        if tally.floor + tally.reflecting > 100:
            share = tally.reflecting / (tally.floor + tally.reflecting)
            self._reflecting_share = max(share, self._reflecting_share * math.exp(-now.step_s))
        self._mirages = self._mirages * math.exp((self._walked_m - now.walked_m) / 2) + tally.mirages
        self._walked_m = now.walked_m
        # The more of the floor that reflects, the longer a run of reflections chance can give one cell.
        confirm_s = CONFIRM_S + 3 * max(self._reflecting_share - 0.02, 0.0)
        mirrorable_rate = MIRRORABLE_RATE if self._mirages < MIRAGE_CELLS else 0.0
        _weigh(self._records, corner, view, self._through[: tally.through], now, confirm_s, mirrorable_rate)
        self.cells = np.zeros_like(self.cells)
        if _classify(self._records, climbed_m, now, self.cells):
            self._shape_drops()
        self.cells[self.cells == BLANK] = Cell.UNKNOWN

    def _shape_drops(self) -> None:
        """Discard specks, then let each drop take in the blank beside it: its part whose bottom is out of range."""
        marked = (self.cells == DROP).view(np.uint8)
        drop = cv2.morphologyEx(marked, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        reach = marked | (self.cells == BLANK)
        self.cells[marked > 0] = Cell.UNKNOWN
        if cv2.countNonZero(drop):
            _, regions = cv2.connectedComponents(reach, connectivity=4)
            adjoining = np.zeros(regions.max() + 1, np.bool_)
            adjoining[regions[drop > 0]] = True
            close = cv2.dilate(drop, np.ones((2 * SPREAD_CELLS + 1,) * 2, np.uint8)) > 0
            self.cells[adjoining[regions] & close] = DROP


@njit(cache=True)
def _look(
    records: NDArray, corner: Array, view: View, ground: Array, noise_per_m: float, now: Moment, through: Array
) -> tuple[int, int, int, int]:
    """Note the floor and the blanks, and list the cells whose rays go through. Returns the fields of a Tally."""
    floor, reflecting, mirages, listed, step_s = 0, 0, 0, 0, min(now.step_s, FRAME_S)
    ahead_x, ahead_y, ahead_z = view.rotation[0, 2], view.rotation[1, 2], view.rotation[2, 2]
    for i in range(CELLS):
        for j in range(CELLS):
            x, y = corner[0] + i * CELL_M, corner[1] + j * CELL_M
            if x * x + y * y > SIGHT_M**2 or ahead_x * x + ahead_y * y + 2 * abs(ahead_z) < 0:
                continue
            z = ground[bin_at(x, y)]
            row, column, expected_m = project(view, x, y, z)
            if expected_m < 0:
                continue
            cell, depth_m = records[i, j], view.depth_m[row, column]
            if now.walked_m - cell.seen_walked_m > DRIFTED_AFTER_M:
                cell.floor_s = 0.0
            if depth_m == 0:
                cell.blank_s += step_s
                if cell.floor_s == 0 and cell.through_s == 0:
                    cell.seen_s, cell.seen_walked_m = now.time_s, now.walked_m
                continue
            range_m, height_m = math.sqrt(x * x + y * y), z * (depth_m / expected_m - 1)
            noise_m = height_noise_m(noise_per_m, range_m, z)
            if abs(height_m) < FLOOR_WITHIN_M:
                floor += 1
                mirages += cell.suspected == 1
                cell.suspected = max(cell.suspected - 1, 0)
                # From afar a shallow step passes for floor, so a far look must be easy to overturn.
                cell.floor_s = max(cell.floor_s, min(cell.floor_s + 2 * step_s, 1.5 if range_m < 2.5 else 0.3))
                cell.through_s, cell.blank_s, cell.level_m, cell.dropped = 0.0, 0.0, 0.0, False
                cell.seen_s, cell.seen_walked_m = now.time_s, now.walked_m
            elif height_m < -max(LEAST_DROP_M, 0.03 + 2 * noise_m):
                reflecting += cell.floor_s > 0 and height_m < -LEAST_DROP_M - 4 * noise_m
                through[listed, 0], through[listed, 1], through[listed, 2] = i, j, z
                through[listed, 3], through[listed, 4] = depth_m / expected_m, noise_per_m * depth_m * depth_m
                listed += 1
    return floor, reflecting, mirages, listed


@njit(cache=True)
def _weigh(
    records: NDArray, corner: Array, view: View, through: Array, now: Moment, confirm_s: float, mirrorable_rate: float
) -> None:
    """Count each ray that went through the floor's level as evidence of a drop, as far as no reflection explains it."""
    step_s = min(now.step_s, FRAME_S)
    for index in range(len(through)):
        i, j = int(through[index, 0]), int(through[index, 1])
        z, stretch, noise_m = through[index, 2], through[index, 3], through[index, 4]
        cell, x, y = records[i, j], corner[0] + i * CELL_M, corner[1] + j * CELL_M
        range_m, floor_above = math.sqrt(x * x + y * y) + 1e-6, 0
        for step in range(2, min(int((range_m * (stretch - 1) - 0.15 - 2 * noise_m) / 0.1), 25)):
            over_i, over_j = round(i + 2 * step * x / range_m), round(j + 2 * step * y / range_m)
            if 0 <= over_i < CELLS and 0 <= over_j < CELLS:
                over = records[over_i, over_j]
                floor_above += over.floor_s > 0 and now.walked_m - over.seen_walked_m < 2
        if floor_above >= 2:  # no light comes from under solid floor
            cell.blank_s += step_s
            continue
        # A wall that goes on down a stairwell looks just like its own image in a polished floor; a tread does not.
        row, column, twin_m = project(view, x * stretch, y * stretch, z * (2 - stretch))
        if twin_m < 0:
            mirrorable = z * (stretch - 1) < -0.6
        else:
            mirrorable = 0 < view.depth_m[row, column] < twin_m + 0.08 + 3 * noise_m
        weight_s = step_s * (mirrorable_rate if mirrorable else 1.0)
        cell.blank_s += step_s
        if cell.floor_s > 0:
            cell.floor_s = max(cell.floor_s - weight_s, 0.0)
            continue
        cell.through_s += weight_s
        cell.dropped |= cell.through_s >= confirm_s
        cell.suspected = 3 if cell.blank_s > 0.15 else cell.suspected
        cell.level_m, cell.seen_s, cell.seen_walked_m = z * (stretch - 1), now.time_s, now.walked_m


@njit(cache=True)
def _classify(records: NDArray, climbed_m: float, now: Moment, cells: NDArray[np.uint8]) -> int:
    """Age the records, move them by the height climbed, and write each one's class. Returns how many are drops."""
    drops = 0
    for i in range(CELLS):
        for j in range(CELLS):
            cell = records[i, j]
            if cell.floor_s == 0 and cell.blank_s == 0 and not cell.dropped:
                continue
            cell.level_m -= climbed_m
            if cell.floor_s > 0 and cell.level_m < -0.1:  # the floor that the wearer has stepped up from
                cell.floor_s, cell.dropped = 0.0, True
            reached = climbed_m != 0 and cell.level_m > (0.1 if cell.floor_s > 0 else -LEAST_DROP_M)
            if reached or forgotten(now, cell.seen_s, cell.seen_walked_m):
                cell.floor_s, cell.through_s, cell.blank_s, cell.level_m, cell.dropped = 0.0, 0.0, 0.0, 0.0, False
            elif cell.dropped:
                cells[i, j] = DROP
                drops += 1
            elif cell.floor_s > 0:
                cells[i, j] = FREE
            elif cell.blank_s > BLANK_S:
                cells[i, j] = BLANK
    return drops
