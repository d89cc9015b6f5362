"""Looking things up in a visual map: which keyframes a camera at some pose would see again, and their points."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array, Transform, apply, invert
from device.locate.descriptors import unit_rows
from device.locate.matching import Landmarks
from device.locate.pnp import moved
from device.locate.sight import VIEW_HEIGHT, VIEW_WIDTH, View
from device.locate.visual_map import Keyframes, Points

PROBES = 24  # points that stand for a keyframe's view
NEARBY_M = 7.0
VIEWPOINT_M, VIEWPOINT_RAD = 0.6, 0.35
REDUNDANCY = 0.7
OVERHEAD_M, LEVEL_M, STOREY_M, MOST_STOREYS = 5.0, 0.2, 2.2, 6


class Atlas:
    def __init__(self, keyframes: Keyframes, points: Points) -> None:
        self.poses = keyframes.site_from_camera
        self._keyframes, self._points = keyframes, points
        self._centres = np.ascontiguousarray(self.poses[:, :3, 3])
        self._viewpoints = np.hstack([self._centres / VIEWPOINT_M, self.poses[:, :3, 2] / VIEWPOINT_RAD])
        self._probes = probes(self.poses, points.in_camera_mm, points.starts)
        self.landmarks_of = lru_cache(maxsize=32)(self._unpack)

    def view(self, keyframe: int) -> View:
        return View(
            self._keyframes.optics[keyframe], self._keyframes.depth_mm[keyframe], self._keyframes.grey[keyframe]
        )

    def landmarks(self, keyframes: Iterable[int]) -> Landmarks:
        parts = [self.landmarks_of(keyframe) for keyframe in keyframes]
        return Landmarks(np.concatenate([p.points for p in parts]), np.concatenate([p.descriptors for p in parts]))

    def overlaps(self, site_from_camera: Transform, optics: NDArray[np.float32]) -> Array:
        """For each keyframe, the share of its points that are in view, marked down for a change of angle or range."""
        centre = np.ascontiguousarray(site_from_camera[:3, 3])
        return _overlaps(self._probes, self._centres, invert(site_from_camera), centre, optics)

    def seen_from(self, site_from_camera: Transform, optics: NDArray[np.float32], count: int) -> list[int]:
        """The keyframes most like the view from a pose, best first, preferring those that differ from each other."""
        overlaps = self.overlaps(site_from_camera, optics)
        seen, chosen = np.flatnonzero(overlaps > 0.02), []
        merits = overlaps[seen]
        for _ in range(min(count, len(seen))):
            chosen.append(int(seen[merits.argmax()]))
            merits *= (seen != chosen[-1]) * (1 - REDUNDANCY * self.sameness(chosen[-1], seen))
        return chosen

    def storeys(self, site_from_camera: Transform) -> list[float]:
        """How far above a pose each other floor was surveyed, the nearest first. One below is negative."""
        gaps = self._centres - site_from_camera[:3, 3]
        heights_m = np.sort(gaps[np.hypot(gaps[:, 0], gaps[:, 1]) < OVERHEAD_M, 2])
        if not len(heights_m):
            return []
        # Stairs lead from floor to floor without a gap, so a floor is a height at which keyframes crowd.
        levels_m: list[float] = []
        crowds = heights_m.searchsorted(heights_m + LEVEL_M) - heights_m.searchsorted(heights_m - LEVEL_M)
        for height_m in heights_m[np.argsort(-crowds, kind="stable")].tolist():
            if all(abs(height_m - level_m) > STOREY_M for level_m in levels_m):
                levels_m.append(float(np.median(heights_m[abs(heights_m - height_m) < LEVEL_M])))
        own_m, *others_m = sorted(levels_m, key=abs)
        return [level_m - own_m for level_m in others_m[:MOST_STOREYS]]

    def sameness(self, keyframe: int, others: NDArray[np.intp]) -> Array:
        """Near 1 for the keyframes that repeat this one's viewpoint, and so add little to it."""
        gaps = self._viewpoints[others] - self._viewpoints[keyframe]
        return np.exp(-np.einsum("ij,ij->i", gaps, gaps))

    def _unpack(self, keyframe: int) -> Landmarks:
        rows = slice(*self._points.starts[keyframe : keyframe + 2])
        in_camera = self._points.in_camera_mm[rows] / 1000
        descriptors = unit_rows(self._points.descriptors[rows])
        return place_landmarks(self.poses[keyframe], in_camera, self._points.pixel_rad[rows], descriptors)


def place_landmarks(
    site_from_camera: Transform, in_camera: Array, pixel_rad: NDArray[np.floating], descriptors: NDArray[np.float32]
) -> Landmarks:
    depths = in_camera[:, 2]
    return Landmarks(np.column_stack([apply(site_from_camera, in_camera), depths, depths * pixel_rad]), descriptors)


def probes(site_from_keyframes: Array, in_camera_mm: NDArray[np.int16], starts: NDArray[np.int64]) -> Array:
    rows = starts[:-1, None] + np.diff(starts)[:, None] * np.arange(PROBES) // PROBES
    turned = in_camera_mm[rows] / 1000 @ site_from_keyframes[:, :3, :3].transpose(0, 2, 1)
    return turned + site_from_keyframes[:, None, :3, 3]


@njit(cache=True, nogil=True, error_model="numpy")
def _overlaps(
    points: Array, centres: Array, camera_from_site: Transform, centre: Array, optics: NDArray[np.float32]
) -> Array:
    overlaps = np.zeros(len(centres))
    for k in range(len(centres)):
        apart = (centres[k, 0] - centre[0]) ** 2 + (centres[k, 1] - centre[1]) ** 2 + (centres[k, 2] - centre[2]) ** 2
        if apart > NEARBY_M**2 or abs(centres[k, 2] - centre[2]) > 2.0:  # far away, or on another floor
            continue
        kx, ky, kz = moved(camera_from_site, centres[k, 0], centres[k, 1], centres[k, 2])
        for n in range(PROBES):
            x, y, z = moved(camera_from_site, points[k, n, 0], points[k, n, 1], points[k, n, 2])
            column, row = optics[0] * x / z + optics[2], optics[1] * y / z + optics[3]
            if z > 0.2 and -2 < column < VIEW_WIDTH + 1 and -2 < row < VIEW_HEIGHT + 1:
                ours, theirs = x * x + y * y + z * z, (x - kx) ** 2 + (y - ky) ** 2 + (z - kz) ** 2
                # The cosine of the change of angle, times the lesser range over the greater.
                alike = max(0.0, (ours + theirs - apart) / (2 * max(ours, theirs)))
                overlaps[k] += alike * alike / PROBES
    return overlaps
