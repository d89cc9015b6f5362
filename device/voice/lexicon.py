"""How words sound: from PocketSphinx's dictionary, and by espeak's letter-to-sound rules, which Piper ships."""

import heapq
import re
import unicodedata
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from pocketsphinx import NGramModel, get_model_path

from device.voice.model_files import LOG_BASE

ACCENTS = ("en-us", "en")  # the dictionary is American; espeak's "en" is British
# As they are said in running speech, where the last sound of "get" or "need" is also the first of "to".
WEAK_FORMS = {
    "to": ("D AH", "AH"),
    "do": ("D AH",),
    "and": ("AH N",),
    "get": ("G EH",),
    "want": ("W AA N",),
    "the": ("DH IH",),
    "am": ("AH M",),
    "you": ("Y AH",),
}
_SOUNDS = """
    aɪ=AY aʊ=AW eɪ=EY oʊ=OW əʊ=OW ɔɪ=OY tʃ=CH dʒ=JH eə=EH iə=IH+AH ɜːɹ=ER ɚɹ=ER n̩=AH+N
    a=AE æ=AE ɐ=AH ə=AH ʌ=AH ɑ=AA ɒ=AA ɔ=AO o=AO e=EH ɛ=EH ɜ=ER ɚ=ER i=IY ɪ=IH ᵻ=IH u=UW ʊ=UH
    b=B d=D ð=DH f=F ɡ=G h=HH j=Y k=K x=K l=L ɬ=L m=M n=N ŋ=NG p=P ɹ=R r=R s=S ʃ=SH t=T ɾ=D ʔ=T θ=TH v=V w=W z=Z ʒ=ZH
"""  # noqa: RUF001
_PHONES = dict(pair.replace("+", " ").split("=") for pair in _SOUNDS.split())
_SOUND = re.compile("|".join(_PHONES))  # the longer ones come first


class Lexicon:
    def __init__(self) -> None:
        # As arrays: this many small objects would leave tens of megabytes pinned once they were freed.
        with Path(get_model_path("en-us/cmudict-en-us.dict")).open("rb") as lines:
            entries = np.fromiter(map(_entry, lines), [("word", "S40"), ("phones", "S100")])
        order = np.argsort(entries["word"], kind="stable")
        self._words, self._phones = entries["word"][order], entries["phones"][order]

    def listed(self, word: str) -> list[str]:
        first, end = (np.searchsorted(self._words, word.encode(), side) for side in ("left", "right"))
        return [phones.decode() for phones in self._phones[first:end]]

    def pronunciations(self, word: str) -> list[str]:
        """Listed, and as each accent would read it. Empty for a word that is not in the Latin alphabet."""
        return list(dict.fromkeys([*self.listed(word), *by_rule(word), *WEAK_FORMS.get(word, ())]))

    def commonest(self, count: int) -> dict[str, float]:
        """The commonest words of English, anywhere or after "the", each with its probability."""
        model = NGramModel.readfile(get_model_path("en-us/en-us.lm.bin"))
        words = (word.decode() for word, _ in groupby(self._words))
        costs = (
            (-max(model.prob([word]), model.prob([word, "the"])), word)
            for word in words
            if word.replace("'", "").isalpha()
        )
        return {word: LOG_BASE**-cost for cost, word in heapq.nsmallest(count, costs)}


def _entry(line: bytes) -> tuple[bytes, bytes]:
    word, phones = line.rstrip().split(b" ", 1)
    return word.partition(b"(")[0], phones


def by_rule(word: str) -> list[str]:
    if not all(letter == "'" or unicodedata.name(letter, "").startswith("LATIN") for letter in word):
        return []
    readings = ("".join(map("".join, _espeak().phonemize(accent, word))) for accent in ACCENTS)
    phones = (" ".join(_PHONES[sound] for sound in _SOUND.findall(reading)) for reading in readings)
    return list(filter(None, phones))


@cache
def _espeak() -> Any:
    from piper.phonemize_espeak import EspeakPhonemizer

    return EspeakPhonemizer()
