"""Where a route may go: the site's floor, together with what the camera has seen on it today."""

import math
from copy import copy
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from device.geometry import Array, Transform, invert
from device.grid import Cell, Grid

ROOMY_M = 1.2  # more clearance than this makes no difference
DROP_MARGIN_M = 0.1
WATCHED_M = 4.5  # how far round the wearer the live map is read
WELL_SEEN_M = 2.5  # within this it replaces older sightings, which a correction of position may have displaced
FOOTPRINT_M, FRINGE_M = 0.3, 0.2
LARGEST_LOOSE_M, POCKET_M2 = 2.5, 6.0
NEIGHBOURS = np.mgrid[-1:2, -1:2].reshape(2, -1).T
UNKNOWN, FREE, DROP = Cell.UNKNOWN.value, Cell.FREE.value, Cell.DROP.value


class Terrain:
    """Today's view adds obstacles, and opens ground that the survey never saw.

    It never erases a mapped wall, drop or pane of glass, and furniture only where there is no other way.
    """

    def __init__(self, floor: Grid) -> None:
        self.floor = floor
        self._seen, self._mapped = np.zeros_like(floor.cells), floor.cells
        self._fringes: NDArray[np.bool_] | None = None
        self.clearance_m = self._clearance(floor.cells)
        self._as_mapped: Terrain | None = None
        self._as_mapped, self.clearance_m = copy(self), self.clearance_m.copy()

    @property
    def as_mapped(self) -> "Terrain":
        """Without what is seen today."""
        return self._as_mapped or self

    def forget(self) -> None:
        self._seen[:], self._mapped, self._fringes = Cell.UNKNOWN, self.floor.cells, None
        self.clearance_m[:] = self.as_mapped.clearance_m

    def trust_only_what_is_in_sight(self, position: Array) -> None:
        """Forget the obstacles that were seen further off, and the mapped furniture that is seen to have gone."""
        window = self._window(position, WATCHED_M)
        kept = np.where(self._seen == Cell.DROP, self._seen, np.uint8(Cell.UNKNOWN))
        kept[window] = self._seen[window]
        self._seen = kept
        self._mapped = np.where(self.loose & (self._seen == Cell.FREE), np.uint8(Cell.FREE), self.floor.cells)
        self.clearance_m[:] = self._clearance(self._merged(np.s_[:, :]))

    def overlook_fringes(self, position: Array | None) -> None:
        """Round this spot, or nowhere: what is seen close against a mapped obstacle is that one, smeared by drift."""
        self._fringes = None
        if position is not None:
            window, reach = self._window(position, WATCHED_M), 2 * round(FRINGE_M / self.floor.cell_m) + 1
            solid = (self._mapped[window] == Cell.OBSTACLE).view(np.uint8)
            self._fringes = np.zeros(self._seen.shape, bool)
            self._fringes[window] = cv2.dilate(solid, np.ones((reach, reach), np.uint8)) > 0
        self.clearance_m[:] = self._clearance(self._merged(np.s_[:, :]))

    def doubt(self, centre: Array, reach_m: float) -> None:
        """Forget the obstacles that were seen here. Those that the live map still has come back with the next frame."""
        seen = self._seen[self._window(centre, reach_m)]
        seen[seen == Cell.OBSTACLE] = Cell.UNKNOWN
        self.clearance_m[:] = self._clearance(self._merged(np.s_[:, :]))

    @cached_property
    def loose(self) -> NDArray[np.bool_]:
        """The mapped obstacles that stand free and are small enough to be moved."""
        _, things, boxes, _ = cv2.connectedComponentsWithStats((self.floor.cells == Cell.OBSTACLE).view(np.uint8))
        sizes_m = np.asarray(boxes)[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) * self.floor.cell_m
        return (sizes_m < LARGEST_LOOSE_M)[np.asarray(things, np.int32)] & (self.floor.cells == Cell.OBSTACLE)

    def is_among_furniture(self, position: Array, clearance_m: float) -> bool:
        """There is little room to move in, and nothing round it that a cane should not be sent towards."""
        _, regions = cv2.connectedComponents((self.clearance_m >= clearance_m).view(np.uint8))
        region = np.asarray(regions)[self._window(position, FOOTPRINT_M)].max(initial=0)
        pocket = (regions == region) & (region > 0)
        if np.count_nonzero(pocket) * self.floor.cell_m**2 > POCKET_M2:
            return False
        reach = 2 * round((clearance_m + 2 * DROP_MARGIN_M) / self.floor.cell_m) + 1
        rim = cv2.dilate(pocket.view(np.uint8), np.ones((reach, reach), np.uint8)) > 0
        return bool(max(self.floor.cells[rim].max(initial=0), self._seen[rim].max(initial=0)) <= Cell.OBSTACLE)

    def clearance_at(self, points: ArrayLike) -> Array:
        """Metres to the nearest obstacle, drop or unknown ground."""
        return self.floor.sample(self.clearance_m, points)

    def has_drop_near(self, position: Array) -> bool:
        window = self._window(position, ROOMY_M)
        return bool((self.floor.cells[window] == DROP).any() or (self._seen[window] == DROP).any())

    def observe(self, live: Grid, site_from_odom: Transform, position: Array, gone: Array | None = None) -> None:
        """At the points of `gone` an obstacle was seen to go, even if no floor has been seen in its place."""
        window = self._window(position, WATCHED_M)
        if not (seen := self._seen[window]).size:
            return
        before, near = self._merged(window), self._seen[self._window(position, WELL_SEEN_M)]
        near *= near == FREE
        if gone is not None:
            cells = self.floor.index(gone)[:, None] + NEIGHBOURS - [part.start for part in window]
            i, j = cells[((cells >= 0) & (cells < seen.shape)).all(axis=-1)].T
            seen[i, j] *= seen[i, j] != Cell.OBSTACLE.value
        today = self._resampled(live, site_from_odom, window)
        if (was_drop := seen == DROP).any():  # the live map has taken back one that it now has floor beside
            reach = 2 * round(FOOTPRINT_M / self.floor.cell_m) + 1
            is_by_floor = cv2.dilate((today == FREE).view(np.uint8), np.ones((reach, reach), np.uint8)) > 0
            seen[was_drop & is_by_floor] = Cell.UNKNOWN
        seen[:] = today + seen * (today == UNKNOWN)
        underfoot = self._seen[self._window(position, FOOTPRINT_M)]
        np.maximum(underfoot, FREE, out=underfoot)
        left, top, width, height = cv2.boundingRect(before ^ self._merged(window))
        if width:
            self._refresh(window[0].start + top, window[1].start + left, height, width)

    def _refresh(self, top: int, left: int, height: int, width: int) -> None:
        """The clearance wherever a change to these cells can alter it."""
        reach = math.ceil((ROOMY_M + DROP_MARGIN_M) / self.floor.cell_m)
        changed, wide = (
            np.s_[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]
            for margin in (reach, 2 * reach)
        )
        inner = tuple(
            slice(part.start - whole.start, part.stop - whole.start) for part, whole in zip(changed, wide, strict=True)
        )
        self.clearance_m[changed] = self._clearance(self._merged(wide))[inner]

    def _merged(self, window: tuple[slice, slice]) -> NDArray[np.uint8]:
        mapped, seen = self._mapped[window], self._seen[window]
        if self._fringes is not None:
            seen = seen * ~(self._fringes[window] & (seen == Cell.OBSTACLE.value))
        return np.maximum(mapped, seen * (mapped <= FREE))  # the classes are in this order: unknown, free, the rest

    def _clearance(self, cells: NDArray[np.uint8]) -> NDArray[np.float32]:
        reach = 2 * round(DROP_MARGIN_M / self.floor.cell_m) + 1
        near_drop = cv2.dilate((cells == DROP).view(np.uint8), np.ones((reach, reach), np.uint8))
        free = ((cells == FREE) & (near_drop == 0)).view(np.uint8)
        cells_away = cv2.distanceTransform(free, cv2.DIST_L2, cv2.DIST_MASK_5)
        return np.minimum(cells_away * np.float32(self.floor.cell_m), np.float32(ROOMY_M))

    def _window(self, centre: Array, reach_m: float) -> tuple[slice, slice]:
        floor, spans = self.floor, []
        for middle_m, origin_m, size in zip(centre.tolist(), floor.origin_m.tolist(), floor.cells.shape, strict=False):
            low, high = (math.floor((middle_m + side * reach_m - origin_m) / floor.cell_m) for side in (-1, 1))
            spans.append(slice(min(max(low, 0), size), min(max(high + 1, 0), size)))
        return spans[0], spans[1]

    def _resampled(self, live: Grid, site_from_odom: Transform, window: tuple[slice, slice]) -> NDArray[np.uint8]:
        corner, shape = np.array([part.start for part in window]), self._seen[window].shape
        odom_from_site = invert(site_from_odom)
        turn, shift = odom_from_site[:2, :2], odom_from_site[:2, 3]
        linear = turn * self.floor.cell_m / live.cell_m
        offset = (turn @ self.floor.centre(corner) + shift - live.origin_m) / live.cell_m - 0.5
        swapped = np.column_stack([linear[::-1, ::-1], offset[::-1]])  # OpenCV counts columns first
        cells = cv2.warpAffine(live.cells, swapped, shape[::-1], flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
        # Turning a grid can step over a thin pole, so each solid cell is carried across as well.
        solid = np.flatnonzero(live.cells > FREE)
        i, j = np.rint(np.linalg.inv(linear) @ (np.divmod(solid, live.cells.shape[1]) - offset[:, None])).astype(int)
        inside = (i >= 0) & (i < shape[0]) & (j >= 0) & (j < shape[1])
        cells[i[inside], j[inside]] = live.cells.take(solid[inside])
        return np.asarray(cells, np.uint8)
