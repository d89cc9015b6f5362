"""From occupied voxels to objects."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from device.objects.kinds import Object
from device.objects.lattice import VOTER_M, in_reach, levels_over, voxels_under
from device.objects.network import Trained, forward, shipped
from device.objects.votes import CENTRE, FRONT, distinct, elected

TILE_M, MARGIN_M = 16.0, 2.4  # a tile at a time bounds the memory; the margin is about as far as a voter sees


def detect(points: NDArray[np.floating], network: Trained | None = None) -> list[Object]:
    """Surest first. Each point is x, y and a height above the floor, and they must be no more than a voxel apart."""
    points = points[in_reach(points)]
    if not len(points):
        return []
    corner = points[:, :2].min(axis=0)
    found: list[Object] = []
    for tile in product(*map(range, (np.ptp(points[:, :2], axis=0) // TILE_M).astype(int) + 1)):
        middle = corner + TILE_M * (np.array(tile) + 0.5)
        if len(near := points[(np.abs(points[:, :2] - middle) < TILE_M / 2 + MARGIN_M).all(axis=1)]):
            voters, votes = zip(*(_look(near, way, network or shipped()) for way in (1, -1)), strict=True)
            voted = elected(np.vstack(voters), np.vstack(votes))
            found += [one for one in voted if np.abs(one.position - middle).max() < (TILE_M + MARGIN_M) / 2]
    return distinct(found)


def _look(points: NDArray[np.floating], way: int, network: Trained) -> tuple[Array, Array]:
    """The voters' places and their votes. A second look, turned about and half a cell along, makes other mistakes."""
    shift_m = VOTER_M / 2 * (way < 0)
    levels = levels_over(voxels_under(points * (way, way, 1) + (shift_m, shift_m, 0)))
    votes = forward(network, levels)
    votes[:, CENTRE] *= way
    votes[:, FRONT] *= way
    return way * ((levels[1].cells[:, :2] + 0.5) * VOTER_M - shift_m), votes
