"""Choosing what a lattice of words means, or that it is too doubtful to act on.

Each meaning's best path is weighed against the best path through any words at all, which pays for every word.
Costs and margins are natural logarithms of the acoustic likelihood.
"""

import math
from collections.abc import Mapping

import numpy as np

from device.voice.grammar import ARTICLES, CLOSERS, COMMANDS, HINTS, OPENERS, REQUESTS, Grammar
from device.voice.heard import Heard
from device.voice.lattice import Lattice, Scores
from device.voice.names import NUMBER_WORDS
from device.voice.phrases import COMMON_PLACES, KINDS

RAREST, LIKELY_PLACE = 1e-5, 1e-2  # probabilities of a word
TALK_WEIGHT = 5.0  # on a word's surprise, in other talk
NAME_WEIGHT = 3.0  # in the name of a place that the site lacks
NAME_COST = 0.0
EXTRA_COST = 15.0  # an opener, a closer, or a mere hint in place of a request
COMMAND_MARGIN = 10.0
PLACE_MARGIN = 8.0


def meaning_of(lattice: Lattice, grammar: Grammar, everyday: Mapping[str, float]) -> Heard:
    surprise = np.array([-math.log(everyday.get(word, RAREST)) for word in lattice.words], np.float32)
    likely = np.isin(lattice.words, [*COMMON_PLACES, *KINDS, *NUMBER_WORDS])
    name_costs = NAME_WEIGHT * np.where(likely, -math.log(LIKELY_PLACE), np.maximum(surprise, -math.log(1e-3)))

    def ended(scores: Scores) -> float:
        return float(max(scores[-1], lattice.after(scores, CLOSERS)[-1] - EXTRA_COST))

    opened = np.maximum(lattice.start, lattice.after(lattice.start, OPENERS) - EXTRA_COST)
    requested = lattice.after(opened, REQUESTS)
    asked = lattice.after(np.maximum(requested, lattice.after(opened, HINTS) - EXTRA_COST), ARTICLES)
    scores = {Heard(intent): ended(lattice.after(opened, wordings)) for intent, wordings in COMMANDS.items()}
    present = set(lattice.words)
    forms = {form: ended(lattice.after(asked, [form])) for form in grammar.owners if present.issuperset(form)}
    for form, score in forms.items():
        for place in grammar.owners[form]:
            scores[Heard("go", place)] = max(score, scores.get(Heard("go", place), -math.inf))
    (best, score), (_, second) = sorted(scores.items(), key=lambda item: -item[1])[:2]
    unknown = ended(lattice.after_any(lattice.after_one(lattice.after(requested, ARTICLES), name_costs), name_costs))
    near = -math.inf
    if best.place:
        form = max(forms, key=forms.__getitem__)
        for index, word in enumerate(form):
            others = [
                best.place not in grammar.owners.get((*form[:index], other, *form[index + 1 :]), ())
                and (other in NUMBER_WORDS or word not in NUMBER_WORDS)
                for other in lattice.words
            ]
            swapped = lattice.after_one(lattice.after(asked, [form[:index]]), np.where(others, name_costs, np.inf))
            near = max(near, ended(lattice.after(swapped, [form[index + 1 :]])))
    talk = lattice.after_any(lattice.start, TALK_WEIGHT * surprise)[-1]
    return best, score, second, unknown, near, talk
