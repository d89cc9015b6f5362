"""Holding Whisper to the wordings that a graph lists."""

from collections import defaultdict

import numpy as np

from device.voice.beam import Bias
from device.voice.graph import Graph
from device.voice.tokens import END, Row, Tokens
from device.voice.whisper import Floats

Path = tuple[Row, int]  # the tokens that are left of a word, and the node that it leads to


class Wordings:
    def __init__(self, graph: Graph, tokens: Tokens) -> None:
        self._graph, self._ends = graph, set(graph.ends)
        words = {edge.word for edge in graph.edges if isinstance(edge.word, str)}
        self._spellings = {word: row for word in words if tokens.text(row := tokens.of(word)) == word}
        self._first = self._onward([((), graph.start.node)])

    def bias(self) -> Bias:
        """For one search. It leaves only the tokens that continue a wording."""
        onward: dict[Row, dict[int, list[Path]]] = {(): self._first}

        def held(row: Row, logs: Floats) -> Floats:
            if row:
                onward[row] = self._onward(onward[row[:-1]][row[-1]])
            scores, allowed = np.full_like(logs, -np.inf), list(onward[row])
            scores[allowed] = logs[allowed]
            return scores

        return held

    def _onward(self, paths: list[Path]) -> dict[int, list[Path]]:
        """The paths that each next token would leave."""
        nodes, begun = [node for left, node in paths if not left], [path for path in paths if path[0]]
        seen, onward = set(nodes), defaultdict[int, list[Path]](list)
        for node in nodes:
            for _, target, _, word in self._graph.leaving.get(node, ()):
                if word is None and target not in seen:
                    seen.add(target)
                    nodes.append(target)
                elif word in self._spellings:
                    begun.append((self._spellings[word], target))
        for left, node in begun:
            onward[left[0]].append((left[1:], node))
        return {**onward, END: []} if seen & self._ends else onward
