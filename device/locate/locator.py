"""Where in a site a frame was taken. The answer depends on the site and the request alone."""

import math
from dataclasses import dataclass, replace

from device.geometry import Transform, wrap_angle
from device.locate.atlas import Atlas
from device.locate.backbone import Backbone
from device.locate.index import Echoes, Index
from device.locate.messages import Fix, FixRequest, FixResult, Guess
from device.locate.proof import marks, refutes
from device.locate.query import describe
from device.locate.regressor import hypotheses, keyframe_scores
from device.locate.search import Search
from device.locate.sight import Sight, look, roll_of
from device.locate.tuned import tuned_guesses
from device.locate.visual_map import VisualMap
from device.people.masks import masked_colour, masked_depth
from firmware_bridge.readings import CameraFrame

CORNERS = 700
CANDIDATES = 9  # keyframes tried in a search, for the regressor and again for the index
CANDIDATES_FOR_ROLL = 3
ROLLS_RAD = tuple(math.radians(degrees) for degrees in (28, -28, 56, -56, 90, -90, 180))
ROLL_SLACK_RAD = math.radians(15)
RIVAL_SHARE = 0.35  # of the best place's evidence
WIDEST_SIGMA_M = 0.17


@dataclass(frozen=True, slots=True)
class _Tried:
    search: Search
    proposals: tuple[Guess, ...] = ()
    echoes: Echoes | None = None

    @property
    def evidence(self) -> float:
        return self.search.evidence


class Locator:
    def __init__(self, visual: VisualMap) -> None:
        self._visual, self._atlas, self._backbone = visual, Atlas(visual.keyframes, visual.points), Backbone()
        self._index = Index(visual.keyframes, visual.points)
        self._tuned_network = Backbone(visual.tuned.model) if visual.tuned else None

    def locate(self, request: FixRequest) -> FixResult:
        frame = request.frame
        if frame.colour is None:
            return FixResult(frame.t_ns, ())
        colour, depth = masked_colour(frame.colour, request.masks), masked_depth(frame.depth, request.masks)
        return self.locate_sight(look(colour, depth, CORNERS), request)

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
        tried = self._search(sight, request, roll_rad, CANDIDATES)
        if request.up_in_camera is None and request.search:
            better_rad = self._true_roll(sight, request, tried.search)
            if better_rad is not None and abs(wrap_angle(better_rad - roll_rad)) > ROLL_SLACK_RAD:
                tried = max(tried, self._search(sight, request, better_rad, CANDIDATES), key=lambda one: one.evidence)
        return FixResult(request.frame.t_ns, self._passing(tried), tried.proposals)

    def _search(self, sight: Sight, request: FixRequest, roll_rad: float, most: int) -> _Tried:
        search = Search(describe(sight, roll_rad, self._visual.basis, request.up_in_camera), self._atlas)
        for guess in request.predicted:
            search.near(guess)
        tried = _Tried(search)
        if request.search:
            scores = keyframe_scores(self._visual.regressor, self._backbone.features(sight.pixels, roll_rad))
            echoes = self._index.echoes(search.query)
            search.among(scores, most)
            search.among(echoes.votes(len(scores)), most)
            search.above_and_below()
            tried = _Tried(search, hypotheses(scores, self._atlas.poses), echoes)
            if self._visual.tuned and self._tuned_network and search.evidence < self._visual.least_evidence:
                output = self._tuned_network.features(sight.pixels, roll_rad)
                for guess in tuned_guesses(self._visual.tuned, output, roll_rad):
                    search.near(guess)
        search.look_closer()
        return tried

    def _true_roll(self, sight: Sight, request: FixRequest, best: Search) -> float | None:
        """Without gravity, turn the image until something fits, and take the roll from that."""
        for roll_rad in ROLLS_RAD:
            if best.evidence >= self._visual.least_evidence:
                break
            best = max(
                best, self._search(sight, request, roll_rad, CANDIDATES_FOR_ROLL).search, key=lambda s: s.evidence
            )
        return roll_of(best.found[0].site_from_camera[2, :3]) if best.found else None

    def _passing(self, tried: _Tried) -> tuple[Fix, ...]:
        """The best place if it passes, with every rival that is not refuted: even a weak one casts doubt."""
        findings = tried.search.findings
        if not findings or tried.evidence < self._visual.least_evidence or findings[0].fix.sigma_m > WIDEST_SIGMA_M:
            return ()
        rivals = [finding for finding in findings if finding.fix.evidence >= RIVAL_SHARE * tried.evidence]
        left = [finding for finding in rivals if not any(refutes(other, finding) for other in rivals)] or rivals
        if left[0].fix.evidence < self._visual.least_evidence:
            left = rivals
        if len(left) == 1 and tried.echoes:
            return (replace(left[0].fix, marks=marks(left[0], tried.echoes)),)
        return tuple(finding.fix for finding in left)
