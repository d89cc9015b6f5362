"""From the cells where the floor is missing to whole drops."""

import cv2
import numpy as np
from numpy.typing import NDArray

from device.grid import Cell

Mask = NDArray[np.bool_]

FREE, DROP, BLANK = int(Cell.FREE), int(Cell.DROP), 255  # a blank has long been in view and never shown floor
LEAST_CELLS, BROAD_CELLS, EDGE_WEIGHT, SHALLOW_WEIGHT = 12, 240, 8, 20
SHALLOW_M = 0.3
SPREAD_CELLS, RIM_CELLS, BEYOND_CELLS, STREAK_CELLS = 26, 6, 6, 3
NARROWEST_VOID = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (15, 15))


def shape_drops(cells: NDArray[np.uint8], levels_m: NDArray[np.float32], is_blank_polish: bool = False) -> None:
    """Discard specks and glints, then let each drop take in the blank beside it, where its bottom is out of range.

    The wearer is about the middle of `cells`. Blank that lies beyond a drop is no part of it, nor is a streak between
    two stretches of floor. Where blank is known to be polish, a drop takes in only a rim.
    """
    left, top, width, height = cv2.boundingRect((cells == DROP).view(np.uint8))
    window = np.s_[
        max(top - SPREAD_CELLS, 0) : top + height + SPREAD_CELLS,
        max(left - SPREAD_CELLS, 0) : left + width + SPREAD_CELLS,
    ]
    offsets = np.arange(len(cells)) - len(cells) / 2
    ranges = np.hypot(offsets[window[0], None], offsets[window[1]])
    cells, levels_m = cells[window], levels_m[window]
    marked = cells == DROP
    open_ground = marked | (cells == BLANK)
    cells[marked] = Cell.UNKNOWN
    dense = marked & (cv2.boxFilter(marked.view(np.uint8), -1, (7, 7), normalize=False) >= LEAST_CELLS)
    # A lamp's image is a small island of deep readings in a blank patch. A drop is broad, or is joined to this floor:
    # at its edge, or by a surface that comes up to it.
    weights = np.where(levels_m > -SHALLOW_M, SHALLOW_WEIGHT, np.where(_grown(cells == FREE, 2), EDGE_WEIGHT, 1))
    drops = _regions_holding(dense, weights, BROAD_CELLS)
    if drops.any():
        is_broad = cv2.morphologyEx((cells != FREE).view(np.uint8), cv2.MORPH_OPEN, NARROWEST_VOID) > 0
        open_ground &= (ranges <= ranges[drops].max() + BEYOND_CELLS) & (is_broad | _grown(drops, STREAK_CELLS))
        reach = RIM_CELLS if is_blank_polish else SPREAD_CELLS
        cells[_regions_holding(open_ground, drops, 1) & _grown(drops, reach)] = DROP


def _grown(mask: Mask, reach: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8)) > 0


def _regions_holding(mask: Mask, weights: NDArray, least: float) -> Mask:
    """The connected parts of `mask` over which `weights` add up to at least this."""
    count, regions = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    enough = np.bincount(regions[mask], weights[mask], count) >= least
    return enough.take(np.asarray(regions, np.int32))
