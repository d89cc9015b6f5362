"""Taking down a passer-by's directions: by Whisper where it is installed, and else by PocketSphinx."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from device.voice.beam import likeliest
from device.voice.cepstra import CEPSTRA_FROM_BANDS, HOP, log_bands
from device.voice.expectation import Expectation
from device.voice.gazetteer import Gazetteer, Places
from device.voice.heard import LONGEST_PRESS_S, RATE_HZ
from device.voice.names import NUMBER_WORDS, usual_form
from device.voice.phrases import PLACE_WORDS
from device.voice.speech import speech_span
from device.voice.sphinx_dictation import SphinxDictation
from device.voice.tokens import Tokens
from device.voice.whisper_files import installed_whisper

ABSENT_SHARE = 0.15  # of names that are none of the site's, so that "the chemist" is not heard as one that is
SHORT_SHARE = 0.2  # "first aid", beside "first aid room"
SHORTEST_S = 0.5
BEFORE = (
    "okay, go past the office and take the second left. turn right at the end of the corridor,"
    " and it's about ten meters along, on your left."
)
BEFORE_A_NAME = "the rooms here are the main office room three sixteen north stairs"
MOST_PROMPTED, LONGEST_NAME = 16, 24  # names, and the letters of each
WIDTH, REACH = 4, 5.0
WHOLENESS = 0.08  # for each token, against a transcript that stops short
NEARLY = 3.0  # in log probability


class Dictation:
    def __init__(self, places: Places, use_whisper: bool = True) -> None:
        names = Gazetteer(places)
        shares, self._whisper = _name_shares(names), installed_whisper() if use_whisper else None
        if self._whisper:
            self._expectation = Expectation(shares, self._whisper.tokens)
            self._before = _prompt(names, self._whisper.tokens)
        else:
            self._sphinx = SphinxDictation(shares)

    def transcribe(self, samples: NDArray[np.int16]) -> str:
        """Mono at 16 kHz in, and lower case out, with punctuation only from Whisper. Pure."""
        return self.transcripts(samples)[0]

    def transcripts(self, samples: NDArray[np.int16]) -> list[str]:
        """The likeliest, and then any that are nearly as likely."""
        if not (speech := _speech_in(samples)):
            return [""]
        if not self._whisper:
            return [self._sphinx.transcribe(speech.cepstra, speech.noise)]
        listening = self._whisper.listen(speech.samples, self._before)
        found = likeliest(listening, WIDTH, REACH, self._expectation.bias)
        scores = {row: score + WHOLENESS * len(row) for row, score in found.items()}
        rows = sorted(scores, key=scores.__getitem__, reverse=True)
        return [self._whisper.tokens.text(row) for row in rows if scores[row] > scores[rows[0]] - NEARLY] or [""]


def take_down_name(samples: NDArray[np.int16]) -> str:
    """A few words of any kind, with no punctuation."""
    if not (whisper := installed_whisper()):
        return Dictation(()).transcribe(samples)
    if not (speech := _speech_in(samples)):
        return ""
    listening = whisper.listen(speech.samples, BEFORE_A_NAME)
    return whisper.tokens.text(next(iter(likeliest(listening, WIDTH, REACH)), ()))


class _Speech(NamedTuple):
    samples: NDArray[np.int16]
    cepstra: NDArray[np.float64]
    noise: NDArray[np.float64]


def _speech_in(samples: NDArray[np.int16]) -> _Speech | None:
    if not SHORTEST_S <= len(samples) / RATE_HZ <= LONGEST_PRESS_S:
        return None
    bands = log_bands(samples)
    span, noise = speech_span(bands, len(bands))
    if not span.stop:
        return None
    sound = samples[span.start * HOP : span.stop * HOP]
    return _Speech(sound, bands[span] @ CEPSTRA_FROM_BANDS.T, noise @ CEPSTRA_FROM_BANDS.T)


def _prompt(names: Gazetteer, tokens: Tokens) -> str:
    """Whisper hears a name better if it has just met it. Rare ones need that most, and numbers not at all."""
    forms = (form[form[:1] == ("the",) :] for form in map(usual_form, names.places))
    worded = dict.fromkeys(form for form in forms if form in names.owners and form[-1] not in NUMBER_WORDS)
    prompted = sorted(worded, key=lambda form: all(map(tokens.is_common, form)))[:MOST_PROMPTED]
    said = (" ".join(form)[:LONGEST_NAME] for form in reversed(prompted) if "".join(form).isascii())
    listed = ", ".join(name if "'" in name else f"the {name}" for name in said)
    return f"{BEFORE} you'll pass {listed}." if listed else BEFORE


def _name_shares(names: Gazetteer) -> dict[str, float]:
    """Places are equally likely, however many names they have."""
    shares = defaultdict(float, dict.fromkeys(PLACE_WORDS, ABSENT_SHARE / len(PLACE_WORDS)))
    forms = Counter(place for called in names.owners.values() for place in called)
    for form, called in names.owners.items():
        share = (1 - ABSENT_SHARE) * sum(1 / forms[place] for place in sorted(called)) / len(forms)
        shares[" ".join(form)] += share
        if len(form) > 1 and form[-1] == "room":
            shares[" ".join(form[:-1])] += share * SHORT_SHARE
    return shares
