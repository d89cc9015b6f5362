"""Where else in the site a frame's corners are found, from any viewpoint.

The regressor knows whole views, so it misses a bookcase that the survey saw only from across the room, and offers
its twin that was seen from close by. The corners vote for both.
"""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array, Transform
from device.locate.descriptors import DESCRIPTOR_LENGTH
from device.locate.matching import SCALE_SLACK
from device.locate.pnp import moved
from device.locate.query import Query
from device.locate.visual_map import Keyframes, Points

POINTS_PER_BUCKET, MOST_BITS = 12, 16
DOUBTFUL_BITS = 4  # the signs nearest to zero, which are tried both ways
CHECK_BITS, MOST_CHECK_ERRORS = 16, 4
MOST_SCANNED, MOST_MATCHES = 2048, 32  # for one corner
LEAST_LIKENESS, LIKENESS_SCALE = 0.75, 0.02
ASIDE_RAD, BEYOND_M = 0.05, 1.0  # a point that a pose puts further than this from a corner is another point
_ONES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).sum(axis=1).astype(np.uint8)


@dataclass(frozen=True, slots=True)
class Echoes:
    """The site's points that look like a frame's corners: a row for each corner, and a column for each match."""

    corners: Array
    likeness: Array  # 0 where there is no match
    keyframes: NDArray[np.int32]
    points: Array

    def votes(self, keyframe_count: int) -> Array:
        return _votes(self.likeness, self.keyframes, keyframe_count)

    def elsewhere(self, camera_from_site: Transform) -> Array:
        """For each corner, its likeness to the best point that this pose does not put there."""
        return _elsewhere(self.corners, self.likeness, self.points, camera_from_site)


class Index:
    """Points in buckets by the signs of their descriptors. A larger site has more buckets, and costs no more time."""

    def __init__(self, keyframes: Keyframes, points: Points) -> None:
        self._poses, self._points = keyframes.site_from_camera, points
        self._bits = min(max(round(math.log2(len(points.descriptors) / POINTS_PER_BUCKET)), DOUBTFUL_BITS), MOST_BITS)
        self._buckets = _fill(points.descriptors, self._bits)

    def echoes(self, query: Query) -> Echoes:
        points, corners = self._points, query.corners
        rows = _shortlist(query.descriptors, *self._buckets, self._bits)
        likeness = _likeness(query.descriptors, points.descriptors, rows)
        alike = np.nonzero(likeness)
        rows, keyframes, in_site = rows[alike], np.zeros(likeness.shape, np.int32), np.zeros((*likeness.shape, 3))
        in_camera = points.in_camera_mm.take(rows, axis=0) / 1000
        zooms = (corners[:, 2] * corners[:, 3])[alike[0]] / (in_camera[:, 2] * points.pixel_rad.take(rows))
        likeness[alike] *= (zooms == 0) | ((zooms > 1 / SCALE_SLACK) & (zooms < SCALE_SLACK))
        _place(self._poses, points.starts, rows, in_camera, alike[0], alike[1], keyframes, in_site)
        return Echoes(corners, likeness, keyframes, in_site)


@njit(cache=True, nogil=True)
def _signs(descriptor: NDArray, first: int, count: int) -> int:
    """The last numbers of a descriptor vary most, so they come first."""
    code = 0
    for bit in range(count):
        code |= (descriptor[DESCRIPTOR_LENGTH - 1 - first - bit] > 0) << bit
    return code


@njit(cache=True, nogil=True)
def _fill(descriptors: NDArray[np.int8], bits: int) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint16]]:
    """Where each bucket starts; and for each entry its point, and further signs by which to rank it cheaply."""
    starts = np.zeros((1 << bits) + 2, np.int32)
    for row in range(len(descriptors)):
        starts[_signs(descriptors[row], 0, bits) + 2] += 1
    for bucket in range(1, len(starts)):
        starts[bucket] += starts[bucket - 1]
    rows, checks = np.empty(len(descriptors), np.int32), np.empty(len(descriptors), np.uint16)
    for row in range(len(descriptors)):
        cursor = _signs(descriptors[row], 0, bits) + 1
        rows[starts[cursor]], checks[starts[cursor]] = row, _signs(descriptors[row], bits, CHECK_BITS)
        starts[cursor] += 1
    return starts, rows, checks


@njit(cache=True, nogil=True)
def _shortlist(
    ours: NDArray[np.float32], starts: NDArray[np.int32], rows: NDArray[np.int32], checks: NDArray[np.uint16], bits: int
) -> NDArray[np.int32]:
    """For each corner, the points in nearby buckets whose further signs agree best, padded with -1."""
    listed = np.full((len(ours), MOST_MATCHES), -1, np.int32)
    by_errors, counts = np.empty((CHECK_BITS + 1, MOST_SCANNED), np.int32), np.empty(CHECK_BITS + 1, np.int32)
    doubtful = np.zeros(DOUBTFUL_BITS, np.int64)
    for corner in range(len(ours)):
        own, check, taken = _signs(ours[corner], 0, bits), _signs(ours[corner], bits, CHECK_BITS), 0
        for rank in range(DOUBTFUL_BITS):
            least = np.inf
            for bit in range(bits):
                if not taken >> bit & 1 and abs(ours[corner, DESCRIPTOR_LENGTH - 1 - bit]) < least:
                    least, doubtful[rank] = abs(ours[corner, DESCRIPTOR_LENGTH - 1 - bit]), 1 << bit
            taken |= doubtful[rank]
        counts[:], left = 0, MOST_SCANNED
        for flips in range(1 << DOUBTFUL_BITS):
            bucket = own
            for rank in range(DOUBTFUL_BITS):
                bucket ^= (flips >> rank & 1) * doubtful[rank]
            for entry in range(starts[bucket], min(starts[bucket + 1], starts[bucket] + left)):
                errors = _ONES[(checks[entry] ^ check) & 255] + _ONES[(checks[entry] ^ check) >> 8]
                by_errors[errors, counts[errors]] = entry
                counts[errors], left = counts[errors] + 1, left - 1
        filled = 0
        for errors in range(MOST_CHECK_ERRORS + 1):
            for n in range(min(counts[errors], MOST_MATCHES - filled)):
                listed[corner, filled], filled = rows[by_errors[errors, n]], filled + 1
    return listed


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _likeness(ours: NDArray[np.float32], theirs: NDArray[np.int8], rows: NDArray[np.int32]) -> Array:
    likeness = np.zeros(rows.shape)
    for corner, n in np.ndindex(rows.shape):
        if rows[corner, n] >= 0:
            product = square = np.float32(0)
            for k in range(DESCRIPTOR_LENGTH):
                value = np.float32(theirs[rows[corner, n], k])
                product, square = product + value * ours[corner, k], square + value * value
            cosine = product / np.sqrt(square + np.float32(1e-9))
            likeness[corner, n] = cosine * (cosine > LEAST_LIKENESS)
    return likeness


@njit(cache=True, nogil=True)
def _place(
    poses: Array,
    starts: NDArray[np.int64],
    rows: NDArray[np.int32],
    in_camera: Array,
    corners: NDArray[np.intp],
    columns: NDArray[np.intp],
    keyframes: NDArray[np.int32],
    in_site: Array,
) -> None:
    """Fill in each match's keyframe and its point in the site."""
    for n in range(len(rows)):
        keyframe, length = 0, len(poses)
        while length > 1:
            keyframe += (length >> 1) * (starts[keyframe + (length >> 1)] <= rows[n])
            length -= length >> 1
        keyframes[corners[n], columns[n]], point = keyframe, in_site[corners[n], columns[n]]
        point[0], point[1], point[2] = moved(poses[keyframe], in_camera[n, 0], in_camera[n, 1], in_camera[n, 2])


@njit(cache=True, nogil=True)
def _votes(likeness: Array, keyframes: NDArray[np.int32], keyframe_count: int) -> Array:
    """Each corner has one vote, which it shares among its matches by their odds."""
    votes, odds = np.zeros(keyframe_count), np.empty(MOST_MATCHES)
    for corner in range(len(likeness)):
        for n in range(MOST_MATCHES):
            odds[n] = math.exp((likeness[corner, n] - LEAST_LIKENESS) / LIKENESS_SCALE) if likeness[corner, n] else 0
        whole = odds.sum() + MOST_MATCHES
        for n in range(MOST_MATCHES):
            votes[keyframes[corner, n]] += odds[n] / whole
    return votes


@njit(cache=True, nogil=True, error_model="numpy")
def _elsewhere(corners: Array, likeness: Array, points: Array, camera_from_site: Transform) -> Array:
    best = np.full(len(corners), LEAST_LIKENESS)
    for corner, n in np.ndindex(likeness.shape):
        if likeness[corner, n] > best[corner]:
            x, y, z = moved(camera_from_site, points[corner, n, 0], points[corner, n, 1], points[corner, n, 2])
            across, down, depth = x - corners[corner, 0] * z, y - corners[corner, 1] * z, corners[corner, 3]
            if math.hypot(across, down) > ASIDE_RAD * z or (depth > 0 and abs(z - depth) > BEYOND_M):
                best[corner] = likeness[corner, n]
    return best
