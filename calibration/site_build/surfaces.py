"""The surfaces that a survey saw, as one point for each occupied voxel.

Every voxel that any depth pixel falls in is a candidate. Each view then votes on the candidates before it: it sees
one, or sees through it. Noise, speckle and passers-by are outvoted, so walls keep their true thickness.
"""

from collections.abc import Iterator

import numpy as np
from numba import njit
from numpy.typing import NDArray

from calibration.site_build.views import View
from device.geometry import Array, invert

VOXEL_M = 0.05
RANGE_M = 4.5
PIXEL_STEP = 2
TILE_M = 1.0
SEEN_THROUGH_M = 0.025
HIDDEN_M = 0.15
SEEN_SHARE = 0.4  # a true surface gets half of the votes or more, however noisy they are
KEY_BITS = 21  # for each axis: 52 km either side of the first camera


@njit(cache=True, inline="always")
def sigma_m(depth_m: float) -> float:
    """The error of a surveyed point: the pose's, and a stereo camera's, which grows with range squared."""
    return 0.015 + 0.004 * depth_m * depth_m


class Candidates:
    """The weighted mean of the points in each voxel, in a hash table that doubles as it fills."""

    def __init__(self, near: Array) -> None:
        self._origin_m = np.floor(near / VOXEL_M) * VOXEL_M
        self._keys, self._sums, self._count = np.zeros(0, np.int64), np.zeros((0, 4), np.float32), 0

    def add(self, view: View) -> None:
        while 3 * (self._count + view.millimetres.size) > 2 * len(self._keys):
            size = max(2 * len(self._keys), 1 << 18)
            keys, sums = np.zeros(size, np.int64), np.zeros((size, 4), np.float32)
            _move(self._keys, self._sums, keys, sums)
            self._keys, self._sums = keys, sums
        pose = view.world_from_camera.copy()
        pose[:3, 3] -= self._origin_m
        self._count += _insert(self._keys, self._sums, view.millimetres, view.optics, pose)

    def points(self) -> Array:
        used = self._keys != 0
        keys, sums = self._keys[used], self._sums[used]
        points = (sums[:, :3] / sums[:, 3:]).clip(0.001, 0.999).astype(float)
        for axis in range(3):
            points[:, axis] += ((keys >> (KEY_BITS * axis)) & ((1 << KEY_BITS) - 1)) - (1 << (KEY_BITS - 1))
        return points * VOXEL_M + self._origin_m


class Ballot:
    """Votes on candidate points, which are sorted into tiles so that a view costs the same in any size of site."""

    def __init__(self, points: Array) -> None:
        tiles = np.floor(points / TILE_M).astype(np.int64)
        keys = (tiles[:, 0] << 2 * KEY_BITS) + (tiles[:, 1] << KEY_BITS) + tiles[:, 2]
        order = np.argsort(keys, kind="stable")
        starts = np.unique(keys[order], return_index=True)[1]
        spans = zip(starts.tolist(), [*starts[1:].tolist(), len(keys)], strict=False)
        self._spans = dict(zip(map(tuple, tiles[order[starts]].tolist()), spans, strict=False))
        self._points = points[order]
        self._votes = np.zeros((len(points), 3), np.float32)  # weight for, weight against, views that saw it

    def add(self, view: View) -> None:
        spans = np.array([span for tile in _tiles_in(view) if (span := self._spans.get(tile))], np.int64).reshape(-1, 2)
        _vote(self._points, spans, self._votes, view.millimetres, view.optics, invert(view.world_from_camera))

    def elected(self) -> Array:
        seen, through, views = self._votes.T
        return self._points[(views >= 2) & (seen >= SEEN_SHARE * (seen + through))]


def view_bounds(view: View, range_m: float) -> tuple[Array, Array]:
    """The lowest and highest corners of a box around all that the view can see."""
    (fx, fy, cx, cy), (height, width) = view.optics, view.millimetres.shape
    corners = np.array([[0, 0, 0], *(((u - cx) / fx, (v - cy) / fy, 1) for u in (0, width) for v in (0, height))])
    corners = range_m * corners @ view.world_from_camera[:3, :3].T + view.world_from_camera[:3, 3]
    return corners.min(axis=0), corners.max(axis=0)


def _tiles_in(view: View) -> Iterator[tuple[int, ...]]:
    low, high = (np.floor(corner / TILE_M).astype(int) for corner in view_bounds(view, RANGE_M))
    tiles = np.indices(high - low + 1).reshape(3, -1).T + low
    x, y, z = (((tiles + 0.5) * TILE_M - view.world_from_camera[:3, 3]) @ view.world_from_camera[:3, :3]).T
    (fx, fy, cx, cy), (height, width) = view.optics, view.millimetres.shape
    across, down, radius_m = max(cx, width - cx) / fx, max(cy, height - cy) / fy, 0.87 * TILE_M
    inside = (np.abs(x) - across * z < radius_m * np.hypot(1, across)) & (z < RANGE_M + radius_m)
    inside &= np.abs(y) - down * z < radius_m * np.hypot(1, down)
    return map(tuple, tiles[inside].tolist())


@njit(cache=True, inline="always")
def depth_towards(x: float, y: float, z: float, millimetres: NDArray, optics: Array, to_camera: Array) -> tuple:
    """The depth of a point in a view, and the depth that was measured towards it: 0 for none, -1 if out of view."""
    depth_m = to_camera[2, 0] * x + to_camera[2, 1] * y + to_camera[2, 2] * z + to_camera[2, 3]
    if not 0.2 < depth_m < RANGE_M:
        return depth_m, -1.0
    right = (to_camera[0, 0] * x + to_camera[0, 1] * y + to_camera[0, 2] * z + to_camera[0, 3]) / depth_m
    down = (to_camera[1, 0] * x + to_camera[1, 1] * y + to_camera[1, 2] * z + to_camera[1, 3]) / depth_m
    u, v = optics[0] * right + optics[2] + 0.5, optics[1] * down + optics[3] + 0.5
    if not (0 <= u < millimetres.shape[1] and 0 <= v < millimetres.shape[0]):
        return depth_m, -1.0
    return depth_m, millimetres[int(v), int(u)] * 0.001


@njit(cache=True)
def _slot(keys: NDArray[np.int64], key: int) -> int:
    mask = len(keys) - 1
    slot = ((key ^ (key >> 29)) * 0x2545F4914F6CDD1D >> 32) & mask
    while keys[slot] != 0 and keys[slot] != key:
        slot = (slot + 1) & mask
    return slot


@njit(cache=True)
def _move(old_keys: NDArray[np.int64], old_sums: NDArray, keys: NDArray[np.int64], sums: NDArray) -> None:
    for old in range(len(old_keys)):
        if old_keys[old] != 0:
            slot = _slot(keys, old_keys[old])
            keys[slot] = old_keys[old]
            for column in range(4):
                sums[slot, column] = old_sums[old, column]


@njit(cache=True)
def _insert(keys: NDArray[np.int64], sums: NDArray, millimetres: NDArray, optics: Array, pose: Array) -> int:
    """Returns how many voxels are new. Positions are summed within the voxel, so that float32 is enough."""
    added, middle = 0, 1 << (KEY_BITS - 1)
    for v in range(0, millimetres.shape[0], PIXEL_STEP):
        for u in range(0, millimetres.shape[1], PIXEL_STEP):
            depth_m = millimetres[v, u] * 0.001
            if not 0.2 < depth_m < RANGE_M:
                continue
            right, down = (u - optics[2]) / optics[0], (v - optics[3]) / optics[1]
            x = ((pose[0, 0] * right + pose[0, 1] * down + pose[0, 2]) * depth_m + pose[0, 3]) / VOXEL_M + middle
            y = ((pose[1, 0] * right + pose[1, 1] * down + pose[1, 2]) * depth_m + pose[1, 3]) / VOXEL_M + middle
            z = ((pose[2, 0] * right + pose[2, 1] * down + pose[2, 2]) * depth_m + pose[2, 3]) / VOXEL_M + middle
            key = int(x) | int(y) << KEY_BITS | int(z) << 2 * KEY_BITS
            slot, weight = _slot(keys, key), 1 / sigma_m(depth_m)
            if keys[slot] == 0:
                keys[slot] = key
                added += 1
            sums[slot, 0] += weight * (x - int(x))
            sums[slot, 1] += weight * (y - int(y))
            sums[slot, 2] += weight * (z - int(z))
            sums[slot, 3] += weight
    return added


@njit(cache=True)
def _vote(points: Array, spans: NDArray, votes: NDArray, millimetres: NDArray, optics: Array, to_camera: Array) -> None:
    for span in range(len(spans)):
        for n in range(spans[span, 0], spans[span, 1]):
            depth_m, measured_m = depth_towards(
                points[n, 0], points[n, 1], points[n, 2], millimetres, optics, to_camera
            )
            if measured_m < 0:
                continue
            sigma = sigma_m(depth_m)
            if measured_m == 0:  # usually nothing within range, but possibly a dark or glossy surface
                votes[n, 1] += 0.1 / sigma
            elif measured_m > depth_m + SEEN_THROUGH_M:
                votes[n, 1] += 1 / sigma
            elif measured_m > depth_m - HIDDEN_M - sigma:
                votes[n, 0] += 1 / sigma
                if measured_m > depth_m - 2 * sigma:
                    votes[n, 2] += 1
