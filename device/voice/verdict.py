"""Choosing among the meanings that an utterance may have, or that it is too doubtful to act on.

Each candidate's log odds against "no command" are a weighted sum, fitted by softmax regression on the tuning corpus.
"""

import math
from collections import defaultdict
from typing import NamedTuple

from device.voice.heard import NOTHING, UNKNOWN_PLACE, Heard
from device.voice.names import Words

SAME_SOUND = 1.0  # in lead


class Candidate(NamedTuple):
    heard: Heard
    words: Words
    lead: float  # on free talk, in PocketSphinx's model's log likelihood
    doubt: float = 0.0  # how far it is behind Moonshine's own transcript, in log probability
    own: float = 0.0
    text: str = ""


class Weights(NamedTuple):
    bias: float
    lead: float
    doubt: float
    word: float
    unknown: float  # added for a place that the site lacks, whose name is free to fit any sound
    refusal: float  # added for "don't take me to", likewise
    least_for_a_command: float  # probabilities
    least_for_a_place: float


ALONE = Weights(1.6, 0.087, 0, -0.52, -1.3, -1.4, 0.7, 0.85)
TOGETHER = Weights(2.1, 0.06, -0.22, 0.23, -1.3, -2.0, 0.7, 0.85)


def verdict(candidates: list[Candidate], weights: Weights) -> Heard:
    odds = defaultdict[Heard, float](float, {NOTHING: 1})
    for candidate in candidates:
        odds[candidate.heard] += math.exp(_log_odds(candidate, weights))
    heard = max(odds, key=odds.__getitem__)
    if odds[heard] < sum(odds.values()) * (weights.least_for_a_place if heard.place else weights.least_for_a_command):
        return NOTHING
    if heard.place:
        best = max((each for each in candidates if each.heard == heard), key=lambda each: _log_odds(each, weights))
        if any(_is_as_good(rival, best) for rival in candidates):
            return NOTHING
    return heard


def _log_odds(candidate: Candidate, weights: Weights) -> float:
    free = {UNKNOWN_PLACE: weights.unknown, NOTHING: weights.refusal}.get(candidate.heard, 0)
    evidence = weights.lead * candidate.lead + weights.doubt * candidate.doubt + weights.word * len(candidate.words)
    return weights.bias + free + evidence


def _is_as_good(rival: Candidate, best: Candidate) -> bool:
    """Whatever the odds, a wrong place is worse than none. Moonshine's taste in spelling must not part homophones."""
    if rival.heard == best.heard or rival.words == best.words:
        return False
    if rival.heard.intent == "unknown_place":
        return rival.lead >= best.lead and rival.doubt <= best.doubt
    return rival.heard.place is not None and abs(rival.lead - best.lead) < SAME_SOUND
