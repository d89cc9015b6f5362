"""The utterances that hearing is scored on: model-written sentences, synthetic speakers and seeded noise."""

import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

from device.voice.heard import NOTHING, RATE_HZ, UNKNOWN_PLACE, Heard
from workbench.hearing.speakers import spoken

REQUESTS_FOR_EACH_NAME = 2
PINK_FILTER = ([0.049922, -0.095994, 0.050613, -0.004409], [1, -2.494956, 2.017266, -0.522189])  # J. O. Smith's


@dataclass(frozen=True, slots=True)
class Utterance:
    speaker: str
    text: str
    meant: Heard

    def samples(self, cache: Path, snr_db: float) -> NDArray[np.int16]:
        """With a pause at each end, in white or pink noise `snr_db` below the power of the speech alone."""
        random = np.random.default_rng(zlib.crc32(f"{self.speaker} {self.text}".encode()))
        speech = spoken(self.speaker, self.text, cache).astype(float)
        loud = np.flatnonzero(np.abs(speech) > 0.02 * np.abs(speech).max())
        noise_level = speech[loud[0] : loud[-1]].std() * 10 ** (-snr_db / 20)
        speech = np.pad(speech, (random.uniform(0.1, 0.7, 2) * RATE_HZ).astype(int))
        noise = random.normal(size=len(speech))
        if random.random() < 0.5:
            noise = lfilter(*PINK_FILTER, noise)
        mixed = speech + noise * noise_level / noise.std()
        return (mixed * random.uniform(3_000, 30_000) / np.abs(mixed).max()).astype(np.int16)


class Corpus(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    voices: list[str]
    requests: list[str]
    absent: list[str]
    unrelated: list[str]
    commands: dict[str, list[str]]
    places: dict[str, list[str]]

    def utterances(self, speaker: str) -> Iterator[Utterance]:
        goals = [(said, Heard("go", place)) for place, names in self.places.items() for said in names]
        goals = goals * REQUESTS_FOR_EACH_NAME + [(said, UNKNOWN_PLACE) for said in self.absent]
        # Each speaker pairs requests and places differently.
        for turn, (said, meant) in enumerate(goals, zlib.crc32(speaker.encode())):
            yield Utterance(speaker, self.requests[turn % len(self.requests)].format(said), meant)
        for intent, texts in self.commands.items():
            yield from (Utterance(speaker, text, Heard(intent)) for text in texts)
        yield from (Utterance(speaker, text, NOTHING) for text in self.unrelated)


def read_corpus(part: str) -> Corpus:
    """`part` is "tuning" or "held_out"."""
    return msgspec.convert(tomllib.loads(Path(__file__).with_name("sentences.toml").read_text("utf-8"))[part], Corpus)
