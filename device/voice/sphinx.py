"""Hearing with the English model, dictionary and word frequencies that PocketSphinx carries.

A grammar alone hears a command in anything. So its best sentence must also beat rivals made of everyday words, which
pay for each word: other talk, talk that ends in a command, a place that the site lacks, and a near miss of the name.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from device.voice.acoustics import Acoustics
from device.voice.cepstra import CEPSTRA_FROM_BANDS, log_bands
from device.voice.grammar import ARTICLES, CLOSERS, COMMANDS, HINTS, REQUESTS, Grammar
from device.voice.heard import NOTHING, UNKNOWN_PLACE, Heard
from device.voice.names import NUMBER_WORDS, Words
from device.voice.search import Scores, Sound
from device.voice.speech import speech_and_noise
from device.voice.vocabulary import Vocabulary

# In natural logarithms of the likelihood.
OPENER_COST = 8.0
EXTRA_COST = 20.0  # a closer, or a mere hint in place of a request
MARGIN = 10.0  # over the next meaning, and over a place that the site lacks
NUMBER_MARGIN = 25.0  # between numbered places: in noise, "forty" trails off much as "fourteen" does
PLACE_MARGIN, UNKNOWN_MARGIN = 20.0, 35.0  # over other talk
HOPELESS = 250.0  # this far behind other talk, a sentence is given up


class Sphinx:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._vocabulary, self._acoustics = grammar, Vocabulary(grammar), Acoustics()

    def hear(self, samples: NDArray[np.int16]) -> Heard:
        speech, noise = (bands @ CEPSTRA_FROM_BANDS.T for bands in speech_and_noise(log_bands(samples)))
        if not len(speech):
            return NOTHING
        fits = self._vocabulary.scorer.fits(self._acoustics.densities(speech, noise))
        sound = Sound(fits, fits[:, self._vocabulary.pauses].max(1))
        return _Contest(sound, self._vocabulary, self._grammar).winner()


class _Sentence(NamedTuple):
    score: float
    heard: Heard
    name: Words = ()


class _Contest:
    def __init__(self, sound: Sound, vocabulary: Vocabulary, grammar: Grammar) -> None:
        self._sound, self._vocabulary, self._grammar = sound, vocabulary, grammar
        self._talk = sound.after(sound.start, vocabulary.talk, repeat=True)
        self._floor = np.maximum(self._talk, sound.start) - HOPELESS
        self._opened = np.maximum(sound.start, sound.after(sound.start, vocabulary.openers) - OPENER_COST)
        self._requested = self._request(self._opened)
        self._asked = np.maximum(self._requested, self._after(self._after(self._opened, HINTS), ARTICLES) - EXTRA_COST)

    def winner(self) -> Heard:
        sentences = self._sentences(self._opened, self._asked, self._grammar.owners)
        best = sentences[0]
        second = next(sentence for sentence in sentences if sentence.heard != best.heard)
        late = self._sentences(self._talk, self._request(self._talk), [best.name] if best.name else [])[0]
        talk = max(self._talk[-1], self._sound.start[-1])
        named = self._sound.after(self._requested, self._vocabulary.names, repeat=True)
        unknown, near = self._ended(named), self._near_miss(best.name)
        if best.score > max(talk + (PLACE_MARGIN if best.name else 0), late.score, unknown + MARGIN, near):
            both_numbered = all(set(sentence.name) & set(NUMBER_WORDS) for sentence in (best, second))
            return best.heard if best.score > second.score + (NUMBER_MARGIN if both_numbered else MARGIN) else NOTHING
        return UNKNOWN_PLACE if max(unknown, near) > max(talk + UNKNOWN_MARGIN, late.score) else NOTHING

    def _sentences(self, opened: Scores, asked: Scores, names: Iterable[Words]) -> list[_Sentence]:
        """The best first."""
        found = [_Sentence(self._ended(self._command(opened, intent)), Heard(intent)) for intent in COMMANDS]
        for name, scores in self._each(asked, names):
            score = self._ended(scores)
            found += [_Sentence(score, Heard("go", place), name) for place in sorted(self._grammar.owners[name])]
        return sorted(found, key=lambda sentence: -sentence.score)

    def _request(self, scores: Scores) -> Scores:
        word_by_word = self._after(self._after(scores, REQUESTS), ARTICLES)
        return np.maximum(word_by_word, self._sound.after(scores, self._vocabulary.requests))

    def _command(self, scores: Scores, intent: str) -> Scores:
        word_by_word = self._after(scores, COMMANDS[intent])
        return np.maximum(word_by_word, self._sound.after(scores, self._vocabulary.commands[intent]))

    def _near_miss(self, name: Words) -> float:
        """The best that any name with one word changed does: the reading room, for the meeting room."""
        best = self._sound.never
        for at, word in enumerate(name):
            changed = self._sound.after(self._after(self._asked, [name[:at]]), self._vocabulary.in_place_of(word))
            best = np.maximum(best, self._after(changed, [name[at + 1 :]]))
        return self._ended(best)

    def _ended(self, scores: Scores) -> float:
        return float(max(scores[-1], self._after(scores, CLOSERS)[-1] - EXTRA_COST))

    def _after(self, scores: Scores, wordings: Iterable[Words]) -> Scores:
        return np.max([self._sound.never, *(after for _, after in self._each(scores, wordings))], axis=0)

    def _each(self, scores: Scores, wordings: Iterable[Words]) -> Iterator[tuple[Words, Scores]]:
        """Wordings that begin alike share their search."""
        reached: dict[Words, Scores | None] = {(): scores}
        for words in wordings:
            before: Scores | None = scores
            for count, word in enumerate(words, 1):
                if words[:count] not in reached and before is not None:
                    after = self._sound.after(before, self._vocabulary.words[word])
                    reached[words[:count]] = after if (after > self._floor).any() else None
                before = reached.get(words[:count])
            if before is not None:
                yield words, before
