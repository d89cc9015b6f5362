"""The map while it is being made: the stills' poses, the links between them, and how far those could be wrong."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from tqdm import tqdm

from calibration.mapping.graph import Indices, Link, groups, solve
from calibration.mapping.levelling import footings_of, plumbs_of, upright_start
from calibration.mapping.links import Closure, placed_by, seen_links, step_link
from calibration.mapping.stills import Stills
from device.geometry import separation

CLOSURE_VARIANCES = (0.04**2, 0.008**2)
LEVER_M = 10.0  # weighs turns against shifts, in choosing the surest way between two stills
GATE_SIGMAS = 3.0
SLACK_M, SLACK_RAD = 0.15, math.radians(2)
HALF_A_STOREY_M = 1.3
BROKEN_M, BROKEN_RAD = 0.2, math.radians(4)


class Chart:
    def __init__(self, stills: Stills) -> None:
        self.stills, self.poses = stills, upright_start(stills)
        following = np.flatnonzero(np.diff(stills.pieces) == 0) + 1
        moving = following[~stills.fixed[following]].tolist()
        self._steps = [step_link(stills, still) for still in moving]
        self.seen = [*seen_links(stills, tqdm(self._steps, "Matching frames", unit="frame", disable=None, leave=False))]
        self.closures: list[Closure] = []
        # Given poses share one frame, even across walks.
        fixed = np.flatnonzero(stills.fixed)
        self._ties = {(int(a), int(b)): (1e-9, 1e-12) for a, b in pairwise(fixed)}
        drifts = np.diff(stills.drifts, axis=0) @ [[1, 0], [0, 1], [1, 0]] + (1e-5, 1e-7)
        self._ties |= {(still - 1, still): tuple(drifts[still - 1]) for still in moving}
        strides_m = np.linalg.norm(np.diff(self.poses[:, :3, 3], axis=0), axis=1) * (np.diff(stills.pieces) == 0)
        self.walked_m = np.cumsum([0, *strides_m])
        self.settle()

    def add(self, closures: Sequence[Closure]) -> None:
        """Closures that are nearly met already can wait for a later `settle`."""
        self.closures += closures
        if all(self.agrees(closure.link) for closure in closures):
            self._find_ways()
        else:
            self.settle(len(closures))

    def settle(self, fresh: int = 0) -> None:
        """Spread the drift. Any closure that the rest of the map then refuses is dropped."""
        stills, poses = self.stills, self.poses
        links = [*self._steps, *self.seen, *(closure.link for closure in self.closures)]
        self.poses = solve(poses, links, plumbs_of(stills, poses), footings_of(stills, poses), stills.fixed, fresh)
        self.closures = [closure for closure in self.closures if self.agrees(closure.link)]
        self._find_ways()

    def _find_ways(self) -> None:
        pairs = ((closure.link.first, closure.link.second) for closure in self.closures)
        self._variances = dict.fromkeys(pairs, CLOSURE_VARIANCES) | self._ties
        first, second = np.array(list(self._variances), np.intp).reshape(-1, 2).T
        costs = np.array(list(self._variances.values())).reshape(-1, 2) @ (1, LEVER_M**2)
        self._ways = sparse.csr_array((costs, (first, second)), (len(self.poses),) * 2)
        self.parts: Indices = groups(len(self.poses), first, second)

    def agrees(self, link: Link) -> bool:
        metres, radians = separation(placed_by(link, self.poses), self.poses[link.second])
        return metres < BROKEN_M and radians < BROKEN_RAD

    def could_have_drifted(self, link: Link) -> bool:
        """Whether drift explains a link between stills of one part. A look-alike elsewhere asks for far more."""
        claimed, pose = placed_by(link, self.poses), self.poses[link.second]
        way = list(self._surest_way(link.first, link.second))
        variances = np.array([self._variances.get(pair) or self._variances[pair[::-1]] for pair in way])
        levers_m2 = ((self.poses[[pair[0] for pair in way], :3, 3] - pose[:3, 3]) ** 2).sum(axis=1)
        sigma_m = math.sqrt(variances[:, 0].sum() + variances[:, 1] @ levers_m2)
        metres, radians = separation(claimed, pose)
        return bool(
            metres < SLACK_M + GATE_SIGMAS * sigma_m
            and radians < SLACK_RAD + GATE_SIGMAS * math.sqrt(variances[:, 1].sum())
            and abs(claimed[2, 3] - pose[2, 3]) < HALF_A_STOREY_M
        )

    def is_another_pass(self, still: int, others: Indices) -> NDArray[np.bool_]:
        """False for the stills that were taken just before or after this one."""
        return (self.stills.pieces[others] != self.stills.pieces[still]) | (np.abs(others - still) > 12)

    def _surest_way(self, first: int, second: int) -> Iterable[tuple[int, int]]:
        before = dijkstra(self._ways, directed=False, indices=first, return_predecessors=True)[1]
        while second != first:
            yield int(before[second]), second
            second = int(before[second])
