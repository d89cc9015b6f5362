"""The places where the wearer may be, and the evidence for each.

Scores are log odds against being somewhere that no fix has shown. A view that several places explain favours none.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from device.fusion.placing import Placing
from device.geometry import separation
from device.locate.messages import Fix, Marks
from device.odometry.motion import Motion, Ride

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
ENOUGH_MARKS = 12.0  # a door and its sign, seen where the survey missed them, give a twin up to 8
ENOUGH_ON_ONE_THING, ELSEWHERE_MARKS = 20.0, 2.0  # and up to 15 from close by, with nothing else in view
AGAINST_A_RIDE = 5.0  # times that, to be believed at a height that a measured ride rules out
VOUCHED_SCORE = 4.0


def is_another_view(motion: Motion, view: Motion | None) -> bool:
    if view is None or motion.cuts != view.cuts or motion.last_ride != view.last_ride:
        return True
    metres, radians = separation(motion.odom_from_camera, view.odom_from_camera)
    return metres > NEW_VIEW_M or radians > NEW_VIEW_RAD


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
    # Those of its best fix in each view, since a match grows no stronger for being repeated from one spot.
    earlier_marks: Marks = field(default_factory=dict)
    view_marks: Marks = field(default_factory=dict)
    vouched: bool = False  # it follows from a position that was sure, by a measured ride or a small slip
    contradictions: int = 0  # results in a row that showed only other places
    doubt: float = 0.0  # their points, of which weak ones count for little

    @property
    def marks(self) -> Marks:
        earlier = self.earlier_marks
        return {**earlier, **{cube: max(weight, earlier.get(cube, 0.0)) for cube, weight in self.view_marks.items()}}

    @property
    def proof(self) -> float:
        """In multiples of what is enough."""
        marks = self.marks
        total = sum(marks.values())
        is_one_thing = total < ENOUGH_ON_ONE_THING and total - _most_on_one_thing(marks) < ELSEWHERE_MARKS
        return total / (ENOUGH_ON_ONE_THING if is_one_thing else ENOUGH_MARKS)

    @property
    def confirmed(self) -> bool:
        walked = self.fixes >= WITHOUT_DEPTH_FIXES and self.baseline_m >= WITHOUT_DEPTH_M
        return (walked or self.verified >= 2) and (self.vouched or self.proof >= 1)

    def count(self, fix: Fix, motion: Motion, view: int) -> None:
        if self.proof < AGAINST_A_RIDE:
            if view != self.last_view:
                self.earlier_marks, self.view_marks = self.marks, {}
            self.view_marks = max(self.view_marks, fix.marks, key=lambda marks: sum(marks.values()))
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
        self._ridden: tuple[Placing, Ride] | None = None  # from where, until the position is settled again
        self._doubtful_view = -1  # the latest that more than one place has fitted

    def is_new_view(self, motion: Motion) -> bool:
        return is_another_view(motion, self._view)

    def ride(self, motion: Motion, ride: Ride, rises_m: Callable[[Placing, Ride], list[float]]) -> None:
        """Each place gives way to those above and below it that the ride may have reached."""
        was_known = bool(self.ranked) and (self.settled or (self.ranked[0].vouched and not self.ranked[0].fixes))
        starts = [rival.placing.carried_to(motion) for rival in self.ranked[: 1 if was_known else None]]
        ends = [start.raised(rise_m) for start in starts for rise_m in rises_m(start, ride)][:MOST_RIVALS]
        vouched = was_known and len(ends) == 1 and ride.sigma_m < VAGUE_M
        self.ranked = [Rival(end, motion, motion, -1, VOUCHED_SCORE * vouched, vouched=vouched) for end in ends]
        self._ridden = (starts[0], ride) if was_known else None
        self.settled = False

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
        self._ridden = None if self.settled else self._ridden

    def _has_won(self, leader: Rival, *others: Rival) -> bool:
        # Light may favour the wrong one of two places that both fit a view, however long it is looked at.
        is_doubtful = self._doubtful_view == self._views and not (self._ridden and leader.vouched)
        if not self.settled and (is_doubtful or leader.contradictions):
            return False
        if self._ridden and not leader.vouched and leader.proof < AGAINST_A_RIDE:
            start, ride = self._ridden  # the floor that it reached may be a look-alike that was never surveyed
            if not ride.allows(leader.placing.mean[2] - start.carried_to(leader.placing.motion).mean[2]):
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
        leader = self.ranked[0].placing if self.ranked else shown[0]
        owners = self._match(shown)
        for rival in self.ranked:
            if not any(rival is owner for owner in owners.values()):
                self._missed(rival, shown, strength, worth)
        for index, (fix, seen) in enumerate(zip(fixes, shown, strict=True)):
            if index in owners:
                rival = owners[index]
                rival.placing = rival.placing.joined(seen, worth)
            elif fix.evidence >= OUTCLASSED_SHARE * max(other.evidence for other in fixes):
                has_slipped = self.settled and seen.near(leader, SAME_M, SAME_RAD)
                self.ranked.append(rival := Rival(seen, motion, motion, self._views, vouched=has_slipped))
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


def _most_on_one_thing(marks: Marks) -> float:
    """Within a column three cubes wide, which holds a door and its sign."""
    sums = (
        sum(weight for cube, weight in marks.items() if max(abs(cube[0] - x), abs(cube[1] - y)) <= 1)
        for x, y, _ in marks
    )
    return max(sums, default=0.0)


def _points(fix: Fix) -> float:
    return min(fix.evidence / EVIDENCE_PER_POINT, MOST_POINTS) * (1.0 if fix.depth_verified else 0.6)


def _placing(motion: Motion, fix: Fix) -> Placing:
    sigma_m, sigma_rad = math.hypot(fix.sigma_m, LEAST_SIGMA_M), math.hypot(fix.sigma_rad, LEAST_SIGMA_RAD)
    return Placing.seen(motion, fix.site_from_camera, sigma_m, sigma_rad)
