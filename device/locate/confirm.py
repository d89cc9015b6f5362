"""From a rough pose to a fix: gather matches around it, solve, test it against the site, and weigh the evidence."""

import math

from device.geometry import Transform, invert
from device.locate.atlas import Atlas
from device.locate.messages import Fix
from device.locate.pnp import UP_COSINE
from device.locate.query import FEWEST_INLIERS, Query
from device.locate.verify import Agreement, compare

FEWEST_SPOTS = 4.0
TESTABLE_SHARE = 0.1  # of the view, for the depth test to count
MOST_MISSING, MOST_HIDDEN = 0.35, 0.7  # of the surfaces that were compared
SIGMA_FACTOR = 3.0  # matches share their errors, so the solver's own figure is too small
SIGMA_FLOOR_M, SIGMA_FLOOR_RAD = 0.03, 0.015
DOUBT_M, DOUBT_RAD = 0.25, 0.06  # over the evidence: a weak fix may rest on a few wrong matches


def confirm(query: Query, atlas: Atlas, camera_from_site: Transform, keyframe_count: int) -> Fix | None:
    """The fix near a rough pose, however weak its evidence, unless something rules it out."""
    keyframes = atlas.seen_from(invert(camera_from_site), query.view.optics, keyframe_count)
    if not keyframes:
        return None
    solution, inliers = query.settle(atlas.landmarks(keyframes), camera_from_site)
    camera_from_site, up = solution.camera_from_site, query.up_in_camera
    if len(inliers) < FEWEST_INLIERS or (up is not None and camera_from_site[:3, 2] @ up < UP_COSINE):
        return None
    if (spots := query.distinct_spots(inliers)) < FEWEST_SPOTS:
        return None
    agreement = compare(query.view, [(atlas.view(k), camera_from_site @ atlas.poses[k]) for k in keyframes])
    evidence = spots * max(agreement.likeness, 0.0) ** 2 * _depth_credit(agreement)
    if evidence <= 0:
        return None
    return Fix(
        invert(camera_from_site),
        math.hypot(SIGMA_FLOOR_M, SIGMA_FACTOR * solution.sigma_m, DOUBT_M / evidence),
        math.hypot(SIGMA_FLOOR_RAD, SIGMA_FACTOR * solution.sigma_rad, DOUBT_RAD / evidence),
        len(inliers),
        depth_verified=agreement.agreeing >= TESTABLE_SHARE,
        evidence=evidence,
    )


def _depth_credit(agreement: Agreement) -> float:
    """From 1, for depth that fits or is absent, to 0. Furniture comes and goes, so some misfit is only marked down."""
    missing = agreement.missing / (agreement.agreeing + agreement.missing + 0.02)
    hidden = agreement.hidden / (agreement.agreeing + agreement.hidden + 0.02)
    return max(0.0, 1 - missing / MOST_MISSING) * max(0.0, 1 - (hidden / MOST_HIDDEN) ** 2)
