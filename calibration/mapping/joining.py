"""Joining walks that no odometry ties together.

Nothing limits how far apart they may be, so one stretch that looks the same proves little: two floors often share a
corridor. A join is tested wherever it would lay the two over each other, and against every other way of joining them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from calibration.mapping.chart import Chart
from calibration.mapping.links import placed_by, recognise
from calibration.mapping.loops import SAME_VIEW_M, Revisit, close_loops, correction, viewpoints
from device.geometry import Array, invert, separation

MOST_PROPOSALS, MOST_TESTS = 6, 60
SAME_JOIN_M, SAME_JOIN_RAD = 1.5, 0.2
TELLING_EVIDENCE = 12.0  # a still that its own neighbour recognises less well than this cannot testify
CONFIRMING_SHARE = 0.3  # of that evidence
LEAST_CONFIRMED, LEAST_SHARE, LEAST_SHARE_IF_CHANGED = 2, 0.6, 0.3
RIVAL_SHARE = 0.6


@dataclass(frozen=True, slots=True)
class _Join:
    revisit: Revisit
    poses: Array
    confirmed: int
    refuted: int

    @property
    def share(self) -> float:
        return self.confirmed / max(self.confirmed + self.refuted, 1)


def join_parts(chart: Chart, revisits: list[Revisit], has_changed: bool) -> None:
    """`has_changed` says that the building is known to differ from its fixed walks in places."""
    refused: set[tuple[frozenset[int], int]] = set()
    while revisits := close_loops(chart, revisits):
        # A pair is tried again once either has grown.
        untried = [one for one in revisits if _pair(chart, one) not in refused]
        if not untried:
            return
        # In the order walked, so that a later floor's true join is there to compete with its false ones.
        pair = min((_pair(chart, one) for one in untried), key=lambda pair: sorted(pair[0], reverse=True))
        is_old = any(chart.stills.fixed[first] for first in pair[0])
        proposals = [one for one in untried if _pair(chart, one) == pair]
        if join := _sure_join(chart, proposals, LEAST_SHARE_IF_CHANGED if has_changed and is_old else LEAST_SHARE):
            chart.poses = join.poses
            chart.add(join.revisit.closures)
            revisits = [one for one in revisits if one is not join.revisit]
        else:
            refused.add(pair)


def _pair(chart: Chart, revisit: Revisit) -> tuple[frozenset[int], int]:
    """The first stills of its two parts, and their size together."""
    members = [chart.parts == chart.parts[still] for still in (revisit.best.link.first, revisit.best.link.second)]
    return frozenset(int(own.argmax()) for own in members), int(np.sum(members))


def _sure_join(chart: Chart, proposals: list[Revisit], least_share: float) -> _Join | None:
    joins: list[_Join] = []
    for revisit in proposals:
        link = revisit.best.link
        gaps = (separation(placed_by(link, join.poses), join.poses[link.second]) for join in joins)
        if len(joins) < MOST_PROPOSALS and not any(m < SAME_JOIN_M and rad < SAME_JOIN_RAD for m, rad in gaps):
            joins.append(_tested(chart, revisit))
    passing = [join for join in joins if join.confirmed >= LEAST_CONFIRMED and join.share >= least_share]
    passing.sort(key=lambda join: -join.confirmed * join.share)
    merits = [join.confirmed * join.share for join in passing]
    return passing[0] if passing and sum(merits[1:2]) < RIVAL_SHARE * merits[0] else None


def _tested(chart: Chart, revisit: Revisit) -> _Join:
    stills, link, move = chart.stills, revisit.best.link, correction(revisit.best, chart.poses)
    staying, moving = (np.flatnonzero(chart.parts == chart.parts[still]) for still in (link.first, link.second))
    if moving[0] < staying[0]:  # fixed stills come first
        staying, moving, move = moving, staying, invert(move)
    poses = chart.poses.copy()
    poses[moving] = move @ poses[moving]
    views = viewpoints(poses)
    gaps, nearest = KDTree(views[staying]).query(views[moving])
    overlapping = np.flatnonzero(gaps < SAME_VIEW_M / 2)
    stride, confirmed, refuted = len(overlapping) // MOST_TESTS + 1, 0, 0
    for row in overlapping[::stride]:
        still, other = int(moving[row]), int(staying[nearest[row]])
        is_first = still == 0 or stills.pieces[still - 1] != stills.pieces[still]
        own = None if is_first else recognise(stills, poses, still - 1, still)
        if own and own.evidence >= TELLING_EVIDENCE:
            fix = recognise(stills, poses, other, still)
            is_there = fix and separation(fix.site_from_camera, poses[still])[0] < SAME_JOIN_M
            if fix and is_there and fix.evidence >= CONFIRMING_SHARE * own.evidence:
                confirmed += stride
            else:
                refuted += stride
    return _Join(revisit, poses, confirmed, refuted)
