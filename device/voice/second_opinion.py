"""What Whisper makes of a command: its own transcripts, the wordings that it finds likeliest, and the others' odds."""

import re
from collections.abc import Callable
from itertools import chain, dropwhile, islice

import numpy as np
from numpy.typing import NDArray

from device.voice.beam import likeliest
from device.voice.grammar import Grammar
from device.voice.heard import NOTHING
from device.voice.names import NUMBER_WORDS, Words
from device.voice.search import HOPELESS
from device.voice.tokens import Row
from device.voice.typed import FREE_WORD_SURPRISE
from device.voice.verdict import Candidate, Opinion
from device.voice.whisper import Whisper
from device.voice.wordings import Wordings

BEFORE = (
    "take me to room three sixteen please where is the nearest exit stop guidance what does that sign say use meters"
)
FREE, HELD = (3, 4.0), (4, 6.0)  # each search's width and reach
MOST_READ, MOST_SCORED, MOST_PROMPTED = 4, 6, 3
WORST_LEAD = -150.0
# As Whisper spells it, which has never met the phrase.
SAVED_PLACE = re.compile(rf"\bsa(?:[vfm]e|y) pla(?:ce|y)(?= (?:number|{'|'.join(NUMBER_WORDS)})\b)")


class SecondOpinion:
    def __init__(self, grammar: Grammar, whisper: Whisper) -> None:
        self._grammar, self._whisper = grammar, whisper
        self._wordings = Wordings(grammar.graph, whisper.tokens)

    def candidates(
        self, samples: NDArray[np.int16], found: list[Candidate], lead_of: Callable[[Words, float], float | None]
    ) -> list[Candidate]:
        """`found` are PocketSphinx's, the best first. `lead_of` scores words of some surprise by its model."""
        tokens, leads = self._whisper.tokens, {each.heard: each.lead for each in found}

        def read(words: Words) -> tuple[Candidate, bool]:
            heard, surprise = self._grammar.reader.reading(words)
            lead = lead_of(words, surprise) if surprise < FREE_WORD_SURPRISE else None
            return Candidate(heard, words, leads.get(heard, -HOPELESS) if lead is None else lead), lead is not None

        listening = self._whisper.listen(samples, " ".join([*self._rare_words(found), BEFORE]))
        if not (free := list(islice(likeliest(listening, *FREE).items(), MOST_READ))):
            return []
        transcript, is_aligned = read(self._words(free[0][0]))
        is_agreed = found and found[0].heard == transcript.heard
        held = [] if is_agreed else list(islice(likeliest(listening, *HELD, self._wordings.bias()).items(), MOST_READ))
        written = {self._words(row): likelihood for row, likelihood in reversed(free + held)}
        scored = [(transcript if words == transcript.words else read(words)[0], written[words]) for words in written]
        rows = [tokens.of(" ".join(each.words).lower()) for each in found[:MOST_SCORED]]
        theirs = list(zip(found, listening.likelihoods(rows), strict=False)) if rows else []
        best = max(likelihood for _, likelihood in scored + theirs)
        kept = {
            (each[0].heard, each[0].words): each for each in [*(s for s in scored if s[0].heard != NOTHING), *theirs]
        }
        is_talk, best_lead = transcript.heard == NOTHING, found[0].lead if found else -HOPELESS
        candidates = []
        for each, likelihood in kept.values():
            lead, doubt = max(each.lead, WORST_LEAD), best - max(likelihood, written.get(each.words, likelihood))
            opinion = Opinion(
                best=best,
                doubt=doubt,
                behind=max(lead - best_lead, WORST_LEAD),
                talk_ahead=transcript.lead - lead if is_talk and is_aligned else 0,
                is_mentioned=is_talk and transcript.words[-1:] == each.words[-1:],
            )
            candidates.append(each._replace(lead=lead, opinion=opinion))
        return candidates

    def _rare_words(self, found: list[Candidate]) -> list[str]:
        """Whisper would never spell such a name unprompted. Each is given from its first rare word on."""
        is_common = self._whisper.tokens.is_common
        names = (dropwhile(is_common, each.words) for each in found[:MOST_PROMPTED] if each.heard.place)
        return list(dict.fromkeys(chain(*names)))

    def _words(self, row: Row) -> Words:
        return tuple(SAVED_PLACE.sub("saved place", self._whisper.tokens.text(row)).split())
