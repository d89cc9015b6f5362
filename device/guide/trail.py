"""The way that the wearer has come, so that they can be led back with no site."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile

import cv2
import numpy as np
from scipy.ndimage import median_filter

from device.cues.table import THE_START
from device.grid import Cell, Grid
from device.guide.terrain import Terrain
from device.guide.wearer import wearer_in
from device.guide.whereabouts import Whereabouts
from device.odometry.motion import Motion
from device.site.model import Place

SPACING_M, LONGEST_M, SHORTEST_M = 0.3, 100.0, 2.0
NEAR_THE_START_M = 3.0
HALF_WIDTH_M, MARGIN_M, CELL_M = 0.5, 3.0, 0.05
ASTRAY_M = 0.7  # the likely error at which the trail is cut off; the walk back may add as much again
STEP_M = 0.11  # of height, over two crumbs: more than a ramp and the bob of a stride


@dataclass(frozen=True, slots=True)
class WayBack:
    """In the `odom` frame."""

    terrain: Terrain
    end: Place
    length_m: float
    asked: Motion

    def holds(self, now: Motion) -> bool:
        return _joins(self.asked, now, 2 * ASTRAY_M)


class Trail:
    def __init__(self) -> None:
        self._crumbs: deque[Motion] = deque(maxlen=round(LONGEST_M / SPACING_M))
        self._latest: Motion | None = None
        self.origin: Place | None = None  # on the site, if it knew where the trail began

    @property
    def slope(self) -> float:
        """Of the last metre, if that went steadily up or down, more steeply than any ramp; otherwise 0."""
        heights_m = [crumb.position.item(2) for crumb in islice(reversed(self._crumbs), 4)]
        falls_m = [earlier_m - later_m for later_m, earlier_m in pairwise(heights_m)]
        is_steady = len(falls_m) == 3 and max(min(falls_m), -max(falls_m)) > STEP_M / 2
        return -sum(falls_m) / 3 / SPACING_M if is_steady else 0.0

    @property
    def is_climbing(self) -> bool:
        return self.slope != 0

    @property
    def level_m(self) -> float:
        """How far the wearer has walked at their present height, up to a few metres."""
        heights_m = [crumb.position[2] for crumb in islice(reversed(self._crumbs), 16)]
        return SPACING_M * len(list(takewhile(lambda height_m: abs(height_m - heights_m[0]) < STEP_M, heights_m[1:])))

    def restart(self) -> None:
        self._crumbs = deque(list(self._crumbs)[-4:] * self.is_climbing, self._crumbs.maxlen)
        self.origin = None

    def extend(self, motion: Motion, here: Whereabouts) -> None:
        self._latest = motion
        if not self._crumbs or math.dist(motion.position[:2], self._crumbs[-1].position[:2]) >= SPACING_M:
            self._crumbs.append(motion)
        if self.origin is None and here.wearer and here.floor and len(self._crumbs) * SPACING_M < NEAR_THE_START_M:
            self.origin = Place(THE_START, here.floor.name, *here.wearer.position.tolist())

    def way_back(self) -> WayBack | None:
        """As much of the trail as is on this level and still known well. All ground beside it is unknown."""
        if (now := self._latest) is None:
            return None
        crumbs = [now, *takewhile(lambda crumb: _joins(crumb, now, ASTRAY_M), reversed(self._crumbs))]
        # The median passes over a stoop, or a seat.
        heights_m = median_filter([crumb.position[2] for crumb in crumbs], 5, mode="mirror")
        level = next(iter(np.flatnonzero(np.abs(heights_m[2:] - heights_m[:-2]) > STEP_M) - 3), len(crumbs))
        points = np.array([wearer_in(crumb).position for crumb in crumbs[: max(level, 1)]])
        if math.dist(points[0], points[-1]) < SHORTEST_M:
            return None
        shape = np.ceil((np.ptp(points, axis=0) + 2 * MARGIN_M) / CELL_M).astype(int)
        grid = Grid(points.min(axis=0) - MARGIN_M, CELL_M, np.zeros(shape, np.uint8))
        pixels = grid.index(points)[:, ::-1].astype(np.int32)
        cv2.polylines(grid.cells, [pixels], False, int(Cell.FREE), round(2 * HALF_WIDTH_M / CELL_M))
        length_m = float(np.hypot(*np.diff(points, axis=0).T).sum())
        return WayBack(Terrain(grid), Place(THE_START, "", *points[-1].tolist()), length_m, now)


def _joins(then: Motion, now: Motion, astray_m: float) -> bool:
    apart_m = math.dist(now.position[:2], then.position[:2])
    # A heading error grows evenly along the way, so a third of it acts over the whole distance.
    variance_m2 = now.drift_m2 - then.drift_m2 + (now.drift_rad2 - then.drift_rad2) * apart_m**2 / 3
    return (then.cuts, then.last_ride) == (now.cuts, now.last_ride) and variance_m2 < astray_m**2
