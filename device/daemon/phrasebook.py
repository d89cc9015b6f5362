"""The sound of each phrase, without ever waiting for the synthesiser."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from device.cues.cue import Priority
from device.daemon.config import State
from device.daemon.vocabulary import phrases
from device.output.voice import Samples, Voice
from firmware_bridge.audio import RATE_HZ, resample
from firmware_bridge.readings import SECOND_NS

REMEMBERED = 48
ASK_AGAIN_S = 2.0  # the synthesiser may have died with the request
PAUSE_NS = SECOND_NS // 10


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    samples: Samples


class Phrasebook:
    """Hazard warnings stay in memory at the headset's rate. The rest come from disk, or else are asked for."""

    def __init__(self, state: State, ask: Callable[[str], object]) -> None:
        self._voice, self._ask = Voice(state.voice, state.phrases), ask
        self._unprepared = phrases((), least=Priority.COLLISION)[::-1]
        self._urgent: dict[str, Samples] = {}
        self._recent: dict[str, Samples] = {}
        self._asked_s: dict[str, float] = {}

    def prepare_one(self) -> None:
        """A few milliseconds of work, for an idle moment."""
        if self._unprepared and (samples := self._voice.stored(self._unprepared[-1])) is not None:
            self._urgent[self._unprepared.pop()] = resample(samples, self._voice.rate_hz, RATE_HZ)

    def fetch(self, text: str) -> bool:
        """Whether the phrase can be spoken now. If not, it has been asked for."""
        if not text or self._find(text) is not None:
            return True
        if time.monotonic() > self._asked_s.get(text, 0):
            self._asked_s[text] = time.monotonic() + ASK_AGAIN_S
            self._ask(text)
        return False

    def add(self, phrase: Phrase) -> None:
        self._asked_s.pop(phrase.text, None)
        self._recent.pop(phrase.text, None)
        self._recent[phrase.text] = phrase.samples
        if len(self._recent) > REMEMBERED:
            del self._recent[next(iter(self._recent))]

    def sound(self, text: str) -> tuple[Samples, int]:
        """Samples, and their rate."""
        if text in self._urgent:
            return self._urgent[text], RATE_HZ
        samples = self._find(text)
        return np.zeros(0, np.float32) if samples is None else samples, self._voice.rate_hz

    def duration_ns(self, text: str) -> int:
        samples, rate_hz = self.sound(text)
        return len(samples) * SECOND_NS // rate_hz + PAUSE_NS if len(samples) else 0

    def _find(self, text: str) -> Samples | None:
        if text in self._urgent:
            return self._urgent[text]
        samples = self._recent[text] if text in self._recent else self._voice.stored(text)
        if samples is not None:
            self.add(Phrase(text, samples))
        return samples
