"""Which surface the wearer walks on: a plane through the nearest floor, found unaided and then tracked."""

import numpy as np

from device.geometry import Array
from device.grid import Cell
from device.hazards.odometer import Moment
from device.hazards.scan import Scan, flat_patches
from device.settings import Settings

CAMERA_SHARE_OF_HEIGHT = {"chest": 0.73, "head": 0.92}  # only a guess, until the floor is seen
CAMERA_HEIGHTS_M = (0.7, 2.15)
MAYBE_FURNITURE_M = 1.0  # a surface this near below the camera may be a desk or a bed
FEWEST_PATCHES = 8
JITTER_M, INLIER_M, FIT_SPAN_M, STEEPEST = 0.09, 0.04, 1.3, 0.14
LOST_AFTER_M, STEPS_LINGER_M = 2.0, 1.0
NOISE_PER_M = (0.002, 0.02)


class Level:
    def __init__(self, settings: Settings, camera_height_m: float | None = None) -> None:
        self.found = camera_height_m is not None
        self.camera_height_m = camera_height_m or CAMERA_SHARE_OF_HEIGHT[settings.mount] * settings.wearer_height_m
        self.plane = np.array([0.0, 0.0, -self.camera_height_m])  # z = plane . (x, y, 1), from the camera
        self.noise_per_m = 0.006  # the standard deviation of depth, over depth squared
        self.climbed_m = 0.0  # on steps, during the last frame
        self._furniture_m = max(MAYBE_FURNITURE_M, self.camera_height_m - 0.35)
        self._certain, self._seen = self.found, False
        self._position: Array | None = None
        self._last_step_m = -np.inf  # how far the wearer had walked when last over a step
        self._lost_at = (0.0, 0.0)  # the distance walked and the camera's z when the level last made sense

    def update(self, scan: Scan, position: Array, underfoot: Cell, now: Moment) -> bool:
        """Follow the floor into a new frame. True if it was found afresh, which voids heights measured before."""
        moved = position - (position if self._position is None else self._position)
        self._position = position
        self.plane[2] += self.plane[:2] @ moved[:2] - moved[2]
        before_m, on_step = self.plane[2], underfoot in (Cell.DROP, Cell.STAIRS_UP, Cell.OBSTACLE)
        # On stairs the tread underfoot is never in view, but the camera rides at a known height above it.
        carried = now.walking and underfoot != Cell.FREE and (not self._seen or underfoot == Cell.DROP)
        if carried or not self.found:
            self.plane = np.array([0.0, 0.0, -self.camera_height_m])
        if carried and on_step:
            self._last_step_m = now.walked_m
        self._certain |= underfoot == Cell.FREE and now.walking

        patches = flat_patches(scan, self.noise_per_m)
        self._seen = self.found and self._fit(patches)
        if self._seen or underfoot == Cell.FREE or abs(position[2] - self._lost_at[1]) > 0.12:
            self._lost_at = (now.walked_m, position[2])
        afresh = self._find(patches, lost=now.walked_m - self._lost_at[0] > LOST_AFTER_M)
        if not self._seen:
            self.plane[:2] *= 0.8
        elif now.walking and not on_step:
            self.camera_height_m += min(now.step_s / 3, 0.1) * (-self.plane[2] - self.camera_height_m)
        self.climbed_m = self.plane[2] - before_m if now.walked_m - self._last_step_m < STEPS_LINGER_M else 0.0
        return afresh

    def _find(self, patches: Array, lost: bool) -> bool:
        if lost or not self.found:
            height_m = _nearest_surface_m(patches, *CAMERA_HEIGHTS_M)
        elif not self._certain and self.camera_height_m < self._furniture_m:
            height_m = _surface_under_furniture_m(patches, self.camera_height_m)
        else:
            return False
        if height_m is None:
            return False
        tracked, self.plane = self.plane, np.array([0.0, 0.0, -height_m])
        if not self._fit(patches):
            self.plane = tracked
            return False
        self._fit(patches)  # the slope is damped, and takes a second pass to settle on a ramp
        self.found, self._seen, self.camera_height_m = True, True, -self.plane[2]
        return True

    def _fit(self, patches: Array) -> bool:
        """Move the plane onto the nearest patches that lie about where it is expected, if there are enough."""
        misses = patches[:, 2] - patches[:, :2] @ self.plane[:2] - self.plane[2]
        near = np.flatnonzero(np.abs(misses) < JITTER_M)
        if len(near) < FEWEST_PATCHES:
            return False
        near = near[patches[near, 3] <= patches[near[FEWEST_PATCHES // 2], 3] + FIT_SPAN_M]
        nearest = np.sort(misses[near[: 3 * FEWEST_PATCHES]])
        floor = patches[near[np.abs(misses[near] - nearest[len(nearest) // 2]) < INLIER_M]]
        if len(floor) < FEWEST_PATCHES:
            return False
        middle = floor.mean(axis=0)
        spread = floor[:, :3] - middle[:3]
        moments, slope = spread.T @ spread / len(floor), 0.6 * self.plane[:2]
        if floor[-3, 3] - floor[2, 3] >= 0.4:  # a narrow strip of floor shows its noise, not its slope
            slope = np.linalg.solve(moments[:2, :2] + 0.02 * np.eye(2), moments[:2, 2] + 0.02 * slope)
            slope *= STEEPEST / max(np.hypot(*slope), STEEPEST)
        self.plane = np.array([*slope, middle[2] - slope @ middle[:2]])
        noise_per_m = middle[4] / (np.hypot(middle[2], middle[3]) * abs(middle[2]))
        self.noise_per_m += 0.3 * (min(max(1.15 * noise_per_m, NOISE_PER_M[0]), NOISE_PER_M[1]) - self.noise_per_m)
        return True


def _nearest_surface_m(patches: Array, least_m: float, most_m: float) -> float | None:
    """How far below the camera the surface lies that comes nearest to the feet on most bearings."""
    patches = patches[(-patches[:, 2] > least_m) & (-patches[:, 2] < most_m)]
    heights = np.sort(patches[:, 2])
    company = np.searchsorted(heights, patches[:, 2] + 0.03) - np.searchsorted(heights, patches[:, 2] - 0.03)
    patches = patches[company >= FEWEST_PATCHES]
    if len(patches) < 2 * FEWEST_PATCHES:
        return None
    _, first_on_bearing = np.unique(np.arctan2(patches[:, 1], patches[:, 0]).round(3), return_index=True)
    votes = patches[first_on_bearing, 2]
    agreeing = np.abs(votes[:, None] - votes) < INLIER_M
    return -float(np.median(votes[agreeing[agreeing.sum(axis=1).argmax()]]))


def _surface_under_furniture_m(patches: Array, top_m: float) -> float | None:
    """A surface that a desk or a bed `top_m` below the camera could stand on; a lower platform is out of its reach."""
    return _nearest_surface_m(patches, top_m + 0.35, min(top_m + 0.85, 2.0))
