"""The places that nobody could be guided to."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from device.grid import Cell
from device.site.model import Floor, Site

BODY_RADIUS_M = 0.25
ARRIVAL_M = 1.0


def unreachable_places(site: Site) -> list[str]:
    """The places over a metre from their floor's largest stretch of ground that is wide enough to walk."""
    names = []
    for floor in site.floors:
        if places := [place for place in site.places if place.floor == floor.name]:
            reached = _within_reach(floor)
            names += [place.name for place in places if not floor.grid.sample(reached, (place.x_m, place.y_m))]
    return names


def _within_reach(floor: Floor) -> NDArray[np.bool_]:
    cells, cell_m = floor.grid.cells, floor.grid.cell_m
    labels, count = ndimage.label(ndimage.distance_transform_edt(cells == Cell.FREE) * cell_m >= BODY_RADIUS_M)
    if not count:
        return np.zeros(cells.shape, bool)
    main = labels == np.argmax(np.bincount(labels.ravel())[1:]) + 1
    # Around walls, not through them; a place that is marked on a door or a desk is reached from beside it.
    beside = ndimage.binary_dilation(main, iterations=round(ARRIVAL_M / cell_m / 2), mask=cells == Cell.FREE)
    return ndimage.binary_dilation(beside, iterations=round(ARRIVAL_M / cell_m / 2))
