"""From a rough pose to a fix: gather matches around it, solve, test it against the site, and weigh the evidence."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array, Transform, invert
from device.locate.atlas import Atlas
from device.locate.matching import Matches, distinctness
from device.locate.messages import Fix
from device.locate.pnp import UP_COSINE
from device.locate.query import FEWEST_INLIERS, Query, firsts_of_spots
from device.locate.verify import Agreement, blocks_of, compare

FEWEST_SPOTS = 4.0
TESTABLE_SHARE = 0.1  # of the view, for the depth test to count
MOST_MISSING, MOST_HIDDEN = 0.35, 0.7  # of the surfaces that were compared: furniture comes and goes
SIGMA_FACTOR = 3.0  # matches share their errors, so the solver's own figure is too small
SIGMA_FLOOR_M, SIGMA_FLOOR_RAD = 0.03, 0.015
DOUBT_M, DOUBT_RAD = 0.25, 0.06  # over the evidence: a weak fix may rest on a few wrong matches


@dataclass(frozen=True, slots=True)
class Finding:
    """A fix, and what it rests on. The arrays have a row for each inlier."""

    fix: Fix
    inliers: Matches
    distinctness: Array
    blocks: NDArray[np.intp]
    agreement: Agreement


def confirm(query: Query, atlas: Atlas, camera_from_site: Transform, keyframe_count: int) -> Finding | None:
    """The fix near a rough pose, however weak its evidence, unless something rules it out."""
    keyframes = atlas.seen_from(invert(camera_from_site), query.view.optics, keyframe_count)
    if not keyframes:
        return None
    solution, inliers = query.settle(atlas.landmarks(keyframes), camera_from_site)
    camera_from_site, up = solution.camera_from_site, query.up_in_camera
    if len(inliers) < FEWEST_INLIERS or (up is not None and camera_from_site[:3, 2] @ up < UP_COSINE):
        return None
    # A tile's corner that resembles every other counts for nothing.
    weights = distinctness(query.corners, query.descriptors, inliers)
    if (spots := float(weights[firsts_of_spots(inliers.corners, weights)].sum())) < FEWEST_SPOTS:
        return None
    agreement = compare(query.view, [(atlas.view(k), camera_from_site @ atlas.poses[k]) for k in keyframes])
    evidence = spots * max(agreement.likeness, 0.0) ** 2 * agreement.credit(MOST_MISSING, MOST_HIDDEN)
    if evidence <= 0:
        return None
    fix = Fix(
        invert(camera_from_site),
        math.hypot(SIGMA_FLOOR_M, SIGMA_FACTOR * solution.sigma_m, DOUBT_M / evidence),
        math.hypot(SIGMA_FLOOR_RAD, SIGMA_FACTOR * solution.sigma_rad, DOUBT_RAD / evidence),
        len(inliers),
        depth_verified=agreement.agreeing >= TESTABLE_SHARE,
        evidence=evidence,
    )
    return Finding(fix, inliers, weights, blocks_of(inliers.corners, query.view), agreement)
