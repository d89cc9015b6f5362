"""A floor's plan, cut at its doorways into corridors and the rooms behind them."""

import math
from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from device.directions.centre_lines import Mask, clearance
from device.geometry import Array
from device.grid import Cell, Grid
from device.guide.doorways import WIDEST_M, doorway_along
from device.guide.route import towards

CELL_M = 0.1
SLIVER_M = 0.5  # a narrower gap is no way through
NICHE_M = 0.9  # a narrower nook is no part of a corridor
ISLAND_M2 = 3.0  # a pillar, a table or a gap in the survey, which a corridor runs round
STRIP_M, LONG_M, NARROW_M = 5.0, 11.0, 3.0
DOOR_SIDE_M = 0.5


@dataclass(frozen=True, slots=True)
class Door:
    position: Array
    outward_rad: float  # from the room to the corridor
    room: int


class Spaces:
    def __init__(self, plan: Grid) -> None:
        step = max(1, round(CELL_M / plan.cell_m))
        # A coarse cell is free only if all of it is, or thin walls would vanish.
        free = np.pad(ndimage.minimum_filter(plan.cells == Cell.FREE, step, origin=-(step // 2))[::step, ::step], 1)
        self.grid = Grid(plan.origin_m - step * plan.cell_m, step * plan.cell_m, free.view(np.uint8))
        free = self._opened(free, SLIVER_M)
        doorways = self._doorways(plan, free)
        cuts = [self._across(position, heading_rad) for position, heading_rad in doorways]
        labels = ndimage.label(free & ~self._drawn(cuts))[0]
        sides = [self.grid.sample(labels, at + np.outer([-1, 1], DOOR_SIDE_M * towards(rad))) for at, rad in doorways]
        is_hall = np.array([False, *self._halls(labels, sides)])
        through = [cut for cut, pair in zip(cuts, sides, strict=True) if is_hall[pair].all()]
        halls = is_hall[labels] | (self._drawn(through) & free)
        islands = ndimage.label(~halls)[0]
        halls |= (np.bincount(islands.ravel()) * self.grid.cell_m**2 < ISLAND_M2)[islands]
        self.halls: Mask = self._opened(halls, NICHE_M) | (halls & self._drawn(through, 2 * NICHE_M))

        outer = [cut for cut, pair in zip(cuts, sides, strict=True) if is_hall[pair].sum() == 1]
        rooms = ndimage.label(free & ~halls & ~self._drawn(outer))[0]
        # Each cell takes the room of the nearest floor, since a place may be named on top of its furniture.
        nearest = ndimage.distance_transform_edt((rooms == 0) & ~halls, return_distances=False, return_indices=True)
        self._rooms = rooms[tuple(nearest)]
        self.doors = []
        for (position, heading_rad), pair in zip(doorways, sides, strict=True):
            if is_hall[pair].sum() == 1:
                outward_rad = heading_rad + math.pi * int(is_hall[pair[0]])
                if room := self.room_at(position - DOOR_SIDE_M * towards(outward_rad)):
                    self.doors.append(Door(position, outward_rad, room))

    def room_at(self, position: Array) -> int:
        """0 in a corridor, and -1 off the plan."""
        return int(self.grid.sample(self._rooms, position, outside=-1))

    def _opened(self, mask: Mask, width_m: float) -> Mask:
        size = round(width_m / self.grid.cell_m) | 1
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))
        return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, disc) > 0

    def _doorways(self, plan: Grid, free: Mask) -> list[tuple[Array, float]]:
        """A neck is a saddle of the clearance, which curves upwards along the way through. Each one is tried."""
        room = clearance(free)
        x, y, xx, xy, yy = (ndimage.gaussian_filter(room, 1.5, n) for n in ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2)))
        slope, width_m = np.hypot(x, y), 2 * room * self.grid.cell_m
        is_level = (slope < 0.3) & (slope == ndimage.minimum_filter(slope, 3))
        necks = np.argwhere(free & is_level & (xx * yy < xy**2) & (width_m <= WIDEST_M + 0.2))
        found: list[tuple[Array, float]] = []
        for i, j in sorted(necks.tolist(), key=lambda neck: slope[tuple(neck)]):
            position = self.grid.centre((i, j))
            if any(math.dist(position, other) < NICHE_M for other, _ in found):
                continue
            through_rad = math.atan2(2 * xy[i, j], xx[i, j] - yy[i, j]) / 2
            for heading_rad in through_rad + np.radians([0, 180, 12, -12, 24, -24]):
                if doorway_along(plan, position - 0.8 * towards(heading_rad), heading_rad, 1.1) is not None:
                    found.append((position, heading_rad))
                    break
        return found

    def _across(self, position: Array, heading_rad: float) -> NDArray[np.intp]:
        """The two ends of a line that shuts a doorway."""
        return self.grid.index(position + np.outer([-1, 1], (WIDEST_M / 2 + 0.1) * towards(heading_rad + math.pi / 2)))

    def _drawn(self, cuts: list[NDArray[np.intp]], thickness_m: float = 0.2) -> Mask:
        canvas, lines = np.zeros_like(self.grid.cells), [cut[:, ::-1].astype(np.int32) for cut in cuts]
        return cv2.polylines(canvas, lines, False, 1, round(thickness_m / self.grid.cell_m)) > 0

    def _halls(self, labels: NDArray[np.int32], sides: list[NDArray[np.int32]]) -> list[bool]:
        """A corridor is a plain strip, or else is long and either branches or has several doors."""
        verdicts, narrow = [], set()
        for label, window in enumerate(ndimage.find_objects(labels), 1):
            cells = np.argwhere(labels[window] == label)
            width, length = sorted(np.array(cv2.minAreaRect(cells.astype(np.float32))[1]) + 1)
            length_m, filled = length * self.grid.cell_m, len(cells) / (width * length)
            is_strip = length_m > STRIP_M and length > 3 * width and filled > 0.65
            doors = sum(label in pair and pair[0] != pair[1] for pair in sides)
            verdicts.append(is_strip or (length_m > LONG_M and (filled < 0.5 or doors > 2)))
            if width * self.grid.cell_m < NARROW_M:
                narrow.add(label)
        # So is a short piece between two others, which fire doors or cabinets have cut off.
        halls = {label for label, is_hall in enumerate(verdicts, 1) if is_hall}
        links = Counter(int(near) for pair in sides for near, far in (pair, pair[::-1]) if far in halls)
        return [is_hall or (label in narrow and links[label] > 1) for label, is_hall in enumerate(verdicts, 1)]
