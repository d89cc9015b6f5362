"""Choosing among the meanings that an utterance may have, or that it is too doubtful to act on.

A candidate's log odds against "no command" are a weighted sum of its evidence. `workbench.hearing.fit` finds the
weights, by softmax regression on the tuning corpus.
"""

import math
from collections import defaultdict
from typing import NamedTuple

from device.voice.heard import NOTHING, UNKNOWN_PLACE, Heard
from device.voice.names import Words

ALONE = (1.92, 0.077, -0.57, -1.67, -0.80)
WITH_MOONSHINE = (5.43, 0.055, -2.29, -1.56, -1.34, -1.01, 0.24, 0.134, -1.50)
SURE_OF_A_COMMAND, SURE_OF_A_PLACE = 0.6, 0.78  # probabilities
SAME_SOUND = 1.0  # in lead


class Opinion(NamedTuple):
    """Moonshine's, in log probability."""

    transcript: float
    doubt: float  # how far the candidate is behind that


class Candidate(NamedTuple):
    heard: Heard
    words: Words
    lead: float  # on free talk, in the log likelihood of PocketSphinx's model
    opinion: Opinion | None = None

    @property
    def doubt(self) -> float:
        return self.opinion.doubt if self.opinion else 0

    def evidence(self) -> tuple[float, ...]:
        # An unknown name, and what follows "don't take me to", are free to fit any sound.
        is_unknown = self.heard.intent == UNKNOWN_PLACE.intent
        shared = (1, self.lead, is_unknown, self.heard == NOTHING)
        if self.opinion is None:
            return (*shared, len(self.words))
        transcript, doubt = self.opinion
        # Doubt counts for less where Moonshine is unsure of its own transcript.
        return (*shared, math.log1p(max(doubt, 0)), doubt / (3 - transcript), transcript, is_unknown * doubt, not doubt)

    def log_odds(self) -> float:
        weights = WITH_MOONSHINE if self.opinion else ALONE
        return sum(weight * value for weight, value in zip(weights, self.evidence(), strict=True))


def verdict(candidates: list[Candidate]) -> Heard:
    # The free name may spell out a place that the site does have. That is no rival.
    known = {each.words for each in candidates if each.heard.place or each.heard.choices}
    candidates = [each for each in candidates if each.heard != UNKNOWN_PLACE or each.words not in known]
    odds = defaultdict[Heard, float](float, {NOTHING: 1})
    for candidate in candidates:
        odds[candidate.heard] += math.exp(candidate.log_odds())
    heard = max(odds, key=odds.__getitem__)
    is_journey = heard.place or heard.intent == UNKNOWN_PLACE.intent
    if odds[heard] < sum(odds.values()) * (SURE_OF_A_PLACE if is_journey else SURE_OF_A_COMMAND):
        return NOTHING
    if heard.place:
        best = max((each for each in candidates if each.heard == heard), key=Candidate.log_odds)
        if any(_is_as_good(rival, best) for rival in candidates):
            return NOTHING
    return heard


def _is_as_good(rival: Candidate, best: Candidate) -> bool:
    """Whatever the odds, a wrong place is worse than none. Moonshine's taste in spelling must not part homophones."""
    if rival.heard == best.heard or rival.words == best.words:
        return False
    if rival.heard.intent == UNKNOWN_PLACE.intent:
        return rival.lead >= best.lead and rival.doubt <= best.doubt
    return rival.heard.place is not None and abs(rival.lead - best.lead) < SAME_SOUND
