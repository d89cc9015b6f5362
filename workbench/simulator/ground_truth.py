"""Where things really are, for the walker's body and for scoring. The engine never sees this."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from device.geometry import Array
from device.grid import Cell, Grid
from device.guide.search import cheapest_path
from workbench.simulator.building import Building
from workbench.simulator.shapes import Box, Material

WALKER_RADIUS_M = 0.25
CELL_M = 0.05
TALLEST_M = 1.95


class Footprints:
    """Boxes seen from above, for measuring to many at once."""

    def __init__(self, boxes: list[Box]) -> None:
        self.boxes = boxes
        self._centres = np.array([complex(box.x, box.y) for box in boxes])
        self._unturn = np.exp(-1j * np.array([box.yaw_rad for box in boxes]))
        self._half_lengths, self._half_widths = np.array([(box.length_m / 2, box.width_m / 2) for box in boxes]).T

    def offsets(self, point: Array) -> NDArray[np.complex128]:
        """From the nearest part of each box to the point, as x + iy."""
        local = (complex(point[0], point[1]) - self._centres) * self._unturn
        nearest = np.clip(local.real, -self._half_lengths, self._half_lengths) + 1j * np.clip(
            local.imag, -self._half_widths, self._half_widths
        )
        return (local - nearest) / self._unturn


class GroundTruth:
    def __init__(self, building: Building) -> None:
        parts = [(thing, box) for thing in building.things for box in thing.boxes if box.bottom_m < TALLEST_M]
        self.owners = [thing for thing, _ in parts]
        self.solids = Footprints([box for _, box in parts])
        self.bottoms_m = np.array([box.bottom_m for _, box in parts])
        self.tops_m = np.array([box.top_m for _, box in parts])
        self.drops = Footprints([Box.over(drop, 0, 0, Material("tile")) for drop in building.drops])
        outline = building.layout.outline
        cells = np.full((math.ceil(outline.x1 / CELL_M), math.ceil(outline.y1 / CELL_M)), Cell.FREE, np.uint8)
        self.grid = Grid(np.zeros(2), CELL_M, cells)
        for footprints, cell in ((self.drops, Cell.DROP), (self.solids, Cell.OBSTACLE)):
            for box in footprints.boxes:
                corners = cv2.boxPoints(((box.x, box.y), (box.length_m, box.width_m), math.degrees(box.yaw_rad)))
                cv2.fillConvexPoly(cells, self.grid.index(corners)[:, ::-1].astype(np.int32), int(cell))
        self.clearance_m = cv2.distanceTransform((cells == Cell.FREE).view(np.uint8), cv2.DIST_L2, 5) * CELL_M

    def reachable(self, start: ArrayLike, clearance_m: float) -> NDArray[np.bool_]:
        """The cells that someone who needs this much room can get to."""
        regions, _ = ndimage.label(self.clearance_m >= clearance_m)
        return (regions == self.grid.sample(regions, start)) & (regions > 0)

    def shortest_walk_m(self, start: ArrayLike, goal: ArrayLike) -> float:
        cost = np.where(self.clearance_m > WALKER_RADIUS_M, np.float32(1), np.float32(np.inf))
        path = self.grid.centre(cheapest_path(cost, self.grid.index(start), self.grid.index(goal)))
        # Chords of half a metre, since the zigzag from cell to cell would flatter the score.
        return float(np.linalg.norm(np.diff([*path[::10], path[-1]], axis=0), axis=1).sum())
