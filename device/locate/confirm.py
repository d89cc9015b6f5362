"""From a rough pose to a fix: gather matches around it, solve, test it against the site, and judge the evidence."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array, Transform, invert
from device.locate.atlas import Atlas
from device.locate.descriptors import histograms, shorten
from device.locate.matching import Landmarks, Matches, match_near
from device.locate.messages import Fix
from device.locate.pnp import UP_COSINE
from device.locate.refine import Solution, refine
from device.locate.sight import Sight, View
from device.locate.verify import Agreement, compare

KEYFRAMES = 6
SPOT_RAD = 0.03
LOG = []

@dataclass(frozen=True, slots=True)
class Query:
    """A frame's corners, sorted by x, with their descriptors."""

    corners: Array
    descriptors: NDArray[np.float32]
    view: View
    up_in_camera: Array | None


def describe(sight: Sight, roll_rad: float, basis: NDArray[np.float32], up_in_camera: Array | None = None) -> Query:
    order = np.argsort(sight.corners[:, 0], kind="stable")
    return Query(sight.corners[order], shorten(histograms(sight.levels, roll_rad), basis)[order], sight.view, up_in_camera)


def settle(query: Query, landmarks: Landmarks, camera_from_site: Transform) -> tuple[Solution, Matches]:
    """Match and solve twice, in a narrowing window. The matches that come back are the inliers."""
    for reach_m, reach_rad in ((0.04, 0.025), (0.02, 0.015)):
        matches = match_near(query.corners, query.descriptors, landmarks, camera_from_site, reach_m, reach_rad)
        solution = refine(matches.corners, matches.points, camera_from_site)
        camera_from_site = solution.camera_from_site
    return solution, matches[solution.inliers]


def spots(corners: Array) -> int:
    """How many separate patches of the image hold a corner: one mark, found at three scales, is one piece of evidence."""
    return len(np.unique(np.floor(corners[:, :2] / SPOT_RAD) @ (1, 4096)))


def confirm(query: Query, atlas: Atlas, camera_from_site: Transform, seed: int) -> Fix | None:
    keyframes = atlas.seen_from(invert(camera_from_site), query.view.optics, KEYFRAMES)
    if not keyframes:
        return None
    solution, inliers = settle(query, atlas.landmarks(keyframes), camera_from_site)
    camera_from_site = solution.camera_from_site
    if query.up_in_camera is not None and camera_from_site[:3, 2] @ query.up_in_camera < UP_COSINE:
        return None
    count = spots(inliers.corners)
    if count < 8:
        return None
    agreement = compare(query.view, [(atlas.view(k), camera_from_site @ atlas.poses[k]) for k in keyframes])
    LOG.append((invert(camera_from_site), seed, count, spots(query.corners), solution.sigma_m, solution.sigma_rad, agreement))
    if count < 20 or agreement.likeness < 0.5 or agreement.missing > 0.25 * agreement.agreeing + 0.01:
        return None
    sigma_m, sigma_rad = math.hypot(0.03, 3 * solution.sigma_m), math.hypot(0.008, 3 * solution.sigma_rad)
    if sigma_m > 0.2:
        return None
    return Fix(invert(camera_from_site), sigma_m, sigma_rad, count, bool(agreement.agreeing > 0.1))
