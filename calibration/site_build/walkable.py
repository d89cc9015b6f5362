"""The plan of one floor: where a person can walk, and what stops them elsewhere."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from calibration.site_build.floor_votes import CELL_M, FloorVotes
from device.geometry import Array
from device.grid import Cell, Grid

Mask = NDArray[np.bool_]

OBSTACLE_HEIGHTS_M = (0.08, 1.95)
WIDEST_GAP_M = 0.6  # narrower than any staircase
DROP_SHADOW_M = 0.6
WALKED_RADIUS_M = 0.15
LONGEST_STRIDE_M = 1.0  # between two poses; over this, the way between them is not known
EIGHT_WAYS = np.ones((3, 3), bool)


def walkable_floor(votes: FloorVotes, surfaces: Array, paths: list[Array]) -> Grid:
    """`paths` are the camera's positions in time order, an array for each walk."""
    top_m = _obstacle_tops(votes, surfaces)
    # A table top that was seen only from afar is full of pinholes.
    obstacle = ndimage.binary_closing(top_m > 0, EIGHT_WAYS)
    walked = _walked(votes, paths) & ~obstacle
    drop = _drops(votes, walked, obstacle)
    free = ((votes.floor > 0) | walked) & ~obstacle & ~drop
    # Too small to be stairs, but no view has found floor there. Polish leaves slivers that no foot would fit in.
    hole = ndimage.binary_opening((votes.lower_views >= 4) & ~free, np.ones((4, 4), bool))
    free |= _gaps(free, obstacle | drop | hole)
    # One noisy view can carry the floor a cell past its edge, whether or not anything was seen beyond.
    drop = ndimage.binary_dilation(drop) & ~obstacle
    unseen = ndimage.binary_opening(~free & ~obstacle, np.ones((5, 5), bool))
    free &= ~drop & (walked | ~ndimage.binary_dilation(unseen, EIGHT_WAYS))
    # Noise leaves specks of floor behind walls.
    free = ndimage.binary_propagation(free & (walked | _interior(free, 0.25)), mask=free)

    cells = np.full(obstacle.shape, Cell.UNKNOWN, np.uint8)
    cells[free], cells[drop], cells[obstacle] = Cell.FREE, Cell.DROP, Cell.OBSTACLE
    cells[_stairs_up(top_m)] = Cell.STAIRS_UP
    return cropped(Grid(votes.grid.origin_m, CELL_M, cells))


def _cells(length_m: float) -> int:
    return round(length_m / CELL_M)


def _obstacle_tops(votes: FloorVotes, surfaces: Array) -> NDArray[np.float32]:
    """The height above the floor of the highest thing that a walker would meet in each cell; 0 for nothing."""
    above_m = surfaces[:, 2] - votes.grid.sample(votes.height_m, surfaces, outside=np.inf)
    in_way = (above_m > OBSTACLE_HEIGHTS_M[0]) & (above_m < OBSTACLE_HEIGHTS_M[1])
    top_m = np.zeros_like(votes.height_m)
    np.maximum.at(top_m, tuple(votes.grid.index(surfaces[in_way]).T), above_m[in_way].astype(np.float32))
    return top_m


def _walked(votes: FloorVotes, paths: list[Array]) -> Mask:
    """Under the camera, while it was carried at its usual height: not on stairs, and not held out over them."""
    walked = np.zeros_like(votes.grid.cells)
    for path in paths:
        carried_m = path[:, 2] - votes.grid.sample(votes.height_m, path, outside=np.inf)
        on_floor = (carried_m > 0.5) & (carried_m < 2.3)
        if not on_floor.any():
            continue
        usual = np.abs(carried_m - np.median(carried_m[on_floor])) < 0.1
        steps = usual[1:] & usual[:-1] & (np.linalg.norm(np.diff(path, axis=0), axis=1) < LONGEST_STRIDE_M)
        pixels = votes.grid.index(path)[:, ::-1].astype(np.int32)
        cv2.polylines(
            walked, list(np.stack([pixels[:-1], pixels[1:]], 1)[steps]), False, 1, 2 * _cells(WALKED_RADIUS_M)
        )
    return walked > 0


def _drops(votes: FloorVotes, walked: Mask, obstacle: Mask) -> Mask:
    """Every view of a real drop sees below the floor. A reflection in a polished floor moves, so some views do not."""
    agreed = (votes.floor < 0.1 * votes.lower) & ~obstacle
    cores = _interior(agreed & (votes.lower_views >= 2), 0.15)
    labels, count = ndimage.label(ndimage.binary_dilation(cores, EIGHT_WAYS, _cells(0.15)))
    walked_over = np.bincount(labels[walked], minlength=count + 1) > 0.25 * np.bincount(labels.ravel())
    drop = (labels > 0) & ~walked_over[labels]
    drop = ndimage.binary_propagation(drop, mask=agreed & ~walked)
    # Views differ about the very edge, and the doubt goes to the drop. What is unseen beyond is the rest of it.
    drop = ndimage.binary_dilation(drop, EIGHT_WAYS, 2, mask=(votes.lower > 0.3 * votes.floor) & ~obstacle)
    unseen = (votes.floor <= votes.lower) & ~obstacle & ~walked
    return ndimage.binary_dilation(drop, EIGHT_WAYS, _cells(DROP_SHADOW_M), mask=unseen)


def _gaps(free: Mask, blocked: Mask) -> Mask:
    """Unseen cells that have floor close by on both sides, along three lines of four.

    Two lines would also round off the corners of an unseen stairwell.
    """
    straight, slanted = _cells(WIDEST_GAP_M) | 1, _cells(WIDEST_GAP_M / np.sqrt(2)) | 1
    lines = np.ones((1, straight)), np.ones((straight, 1)), np.eye(slanted), np.eye(slanted)[::-1]
    bridges = np.zeros(free.shape, np.uint8)
    for line in lines:
        closed = cv2.morphologyEx(free.astype(np.uint8), cv2.MORPH_CLOSE, line.astype(np.uint8)) > 0
        gap = closed & ~free
        # A run that meets a wall or a drop joins nothing.
        middle = line.shape[0] // 2, line.shape[1] // 2
        along = np.pad(line, 1)[middle[0] : middle[0] + 3, middle[1] : middle[1] + 3] > 0
        bridges += gap & ~ndimage.binary_propagation(gap & blocked, along, mask=gap)
    return bridges >= 3


def _interior(mask: Mask, radius_m: float) -> Mask:
    return ndimage.minimum_filter(mask, 2 * _cells(radius_m) + 1)


def _stairs_up(top_m: NDArray[np.float32]) -> Mask:
    """Obstacles that climb from the floor at the slope of a staircase, no more than a step at a time."""
    bridged_m = ndimage.grey_closing(top_m, 3)
    stepped = (bridged_m > 0) & (ndimage.morphological_gradient(bridged_m, 3) < 0.27)
    labels, _ = ndimage.label(ndimage.binary_opening(stepped, EIGHT_WAYS))
    stairs = np.zeros(top_m.shape, bool)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        piece = labels[box] == label
        heights_m = bridged_m[box][piece]
        if len(heights_m) * CELL_M**2 < 0.4 or heights_m.min() > 0.25 or heights_m.max() < 0.45:
            continue
        plan = np.column_stack([np.argwhere(piece) * CELL_M, np.ones(len(heights_m))])
        plane = np.linalg.lstsq(plan, heights_m)[0]
        if 0.3 < np.hypot(*plane[:2]) < 1.1 and np.std(heights_m - plan @ plane) < 0.12:
            stairs[box] |= piece
    return stairs


def cropped(grid: Grid) -> Grid:
    """Down to what is known, with a border of unknown cells."""
    known, border = np.argwhere(grid.cells), _cells(0.5)
    if not len(known):
        return Grid(grid.origin_m, CELL_M, grid.cells[:1, :1].copy())
    low, high = known.min(axis=0), known.max(axis=0) + 1
    cells = np.pad(grid.cells[low[0] : high[0], low[1] : high[1]], border)
    return Grid(grid.origin_m + (low - border) * CELL_M, CELL_M, cells)
