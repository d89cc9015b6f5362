"""The sparse rolling voxel map: what stands or hangs round the wearer, at its height above the ground beneath it.

Heights are above the ground as each frame saw it, so neither a ramp nor the pose's drift in height moves anything.
A point starts a voxel. From then on, each frame that has it in view either bears it out or counts against it.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from device.hazards.floor_map import CELL_M, CELLS
from device.hazards.ground import Ground
from device.hazards.kernel import kernel
from device.hazards.odometer import Moment, forgotten
from device.hazards.scan import RANGE_M, Scan, height_noise_m
from device.hazards.verdicts import BLANK_RATE, CONFIRMED, LAYERS, review, score
from device.hazards.view import View

CAPACITY, TABLE_BITS = 60_000, 16  # the table holds a frame's points at most, which are under 40,000
CROWDED, WHOLE_MAP_M = 48_000, CELLS * CELL_M
LOWEST_M, LOWEST_WITHOUT_FLOOR_M = 0.055, 0.5
BODY_RADIUS_M = 0.1
HIT, TAKEN = range(2)  # by a point of this frame; by a voxel

VOXEL_RECORD = np.dtype(
    [
        ("x", "f8"),  # the mean of its recent points, which is finer than the voxel
        ("y", "f8"),
        ("height_m", "f4"),
        ("evidence_s", "f4"),
        ("area_m2", "f4"),  # in this frame
        ("seen_s", "f4"),
        ("seen_walked_m", "f4"),
        ("key", "i4"),  # (i * CELLS + j) * 64 + layer, in this frame
        ("confirmed", "?"),
        ("verdict", "u1"),
    ],
    align=True,
)


class Points(NamedTuple):
    """Each array has an entry for each pixel."""

    standing: NDArray[np.bool_]  # clear of the ground; the others hold nothing where it is not
    keys: NDArray[np.int32]
    heights_m: Array


class VoxelMap:
    def __init__(self, top_m: float) -> None:
        self._top_m = min(top_m, (LAYERS - 1) * CELL_M)
        self._voxels, self._count = np.zeros(CAPACITY, VOXEL_RECORD), 0
        self._table = np.empty(1 << TABLE_BITS, np.uint16)  # open addressing; each entry is an index plus one
        self._layers = np.empty((CELLS * CELLS, 4), np.int64)  # for each column, four masks with a bit for each layer
        self._masks = np.empty((CELLS * CELLS, 2), np.int64)  # likewise, of the layers that are HIT and TAKEN
        self._reach_m = WHOLE_MAP_M
        self._solid = np.empty((CAPACITY, 3))
        self.solid = self._solid[:0]  # x, y and height of what is confirmed; overwritten by the next frame

    def __len__(self) -> int:
        return self._count

    def update(
        self,
        view: View,
        scan: Scan,
        ground: Ground,
        origin_m: Array,
        climbed_m: float,
        floor_found: bool,
        now: Moment,
    ) -> None:
        self._table[:], self._layers[:], self._masks[:] = 0, 0, 0
        shape = view.depth_m.shape
        points = Points(np.zeros(shape, np.bool_), np.zeros(shape, np.int32), np.zeros(shape))
        heights_m = (LOWEST_M if floor_found else LOWEST_WITHOUT_FLOOR_M, self._top_m)
        # In a crowded map the furthest voxels give way, so that there is always room for something new and near.
        self._reach_m = (
            min(self._reach_m + CELL_M, WHOLE_MAP_M) if self._count < CROWDED else 0.9 * min(self._reach_m, RANGE_M)
        )
        _place(origin_m, view, scan, ground, heights_m, points, self._masks)
        kept, lookup = self._voxels[: self._count], (self._table, self._masks)
        count = _reindex(kept, *lookup, origin_m, view.position, self._reach_m, climbed_m, now)
        self._count = _insert(self._voxels, count, self._table, view, scan, points)
        voxels = self._voxels[: self._count]
        review(voxels, view, points.standing, ground, self._layers)
        # With the lens covered or dazzled, the lack of a reading says nothing about what was there.
        blank_rate = BLANK_RATE if np.count_nonzero(view.depth_m > 0) > 0.1 * view.depth_m.size else 0.0
        score(voxels, self._layers, blank_rate, now)
        self.solid = self._solid[: _gather_solid(voxels, self._layers, self._solid)]


@kernel
def _key_of(origin_m: Array, x: float, y: float, height_m: float) -> int:
    """-1 outside the map, whose outermost cells stay empty so that every voxel has neighbours."""
    i, j = (x - origin_m[0]) * (1 / CELL_M), (y - origin_m[1]) * (1 / CELL_M)
    if 1 <= i < CELLS - 1 and 1 <= j < CELLS - 1 and 0 <= height_m < LAYERS * CELL_M:
        return (int(i) * CELLS + int(j)) * 64 + int(height_m * (1 / CELL_M))
    return -1


@kernel
def _slot_of(voxels: NDArray, table: NDArray[np.uint16], key: int) -> int:
    """Where the table holds this key, or would."""
    slot = (key * 2654435761 & 0xFFFFFFFF) >> (32 - TABLE_BITS)
    while table[slot] and voxels[table[slot] - 1].key != key:
        slot = (slot + 1) & ((1 << TABLE_BITS) - 1)
    return slot


@kernel
def _place(
    origin_m: Array,
    view: View,
    scan: Scan,
    ground: Ground,
    heights_m: tuple[float, float],
    points: Points,
    masks: NDArray[np.int64],
) -> None:
    """Find the points that are clear of the ground, and the voxel that each one hits."""
    rows, columns = view.depth_m.shape
    for row in range(rows):
        for column in range(columns):
            pixel = row * columns + column
            if scan.bins[pixel] < 0:
                continue
            x, y, z = scan.points[0, pixel], scan.points[1, pixel], scan.points[2, pixel]
            height_m = z - ground.heights[scan.bins[pixel]]
            if height_m < heights_m[0] or height_m > heights_m[1]:
                continue
            if height_m < 0.3 and height_m < 0.03 + 2.5 * height_noise_m(
                ground.noise_per_m, math.sqrt(x * x + y * y), z
            ):
                continue
            key = _key_of(origin_m, x + view.position[0], y + view.position[1], height_m)
            points.standing[row, column], points.keys[row, column], points.heights_m[row, column] = True, key, height_m
            if key >= 0:
                masks[key >> 6, HIT] |= 1 << (key & 63)


@kernel
def _reindex(
    voxels: NDArray,
    table: NDArray[np.uint16],
    masks: NDArray[np.int64],
    origin_m: Array,
    position: Array,
    reach_m: float,
    climbed_m: float,
    now: Moment,
) -> int:
    """Keep the voxels that are still believed, in range and not where the wearer is. Returns how many.

    Most are out of view, so only those that a point will look for go into the table.
    """
    kept = 0
    for index in range(len(voxels)):
        voxel = voxels[index]
        height_m = np.float32(voxel.height_m - climbed_m)
        key = _key_of(origin_m, voxel.x, voxel.y, height_m)
        away_m2 = (voxel.x - position[0]) ** 2 + (voxel.y - position[1]) ** 2
        inside = (height_m > 0.5) & (away_m2 < BODY_RADIUS_M**2)
        gone = voxel.evidence_s <= 0 or height_m < LOWEST_M or forgotten(now, voxel.seen_s, voxel.seen_walked_m)
        if key < 0 or inside or gone or away_m2 > reach_m * reach_m:
            continue
        column, bit = key >> 6, 1 << (key & 63)
        if not masks[column, TAKEN] & bit:
            masks[column, TAKEN] |= bit
            voxels[kept] = voxel
            moved = voxels[kept]
            moved.height_m, moved.key, moved.area_m2 = height_m, key, 0.0
            kept += 1
            if masks[column, HIT] & bit:
                table[_slot_of(voxels, table, key)] = kept
    return kept


@kernel
def _insert(voxels: NDArray, count: int, table: NDArray[np.uint16], view: View, scan: Scan, points: Points) -> int:
    """Add the standing points. Returns the new count."""
    (rows, columns), pixel_area = view.depth_m.shape, 1 / (view.lens.fx * view.lens.fy)
    for row in range(rows):
        for column in range(columns):
            key = points.keys[row, column]
            if not points.standing[row, column] or key < 0:
                continue
            pixel, height_m, slot = row * columns + column, points.heights_m[row, column], _slot_of(voxels, table, key)
            if not table[slot] and count == len(voxels):
                continue
            odom_x, odom_y = scan.points[0, pixel] + view.position[0], scan.points[1, pixel] + view.position[1]
            if not table[slot]:
                new = voxels[count]
                new.x, new.y, new.height_m, new.key = odom_x, odom_y, height_m, key
                new.evidence_s, new.area_m2, new.confirmed = 0.0, 0.0, False
                count += 1
                table[slot] = count
            voxel = voxels[table[slot] - 1]
            voxel.x += 0.25 * (odom_x - voxel.x)
            voxel.y += 0.25 * (odom_y - voxel.y)
            voxel.height_m += 0.25 * (height_m - voxel.height_m)
            voxel.area_m2 += view.depth_m[row, column] ** 2 * pixel_area
    return count


@kernel
def _touching(layers: NDArray[np.int64], key: int, i: int, j: int) -> int:
    """How many confirmed voxels a column nearby has within a layer of this one."""
    near = layers[(key >> 6) + i * CELLS + j, CONFIRMED] >> ((key & 63) - 1)
    return (near & 1) + (near >> 1 & 1) + (near >> 2 & 1)


@kernel
def _gather_solid(voxels: NDArray, layers: NDArray[np.int64], solid: Array) -> int:
    """List the confirmed voxels that touch two others. Returns how many."""
    found = 0
    for index in range(len(voxels)):
        voxel = voxels[index]
        if not voxel.confirmed:
            continue
        touching = _touching(layers, voxel.key, 0, 0)
        if touching < 3:  # most are part of something upright, and their own column settles it
            touching = 0
            for i in range(-1, 2):
                for j in range(-1, 2):
                    touching += _touching(layers, voxel.key, i, j)
        if touching >= 3:
            solid[found, 0], solid[found, 1], solid[found, 2] = voxel.x, voxel.y, voxel.height_m
            found += 1
    return found
