"""The utterances that hearing is scored on: model-written sentences, synthetic speakers and seeded noise."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

from device.site.description import PlaceEntry
from device.voice.heard import NOTHING, RATE_HZ, Heard
from workbench.hearing.speakers import spoken

TUNING = ("tuning", "more_tuning")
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
    voices_each: int  # how many of them say each sentence
    places: list[str]
    kinds: dict[str, str]
    said: dict[str, list[str]]

    def site(self) -> list[PlaceEntry]:
        return [PlaceEntry(name, "ground", 0, 0, kind=self.kinds.get(name, "")) for name in self.places]

    def sentences(self) -> Iterator[tuple[str, Heard]]:
        for meaning, texts in self.said.items():
            intent, _, place = meaning.partition(" ")
            yield from ((text, NOTHING if intent == "nothing" else Heard(intent, place or None)) for text in texts)

    def utterances(self) -> Iterator[Utterance]:
        """The voices take the sentences in turn."""
        for first, voice in enumerate(self.voices):
            for turn, (text, meant) in enumerate(self.sentences(), first):
                if turn % len(self.voices) < self.voices_each:
                    yield Utterance(voice, text, meant)


def read_corpus(part: str) -> Corpus:
    """`part` is one of TUNING, or "held_out"."""
    return msgspec.toml.decode(Path(__file__).with_name("sentences").joinpath(f"{part}.toml").read_bytes(), type=Corpus)
