"""Viterbi search through a graph of words, an edge at a time. A moment is the gap between two frames."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Scores = NDArray[np.float32]  # for each moment, the best log likelihood of everything before it
Indices = NDArray[np.uint32]

NEVER = np.float32(-1e9)
NO_WORD = -1


class Tree(NamedTuple):
    """Words that share their first states. Node 0 is the way in, and a node comes after its parent."""

    parents: Indices
    columns: Indices  # of each node, among the fits
    ends: Indices  # the nodes that complete a word
    costs: Scores  # of each end


class Network(NamedTuple):
    sources: Indices  # these four are by edge
    targets: Indices
    costs: Scores
    trees: NDArray[np.int32]  # or NO_WORD
    forest: Tree  # every tree, end to end
    first_nodes: Indices  # these three are by tree, and the first two have one more
    first_ends: Indices
    repeats: NDArray[np.bool_]


@njit(cache=True, fastmath=True)
def search(
    network: Network, fits: Scores, pause: Scores, beam: float
) -> tuple[NDArray[np.int32], Scores, NDArray[np.int16]]:
    """Each node's row, or -1 if no path came within `beam` of the first edge's; and the rows' scores and marks.

    A mark is the end of the tree that was last reached, and the moment at which its word began.
    """
    count, moments, forest = network.targets[-1] + 1, len(pause) + 1, network.forest
    rows, slacks = np.full(count, -1, np.int32), np.zeros(count, np.float32)
    # Rows are used in order, so the memory of those that are never reached is never touched.
    scores, marks = np.empty((count, moments), np.float32), np.empty((count, moments, 2), np.int16)
    scores[0, 0], scores[0, 1:], rows[0], slacks[0], used = 0, np.cumsum(pause), 0, beam, 1
    floor = np.full(moments, NEVER / 2, np.float32)
    states, began = np.empty(len(forest.parents), np.float32), np.empty(len(forest.parents), np.int16)
    for edge, (source, target) in enumerate(zip(network.sources, network.targets)):  # noqa: B905 (numba)
        cost, which = network.costs[edge], network.trees[edge]
        if slacks[source] <= cost:
            continue
        before = scores[rows[source]]
        if which != NO_WORD:
            nodes = slice(network.first_nodes[which], network.first_nodes[which + 1])
            ends = slice(network.first_ends[which], network.first_ends[which + 1])
            tree = Tree(forest.parents[nodes], forest.columns[nodes], forest.ends[ends], forest.costs[ends])
            slack = _word(
                before, cost, floor, fits, pause, tree, network.repeats[which], scores[used], marks[used], states, began
            )
            if slack > 0:
                rows[target], slacks[target], used = used, slack, used + 1
        else:
            if rows[target] < 0:
                scores[used], rows[target], used = NEVER, used, used + 1
            after = scores[rows[target]]
            for moment in range(moments):
                after[moment] = max(after[moment], before[moment] - cost)
            slacks[target] = max(slacks[target], slacks[source] - cost)
        if edge == 0:
            floor, slacks[target] = np.maximum(scores[0], scores[1]) - np.float32(beam), beam
    return rows, scores, marks


@njit(cache=True, fastmath=True, inline="always")
def _word(
    before: Scores,
    cost: float,
    floor: Scores,
    fits: Scores,
    pause: Scores,
    tree: Tree,
    repeat: bool,
    after: Scores,
    marks: NDArray[np.int16],
    states: Scores,
    began: NDArray[np.int16],
) -> float:
    """Saying one of the tree's words, or with `repeat` several, and perhaps pausing. Gives the best lead on `floor`."""
    parents, columns, ends, costs = tree
    after[0], within, slack, mark, start = NEVER, NEVER, np.float32(0), 0, 0
    for frame in range(len(pause)):
        best, entry = after[frame] + pause[frame], max(before[frame] - cost, after[frame] if repeat else NEVER)
        if within > floor[frame] or entry > floor[frame]:
            if within <= floor[frame]:
                for node in range(len(parents)):
                    states[node] = NEVER
            states[0], began[0], within = entry, frame, NEVER
            for back in range(1, len(parents)):  # children first, so that each reads its parent's last frame
                child = np.uint32(len(parents) - back)
                source = parents[child] if states[parents[child]] > states[child] else child
                states[child], began[child] = states[source] + fits[frame, columns[child]], began[source]
                within = max(within, states[child])
            for end in range(len(ends)):
                if states[ends[end]] - costs[end] > best:
                    best, mark, start = states[ends[end]] - costs[end], end, began[ends[end]]
        else:
            within = NEVER
        after[frame + 1] = best if best > floor[frame + 1] else NEVER
        marks[frame + 1, 0], marks[frame + 1, 1] = mark, start
        slack = max(slack, best - floor[frame + 1])
    return float(slack)
