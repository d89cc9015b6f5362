"""One floor as the people on it know it: where they can walk, stand and sit, and who can see whom."""

import cmath
import math

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from device.guide.search import cheapest_path
from workbench.simulator.building import Building, openings
from workbench.simulator.changes import NEEDED_CLEARANCE_M
from workbench.simulator.ground_truth import CELL_M, GroundTruth

COARSE = 2  # cells of the truth to a cell of a route
EYES_M = 1.15  # what stands at this height hides a person's trunk
BY_THE_WALL_M = (0.35, 0.5)
WAY_PAST_M = 0.85  # from the walls, somewhere beside whoever stands by one


class FloorPlan:
    def __init__(self, storey: Building, truth: GroundTruth) -> None:
        self._truth, rooms = truth, storey.open_rooms
        is_reachable, clearance_m = truth.reachable(rooms[0].spot, NEEDED_CLEARANCE_M), truth.clearance_m
        self._room_m = np.where(is_reachable, clearance_m, 0)[::COARSE, ::COARSE]
        self._is_opaque = np.zeros_like(truth.grid.cells)
        for box in truth.solids.boxes:
            if box.bottom_m < EYES_M < box.top_m - 0.2:
                corners = cv2.boxPoints(((box.x, box.y), (box.length_m, box.width_m), math.degrees(box.yaw_rad)))
                cv2.fillConvexPoly(self._is_opaque, truth.grid.index(corners)[:, ::-1].astype(np.int32), 1)
        self.goals = self._spots(is_reachable & (clearance_m > 0.7))
        is_aside = is_reachable & (clearance_m > BY_THE_WALL_M[0]) & (clearance_m < BY_THE_WALL_M[1])
        is_aside &= cv2.dilate(clearance_m, np.ones((25, 25), np.uint8)) > WAY_PAST_M
        spots = self._spots(is_aside)
        # Nobody lingers in a doorway, on the way in from one, or just where the wearer is to be brought.
        busy = [gap.centre for gap in openings(storey.layout)] + [
            at for room in rooms for at in (room.spot, room.threshold)
        ]
        self._standing = spots[np.abs(spots[:, None] - np.array(busy) @ (1, 1j)).min(axis=1) > 1.6]
        chairs = [thing.boxes[0] for thing in storey.things if thing.name == "chair"]
        seats = [(complex(seat.x, seat.y), cmath.rect(1, seat.yaw_rad + math.pi / 2)) for seat in chairs]
        self.seats = [(at + 0.42 * way, way) for at, way in seats if self.room_at(at + 0.6 * way) > 0.3]

    def room_at(self, position: complex) -> float:
        """To the nearest wall, thing or drop."""
        return float(self._truth.grid.sample(self._truth.clearance_m, (position.real, position.imag)))

    def away_from_walls(self, position: complex) -> complex:
        way = sum(step * self.room_at(position + 0.1 * step) for step in (1, -1, 1j, -1j))
        return way / abs(way) if way else 0j

    def somewhere_to_stand(self, rng: Generator) -> complex:
        return complex(rng.choice(self._standing))

    def route(self, start: complex, goal: complex, margin_m: float) -> NDArray[np.complex128]:
        """Short, but `margin_m` from the walls where there is room. Empty if there is none."""
        cost = (1 + 12 * np.maximum(margin_m - self._room_m, 0) + 200 * (self._room_m == 0)).astype(np.float32)
        cost[self._truth.clearance_m[::COARSE, ::COARSE] < 0.1] = np.inf
        ends = (self._truth.grid.index((at.real, at.imag)) // COARSE for at in (start, goal))
        return self._truth.grid.centre(COARSE * cheapest_path(cost, *ends)) @ np.array([1, 1j])

    def is_in_sight(self, start: complex, end: complex) -> bool:
        line = np.linspace(start, end, int(abs(end - start) / CELL_M) + 2)
        return not self._truth.grid.sample(self._is_opaque, np.column_stack([line.real, line.imag])).any()

    def _spots(self, is_fit: NDArray[np.bool_]) -> NDArray[np.complex128]:
        return self._truth.grid.centre(4 * np.argwhere(is_fit[::4, ::4])) @ np.array([1, 1j])
