"""Hearing with Vosk, for a model that takes a grammar (the small ones do)."""

import json
from itertools import chain
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from device.voice.commands import COMMANDS
from device.voice.grammar import Grammar
from device.voice.heard import NOTHING, RATE_HZ, UNKNOWN_PLACE, Heard
from device.voice.lexicon import Lexicon
from device.voice.names import LETTERS, NUMBER_WORDS, Words
from device.voice.patterns import Pattern, example
from device.voice.phrases import ARTICLES, CLOSERS, HINTS, OPENERS, REQUESTS
from firmware_bridge.errors import InputError

EVERYDAY_WORDS = 2000
EXAMPLES = 150  # of each pattern
LEAST_CONFIDENCE = 0.7


class Vosk:
    def __init__(self, grammar: Grammar, folder: Path) -> None:
        try:
            import vosk
        except ModuleNotFoundError:
            raise InputError(f'{folder} holds a Vosk model, but Vosk is missing; run `pip install ".[vosk]"`') from None
        if not Path(folder, "graph/Gr.fst").is_file():
            raise InputError(f"{folder} is not a small Vosk model, as it has no graph/Gr.fst; unpack one there")
        vosk.SetLogLevel(-1)
        try:
            self._model = vosk.Model(str(folder))
        except Exception:  # it raises nothing narrower
            raise InputError(f"the Vosk model in {folder} is damaged; delete it and unpack it again") from None
        self._grammar, self._listen = grammar, vosk.KaldiRecognizer
        # Vosk drops a word that it lacks with only a warning, which would turn one name into another.
        names = list(filter(self._knows, grammar.names.meanings))
        sayable = (places for name, places in grammar.names.owners.items() if self._knows(name))
        self.unheard = sorted(set(grammar.names.places).difference(*sayable))
        random = Random(0)

        def examples(pattern: Pattern) -> list[Words]:
            return [example(pattern, random) for _ in range(EXAMPLES)]

        commands = {intent: examples(wordings) for intent, wordings in COMMANDS.items()}
        self.unheard += [intent for intent, wordings in commands.items() if not any(map(self._knows, wordings))]
        # It makes a bigram model of these, so phrases chain. With nothing but commands, it would hear one in anything.
        decoys = {*Lexicon().commonest(EVERYDAY_WORDS), *grammar.words, *NUMBER_WORDS, *LETTERS, "[unk]"}
        asked = [(*before, *name) for name in names for before in ((), ("to",), ("to", "the"))]
        around = examples(OPENERS), examples((REQUESTS, ARTICLES)), examples((HINTS, ARTICLES)), examples(CLOSERS)
        phrases = chain(*around, *commands.values(), asked, ((word,) for word in sorted(decoys)))
        self._phrases = json.dumps([" ".join(words) for words in phrases if self._knows(words)], ensure_ascii=False)

    def hear(self, samples: NDArray[np.int16]) -> Heard:
        listener = self._listen(self._model, RATE_HZ, self._phrases)  # an old one has adapted to earlier speech
        listener.SetWords(True)
        results = [listener.Result()] if listener.AcceptWaveform(samples.tobytes()) else []
        words = [word for result in (*results, listener.FinalResult()) for word in json.loads(result).get("result", ())]
        heard = self._grammar.understand(" ".join(word["word"] for word in words))
        return heard if heard == UNKNOWN_PLACE or all(word["conf"] >= LEAST_CONFIDENCE for word in words) else NOTHING

    def _knows(self, words: Words) -> bool:
        return bool(words) and all(self._model.vosk_model_find_word(word) >= 0 for word in words)
