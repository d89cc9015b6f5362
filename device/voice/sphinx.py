"""Hearing with the English model, dictionary and word frequencies that PocketSphinx carries.

A grammar alone hears a command in anything, so each meaning is measured against free talk, which pays for every word.
Where Whisper is installed it gives a second opinion, since the two seldom make the same mistake.
"""

from functools import cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from device.voice.acoustics import Acoustics
from device.voice.cepstra import CEPSTRA_FROM_BANDS, HOP, log_bands
from device.voice.grammar import Grammar
from device.voice.heard import Heard
from device.voice.names import Words
from device.voice.second_opinion import SecondOpinion
from device.voice.speech import speech_span
from device.voice.verdict import Candidate, verdict
from device.voice.vocabulary import Vocabulary
from device.voice.whisper import Whisper

MOST_TRACED, MOST_CANDIDATES = 24, 8
WORST_FIT = -300.0


class Sphinx:
    def __init__(self, grammar: Grammar, whisper: Whisper | None = None) -> None:
        self._second_opinion = SecondOpinion(grammar, whisper) if whisper else None
        self._vocabulary, self._acoustics = Vocabulary(grammar), Acoustics()

    def hear(self, samples: NDArray[np.int16]) -> Heard:
        return verdict(self.candidates(samples))

    def candidates(self, samples: NDArray[np.int16]) -> list[Candidate]:
        bands = log_bands(samples)
        span, noise = speech_span(bands)
        if not len(speech := bands[span]):
            return []
        densities = self._acoustics.densities(speech @ CEPSTRA_FROM_BANDS.T, noise @ CEPSTRA_FROM_BANDS.T)
        fits = self._vocabulary.scorer.fits(densities)
        best: dict[Heard, Candidate] = {}
        search, pause = self._vocabulary.search, fits[:, self._vocabulary.pauses].max(1)
        talk, sentences = search.sentences(fits, pause)
        for lead, heard, words in islice(sentences, MOST_TRACED):
            best.setdefault(heard, Candidate(heard, words, lead))
        found = list(best.values())
        if not self._second_opinion:
            return found[:MOST_CANDIDATES]

        @cache
        def fit_of(words: Words) -> float:
            spelled, allowance = self._vocabulary.spelled(words)
            return max(search.fit(spelled, fits, pause) - talk, WORST_FIT) + allowance

        return self._second_opinion.candidates(samples[span.start * HOP : span.stop * HOP], found, fit_of)
