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
WITH_WHISPER = (2.21, 0.93, -1.88, 1.04, -1.84, -1.16, 0.53, -1.69, -1.8, 1.94, 3.15)
SURE_ALONE, SURE_WITH_WHISPER = (0.6, 0.78), (0.6, 0.85)  # the probabilities that a command and a place need
SURE_DESPITE_A_NAME = 0.95  # and that a place needs, if a name that the site lacks fits about as well
SAME_SOUND, LIKE_SOUND, SAME_SPELLING = 1.0, 30.0, 1.5  # in fit, in fit, and in doubt
CONTRADICTED = 2.0


class Opinion(NamedTuple):
    """What Whisper adds."""

    best: float  # the log probability of the sentence that it likes best
    doubt: float  # how far the candidate is behind that
    behind: float  # the candidate's lead, less PocketSphinx's best
    fit: float  # its lead, but for the cost of its wording
    misfit: float  # how much better Whisper's transcript fits PocketSphinx's model
    likeness: float  # the share of their letters that the two have in common
    oddness: float  # the transcript's surprise for each word: "horse guidance" was probably misheard
    is_mentioned: bool  # its transcript is no command, but ends in the same word

    @property
    def contradiction(self) -> float:
        """Doubt counts for more where Whisper is sure of something else."""
        return self.doubt / (0.3 - self.best)


class Candidate(NamedTuple):
    heard: Heard
    words: Words
    lead: float  # on free talk, in the log likelihood of PocketSphinx's model
    opinion: Opinion | None = None

    @property
    def doubt(self) -> float:
        return self.opinion.doubt if self.opinion else 0

    @property
    def fit(self) -> float:
        return self.opinion.fit if self.opinion else self.lead

    def evidence(self) -> tuple[float, ...]:
        # An unknown name, and what follows "don't take me to", are free to fit any sound.
        is_unknown = self.heard.intent == UNKNOWN_PLACE.intent
        if (opinion := self.opinion) is None:
            return (1, self.lead, is_unknown, self.heard == NOTHING, len(self.words))
        return (
            *(1, math.asinh(self.lead / 40), is_unknown, opinion.behind / 50),
            *(math.log1p(opinion.doubt), math.log1p(opinion.contradiction), opinion.best),
            self.heard.intent in ("yes", "no"),  # Whisper hears these in any short sound
            *(math.tanh(opinion.misfit / 80), opinion.likeness, opinion.oddness / 5),
        )

    def log_odds(self) -> float:
        weights = WITH_WHISPER if self.opinion else ALONE
        return sum(weight * value for weight, value in zip(weights, self.evidence(), strict=True))


def verdict(candidates: list[Candidate]) -> Heard:
    # The free name may spell out a place that the site does have. That is no rival.
    known = {each.words for each in candidates if each.heard.place or each.heard.choices}
    candidates = [each for each in candidates if each.heard != UNKNOWN_PLACE or each.words not in known]
    odds = defaultdict[Heard, float](float, {NOTHING: 1})
    for candidate in candidates:
        odds[candidate.heard] += math.exp(candidate.log_odds())
    if (heard := max(odds, key=odds.__getitem__)) == NOTHING:
        return NOTHING
    chance, alike = odds[heard] / sum(odds.values()), [each for each in candidates if each.heard == heard]
    best = max(alike, key=Candidate.log_odds)
    of_a_command, of_a_place = SURE_WITH_WHISPER if best.opinion else SURE_ALONE
    is_journey = heard.place or (heard.intent == UNKNOWN_PLACE.intent and not best.opinion)
    if chance < (of_a_place if is_journey else of_a_command):
        return NOTHING
    if heard.place and any(_is_as_good(rival, best) for rival in candidates):
        return NOTHING
    if heard.place and _is_disputed(min(alike, key=lambda each: each.doubt), candidates, chance):
        return NOTHING
    return heard


def _is_disputed(place: Candidate, candidates: list[Candidate], chance: float) -> bool:
    """By Whisper: as "I went to the cafe" for "I'm going to the cafe", or "most room" for "post room"."""
    if not place.opinion:
        return False
    if place.opinion.is_mentioned and place.opinion.contradiction > CONTRADICTED:
        return True
    for rival in (each for each in candidates if each.heard == UNKNOWN_PLACE):
        is_like = len(rival.words) == len(place.words) and _last_word(rival) == _last_word(place)
        is_close = rival.doubt < place.doubt + SAME_SPELLING and rival.fit > place.fit - LIKE_SOUND
        if is_close and (is_like or chance < SURE_DESPITE_A_NAME):
            return True
    return False


def _last_word(candidate: Candidate) -> str:
    return next((word for word in reversed(candidate.words) if word != "please"), "")


def _is_as_good(rival: Candidate, best: Candidate) -> bool:
    """Whatever the odds, a wrong place is worse than none. Whisper's taste in spelling must not part homophones."""
    if rival.heard == best.heard or rival.words == best.words:
        return False
    if rival.heard.intent == UNKNOWN_PLACE.intent:
        return rival.lead >= best.lead and rival.doubt <= best.doubt
    return rival.heard.place is not None and max(abs(rival.lead - best.lead), abs(rival.fit - best.fit)) < SAME_SOUND
