"""A frame made ready for matching, and the steps from its matches to a pose."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array, Transform, invert, separation
from device.locate.descriptors import histograms, shorten
from device.locate.matching import Landmarks, Matches, match_anywhere, match_near
from device.locate.pnp import mark_agreeing, sample_consensus
from device.locate.refine import Solution, refine
from device.locate.sight import Sight, View

FEWEST_SEEDS = 6
ROUNDS = 1000
SPOT_RAD = 0.03
WINDOW_M, WINDOW_RAD = 0.04, 0.015  # around where the pose puts each point
SETTLED_M = 0.03
SETTLING_ROUNDS = 4
FEWEST_INLIERS = 10


@dataclass(frozen=True, slots=True)
class Query:
    corners: Array  # sorted by x
    descriptors: NDArray[np.float32]
    view: View
    up_in_camera: Array | None

    def match_anywhere(self, landmarks: Landmarks) -> Matches:
        return match_anywhere(self.corners, self.descriptors, landmarks)

    def match_near(
        self, landmarks: Landmarks, camera_from_site: Transform, reach_m: float, reach_rad: float
    ) -> Matches:
        return match_near(self.corners, self.descriptors, landmarks, camera_from_site, reach_m, reach_rad)

    def rough_pose(self, matches: Matches) -> Transform | None:
        """The `camera_from_site` that most of the matches agree with."""
        pose, count = sample_consensus(matches.corners, matches.points, self.up_in_camera, ROUNDS)
        if count < FEWEST_SEEDS:
            return None
        seeds = matches[agreeing(matches, pose)]
        return refine(seeds.corners, seeds.points, pose).camera_from_site

    def settle(self, landmarks: Landmarks, camera_from_site: Transform) -> tuple[Solution, Matches]:
        """Match and solve until the pose stops moving. The matches that come back are the inliers."""
        for _ in range(SETTLING_ROUNDS):
            matches = self.match_near(landmarks, camera_from_site, WINDOW_M, WINDOW_RAD)
            solution = refine(matches.corners, matches.points, camera_from_site)
            moved_m, _ = separation(invert(camera_from_site), invert(solution.camera_from_site))
            camera_from_site = solution.camera_from_site
            if moved_m < SETTLED_M or solution.inliers.sum() < FEWEST_INLIERS:
                break
        return solution, matches[solution.inliers]


def describe(sight: Sight, roll_rad: float, basis: NDArray[np.float32], up_in_camera: Array | None = None) -> Query:
    order = np.argsort(sight.corners[:, 0], kind="stable")
    descriptors = shorten(histograms(sight.levels, roll_rad), basis)
    return Query(sight.corners[order], descriptors[order], sight.view, up_in_camera)


def firsts_of_spots(corners: Array, weights: Array) -> NDArray[np.intp]:
    """The weightiest corner in each small patch of the image, so that one mark found at three scales counts once."""
    order = np.argsort(-weights, kind="stable")
    return order[np.unique(np.floor(corners[order, :2] / SPOT_RAD) @ (1, 4096), return_index=True)[1]]


def agreeing(matches: Matches, camera_from_site: Transform) -> NDArray[np.bool_]:
    marks = np.empty(len(matches), bool)
    mark_agreeing(matches.corners, matches.points, camera_from_site, marks)
    return marks
