"""Pairs of a corner and a 3D point that look the same: anywhere in the image, or near where a pose puts the point."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array, Transform
from device.locate.descriptors import DESCRIPTOR_LENGTH
from device.locate.pnp import moved

LEAST_LIKENESS = 0.6  # the cosine between two descriptors
RIVAL_LIKENESS = 0.5  # below this, a runner-up cannot fail the ratio test
RATIO = 0.85  # of the squared distances to the best corner and to the best elsewhere
SAME_SPOT_PX = 3.0
SCALE_SLACK = 1.7


@dataclass(frozen=True, slots=True)
class Landmarks:
    points: Array  # a row each: x, y, z in the site, range from its keyframe, and the width of a pixel there in m
    descriptors: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Matches:
    """A row for each pair, the most alike first."""

    corners: Array
    points: Array
    descriptors: NDArray[np.float32]  # the points'
    likeness: Array
    rows: NDArray[np.int64]  # of the corners, among all of the frame's

    def __len__(self) -> int:
        return len(self.corners)

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Matches":
        return Matches(
            self.corners[rows], self.points[rows], self.descriptors[rows], self.likeness[rows], self.rows[rows]
        )


def match_anywhere(corners: Array, descriptors: NDArray[np.float32], landmarks: Landmarks) -> Matches:
    likeness = landmarks.descriptors @ descriptors.T
    return _one_for_each_corner(corners, landmarks, *_best_anywhere(corners, landmarks.points, likeness))


def match_near(
    corners: Array,
    descriptors: NDArray[np.float32],
    landmarks: Landmarks,
    camera_from_site: Transform,
    reach_m: float,
    reach_rad: float,
) -> Matches:
    """`corners` must be sorted by x. The reaches say how wrong the pose may be."""
    found = _best_near(
        corners, descriptors, landmarks.points, landmarks.descriptors, camera_from_site, reach_m, reach_rad
    )
    return _one_for_each_corner(corners, landmarks, *found)


def distinctness(corners: Array, descriptors: NDArray[np.float32], matches: Matches) -> Array:
    """From 0 to 1 for each match: how much better its point fits its corner than any corner elsewhere."""
    return advantage(matches.likeness, _best_elsewhere(corners, matches.corners, matches.descriptors @ descriptors.T))


def advantage(likeness: Array, runner_up: Array) -> Array:
    return np.log((1.02 - runner_up) / (1.02 - likeness)).clip(0, 1)


def _one_for_each_corner(corners: Array, landmarks: Landmarks, chosen: NDArray[np.int64], best: Array) -> Matches:
    kept = np.flatnonzero(best)
    kept = kept[np.argsort(-best[kept], kind="stable")]
    kept = kept[np.sort(np.unique(chosen[kept], return_index=True)[1])]
    return Matches(corners[chosen[kept]], landmarks.points[kept], landmarks.descriptors[kept], best[kept], chosen[kept])


@njit(cache=True, nogil=True)
def _apart(corners: Array, n: int, others: Array, m: int) -> bool:
    """False for one corner found at two scales."""
    gap = max(abs(corners[n, 0] - others[m, 0]), abs(corners[n, 1] - others[m, 1]))
    return gap > SAME_SPOT_PX * max(corners[n, 2], others[m, 2])


@njit(cache=True, nogil=True)
def _best_elsewhere(corners: Array, matched: Array, table: NDArray[np.float32]) -> Array:
    best = np.zeros(len(matched))
    for match in range(len(matched)):
        for n in range(len(corners)):
            if table[match, n] > best[match] and _apart(corners, n, matched, match):
                best[match] = table[match, n]
    return best


@njit(cache=True, nogil=True)
def _choose(corners: Array, listed: NDArray[np.uint32], count: int, likeness: NDArray[np.float32]) -> tuple[int, float]:
    """The listed corner that is most like a point, with its likeness, or with 0 if one elsewhere is nearly as good."""
    chosen, best = 0, 0.0
    for k in range(count):
        if likeness[listed[k]] > best:
            chosen, best = int(listed[k]), likeness[listed[k]]
    if best < LEAST_LIKENESS:
        return 0, 0.0
    second = 1 - (1 - best) / RATIO
    for k in range(count):
        if likeness[listed[k]] >= second and _apart(corners, int(listed[k]), corners, chosen):
            return 0, 0.0
    return chosen, best


@njit(cache=True, nogil=True, error_model="numpy")
def _best_anywhere(corners: Array, points: Array, table: NDArray[np.float32]) -> tuple[NDArray[np.int64], Array]:
    chosen, best, listed = np.zeros(len(points), np.int64), np.zeros(len(points)), np.empty(len(corners), np.uint32)
    for point in range(len(points)):
        count, likeness = 0, table[point]
        for n in range(len(corners)):
            if likeness[n] > RIVAL_LIKENESS:
                zoom = corners[n, 2] * corners[n, 3] / points[point, 4]
                listed[count] = n
                count += (zoom == 0) | ((zoom > 1 / SCALE_SLACK) & (zoom < SCALE_SLACK))
        chosen[point], best[point] = _choose(corners, listed, count, likeness)
    return chosen, best


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _best_near(
    corners: Array,
    descriptors: NDArray[np.float32],
    points: Array,
    point_descriptors: NDArray[np.float32],
    camera_from_site: Transform,
    reach_m: float,
    reach_rad: float,
) -> tuple[NDArray[np.int64], Array]:
    chosen, best, listed = np.zeros(len(points), np.int64), np.zeros(len(points)), np.empty(len(corners), np.uint32)
    likeness = np.empty(len(corners), np.float32)
    for point in range(len(points)):
        x, y, z = moved(camera_from_site, points[point, 0], points[point, 1], points[point, 2])
        if z < 0.1:
            continue
        u, v, pixel_rad = x / z, y / z, points[point, 4] / z
        reach, slack = reach_rad + reach_m / z + 2 * pixel_rad, SCALE_SLACK + reach_m / z
        count, smallest, largest = 0, pixel_rad / slack, pixel_rad * slack
        for n in range(
            _last_before(corners, u - reach), _last_before(corners, u + reach) + np.uint64(len(corners) > 0)
        ):
            listed[count] = n  # without a branch, which would often be mispredicted
            count += (abs(corners[n, 1] - v) < reach) & (smallest < corners[n, 2]) & (corners[n, 2] < largest)
        for k in range(count):
            total = np.float32(0)
            for j in range(DESCRIPTOR_LENGTH):
                total += descriptors[listed[k], j] * point_descriptors[point, j]
            likeness[listed[k]] = total
        chosen[point], best[point] = _choose(corners, listed, count, likeness)
    return chosen, best


@njit(cache=True, nogil=True)
def _last_before(corners: Array, x: float) -> np.uint64:
    """The last corner that is left of x, or else the first."""
    first, length = 0, len(corners)
    while length > 1:
        first += (length >> 1) * (corners[first + (length >> 1), 0] < x)
        length -= length >> 1
    return np.uint64(first)
