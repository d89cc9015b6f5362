"""Following written words through the graph."""

import heapq
from itertools import count

from device.voice.graph import Free, Graph
from device.voice.heard import NOTHING, Heard
from device.voice.names import LETTERS, NUMBER_WORDS, Words
from device.voice.phrases import FILLERS, NOT_IN_NAMES

FREE_WORD_SURPRISE = 100.0  # so that any listed wording wins
_SPELLINGS = {"metres": "meters", "colour": "color", "colours": "colors", "centre": "center", "theatre": "theater"}
_SPELLINGS |= {"ok": "okay", "memorise": "memorize", "pls": "please"}


class Reader:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._ends = graph, set(graph.ends)

    def reading(self, words: Words) -> tuple[Heard, float]:
        """The least surprising, by Dijkstra's search. A tie, as of "King's" and "Kings", has no meaning."""
        order, seen, best = count(), set(), dict[Heard, float]()
        queue = [(0.0, next(order), 0, 0, NOTHING)]
        while queue:
            surprise, _, node, at, heard = heapq.heappop(queue)
            if (state := (node, at, heard := self._graph.meanings.get(node, heard))) in seen:
                continue
            seen.add(state)
            if at == len(words) and node in self._ends:
                best.setdefault(heard, surprise)
            for edge in self._graph.leaving.get(node, ()):
                for length in _lengths(edge.word, words[at:]):
                    paid = surprise + edge.surprise + FREE_WORD_SURPRISE * length * isinstance(edge.word, Free)
                    heapq.heappush(queue, (paid, next(order), edge.target, at + length, heard))
        least = min(best.values(), default=0.0)
        winners = [heard for heard, surprise in best.items() if surprise == least]
        return winners[0] if len(winners) == 1 else NOTHING, least


def _lengths(wanted: str | Free | None, words: Words) -> range:
    """How many of the first words the edge could take."""
    if wanted is None:
        return range(1)
    if isinstance(wanted, str):
        return range(1, 1 + bool(words and _plain(words[0]) == _plain(wanted)))
    return range(1, 1 + next((at for at, word in enumerate(words) if not _is_among(word, wanted)), len(words)))


def _is_among(word: str, free: Free) -> bool:
    if free is Free.NUMBER:
        return word in NUMBER_WORDS or word in LETTERS or word == "and"
    if free is Free.FILLER:
        return word in FILLERS
    return free is Free.TALK or word not in NOT_IN_NAMES


def _plain(word: str) -> str:
    return _SPELLINGS.get(word, word).replace("'", "")
