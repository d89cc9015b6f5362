"""What a view shows that tells one place from its look-alikes."""

import numpy as np

from device.geometry import invert
from device.locate.confirm import Finding
from device.locate.index import Echoes
from device.locate.matching import advantage
from device.locate.messages import Marks
from device.locate.query import firsts_of_spots

LEAST_CONTRAST, CONTRAST_RATIO = 7.0, 3.0  # in spots
SURVEYED_SHARE = 0.6  # of a block of the view
MARK_M = 0.5
# Tighter than a fix needs. The same bookcase in another room fits well, and only what stands around it does not.
MOST_HIDDEN, MOST_MISSING, GOOD_LIKENESS = 0.3, 0.25, 0.7
WITHOUT_DEPTH = 0.5


def refutes(one: Finding, other: Finding) -> bool:
    """Whether the view shows things of one place, such as a picture, where the other was surveyed and has none."""
    return _contrast(one, other) >= max(LEAST_CONTRAST, CONTRAST_RATIO * _contrast(other, one))


def marks(finding: Finding, echoes: Echoes) -> Marks:
    """The spots that fit this place better than anywhere else in the site, summed over each cube that they lie in."""
    inliers, agreement = finding.inliers, finding.agreement
    elsewhere = echoes.elsewhere(invert(finding.fix.site_from_camera))[inliers.rows]
    weights = np.minimum(finding.distinctness, advantage(inliers.likeness, elsewhere))
    weights *= min(agreement.likeness / GOOD_LIKENESS, 1.0) ** 2
    weights *= agreement.credit(MOST_MISSING, MOST_HIDDEN) ** 2 * (1.0 if finding.fix.depth_verified else WITHOUT_DEPTH)
    found: dict[tuple[int, ...], float] = {}
    for row in firsts_of_spots(inliers.corners, weights):
        cube = tuple(np.floor(inliers.points[row, :3] / MARK_M).astype(int).tolist())
        found[cube] = found.get(cube, 0.0) + float(weights[row])
    return {cube: weight for cube, weight in found.items() if weight > 0}


def _contrast(one: Finding, other: Finding) -> float:
    is_barren = other.agreement.surveyed.ravel() > SURVEYED_SHARE
    is_barren[other.blocks] = False
    firsts = firsts_of_spots(one.inliers.corners, one.distinctness)
    return float(one.distinctness[firsts] @ is_barren[one.blocks[firsts]])
