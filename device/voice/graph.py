"""Wordings as a graph of words, which both sound and typed text are followed through."""

from collections import defaultdict
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from device.voice.heard import Heard
from device.voice.names import Words
from device.voice.patterns import Choice, Pattern


class Free(Enum):
    """Runs of words that no wording lists."""

    TALK = "talk"
    NAME = "name"
    NUMBER = "number"
    FILLER = "filler"


class At(NamedTuple):
    node: int
    surprise: float = 0.0  # still to be paid: the negated natural logarithm of a probability

    def unlikely(self, surprise: float) -> "At":
        return At(self.node, self.surprise + surprise)


class Edge(NamedTuple):
    source: int
    target: int
    surprise: float
    word: str | Free | None  # with a word, it is the only edge into its target


class Graph:
    """Every edge into a node comes before any edge out of it. The first is free talk from the start."""

    def __init__(self) -> None:
        self.edges: list[Edge] = []
        self.meanings: dict[int, Heard] = {}  # a sentence has the last one that it passes
        self.ends: list[int] = []
        self.node_count = 1
        self._targets: dict[tuple[At, str | Free], At] = {}
        self.start = At(0)
        self.talk = self.after(self.start, Free.TALK)

    @cached_property
    def leaving(self) -> dict[int, list[Edge]]:
        """The edges out of each node, once the graph is whole."""
        leaving = defaultdict[int, list[Edge]](list)
        for edge in self.edges:
            leaving[edge.source].append(edge)
        return leaving

    def after(self, at: At, *parts: "Pattern | Free") -> At:
        for part in parts:
            if isinstance(part, tuple):
                at = self.after(at, *part)
            elif isinstance(part, Choice):
                options = zip(part.options, part.surprises, strict=True)
                at = self.either(*[self.after(at.unlikely(surprise), option) for option, surprise in options])
            else:
                if (at, part) not in self._targets:  # names that begin alike share their edges
                    self._targets[at, part] = self._node((at,), part)
                at = self._targets[at, part]
        return at

    def either(self, *options: At) -> At:
        return options[0] if len(options) == 1 else self._node(options, None)

    def meaning(self, heard: Heard, *options: At) -> At:
        at = self._node(options, None)
        self.meanings[at.node] = heard
        return at

    def _node(self, sources: tuple[At, ...], word: str | Free | None) -> At:
        self.edges += [Edge(source.node, self.node_count, source.surprise, word) for source in sources]
        self.node_count += 1
        return At(self.node_count - 1)


class Sentence(NamedTuple):
    score: float
    heard: Heard
    words: Words
