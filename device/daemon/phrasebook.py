"""The sound of each phrase at the wearer's rate and volume, without ever waiting for the synthesiser."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from device.cues.cue import Cue, Priority
from device.cues.table import TABLE
from device.cues.words import filled, words
from device.daemon.config import State
from device.objects.kinds import FURNITURE
from device.output.clauses import clauses
from device.output.pace import paced
from device.output.voice import Samples, Voice
from device.settings import LOUDEST_VOLUME, USUAL_WORDS_PER_MINUTE, Settings
from firmware_bridge.audio import RATE_HZ, resample
from firmware_bridge.readings import SECOND_NS

REMEMBERED = 64  # more than the clauses that any one answer needs synthesised
ASK_AGAIN_S = 2.0  # the synthesiser may have died with the request
PAUSE_S, FULL_STOP_S = 0.05, 0.12
VOLUME_STEP_DB, WARNING_STEPS = 3, 2
PRIVATE = ("sign", "read_back", "repeat")  # their words may be anyone's, so their sound is not stored
WHERE = ("ahead", "ahead left", "ahead right")


@dataclass(frozen=True, slots=True)
class Wanted:
    text: str
    may_be_stored: bool


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    samples: Samples
    is_prepared: bool = False  # at its pace and the headset's rate, and not as the voice gave it


def warnings() -> list[str]:
    """They are rendered whole, and held in memory. The most urgent come first."""
    rows = sorted((row for row in TABLE.values() if row.priority <= Priority.COLLISION), key=lambda row: row.priority)
    named = [words("named_hazard", name=words(f"object_{kind}"), where=where) for kind in FURNITURE for where in WHERE]
    return [*dict.fromkeys(text for row in rows for text in filled(row.wording, {"where": WHERE})), *named]


class Phrasebook:
    """Warnings stay in memory, ready to play. The rest come from disk a clause at a time, or else are asked for."""

    def __init__(self, state: State, settings: Settings, ask: Callable[[Wanted], object]) -> None:
        self._voice, self._settings, self._ask = Voice(state.voice, state.phrases), settings, ask
        self._warnings = warnings()
        self._unprepared = self._warnings[::-1]
        self._urgent: dict[str, np.ndarray] = {}  # at half precision
        self._recent: dict[str, Samples] = {}
        self._asked_s: dict[str, float] = {}

    def adopt(self, settings: Settings) -> None:
        """Each warning keeps its old rate until it has been prepared at the new one."""
        if settings.words_per_minute != self._settings.words_per_minute:
            self._unprepared = self._warnings[::-1]
        self._settings = settings

    def prepare_one(self) -> None:
        """A few milliseconds of work, for an idle moment."""
        if self._unprepared and (samples := self._voice.stored(text := self._unprepared[-1])) is not None:
            self._urgent[text] = self._at_pace(Phrase(self._unprepared.pop(), samples)).astype(np.float16)

    def fetch(self, cue: Cue) -> bool:
        """Whether the cue can be spoken now. If not, what it lacks has been asked for."""
        missing = [text for text in self._parts(cue.text) if self._find(text) is None]
        for text in missing:
            if time.monotonic() > self._asked_s.get(text, 0):
                self._asked_s[text] = time.monotonic() + ASK_AGAIN_S
                self._ask(Wanted(text, cue.kind not in PRIVATE))
        return not missing

    def add(self, phrase: Phrase) -> None:
        self._asked_s.pop(phrase.text, None)
        self._recent.pop(phrase.text, None)
        self._recent[phrase.text] = phrase.samples
        if len(self._recent) > REMEMBERED:
            del self._recent[next(iter(self._recent))]

    def phrases(self, text: str) -> list[Phrase]:
        return list(filter(None, map(self._find, self._parts(text))))

    def sound(self, phrase: Phrase, priority: Priority) -> Samples:
        """At the headset's rate."""
        volume = min(self._settings.volume + WARNING_STEPS * (priority <= Priority.FAULT), LOUDEST_VOLUME)
        samples = phrase.samples if phrase.is_prepared else self._at_pace(phrase)
        return np.multiply(samples, 10 ** (VOLUME_STEP_DB * (volume - LOUDEST_VOLUME) / 20), dtype=np.float32)

    def duration_ns(self, phrase: Phrase) -> int:
        """With the pause after it."""
        speed, pause_s = self._speed(phrase.text), PAUSE_S if phrase.text.endswith(",") else FULL_STOP_S
        rate_hz = RATE_HZ if phrase.is_prepared else self._voice.rate_hz * speed
        return round((len(phrase.samples) / rate_hz + pause_s / speed) * SECOND_NS)

    def _parts(self, text: str) -> list[str]:
        return [text] if text in self._warnings else clauses(text)

    def _speed(self, text: str) -> float:
        """A warning is never slowed down."""
        speed = self._settings.words_per_minute / USUAL_WORDS_PER_MINUTE
        return max(speed, 1.0) if text in self._warnings else speed

    def _at_pace(self, phrase: Phrase) -> Samples:
        rate_hz = self._voice.rate_hz
        return resample(paced(phrase.samples, rate_hz, self._speed(phrase.text)), rate_hz, RATE_HZ)

    def _find(self, text: str) -> Phrase | None:
        if text in self._urgent:
            return Phrase(text, self._urgent[text], is_prepared=True)
        if (samples := self._voice.stored(text)) is not None:  # memory is for what the disk does not have
            self._recent.pop(text, None)
            return Phrase(text, samples)
        if text not in self._recent:
            return None
        self.add(phrase := Phrase(text, self._recent[text]))
        return phrase
