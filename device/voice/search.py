"""Viterbi search, one step of a sentence at a time. Nothing is pruned within a step, so rivals' scores compare."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from numpy.typing import NDArray

Scores = NDArray[np.float32]  # for each moment, the best log likelihood of everything before it
NEVER = np.float32(-1e9)


@dataclass(frozen=True, slots=True)
class Tree:
    """Words that share their first states. Node 0 is the way in, and a node comes after its parent."""

    parents: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    ends: NDArray[np.uint32]
    words: list[str]  # the one that each end completes
    costs: NDArray[np.float32]  # of each end

    @classmethod
    def of(
        cls, sounds: Mapping[str, Iterable[Sequence[int]]], columns: NDArray[np.uint32], cost: Callable[[str], float]
    ) -> "Tree":
        nodes, ends, words = {(-1, 0): 0}, [], []
        for word, ways in sounds.items():
            for states in ways:
                node = 0
                for state in states:
                    node = nodes.setdefault((node, state), len(nodes))
                ends.append(node)
                words.append(word)
        parents, used = (np.array([max(key[part], 0) for key in nodes], np.uint32) for part in (0, 1))
        return cls(parents, columns[used], np.array(ends, np.uint32), words, np.empty(0, np.float32)).costing(cost)

    def costing(self, cost: Callable[[str], float]) -> "Tree":
        return replace(self, costs=np.array([cost(word) for word in self.words], np.float32))


class Sound:
    """One utterance, as the fit of each state, and of a pause, to each frame."""

    def __init__(self, fits: NDArray[np.float32], pause: NDArray[np.float32]) -> None:
        self._fits, self._pause = fits, pause
        self.start: Scores = np.cumulative_sum(pause, include_initial=True)
        self.never: Scores = np.full_like(self.start, NEVER)

    def after(self, scores: Scores, tree: Tree, repeat: bool = False) -> Scores:
        """Having said one of the tree's words, or with `repeat` several, and perhaps paused."""
        return _viterbi(scores, self._fits, self._pause, tree.parents, tree.columns, tree.ends, tree.costs, repeat)


@njit(cache=True, fastmath=True)
def _viterbi(
    before: Scores,
    fits: NDArray[np.float32],
    pause: NDArray[np.float32],
    parents: NDArray[np.uint32],
    columns: NDArray[np.uint32],
    ends: NDArray[np.uint32],
    costs: NDArray[np.float32],
    repeat: bool,
) -> Scores:
    after = np.empty_like(before)
    old, new = np.empty(len(parents), np.float32), np.empty(len(parents), np.float32)
    for node in range(len(parents)):
        old[node] = NEVER
    after[0] = NEVER
    for frame in range(len(pause)):
        old[0] = max(before[frame], after[frame]) if repeat else before[frame]
        fit = fits[frame]
        for node in range(len(parents)):
            new[node] = max(old[node], old[parents[node]]) + fit[columns[node]]
        best = after[frame] + pause[frame]
        for end in range(len(ends)):
            best = max(best, new[ends[end]] - costs[end])
        after[frame + 1] = best
        old, new = new, old
    return after
