"""Joining walks that no odometry ties together.

Nothing limits how far apart they may be, and floors often share their plan, doors and notices, so much that agrees
proves little. What tells is the view that fits in shape and then shows another picture. A join is searched for those
wherever it would lay one walk over the other, and must have no rival.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from calibration.mapping.chart import Chart
from calibration.mapping.graph import Indices
from calibration.mapping.links import overlay
from calibration.mapping.loops import SAME_VIEW_M, Revisit, close_loops, correction, viewpoints
from calibration.mapping.stills import Stills
from device.geometry import Array, invert, separation

MOST_PROPOSALS, MOST_TESTS = 16, 240
SAME_JOIN_M, SAME_JOIN_RAD = 1.5, 0.2
TELLING_EVIDENCE = 12.0  # a still that its own neighbour recognises less well than this cannot testify
REFUTING_SHARE = 0.7  # of its likeness to that neighbour
# What each still says of a join. A door or a chair may have moved, and blur leaves some unrecognised.
CONFIRMS, IS_UNRECOGNISED, REFUTES = 1, -1, -10
HOPELESS, LEAST_SCORE = -50, 2
RIVAL_SHARE, RIVAL_SCORE = 0.7, 15


@dataclass(frozen=True, slots=True)
class _Join:
    revisit: Revisit
    poses: Array
    score: int


def join_parts(chart: Chart, revisits: list[Revisit], has_changed: bool) -> None:
    """`has_changed` says that the building differs from its fixed walks, except where a new walk begins."""
    refused: set[tuple[int, int, int]] = set()
    while revisits := close_loops(chart, revisits):
        _, firsts, sizes = np.unique(chart.parts, return_index=True, return_counts=True)
        by_pair: dict[tuple[int, int, int], list[Revisit]] = {}
        for revisit in revisits:
            parts = chart.parts[[revisit.best.link.first, revisit.best.link.second]]
            # With their size, so that a pair is tried again once either has grown.
            by_pair.setdefault((firsts[parts].max(), firsts[parts].min(), sizes[parts].sum()), []).append(revisit)
        # In the order walked, so that a later floor's true join is there to compete with its false ones.
        if (pair := min(by_pair.keys() - refused, default=None)) is None:
            return
        if join := _sure_join(chart, by_pair[pair], has_changed and chart.stills.fixed[pair[1]]):
            chart.poses = join.poses
            chart.add(join.revisit.closures)
            revisits = [one for one in revisits if one is not join.revisit]
        else:
            refused.add(pair)


def _sure_join(chart: Chart, proposals: list[Revisit], has_changed: bool) -> _Join | None:
    joins: list[_Join] = []
    for revisit in proposals:
        link = revisit.best.link
        gaps = (separation(invert(j.poses[link.first]) @ j.poses[link.second], link.first_from_second) for j in joins)
        if len(joins) < MOST_PROPOSALS and not any(m < SAME_JOIN_M and rad < SAME_JOIN_RAD for m, rad in gaps):
            joins.append(_tested(chart, revisit, has_changed))
    best, *others = sorted(joins, key=lambda join: -join.score)
    # Scores after a change all count the same stretch. Otherwise a false join may simply overlap more than the true.
    bar = RIVAL_SHARE * best.score if has_changed else min(RIVAL_SHARE * best.score, RIVAL_SCORE)
    return best if best.score >= LEAST_SCORE and all(other.score < bar for other in others) else None


def _tested(chart: Chart, revisit: Revisit, has_changed: bool) -> _Join:
    link, move = revisit.best.link, correction(revisit.best, chart.poses)
    staying, moving = (np.flatnonzero(chart.parts == chart.parts[still]) for still in (link.first, link.second))
    if moving[0] < staying[0]:  # fixed stills come first
        staying, moving, move = moving, staying, invert(move)
    poses = chart.poses.copy()
    poses[moving] = move @ poses[moving]
    views = viewpoints(poses)
    gaps, nearest = KDTree(views[staying]).query(views[moving])
    pairs = np.column_stack([staying[nearest], moving])[gaps < SAME_VIEW_M / 2]
    if not has_changed:
        pairs = np.random.default_rng(0).permutation(pairs)
    totals = [0]
    for vote in _votes(chart.stills, poses, pairs[:MOST_TESTS]):
        totals.append(totals[-1] + vote)
        if totals[-1] < HOPELESS:
            break
    return _Join(revisit, poses, max(totals) if has_changed else totals[-1])


def _votes(stills: Stills, poses: Array, pairs: Indices) -> Iterator[int]:
    for other, still in pairs.tolist():
        is_first = stills.pieces[still - 1] != stills.pieces[still]
        own = None if is_first else overlay(stills, poses, still - 1, still, SAME_JOIN_M)
        if own and own.fix.evidence >= TELLING_EVIDENCE:
            if (found := overlay(stills, poses, other, still, SAME_JOIN_M)) is None:
                yield IS_UNRECOGNISED
            else:
                yield REFUTES if found.agreement.likeness < REFUTING_SHARE * own.agreement.likeness else CONFIRMS
