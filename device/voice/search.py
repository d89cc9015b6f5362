"""The sentences of a graph that best fit an utterance."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from device.voice.graph import Free, Graph, Sentence
from device.voice.heard import NOTHING
from device.voice.names import Words
from device.voice.viterbi import NEVER, NO_WORD, Indices, Network, Scores, Tree, search

WORDING_WEIGHT = 7.0  # on a wording's surprise: frames overlap, so their log likelihoods overstate the evidence
HOPELESS = 90.0  # this far behind free talk, in log likelihood, a path is given up
UNPRUNED = 1e6


class Word(NamedTuple):
    text: str
    states: Sequence[int]
    cost: float = 0.0


class Search:
    def __init__(self, graph: Graph, words: Mapping[str | Free, Sequence[Word]], columns: Indices) -> None:
        """`words` has, for each word, every way to say it. `columns` places each state among the fits."""
        self._graph = graph
        self._texts = {label: [word.text for word in ways] for label, ways in words.items()}
        trees = [_tree(ways, columns) for ways in words.values()]
        self._numbers = numbers = {None: NO_WORD} | {label: number for number, label in enumerate(words)}
        sources, targets, surprises, labels = zip(*graph.edges, strict=True)
        self._network = Network(
            np.array(sources, np.uint32),
            np.array(targets, np.uint32),
            np.array(surprises, np.float32) * WORDING_WEIGHT,
            np.array([numbers[label] for label in labels], np.int32),
            Tree(*map(np.concatenate, zip(*trees, strict=True))),
            np.cumsum([0, *(len(tree.parents) for tree in trees)], dtype=np.uint32),
            np.cumsum([0, *(len(tree.ends) for tree in trees)], dtype=np.uint32),
            np.array([isinstance(label, Free) for label in words]),
        )
        self._first_edges = np.searchsorted(targets, np.arange(graph.node_count + 1))

    def fit(self, words: Words, fits: Scores, pause: Scores) -> float:
        """The log likelihood of these words, in or out of the graph."""
        if not words:
            return float(NEVER)
        nodes = np.arange(len(words) + 1, dtype=np.uint32)
        trees = np.array([self._numbers[word] for word in words], np.int32)
        line = self._network._replace(
            sources=nodes[:-1], targets=nodes[1:], costs=np.zeros(len(words), np.float32), trees=trees
        )
        rows, scores, _ = search(line, fits, pause, UNPRUNED)
        return float(scores[rows[-1], -1] if rows[-1] >= 0 else NEVER)

    def sentences(self, fits: Scores, pause: Scores) -> tuple[float, Iterator[Sentence]]:
        """Free talk's log likelihood; and sentences by their lead on that. A meaning may come again, in other words."""
        rows, scores, marks = search(self._network, fits, pause, HOPELESS)

        def score(node: int, moment: int, cost: float = 0) -> float:
            return float(scores[rows[node], moment] - cost if rows[node] >= 0 else NEVER)

        talk = max(score(0, -1), score(self._graph.talk.node, -1))

        def traced(node: int) -> Sentence:
            lead, moment, heard = score(node, -1) - talk, len(pause), None
            said: Words = ()
            while node:
                heard = heard or self._graph.meanings.get(node)
                edges = range(*self._first_edges[node : node + 2])
                came = {at: score(self._graph.edges[at].source, moment, self._network.costs[at]) for at in edges}
                source, _, _, label = self._graph.edges[edge := max(came, key=came.__getitem__)]
                if label is not None:
                    end, moment = marks[rows[node], moment]
                    said = (self._texts[label][end], *said)
                    if isinstance(label, Free) and score(node, moment) > score(
                        source, moment, self._network.costs[edge]
                    ):
                        continue
                node = source
            return Sentence(float(lead), heard or NOTHING, said)

        reached = (end for end in self._graph.ends if score(end, -1) > NEVER / 2)
        return talk, map(traced, sorted(reached, key=lambda end: -score(end, -1)))


def _tree(words: Iterable[Word], columns: Indices) -> Tree:
    nodes, ends, costs = {(-1, 0): 0}, [], []
    for word in words:
        node = 0
        for state in word.states:
            node = nodes.setdefault((node, state), len(nodes))
        ends.append(node)
        costs.append(word.cost)
    parents, states = np.maximum(np.array(list(nodes)).T, 0).astype(np.uint32)
    return Tree(parents, columns[states], np.array(ends, np.uint32), np.array(costs, np.float32))
