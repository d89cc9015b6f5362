"""Where in a site a frame was taken. A pure function of the site and the request."""

import math
from collections.abc import Iterator

import numpy as np

from device.geometry import Transform, invert, separation
from device.locate.atlas import Atlas
from device.locate.backbone import Backbone
from device.locate.confirm import Query, confirm, describe
from device.locate.matching import Matches, match_anywhere, match_near
from device.locate.messages import Fix, FixRequest, FixResult, Guess
from device.locate.pnp import mark_agreeing, sample_consensus
from device.locate.refine import refine
from device.locate.regressor import hypotheses, keyframe_scores
from device.locate.sight import Sight, look, roll_of
from device.locate.visual_map import VisualMap

CORNERS = 800
CANDIDATES = 20
FEWEST_SEEDS = 7
ROUNDS = 1500
SAME_M, SAME_RAD = 0.3, math.radians(10)
ROLLS_RAD = tuple(math.radians(degrees) for degrees in (0, 25, -25, 50, -50, 90, -90, 180))


class Locator:
    def __init__(self, visual: VisualMap) -> None:
        self._visual, self._atlas, self._backbone = visual, Atlas(visual.keyframes, visual.points), Backbone()

    def locate(self, request: FixRequest) -> FixResult:
        frame, up = request.frame, request.up_in_camera
        if frame.colour is None:
            return FixResult(frame.t_ns, ())
        sight = look(frame.colour, frame.depth, CORNERS)
        fixes: list[Fix] = []
        proposals: tuple[Guess, ...] = ()
        if up is not None:
            rolls = [roll_of(up)]
        elif request.predicted:
            rolls = [roll_of(request.predicted[0].site_from_camera[2, :3])]
        else:
            rolls = list(ROLLS_RAD)
        for roll_rad in rolls:
            query = describe(sight, roll_rad, self._visual.points.basis, up)
            for guess in request.predicted:
                self._try(query, self._matches_near(query, guess), fixes)
            if request.search:
                scores = keyframe_scores(self._visual.regressor, self._backbone.features(sight.pixels, roll_rad))
                proposals = hypotheses(scores, self._atlas.poses)
                for keyframe in np.argsort(-scores, kind="stable")[:CANDIDATES].tolist():
                    self._try(query, match_anywhere(query.corners, query.descriptors, self._atlas.landmarks_of(keyframe)), fixes)
            if fixes:
                break
        return FixResult(frame.t_ns, tuple(sorted(fixes, key=lambda fix: -fix.inliers)), proposals)

    def _matches_near(self, query: Query, guess: Guess) -> Matches:
        keyframes = self._atlas.seen_from(guess.site_from_camera, query.view.optics, 4)
        reach_m, reach_rad = 0.2 + 2.5 * guess.sigma_m, 0.05 + 2.5 * guess.sigma_rad
        landmarks = self._atlas.landmarks(keyframes)
        return match_near(query.corners, query.descriptors, landmarks, invert(guess.site_from_camera), reach_m, reach_rad)

    def _try(self, query: Query, matches: Matches, fixes: list[Fix]) -> None:
        for fix in fixes:
            matches = matches[~_agreeing(matches, invert(fix.site_from_camera))]
        camera_from_site, count = sample_consensus(matches.corners, matches.points, query.up_in_camera, ROUNDS)
        if count < FEWEST_SEEDS:
            return
        seeds = matches[_agreeing(matches, camera_from_site)]
        camera_from_site = refine(seeds.corners, seeds.points, camera_from_site).camera_from_site
        if any(_same(invert(camera_from_site), fix.site_from_camera) for fix in fixes):
            return
        found = confirm(query, self._atlas, camera_from_site, count)
        if found and not any(_same(found.site_from_camera, fix.site_from_camera) for fix in fixes):
            fixes.append(found)


def _agreeing(matches: Matches, camera_from_site: Transform):
    agreeing = np.empty(len(matches), bool)
    mark_agreeing(matches.corners, matches.points, camera_from_site, agreeing)
    return agreeing


def _same(one: Transform, other: Transform) -> bool:
    metres, radians = separation(one, other)
    return metres < SAME_M and radians < SAME_RAD
