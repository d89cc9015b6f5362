"""Holding Whisper to the wordings that a graph lists."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from device.voice.beam import Bias
from device.voice.graph import Graph
from device.voice.heard import Heard
from device.voice.tokens import END, Row, Tokens
from device.voice.whisper import Floats

Path = tuple[Row, int]  # the tokens that are left of a word, and the node that it leads to


class Wordings:
    def __init__(self, graph: Graph, tokens: Tokens) -> None:
        self._graph, self._ends = graph, set(graph.ends)
        words = {edge.word for edge in graph.edges if isinstance(edge.word, str)}
        self._spellings = {word: row for word in words if tokens.text(row := tokens.of(word)) == word}

    def bias(self, meanings: Collection[Heard]) -> Bias:
        """For one search. It leaves only the tokens that continue a wording of one of these."""
        ways = self._ways_to(meanings)
        onward: dict[Row, dict[int, list[Path]]] = {(): self._onward([((), self._graph.start.node)], ways)}

        def held(row: Row, logs: Floats) -> Floats:
            if row:
                onward[row] = self._onward(onward[row[:-1]][row[-1]], ways)
            scores, allowed = np.full_like(logs, -np.inf), list(onward[row])
            scores[allowed] = logs[allowed]
            return scores

        return held

    def _ways_to(self, meanings: Collection[Heard]) -> set[int]:
        """The nodes that come before or after these meanings."""
        before = {node for node, heard in self._graph.meanings.items() if heard in meanings}
        after = set(before)
        for edge in reversed(self._graph.edges):
            if edge.target in before:
                before.add(edge.source)
        after.update(edge.target for edge in self._graph.edges if edge.source in after)
        return before | after

    def _onward(self, paths: list[Path], ways: set[int]) -> dict[int, list[Path]]:
        """The paths that each next token would leave."""
        nodes, begun = [node for left, node in paths if not left], [path for path in paths if path[0]]
        seen, onward = set(nodes), defaultdict[int, list[Path]](list)
        for node in nodes:
            for _, target, _, word in self._graph.leaving.get(node, ()):
                if target not in ways:
                    continue
                if word is None and target not in seen:
                    seen.add(target)
                    nodes.append(target)
                elif word in self._spellings:
                    begun.append((self._spellings[word], target))
        for left, node in begun:
            onward[left[0]].append((left[1:], node))
        return {**onward, END: []} if seen & self._ends else onward
