"""The places where the wearer may be, and the evidence for each.

Scores are log odds against being somewhere that no fix has shown. A view that several places explain favours none.
"""

import math
from dataclasses import dataclass

from device.fusion.placing import Placing
from device.geometry import separation
from device.locate.messages import Fix
from device.odometry.motion import Motion

MOST_RIVALS = 6
WINNING_MARGIN, HIGHEST_SCORE = 3.0, 8.0  # the ceiling is the chance of having been carried off
EVIDENCE_PER_POINT, MOST_POINTS = 7.5, 2.0
OUTCLASSED_SHARE = 0.5  # of the best fix's evidence, below which another starts no rival
MOST_DOUBT = 2.5
NEW_VIEW_M, NEW_VIEW_RAD = 0.6, 0.4
REPEAT_WORTH = (1.0, 0.6, 0.4, 0.25)  # of each further look from one spot
GATE, SLACK_M, SLACK_RAD = 16.0, 0.06, 0.02
LEAST_SIGMA_M, LEAST_SIGMA_RAD = 0.02, 0.004  # the survey's own error
SAME_M, SAME_RAD = 0.5, 0.15  # nearer than this, two guesses give the wearer the same turns
VAGUE_M = 1.0  # beyond which a guess would take a look-alike neighbour for its own
PATIENCE = 4  # looks from one spot that may miss a place which fitted there
WITHOUT_DEPTH_FIXES, WITHOUT_DEPTH_M = 4, 1.5


@dataclass(slots=True)
class Rival:
    placing: Placing
    first_seen: Motion
    last_seen: Motion
    last_view: int
    score: float = 0.0
    fixes: int = 0
    verified: int = 0
    baseline_m: float = 0.0
    # The points of its best fix in each view, since a match grows no stronger for being repeated from one spot.
    earlier_points: float = 0.0
    view_points: float = 0.0
    contradictions: int = 0  # results in a row that showed only other places
    doubt: float = 0.0  # their points, of which weak ones count for little

    @property
    def confirmed(self) -> bool:
        walked = self.fixes >= WITHOUT_DEPTH_FIXES and self.baseline_m >= WITHOUT_DEPTH_M
        return (walked or self.verified >= 2) and self.earlier_points + self.view_points >= MOST_POINTS

    def count(self, fix: Fix, motion: Motion, view: int) -> None:
        if view != self.last_view:
            self.earlier_points, self.view_points = self.earlier_points + self.view_points, 0.0
        self.view_points = max(self.view_points, _points(fix))
        self.fixes, self.verified = self.fixes + 1, self.verified + fix.depth_verified
        self.baseline_m = max(self.baseline_m, math.dist(motion.position, self.first_seen.position))
        self.last_seen, self.last_view, self.contradictions, self.doubt = motion, view, 0, 0.0

    def is_questioned(self, motion: Motion) -> bool:
        return self.doubt >= 1 or motion.cuts > self.last_seen.cuts


class Rivals:
    def __init__(self) -> None:
        self.ranked: list[Rival] = []
        self.settled = False  # one is confirmed, and no other is close behind
        self._view: Motion | None = None
        self._views = self._repeats = 0
        self._doubtful_view = -1  # the latest that more than one place has fitted

    def is_new_view(self, motion: Motion) -> bool:
        if self._view is None or motion.cuts != self._view.cuts:
            return True
        metres, radians = separation(motion.odom_from_camera, self._view.odom_from_camera)
        return metres > NEW_VIEW_M or radians > NEW_VIEW_RAD

    def add(self, motion: Motion, fixes: tuple[Fix, ...]) -> None:
        for index, rival in enumerate(self.ranked):
            rival.placing = rival.placing.carried_to(motion)
            rival.doubt += MOST_DOUBT * (motion.cuts > rival.last_seen.cuts)
            if rival.placing.sigma_m > VAGUE_M:
                self.ranked[index] = Rival(rival.placing, motion, motion, rival.last_view, min(rival.score, 1.0))
        if fixes:
            self._weigh(motion, fixes)
        self.ranked.sort(key=lambda rival: -rival.score)
        excess = max(self.ranked[0].score - HIGHEST_SCORE, 0.0) if self.ranked else 0.0
        for rival in self.ranked:
            rival.score -= excess
        self.ranked = [rival for rival in self.ranked if rival.score > -1][:MOST_RIVALS]
        self.settled = bool(self.ranked) and self._has_won(*self.ranked)

    def _has_won(self, leader: Rival, *others: Rival) -> bool:
        # Light may favour the wrong one of two places that both fit a view, however long it is looked at.
        if not self.settled and (self._doubtful_view == self._views or leader.contradictions):
            return False
        elsewhere = [other.score for other in others if not leader.placing.near(other.placing, SAME_M, SAME_RAD)]
        is_ahead = leader.score >= max([0.0, *elsewhere]) + WINNING_MARGIN
        return leader.confirmed and leader.doubt < MOST_DOUBT and is_ahead

    def _weigh(self, motion: Motion, fixes: tuple[Fix, ...]) -> None:
        self._repeats += 1
        if self.is_new_view(motion):
            self._view, self._views, self._repeats = motion, self._views + 1, 0
        worth = REPEAT_WORTH[min(self._repeats, len(REPEAT_WORTH) - 1)]
        strength = max(_points(fix) for fix in fixes)
        shown = [_placing(motion, fix) for fix in fixes]
        owners = self._match(shown)
        for rival in self.ranked:
            if not any(rival is owner for owner in owners.values()):
                self._missed(rival, shown, strength, worth)
        for index, (fix, seen) in enumerate(zip(fixes, shown, strict=True)):
            if index in owners:
                rival = owners[index]
                rival.placing = rival.placing.joined(seen, worth)
            elif fix.evidence >= OUTCLASSED_SHARE * max(other.evidence for other in fixes):
                self.ranked.append(rival := Rival(seen, motion, motion, self._views))
            else:
                continue
            rival.score += worth * strength
            rival.count(fix, motion, self._views)
            if not seen.near(shown[0], SAME_M, SAME_RAD):
                self._doubtful_view = self._views

    def _match(self, shown: list[Placing]) -> dict[int, Rival]:
        """Give each fix to the best rival that it fits. A lesser one that fits it too is the same place, and goes."""
        owners: dict[int, Rival] = {}
        kept = []
        for rival in self.ranked:
            misfit, index = min(
                (rival.placing.disagreement(seen, SLACK_M, SLACK_RAD), i) for i, seen in enumerate(shown)
            )
            if misfit > GATE or owners.setdefault(index, rival) is rival:
                kept.append(rival)
        self.ranked = kept
        return owners

    def _missed(self, rival: Rival, shown: list[Placing], strength: float, worth: float) -> None:
        if any(rival.placing.near(seen, SAME_M, SAME_RAD) for seen in shown):
            rival.score -= strength
            return
        rival.contradictions, rival.doubt = rival.contradictions + 1, rival.doubt + strength**2 / MOST_POINTS
        fitted_here = rival.last_view == self._views
        if fitted_here and rival.contradictions < PATIENCE:
            rival.score += worth * strength
        else:
            rival.score -= strength * (rival.contradictions - 1) / 2


def _points(fix: Fix) -> float:
    return min(fix.evidence / EVIDENCE_PER_POINT, MOST_POINTS) * (1.0 if fix.depth_verified else 0.6)


def _placing(motion: Motion, fix: Fix) -> Placing:
    sigma_m, sigma_rad = math.hypot(fix.sigma_m, LEAST_SIGMA_M), math.hypot(fix.sigma_rad, LEAST_SIGMA_RAD)
    return Placing.seen(motion, fix.site_from_camera, sigma_m, sigma_rad)
