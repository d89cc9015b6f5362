"""Which surface the wearer walks on: a plane through the nearest floor, found unaided and then tracked."""

import numpy as np

from device.geometry import Array
from device.grid import Cell
from device.hazards.odometer import Moment
from device.hazards.plane import FEWEST_PATCHES, INLIER_M, fit_plane
from device.hazards.scan import Scan, flat_patches
from device.settings import Settings

CAMERA_SHARE_OF_HEIGHT = {"chest": 0.73, "head": 0.92}  # only a guess, until the floor is seen
CAMERA_HEIGHTS_M = (0.7, 2.15)
MAYBE_FURNITURE_M = 1.0  # a surface this near below the camera may be a desk or a bed
LOST_AFTER_M, STEPS_LINGER_M = 2.0, 1.0
RISEN_M, SLIP_M = 0.11, 0.06
NOISE_PER_M = (0.002, 0.02)


class Level:
    def __init__(self, settings: Settings, camera_height_m: float | None = None) -> None:
        self.found = camera_height_m is not None
        self.camera_height_m = camera_height_m or CAMERA_SHARE_OF_HEIGHT[settings.mount] * settings.wearer_height_m
        self.plane = np.array([0.0, 0.0, -self.camera_height_m])  # z = plane . (x, y, 1), from the camera
        self.noise_per_m = 0.006  # the standard deviation of depth, over depth squared
        self.climbed_m = 0.0  # how far the level moved in the last frame, other than with a ramp or the pose's drift
        self._furniture_m = max(MAYBE_FURNITURE_M, self.camera_height_m - 0.35)
        self._tallest_m = self.camera_height_m + 0.2
        self._certain, self._seen = self.found, False
        self._position: Array | None = None
        self._last_step_m = -np.inf  # how far the wearer had walked when last over a step
        self._early = (0.0, 0.0)  # a step that the level took before the wearer, and the distance walked then
        self._lost_at = (0.0, 0.0)  # the distance walked and the camera's z when the level last made sense

    def update(self, scan: Scan, position: Array, underfoot: Cell, drop_near: bool, now: Moment) -> bool:
        """Follow the floor into a new frame. True if it was found afresh, which voids the floor mapped before."""
        moved = position - (position if self._position is None else self._position)
        self._position = position
        self.plane[2] += self.plane[:2] @ moved[:2] - moved[2]
        before_m, on_step = self.plane[2], underfoot in (Cell.DROP, Cell.STAIRS_UP, Cell.OBSTACLE)
        # On stairs the tread underfoot is never in view, but the camera rides at a known height above it.
        off_level = underfoot == Cell.DROP or (on_step and -before_m > self.camera_height_m + RISEN_M)
        carried = now.walking and underfoot != Cell.FREE and (off_level or not self._seen)
        if carried or not self.found:
            self.plane = np.array([0.0, 0.0, -self.camera_height_m])
        if carried and on_step:
            self._last_step_m = now.walked_m
        self._certain |= underfoot == Cell.FREE and now.walking

        patches = flat_patches(scan, self.noise_per_m)
        was_seen, expected = self._seen, self.plane.copy()
        self._seen = self.found and self._fit(patches)
        slip_m = self.plane[2] - expected[2]
        # A jolt of the pose leaves the camera's height as it was, and stooping leaves the floor where it was.
        # What does neither is the lower side of a shallow step, which has come to fill the view.
        if drop_near and underfoot == Cell.FREE and max(slip_m, self.plane[2] + self.camera_height_m) < -SLIP_M:
            self.plane, self._seen = expected, False
        elif not was_seen and not carried and abs(slip_m) > SLIP_M:
            self._early = (slip_m, now.walked_m)
        if self._seen or underfoot == Cell.FREE or abs(position[2] - self._lost_at[1]) > 0.12:
            self._lost_at = (now.walked_m, position[2])
        afresh = self._find(patches, lost=now.walked_m - self._lost_at[0] > LOST_AFTER_M)
        if not self._seen:
            self.plane[:2] *= 0.8
        elif now.walking and not on_step:
            self.camera_height_m += min(now.step_s / 3, 0.1) * (-self.plane[2] - self.camera_height_m)
        on_steps = now.walked_m - self._last_step_m < STEPS_LINGER_M
        self.climbed_m = float(self.plane[2] - before_m) if afresh or on_steps else 0.0
        if on_step and now.walking and now.walked_m - self._early[1] < LOST_AFTER_M:
            self.climbed_m, self._early = self.climbed_m + self._early[0], (0.0, 0.0)
        return afresh

    def _find(self, patches: Array, lost: bool) -> bool:
        if lost or not self.found:
            height_m = _nearest_surface_m(patches, *CAMERA_HEIGHTS_M)
        elif not self._certain and self.camera_height_m < self._furniture_m:
            height_m = _surface_under_furniture_m(patches, self.camera_height_m, self._tallest_m)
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
        noise_per_m = fit_plane(patches, self.plane, np.empty(len(patches)))
        if noise_per_m < 0:
            return False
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


def _surface_under_furniture_m(patches: Array, top_m: float, tallest_m: float) -> float | None:
    """A surface that a desk or a bed `top_m` below the camera could stand on; a lower platform is out of its reach."""
    return _nearest_surface_m(patches, top_m + 0.35, min(max(top_m + 0.85, tallest_m), 2.0))
