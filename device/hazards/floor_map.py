"""Where the floor has been seen, and where it has been seen to be absent, in a square that rolls with the wearer.

Each frame, every cell in view is looked up in the depth image. A reading at the cell is floor. A reading beyond it
means that the ray went through the floor's level there: a drop, unless it is a reflection. No reading is no evidence.
"""

import math

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from device.hazards.drops import BLANK, DROP, FREE, LEAST_CELLS, shape_drops
from device.hazards.ground import Ground
from device.hazards.kernel import kernel
from device.hazards.odometer import DRIFTED_AFTER_M, FRAME_S, Moment, forgotten
from device.hazards.reflections import edge_watched_m, has_twin, on_islands, passes_under_floor, passes_under_wall
from device.hazards.scan import SECTORS, Scan, bin_at, height_noise_m
from device.hazards.view import View, project

CELL_M, CELLS, ROLL_CELLS = 0.05, 192, 10
SIGHT_M, RAMP_RISE_M = 4.3, 0.35
FLOOR_WITHIN_M, LEAST_DROP_M, NOISY_M = 0.035, 0.06, 0.022
SAME_LEVEL_M = 0.11
OVERHEAD_M = 1.9  # this far above a surface there may be another, as where stairs double back
CONFIRM_S, BLANK_S = 0.25, 0.35
FIXED_EDGE_M, STANDING_DOUBT_S, POLISH_LASTS_M = 0.6, 0.85, 5.0
PATCHY_SHARE, PATCHY_WITHIN_M = 0.05, 3.0  # of the floor that was seen, and now gives nothing or a reflection

CELL_RECORD = np.dtype(
    [
        ("floor_s", "f4"),  # evidence of floor, which rays that go through must first wear away
        ("through_s", "f4"),  # evidence of a drop, since floor was last seen
        ("blank_s", "f4"),  # time in view since floor was last seen
        ("level_m", "f4"),  # the height of what the cell's ray met
        ("seen_s", "f4"),
        ("seen_walked_m", "f4"),
        ("floor_since_m", "f4"),  # the distance walked when it was first seen to be floor
        ("firm_s", "f4"),  # by how much the evidence that no reflection could give outweighs the rest
        ("risen_m", "f4"),  # how far the wearer has climbed since it was seen
        ("dropped", "?"),
    ],
    align=True,
)


class FloorMap:
    def __init__(self) -> None:
        self._records = np.zeros((CELLS, CELLS), CELL_RECORD)
        self._corner = np.zeros(2, np.int64)
        self._through = np.empty((CELLS * CELLS, 6))
        self._reflecting_share, self._polished_until_m, self._patchy_until_m = 0.0, -1.0, -1.0
        self.cells = np.zeros((CELLS, CELLS), np.uint8)  # UNKNOWN, FREE or DROP; a new array each frame

    @property
    def origin_m(self) -> Array:
        return self._corner.astype(np.float64) * CELL_M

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

    def update(self, view: View, scan: Scan, ground: Ground, climbed_m: float, now: Moment, is_mapped: bool) -> None:
        """`is_mapped`: a site has no drop anywhere in sight."""
        corner = self.origin_m + CELL_M / 2 - view.position[:2]
        floor, reflecting, gaps, listed = _look(self._records, corner, view, ground, now, self._through)
        if floor + reflecting > 100:
            self._reflecting_share = max(
                reflecting / (floor + reflecting), self._reflecting_share * math.exp(-now.step_s)
            )
        if floor > 100 and gaps + reflecting > PATCHY_SHARE * floor:
            self._patchy_until_m = now.walked_m + POLISH_LASTS_M
        # The more of the floor that reflects, the longer a run of reflections chance can give one cell.
        confirm_s = CONFIRM_S + 2 * max(self._reflecting_share - 0.02, 0.0)
        through = self._through[:listed]
        if listed >= LEAST_CELLS:
            heights_m = scan.points[2].reshape(view.depth_m.shape) - np.float32(ground.heights[0])
            through = through[~on_islands(view, heights_m, through[:, 5].astype(np.intp))]
        polished, edges = now.walked_m < self._polished_until_m, np.full(SECTORS, np.nan)
        if _weigh(self._records, corner, view, through, now, confirm_s, polished, edges) > 50:
            self._polished_until_m = now.walked_m + POLISH_LASTS_M
        self.cells = np.zeros_like(self.cells)
        if _classify(self._records, climbed_m, now, self.cells) >= LEAST_CELLS:
            shape_drops(self.cells, self.levels_m, is_mapped and now.walked_m < self._patchy_until_m)
        else:
            self.cells *= self.cells != DROP  # leaves UNKNOWN, which is 0
        self.cells *= self.cells != BLANK


@kernel
def cell_of(origin_m: Array, x: float, y: float) -> tuple[int, int]:
    """For a point that is known to lie inside the map."""
    return int((x - origin_m[0]) * (1 / CELL_M)), int((y - origin_m[1]) * (1 / CELL_M))


@kernel
def _sight_across(view: View, x: float, z: float) -> tuple[float, float]:
    """The span of y, at this x, over which ground at about this z can be in sight. It may be empty."""
    if abs(x) > SIGHT_M:
        return 1.0, -1.0
    turn, most_y = view.rotation, math.sqrt(SIGHT_M**2 - x * x)
    least_y = -most_y
    for side in range(4):
        axis, sign = side // 2, 1 - 2 * (side % 2)
        reach = view.lens.most_down if axis else view.lens.most_right
        # Inside this face of the view's pyramid, per_y * y + rest is not negative.
        per_y, per_z = reach * turn[1, 2] + sign * turn[1, axis], reach * turn[2, 2] + sign * turn[2, axis]
        rest = (reach * turn[0, 2] + sign * turn[0, axis]) * x + per_z * z + abs(per_z) * RAMP_RISE_M
        bound_y = min(max(-rest / (per_y + 1e-12), -2 * SIGHT_M), 2 * SIGHT_M)
        least_y, most_y = (max(least_y, bound_y), most_y) if per_y + 1e-12 > 0 else (least_y, min(most_y, bound_y))
    return least_y, most_y


@kernel
def _look(
    records: NDArray, corner: Array, view: View, ground: Ground, now: Moment, through: Array
) -> tuple[int, int, int, int]:
    """Note floor and blanks, and list rays that go through. Counts floor, floor gone through, gone blank, the list."""
    floor, reflecting, gaps, listed, step_s = 0, 0, 0, 0, min(now.step_s, FRAME_S)
    for i in range(CELLS):
        x = corner[0] + i * CELL_M
        least_y, most_y = _sight_across(view, x, ground.heights[0])
        for j in range(max(int((least_y - corner[1]) / CELL_M), 0), min(int((most_y - corner[1]) / CELL_M) + 1, CELLS)):
            y = corner[1] + j * CELL_M
            number = bin_at(x, y)
            z = ground.heights[number]
            row, column, expected_m = project(view, x, y, z)
            if expected_m < 0:
                continue
            cell, depth_m = records[i, j], view.depth_m[row, column]
            if now.walked_m - cell.seen_walked_m > DRIFTED_AFTER_M:
                cell.floor_s = 0.0
            if depth_m == 0:
                cell.blank_s += step_s
                gaps += cell.floor_s > 0 and x * x + y * y < PATCHY_WITHIN_M**2
                if cell.floor_s == 0 and cell.through_s == 0:
                    cell.seen_s, cell.seen_walked_m = now.time_s, now.walked_m
                continue
            range_m, height_m = math.sqrt(x * x + y * y), z * (depth_m / expected_m - 1)
            noise_m = height_noise_m(ground.noise_per_m, range_m, z)
            if height_m > -LEAST_DROP_M and ground.faces[number]:
                continue
            if abs(height_m) < FLOOR_WITHIN_M and noise_m > NOISY_M and cell.through_s > 1.5 * step_s:
                cell.through_s -= 1.5 * step_s  # noise this large lifts a lower step to the floor now and then
                cell.dropped &= cell.through_s > 1.5 * step_s
            elif abs(height_m) < FLOOR_WITHIN_M:
                floor += 1
                if cell.floor_s == 0:
                    cell.floor_since_m = now.walked_m
                # From afar a shallow step passes for floor, so a far look must be easy to overturn.
                cell.floor_s = max(cell.floor_s, min(cell.floor_s + 2 * step_s, 1.5 if range_m < 2.5 else 0.3))
                cell.through_s, cell.blank_s, cell.level_m, cell.firm_s, cell.dropped = 0.0, 0.0, 0.0, 0.0, False
                cell.seen_s, cell.seen_walked_m, cell.risen_m = now.time_s, now.walked_m, 0.0
            elif height_m < -max(LEAST_DROP_M, 0.03 + 1.3 * noise_m):
                reflecting += cell.floor_s > 0 and height_m < -LEAST_DROP_M - 4 * noise_m
                through[listed, 0], through[listed, 1], through[listed, 2] = i, j, z
                through[listed, 3], through[listed, 4] = depth_m / expected_m, ground.noise_per_m * depth_m * depth_m
                through[listed, 5] = row * view.depth_m.shape[1] + column
                listed += 1
    return floor, reflecting, gaps, listed


@kernel
def _weigh(
    records: NDArray,
    corner: Array,
    view: View,
    through: Array,
    now: Moment,
    confirm_s: float,
    polished: bool,
    edges: Array,
) -> int:
    """Count the rays that went through as evidence of a drop, unless reflected. Returns how many polish explains."""
    step_s, mirrored = min(now.step_s, FRAME_S), 0
    for index in range(len(through)):
        i, j = int(through[index, 0]), int(through[index, 1])
        z, stretch, noise_m = through[index, 2], through[index, 3], through[index, 4]
        cell, x, y = records[i, j], corner[0] + i * CELL_M, corner[1] + j * CELL_M
        cell.blank_s += step_s
        beyond_m = math.sqrt(x * x + y * y) * (stretch - 1) - 0.15 - 2 * noise_m
        if passes_under_floor(records, i, j, x, y, beyond_m, now.walked_m):
            continue
        if passes_under_wall(view, x, y, z, stretch, noise_m):
            continue
        twin = has_twin(view, x, y, z, stretch, noise_m)
        cell.firm_s = max(cell.firm_s - step_s / 2, 0.0) if twin else min(cell.firm_s + step_s, 1.0)
        # Steep stairs show only a sliver of tread, and briefly; where no floor has shown for long, less will do.
        haste = 0.6 if cell.blank_s > STANDING_DOUBT_S else 1.0
        believed = cell.firm_s >= haste * CONFIRM_S
        if twin and not believed:
            sector = bin_at(x, y) % SECTORS
            if math.isnan(edges[sector]):
                edges[sector] = edge_watched_m(records, i, j, x, y, now.walked_m)
            if 0 <= edges[sector] < FIXED_EDGE_M and (now.walking or polished):
                mirrored += now.walking and cell.blank_s > BLANK_S
                cell.through_s, cell.dropped = 0.0, False
                continue
            believed = edges[sector] >= FIXED_EDGE_M or cell.blank_s > STANDING_DOUBT_S
        if cell.floor_s > 0:
            cell.floor_s = max(cell.floor_s - step_s, 0.0)
            continue
        cell.through_s += step_s
        cell.dropped |= cell.through_s >= haste * confirm_s and believed
        cell.level_m, cell.seen_s, cell.seen_walked_m = z * (stretch - 1), now.time_s, now.walked_m
        cell.risen_m = 0.0
    return mirrored


@kernel
def _classify(records: NDArray, climbed_m: float, now: Moment, cells: NDArray[np.uint8]) -> int:
    """Age the records, move them by the height climbed, and write each one's class. Returns how many are drops."""
    drops = 0
    for i in range(CELLS):
        for j in range(CELLS):
            cell = records[i, j]
            if cell.floor_s == 0 and cell.blank_s == 0 and not cell.dropped:
                continue
            cell.level_m -= climbed_m
            cell.risen_m += climbed_m
            if cell.floor_s > 0 and cell.level_m < -SAME_LEVEL_M:  # the floor that the wearer has stepped up from
                cell.floor_s, cell.dropped, cell.firm_s = 0.0, True, 1.0
            reached = climbed_m != 0 and cell.level_m > (SAME_LEVEL_M if cell.floor_s > 0 else -SAME_LEVEL_M)
            if reached or cell.risen_m > OVERHEAD_M or forgotten(now, cell.seen_s, cell.seen_walked_m):
                cell.floor_s, cell.through_s, cell.blank_s, cell.level_m = 0.0, 0.0, 0.0, 0.0
                cell.dropped, cell.firm_s, cell.risen_m = False, 0.0, 0.0
            elif cell.dropped:
                cells[i, j] = DROP
                drops += 1
            elif cell.floor_s > 0:
                cells[i, j] = FREE
            elif cell.blank_s > BLANK_S:
                cells[i, j] = BLANK
    return drops
