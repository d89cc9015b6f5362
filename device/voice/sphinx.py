"""Hearing with the English model, dictionary and word frequencies that PocketSphinx carries.

A grammar alone hears a command in anything, so each meaning is measured against free talk, which pays for every word.
Where Moonshine is installed it gives a second opinion, since the two seldom make the same mistake.
"""

from itertools import islice

import numpy as np
from numpy.typing import NDArray

from device.voice.acoustics import Acoustics
from device.voice.cepstra import CEPSTRA_FROM_BANDS, HOP, log_bands
from device.voice.grammar import Grammar
from device.voice.heard import NOTHING, Heard
from device.voice.moonshine import Moonshine
from device.voice.names import usual_form
from device.voice.search import HOPELESS
from device.voice.speech import speech_span
from device.voice.verdict import Candidate, Opinion, verdict
from device.voice.vocabulary import Vocabulary

MOST_TRACED, MOST_CANDIDATES = 24, 8
LEAD_IN = 10  # frames of the margin before the speech, which Moonshine does better without


class Sphinx:
    def __init__(self, grammar: Grammar, moonshine: Moonshine | None = None) -> None:
        self._grammar, self._moonshine = grammar, moonshine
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
        sentences = self._vocabulary.search.sentences(fits, fits[:, self._vocabulary.pauses].max(1))
        for lead, heard, words in islice(sentences, MOST_TRACED):
            best.setdefault(heard, Candidate(heard, words, lead))
        found = list(best.values())
        if not self._moonshine:
            return found[:MOST_CANDIDATES]
        start = span.start and span.start + LEAD_IN
        return self._with_second_opinion(self._moonshine, samples[start * HOP : span.stop * HOP], found)

    def _with_second_opinion(
        self, moonshine: Moonshine, samples: NDArray[np.int16], found: list[Candidate]
    ) -> list[Candidate]:
        listening = moonshine.listen(samples)
        words, meaning = usual_form(listening.transcript), self._grammar.understand(listening.transcript)
        likely = found[:MOST_CANDIDATES]
        if meaning != NOTHING and not any(each.words == words for each in likely):
            lead = next((each.lead for each in found if each.heard == meaning), -HOPELESS)
            likely.append(Candidate(meaning, words, lead))
        if not likely:
            return []
        sentences = list(dict.fromkeys([words, *(each.words for each in likely)]))
        likelihoods = dict(zip(sentences, listening.likelihoods(sentences), strict=True))
        own = likelihoods[words]
        return [each._replace(opinion=Opinion(own, own - likelihoods[each.words])) for each in likely]
