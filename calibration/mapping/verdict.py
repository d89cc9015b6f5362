"""What to walk again, by its time in the walk."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from calibration.mapping.chart import Chart
from calibration.mapping.links import Closure
from calibration.mapping.walk import Walk

LEAST_LOST_STILLS = 5  # fewer leave no gap that the frames around them do not cover
LONGEST_BLIND_M = 3.0
LONGEST_OPEN_END_M, LONGEST_LOOP_M = 40.0, 150.0
SHORTEST_LOOP_M = 10.0  # a turn on the spot sees the same things twice, and says nothing of drift
CLASHING_EVIDENCE, LEAST_CLASHES, CLASHES_APART = 15.0, 3, 6

LOST = "could not be joined to the rest, and was left out. Walk it again, from 20 m inside what is mapped."
BLIND = "showed the camera too little. Walk it again, slowly and with the lights on."
OPEN = "never meets another pass, so it may have drifted. Walk it again, and turn right round at each end."
CLASH = "disagrees with another pass, so walls may be doubled. Walk it again, in place of this walk."


def faults(chart: Chart, walks: Sequence[Walk], placed: NDArray[np.bool_], misfits: Sequence[Closure]) -> list[str]:
    stills, walked_m = chart.stills, chart.walked_m
    judged = placed & ~stills.fixed
    blind, untied = judged.copy(), judged.copy()
    for link in chart.seen:
        blind[link.first + 1 : link.second + 1] = False
    for link in (closure.link for closure in chart.closures):
        is_apart = stills.pieces[link.first] != stills.pieces[link.second]
        if is_apart or abs(walked_m[link.second] - walked_m[link.first]) > SHORTEST_LOOP_M:
            untied[[link.first, link.second]] = False
    clashes = np.zeros(len(stills), bool)
    clashes[[closure.link.second for closure in misfits if closure.evidence >= CLASHING_EVIDENCE]] = True
    ends = np.flatnonzero(np.diff(stills.pieces, prepend=-1) | np.diff(stills.pieces, append=-1))

    found = [(a, b, LOST) for a, b in _runs(~placed, stills.walks) if b - a + 1 >= LEAST_LOST_STILLS]
    found += [(a, b, BLIND) for a, b in _runs(blind, stills.pieces) if walked_m[b] - walked_m[a] > LONGEST_BLIND_M]
    for a, b in _runs(untied, stills.pieces):
        if walked_m[b] - walked_m[a] > (LONGEST_OPEN_END_M if a in ends or b in ends else LONGEST_LOOP_M):
            found.append((a, b, OPEN))
    for a, b in _runs(clashes & judged, stills.pieces, CLASHES_APART):
        if clashes[a : b + 1].sum() >= LEAST_CLASHES:
            found.append((a, b, CLASH))
    return [
        f"{_stretch(walks[stills.walks[a]], stills.shots[a].t_ns, stills.shots[b].t_ns)} {words}"
        for a, b, words in sorted(found)
    ]


def _runs(marked: NDArray[np.bool_], labels: NDArray[np.intp], apart: int = 1) -> Iterator[tuple[int, int]]:
    """The first and last of each run of marked stills with one label."""
    stills = np.flatnonzero(marked)
    breaks = np.flatnonzero((np.diff(stills) > apart) | (np.diff(labels[stills]) != 0)) + 1
    return ((int(run[0]), int(run[-1])) for run in np.split(stills, breaks) if len(run))


def _stretch(walk: Walk, from_ns: int, to_ns: int) -> str:
    passed = [name for t_ns, name in walk.names if t_ns <= from_ns]
    after = f" (after {passed[-1]!r})" if passed else ""
    return f"{walk.source}: {walk.time_of(from_ns)} to {walk.time_of(to_ns)}{after}"
