"""Taking down a passer-by's directions with PocketSphinx: any everyday word, but expecting directions and the site."""

from collections.abc import Mapping
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from pocketsphinx import Decoder

from device.voice.acoustics import Acoustics
from device.voice.direction_talk import NAME, NAME_IS, TALK
from device.voice.lexicon import Lexicon
from device.voice.trigrams import trigram_model

EVERYDAY_WORDS = 2000
HISSING = ("S", "Z", "SH", "ZH", "CH", "JH")
MOST_SOUNDINGS = 8
# The adapted model has the utterance's own noise in place of +SPN+, so that stands for any pause.
FILLERS, PAUSE_CHANCE = "<s> SIL\n</s> SIL\n<sil> SIL\n[pause] +SPN+\n", 0.1


class SphinxDictation:
    def __init__(self, shares: Mapping[str, float]) -> None:
        lexicon, self._acoustics = Lexicon(), Acoustics()
        shares = {name.replace(" ", "_"): share for name, share in shares.items()}  # one word each, to the decoder
        sounds = {name: phones for name in shares if (phones := _soundings(name, lexicon))}
        named = {name: shares[name] for name in sounds}
        sounds |= {f"{name}'s": [_with_s(phones) for phones in sounds[name]] for name in named}
        classes = {NAME: named, NAME_IS: {f"{name}'s": share for name, share in named.items()}}
        model, words, expected = trigram_model(TALK, classes, lexicon.commonest(EVERYDAY_WORDS))
        sounds = {
            word: lexicon.pronunciations(word) if word in expected else lexicon.listed(word) for word in words
        } | sounds
        entries = (f"{word}({n}) {phones}\n" for word in words for n, phones in enumerate(sounds[word], 1))
        self._texts = {"lm": model, "dict": "".join(entries).replace("(1) ", " "), "fdict": FILLERS}

    def transcribe(self, speech: NDArray[np.float64], noise: NDArray[np.float64]) -> str:
        """From cepstra. Pure: each call has a decoder of its own."""
        means, variances = self._acoustics.adapted(speech, noise)
        files = {name: text.encode() for name, text in self._texts.items()}
        files |= {"mean": _as_model_file(means), "var": _as_model_file(variances)}
        with TemporaryDirectory() as folder:  # PocketSphinx takes its models from files alone
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            paths = {name: str(Path(folder, name)) for name in files}
            decoder = Decoder(**paths, fillprob=PAUSE_CHANCE, loglevel="FATAL")
        decoder.start_utt()
        decoder.process_cep(speech.astype(np.float32).tobytes(), full_utt=True)
        decoder.end_utt()
        return best.hypstr.replace("_", " ") if (best := decoder.hyp()) else ""


def _soundings(name: str, lexicon: Lexicon) -> list[str]:
    choices = product(*map(lexicon.pronunciations, name.split("_")))
    return [" ".join(parts) for parts in islice(choices, MOST_SOUNDINGS)]


def _with_s(phones: str) -> str:
    last = phones.split()[-1]
    return phones + (" IH Z" if last in HISSING else " S" if last in ("P", "T", "K", "F", "TH") else " Z")


def _as_model_file(gaussians: NDArray[np.float64]) -> bytes:
    phones, streams, count, cepstra = gaussians.shape
    header = np.array([0x11223344, phones, streams, count, *[cepstra] * streams, gaussians.size], "<i4")
    return b"s3\nversion 1.0\nendhdr\n" + header.tobytes() + gaussians.astype("<f4").tobytes()
