"""Closing loops. Looks propose, geometry confirms, neighbouring stills must concur, and drift must explain the gap."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree
from tqdm import tqdm

from calibration.mapping.chart import HALF_A_STOREY_M, Chart
from calibration.mapping.links import Closure, placed_by, recognise
from device.geometry import Array, Transform, invert, separation

LEAST_REVISIT_EVIDENCE = 25.0  # of its closures together
ASKED_EVERY = 2
REACH_M, REACH_SHARE = 4.0, 0.1  # of the way walked between: no drift is as bad as this
CONCURRING_STILLS, CONCURRING_M, CONCURRING_RAD = 12, 0.25, math.radians(4)
AHEAD_M, SAME_VIEW_M = 2.0, 1.6


@dataclass(slots=True)
class Revisit:
    """A run of closures that tell one story."""

    closures: list[Closure] = field(default_factory=list)

    @property
    def evidence(self) -> float:
        return sum(closure.evidence for closure in self.closures)

    @property
    def best(self) -> Closure:
        return max(self.closures, key=lambda closure: closure.evidence)


def find_revisits(chart: Chart) -> list[Revisit]:
    """By looks alone, the strongest first. Some are look-alikes."""
    stills, poses = chart.stills, chart.poses
    revisits: list[Revisit] = []
    recent: list[Revisit] = []
    asked = [still for still in range(len(stills)) if not stills.fixed[still] and still % ASKED_EVERY == 0]
    for still in tqdm(asked, "Looking for loops", unit="frame", disable=None, leave=False):
        recent = [one for one in recent if still - one.closures[-1].link.second <= CONCURRING_STILLS]
        for earlier in _alike(chart, still):
            if new := recognise(stills, poses, earlier, still):
                if (revisit := next((one for one in recent if _concur(chart, one.closures[-1], new)), None)) is None:
                    revisits.append(revisit := Revisit())
                    recent.append(revisit)
                revisit.closures.append(new)
    strong = [revisit for revisit in revisits if revisit.evidence >= LEAST_REVISIT_EVIDENCE]
    return sorted(strong, key=lambda revisit: -revisit.evidence)


def close_loops(chart: Chart, revisits: list[Revisit]) -> list[Revisit]:
    """Take those within one part, the strongest first, as each leaves less drift for a look-alike to hide in.

    Gives back the revisits that run between parts.
    """
    inside = [one for one in revisits if chart.parts[one.best.link.first] == chart.parts[one.best.link.second]]
    between = [one for one in revisits if chart.parts[one.best.link.first] != chart.parts[one.best.link.second]]
    while inside:
        tier = [one for one in inside if one.evidence >= inside[0].evidence / 3]
        inside = inside[len(tier) :]
        taken = [one for one in tier if chart.agrees(one.best.link) or chart.could_have_drifted(one.best.link)]
        if taken:
            chart.add([closure for revisit in taken for closure in revisit.closures])
    return between


def tighten(chart: Chart) -> list[Closure]:
    """Tie each still to the one from another pass that should show the same. Gives the closures that do not fit."""
    chart.settle()
    stills, poses, closures = chart.stills, chart.poses, []
    tied = {closure.link.second for closure in chart.closures}
    views = viewpoints(poses)
    tree, asked = KDTree(views), [k for k in range(len(stills)) if not stills.fixed[k] and k not in tied]
    for still in tqdm(asked, "Checking loops", unit="frame", disable=None, leave=False):
        near = np.array(tree.query_ball_point(views[still], SAME_VIEW_M))
        near = near[(near < still) & chart.is_another_pass(still, near) & (chart.parts[near] == chart.parts[still])]
        if len(near):
            earlier = int(near[np.linalg.norm(views[near] - views[still], axis=1).argmin()])
            if new := recognise(stills, poses, earlier, still):
                closures.append(new)
    chart.add([closure for closure in closures if chart.agrees(closure.link)])
    chart.settle()
    return [closure for closure in closures if not chart.agrees(closure.link)]


def viewpoints(poses: Array) -> Array:
    """Stills whose rows lie within SAME_VIEW_M of each other share much of their view."""
    return np.hstack([0.6 * poses[:, :3, 3], poses[:, :3, 3] * 0.4 + AHEAD_M * poses[:, :3, 2]]) * (1, 1, 2, 1, 1, 1)


def correction(closure: Closure, poses: Array) -> Transform:
    """The move that would take its second still to where the closure puts it."""
    return placed_by(closure.link, poses) @ invert(poses[closure.link.second])


def _alike(chart: Chart, still: int) -> Iterator[int]:
    """The earlier still that looks most like it in its own piece, and the best two places in other pieces."""
    stills, earlier = chart.stills, np.arange(still)
    likeness = stills.places[:still] @ stills.places[still]
    own = stills.pieces[:still] == stills.pieces[still]
    apart_m = np.linalg.norm(chart.poses[:still, :3, 3] - chart.poses[still, :3, 3], axis=1)
    in_reach = apart_m < REACH_M + REACH_SHARE * (chart.walked_m[still] - chart.walked_m[:still])
    in_reach &= np.abs(chart.poses[:still, 2, 3] - chart.poses[still, 2, 3]) < HALF_A_STOREY_M
    if (allowed := own & in_reach & chart.is_another_pass(still, earlier)).any():
        yield int(np.where(allowed, likeness, -1).argmax())
    allowed = ~own
    for _ in range(2):
        if allowed.any():
            yield (best := int(np.where(allowed, likeness, -1).argmax()))
            allowed &= chart.is_another_pass(best, earlier)


def _concur(chart: Chart, one: Closure, other: Closure) -> bool:
    expected = correction(one, chart.poses) @ chart.poses[other.link.second]
    metres, radians = separation(expected, placed_by(other.link, chart.poses))
    is_same_part = chart.parts[one.link.first] == chart.parts[other.link.first]
    is_same_piece = chart.stills.pieces[one.link.second] == chart.stills.pieces[other.link.second]
    return bool(is_same_part and is_same_piece and metres < CONCURRING_M and radians < CONCURRING_RAD)
