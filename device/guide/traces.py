"""The live plan without what passers-by leave in it: a foot stands long enough to be confirmed, then leaves the view.

It is for planning alone, and goes by how each obstacle came to be seen, never by where a person is thought to be.
Drops and steps are left as they are, and so is whatever is in view within `NEAR_M`.
"""

from dataclasses import replace

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array, Transform
from device.grid import Cell, Grid
from device.hazards.surroundings import Surroundings
from device.hazards.way import GROUND_BELOW_M, HEAD_ABOVE_M
from firmware_bridge.camera import DepthImage
from firmware_bridge.readings import SECOND_NS

CLEAR_S = 0.6  # what turns up on floor that was clear for this long has come there by itself
STEADY_S = 1.5  # in view; a footstep is gone sooner
LONGEST_STEP_S, FADING = 0.2, 0.3  # a thin thing flickers, so its time in view fades slowly
NEAR_M = 2.5  # beyond the quickest walker's stop
BESIDE_M = 1.1  # a side step can reach this far without facing it
HIDDEN_BY_M = 0.2
OVERHEAD_M = 0.15  # above the camera; what hangs higher leaves the view as it is neared, so it is always kept
SAME_THING_M, STANCE_M = 0.15, 0.35
TRUNK_M, TRUNK_VOXELS = (0.7, HEAD_ABOVE_M), 2  # a camera that faces this height sees it, however near

# Of a cell: in `_history`, and in the present frame.
CLEAR, WATCHED, WAS_TALL, EXCUSED, WAS_IN_VIEW = range(5)
IN_VIEW, ABOVE_GROUND, NOT_OVERHEAD, AT_TRUNK, WITHDRAWN = range(5)


class Traces:
    def __init__(self) -> None:
        self._plan: Grid | None = None
        self._history, self._seen_ns = np.zeros((5, 0, 0), np.float32), 0
        self._counts = np.zeros((5, 0, 0), np.uint8)

    def see(self, t_ns: int, around: Surroundings, depth: DepthImage, floor_from_camera: Transform) -> None:
        """`floor_from_camera` is the pose in `odom`, with its height measured from the floor."""
        plan, optics = around.plan, depth.intrinsics
        step_s, self._seen_ns = min(max(t_ns - self._seen_ns, 0) / SECOND_NS, LONGEST_STEP_S), t_ns
        self._roll_to(plan)
        self._counts = np.zeros((5, *plan.cells.shape), np.uint8)
        lens = (float(optics.fx), float(optics.fy), float(optics.cx), float(optics.cy))
        _count(around.obstacles, plan.origin_m, plan.cell_m, floor_from_camera, lens, depth.millimetres, self._counts)
        _age(plan.cells, self._counts, step_s, self._history)

    def swept(self, position: Array) -> Grid:
        """The last plan, less the obstacles that came and went out of view, and those far off that may be footsteps."""
        assert self._plan
        plan, history, counts = self._plan, self._history, self._counts
        is_obstacle, has_come = plan.cells == Cell.OBSTACLE.value, history[CLEAR] >= CLEAR_S
        is_brief = is_obstacle & (history[WATCHED] < STEADY_S) & (counts[NOT_OVERHEAD] > 0)
        is_fixed = is_obstacle & ~(is_brief & has_come)
        is_gone = is_brief & has_come & (counts[IN_VIEW] == 0) & ~self._near(is_fixed, SAME_THING_M)
        is_gone |= is_brief & (has_come | (counts[ABOVE_GROUND] == 0)) & ~self._within(position, NEAR_M)
        is_gone |= (history[EXCUSED] > 0) & (has_come | ~self._within(position, BESIDE_M))
        cells = plan.cells.copy()
        cells[is_gone] = np.where(history[CLEAR][is_gone] > 0, Cell.FREE, Cell.UNKNOWN)
        return replace(plan, cells=cells)

    def withdrawn(self) -> Array:
        """Where an obstacle was in view a frame ago, and the live map now has none."""
        if self._plan is None:
            return np.empty((0, 2))
        cells = np.flatnonzero(self._counts[WITHDRAWN].view(np.bool_))
        return self._plan.centre(np.column_stack(np.divmod(cells, self._plan.cells.shape[1])))

    def doubt(self, centre: Array, reach_m: float) -> None:
        """Take what is out of view here to have walked off, if it was tall enough to be seen again when faced."""
        if self._plan:
            history = self._history
            is_tall = history[WAS_TALL] > 0
            is_theirs = is_tall | ((history[CLEAR] >= CLEAR_S) & self._near(is_tall, STANCE_M))
            is_unseen = (self._plan.cells == Cell.OBSTACLE) & (self._counts[IN_VIEW] == 0)
            history[EXCUSED][is_theirs & is_unseen & self._within(centre, reach_m)] = 1

    def _roll_to(self, plan: Grid) -> None:
        before, self._plan = self._plan, plan
        if before is None:
            self._history = np.zeros((5, *plan.cells.shape), np.float32)
        elif (shift := np.rint((plan.origin_m - before.origin_m) / plan.cell_m)).any():
            moving = np.array([[1, 0, -shift[1]], [0, 1, -shift[0]]])
            for layer in self._history:
                layer[:] = cv2.warpAffine(layer, moving, layer.shape[::-1], flags=cv2.INTER_NEAREST)

    def _near(self, marked: NDArray[np.bool_], reach_m: float) -> NDArray[np.bool_]:
        assert self._plan
        width = 2 * round(reach_m / self._plan.cell_m) + 1
        return cv2.dilate(marked.view(np.uint8), np.ones((width, width), np.uint8)) > 0

    def _within(self, centre: Array, reach_m: float) -> NDArray[np.bool_]:
        assert self._plan
        disc, (i, j) = np.zeros_like(self._plan.cells), self._plan.index(centre).tolist()
        return cv2.circle(disc, (j, i), round(reach_m / self._plan.cell_m), 1, cv2.FILLED) > 0


@njit(cache=True, nogil=True, error_model="numpy")
def _count(
    points: Array,
    origin_m: Array,
    cell_m: float,
    pose: Transform,
    lens: tuple[float, float, float, float],
    millimetres: NDArray[np.uint16],
    counts: NDArray[np.uint8],
) -> None:
    """The voxels of each kind in each cell. One that is behind something nearer is not in view."""
    (fx, fy, cx, cy), (rows, columns) = lens, millimetres.shape
    (xx, xy, xz, at_x), (yx, yy, yz, at_y), (zx, zy, zz, at_z) = pose[0], pose[1], pose[2]  # out of the loop
    (origin_x, origin_y), per_m = origin_m, 1 / cell_m
    for index in range(len(points)):
        i, j = np.uintp((points[index, 0] - origin_x) * per_m), np.uintp((points[index, 1] - origin_y) * per_m)
        height_m = points[index, 2]
        counts[ABOVE_GROUND, i, j] += height_m > GROUND_BELOW_M
        counts[NOT_OVERHEAD, i, j] += height_m < at_z + OVERHEAD_M
        counts[AT_TRUNK, i, j] += (TRUNK_M[0] < height_m) & (height_m < TRUNK_M[1])
        x, y, z = points[index, 0] - at_x, points[index, 1] - at_y, height_m - at_z
        depth_m = x * xz + y * yz + z * zz
        if depth_m > 0.01:
            column = cx + 0.5 + fx * (x * xx + y * yx + z * zx) / depth_m
            row = cy + 0.5 + fy * (x * xy + y * yy + z * zy) / depth_m
            if 0 <= row < rows and 0 <= column < columns:
                counts[IN_VIEW, i, j] += not 0 < millimetres[int(row), int(column)] / 1000 < depth_m - HIDDEN_BY_M


@njit(cache=True, nogil=True, error_model="numpy")
def _age(cells: NDArray[np.uint8], counts: NDArray[np.uint8], step_s: float, history: NDArray[np.float32]) -> None:
    for i in range(cells.shape[0]):
        for j in range(cells.shape[1]):
            if cells[i, j] != Cell.OBSTACLE.value:
                history[CLEAR, i, j] = history[CLEAR, i, j] + step_s if cells[i, j] == Cell.FREE.value else 0
                history[WATCHED, i, j] = max(min(history[WATCHED, i, j], 2 * STEADY_S) - FADING * step_s, 0)
                history[WAS_TALL, i, j] = history[EXCUSED, i, j] = 0
                counts[WITHDRAWN, i, j] = history[WAS_IN_VIEW, i, j] > 0
            elif counts[IN_VIEW, i, j]:
                history[WATCHED, i, j] += step_s
                history[EXCUSED, i, j] = 0
                if counts[AT_TRUNK, i, j] >= TRUNK_VOXELS:
                    history[WAS_TALL, i, j] = 1
            history[WAS_IN_VIEW, i, j] = counts[IN_VIEW, i, j] * (cells[i, j] == Cell.OBSTACLE.value)
