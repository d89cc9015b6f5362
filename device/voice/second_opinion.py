"""What Whisper makes of a command: its own transcripts, how it would word the best meanings, and the others' odds."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import chain, dropwhile, islice

import numpy as np
from numpy.typing import NDArray

from device.voice.beam import likeliest
from device.voice.grammar import Grammar
from device.voice.heard import NOTHING, UNKNOWN_PLACE
from device.voice.names import NUMBER_WORDS, Words
from device.voice.search import HOPELESS, WORDING_WEIGHT
from device.voice.tokens import Row
from device.voice.typed import FREE_WORD_SURPRISE
from device.voice.verdict import Candidate, Opinion
from device.voice.whisper import Listening, Whisper
from device.voice.wordings import Wordings

BEFORE = (
    "take me to room three sixteen please where is the nearest exit stop guidance what does that sign say use meters"
)
FREE, HELD = (4, 5.0), (4, 10.0)  # each search's width and reach
MOST_READ, MOST_SCORED, MOST_FAVOURED = 5, 6, 3
MOST_DOUBT = 12.0  # of a wording that is worth finding
FAIR_LEAD, WORST_LEAD, FREE_WORD_COST = -50.0, -150.0, 50.0
# As Whisper spells it, which has never met the phrase.
SAVED_PLACE = re.compile(rf"\bsa(?:[vfm]e|y) pla(?:ce|y)(?= (?:number|{'|'.join(NUMBER_WORDS)})\b)")


class SecondOpinion:
    def __init__(self, grammar: Grammar, whisper: Whisper) -> None:
        self._grammar, self._whisper = grammar, whisper
        self._wordings = Wordings(grammar.graph, whisper.tokens)

    def candidates(
        self, samples: NDArray[np.int16], found: list[Candidate], fit_of: Callable[[Words], float]
    ) -> list[Candidate]:
        """`found` are PocketSphinx's, the best first. `fit_of` scores any words by its model."""
        listening = self._whisper.listen(samples, " ".join([*self._rare_words(found), BEFORE]))
        if not (free := dict(islice(likeliest(listening, *FREE).items(), MOST_READ))):
            return []
        scored = [(self._read(row, fit_of), likelihood) for row, likelihood in free.items()]
        transcript, best_lead = scored[0][0], found[0].lead if found else -HOPELESS
        if found and found[0].heard != transcript.heard:
            held = self._worded(listening, found, scored[0][1] - MOST_DOUBT)
            scored += [(self._read(row, fit_of), likelihood) for row, likelihood in held]
        scored = [each for each in scored if each[0].heard != NOTHING]
        scored += zip(found, listening.likelihoods(list(map(self._row, found[:MOST_SCORED]))), strict=False)

        best = max([*free.values(), *(likelihood for _, likelihood in scored)])
        oddness = -self._whisper.unheard(next(iter(free))) / (len(transcript.words) + 1)
        kept = {(each.heard, each.words): each for each, _ in scored}
        candidates = []
        for key, each in kept.items():
            lead = max(each.lead, WORST_LEAD)
            opinion = Opinion(
                best=best,
                doubt=best - max(likelihood for other, likelihood in scored if (other.heard, other.words) == key),
                behind=max(lead - best_lead, WORST_LEAD),
                fit=(fit := fit_of(each.words)),
                misfit=fit_of(transcript.words) - fit,
                likeness=SequenceMatcher(None, " ".join(transcript.words), " ".join(each.words)).ratio(),
                oddness=oddness,
                is_mentioned=transcript.heard == NOTHING and transcript.words[-1:] == each.words[-1:],
            )
            candidates.append(each._replace(lead=lead, opinion=opinion))
        return candidates

    def _worded(self, listening: Listening, found: list[Candidate], least: float) -> list[tuple[Row, float]]:
        """PocketSphinx often has the right meaning in the wrong words, which Whisper would hold against it."""
        meanings = {each.heard for each in found[:MOST_FAVOURED] if each.lead > FAIR_LEAD} - {NOTHING, UNKNOWN_PLACE}
        if not meanings:
            return []
        return list(islice(likeliest(listening, *HELD, self._wordings.bias(meanings), least).items(), MOST_FAVOURED))

    def _read(self, row: Row, fit_of: Callable[[Words], float]) -> Candidate:
        words = tuple(SAVED_PLACE.sub("saved place", self._whisper.tokens.text(row)).split())
        heard, surprise = self._grammar.reader.reading(words)
        free_words, surprise = divmod(surprise, FREE_WORD_SURPRISE)
        return Candidate(heard, words, fit_of(words) - WORDING_WEIGHT * surprise - FREE_WORD_COST * free_words)

    def _row(self, candidate: Candidate) -> Row:
        """PocketSphinx hears "the" in any gap, and an absent room has no other way to be worded well."""
        text = " ".join(candidate.words).lower()
        return self._whisper.tokens.of(text.replace("the room ", "room ") if candidate.heard == UNKNOWN_PLACE else text)

    def _rare_words(self, found: list[Candidate]) -> list[str]:
        """Whisper would never spell such a name unprompted. Each is given from its first rare word on."""
        is_common = self._whisper.tokens.is_common
        names = (dropwhile(is_common, each.words) for each in found[:MOST_FAVOURED] if each.heard.place)
        return list(dict.fromkeys(chain(*names)))
