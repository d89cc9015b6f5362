"""Where in a site a frame was taken. The answer depends on the site and the request alone."""

import math

from device.geometry import Transform, wrap_angle
from device.locate.atlas import Atlas
from device.locate.backbone import Backbone
from device.locate.messages import Fix, FixRequest, FixResult, Guess
from device.locate.query import describe
from device.locate.regressor import hypotheses, keyframe_scores
from device.locate.search import Search
from device.locate.sight import Sight, look, roll_of
from device.locate.visual_map import VisualMap
from firmware_bridge.readings import CameraFrame

CORNERS = 700
CANDIDATES = 16  # keyframes tried in a search
CANDIDATES_FOR_ROLL = 4
ROLLS_RAD = tuple(math.radians(degrees) for degrees in (28, -28, 56, -56, 90, -90, 180))
ROLL_SLACK_RAD = math.radians(15)
RIVAL_SHARE = 0.35  # of the best place's evidence
WIDEST_SIGMA_M = 0.17


class Locator:
    def __init__(self, visual: VisualMap) -> None:
        self._visual, self._atlas, self._backbone = visual, Atlas(visual.keyframes, visual.points), Backbone()

    def locate(self, request: FixRequest) -> FixResult:
        frame = request.frame
        if frame.colour is None:
            return FixResult(frame.t_ns, ())
        return self.locate_sight(look(frame.colour, frame.depth, CORNERS), request)

    def sure_pose(self, frame: CameraFrame) -> Transform | None:
        """The `site_from_camera` of a frame taken by itself, if one place alone fits it."""
        fixes = self.locate(FixRequest(frame)).fixes
        return fixes[0].site_from_camera if len(fixes) == 1 else None

    def locate_sight(self, sight: Sight, request: FixRequest) -> FixResult:
        """As `locate`, for a caller that has looked at the frame already."""
        up = request.up_in_camera
        if up is None and request.predicted:
            up = request.predicted[0].site_from_camera[2, :3]
        roll_rad = 0.0 if up is None else roll_of(up)
        search, proposals = self._search(sight, request, roll_rad, CANDIDATES)
        if request.up_in_camera is None and request.search:
            better_rad = self._true_roll(sight, request, search)
            if better_rad is not None and abs(wrap_angle(better_rad - roll_rad)) > ROLL_SLACK_RAD:
                again = self._search(sight, request, better_rad, CANDIDATES)
                search, proposals = max((search, proposals), again, key=lambda tried: tried[0].evidence)
        return FixResult(request.frame.t_ns, self._passing(search.found), proposals)

    def _search(
        self, sight: Sight, request: FixRequest, roll_rad: float, most: int
    ) -> tuple[Search, tuple[Guess, ...]]:
        search = Search(describe(sight, roll_rad, self._visual.basis, request.up_in_camera), self._atlas)
        for guess in request.predicted:
            search.near(guess)
        proposals: tuple[Guess, ...] = ()
        if request.search:
            scores = keyframe_scores(self._visual.regressor, self._backbone.features(sight.pixels, roll_rad))
            search.among(scores, most)
            proposals = hypotheses(scores, self._atlas.poses)
        search.look_closer()
        return search, proposals

    def _true_roll(self, sight: Sight, request: FixRequest, best: Search) -> float | None:
        """Without gravity, turn the image until something fits, and take the roll from that."""
        for roll_rad in ROLLS_RAD:
            if best.evidence >= self._visual.least_evidence:
                break
            best = max(best, self._search(sight, request, roll_rad, CANDIDATES_FOR_ROLL)[0], key=lambda s: s.evidence)
        return roll_of(best.found[0].site_from_camera[2, :3]) if best.found else None

    def _passing(self, found: list[Fix]) -> tuple[Fix, ...]:
        """The best place if it passes, with every rival: even one too weak to pass by itself casts doubt."""
        if not found or found[0].evidence < self._visual.least_evidence or found[0].sigma_m > WIDEST_SIGMA_M:
            return ()
        return tuple(fix for fix in found if fix.evidence >= RIVAL_SHARE * found[0].evidence)
