"""Leaning Whisper towards the wording of directions and the site's names, with a trigram model of its own tokens."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import accumulate, chain
from random import Random

import numpy as np

from device.voice.direction_talk import NAME, NAME_IS, TALK
from device.voice.patterns import example
from device.voice.tokens import END, PUNCTUATION, Row, Tokens
from device.voice.whisper import Floats

EXAMPLES = 2000
UNEXPECTED = (0.1, 0.2, 0.4)  # the least share that is left to any token, to single tokens and to pairs
WEIGHT, USUAL_SURPRISE = 0.4, 3.5  # without the second, the shortest sentence would win
MOST_GAIN = 0.5  # with more, stock phrases pay for themselves, unheard
TOKEN_GAIN = 0.15


class Expectation:
    def __init__(self, names: Mapping[str, float], tokens: Tokens) -> None:
        """`names` has each one's share of mentions."""
        random, self._following = Random(0), defaultdict[Row, Counter[int]](Counter)
        for name in names:  # a large site has more than the examples do
            self._count(tokens.of(f"the {name}"))
        choices, shares, spelled = list(names), list(accumulate(names.values())), cache(tokens.of)

        def said(word: str) -> str:
            ending = {NAME: "", NAME_IS: "'s"}.get(word)
            return word if ending is None else random.choices(choices, cum_weights=shares)[0] + ending

        for _ in range(EXAMPLES):
            self._count((END, *chain(*(spelled(said(word)) for word in example(TALK, random))), END))
        self._anywhere = self._given((), np.full(len(tokens.pieces), 1 / len(tokens.pieces), np.float32))

    def bias(self, row: Row, logs: Floats) -> Floats:
        chances, history = self._anywhere, (END, *(token for token in row if token not in PUNCTUATION))
        for length in range(1, min(len(history), 2) + 1):
            chances = self._given(history[-length:], chances)
        leaning = WEIGHT * np.minimum(np.log(chances) + USUAL_SURPRISE, MOST_GAIN)
        leaning[PUNCTUATION] = 0
        leaning[END] = 0 if logs.argmax() == END else -np.inf  # else it would stop at a full stop, to save the rest
        return (logs + leaning + TOKEN_GAIN).astype(np.float32)

    def _count(self, row: Row) -> None:
        for at in range(1, len(row)):
            for start in range(max(at - 2, 0), at + 1):
                self._following[row[start:at]][row[at]] += 1

    def _given(self, history: Row, shorter: Floats) -> Floats:
        if not (counts := self._following.get(history)):
            return shorter
        left = max(UNEXPECTED[len(history)], len(counts) / (len(counts) + counts.total()))
        chances = shorter * np.float32(left)
        chances[list(counts)] += np.fromiter(counts.values(), float) * (1 - left) / counts.total()
        return chances
