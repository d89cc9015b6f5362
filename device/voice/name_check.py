"""Places that a wearer could not ask for by voice, found while a technician can still rename them."""

from collections import defaultdict
from itertools import islice, product

from device.voice.grammar import Grammar
from device.voice.lexicon import Lexicon

MOST_SOUNDS = 16  # of one name


def name_problems(grammar: Grammar) -> list[str]:
    """A line for each place that cannot be said, and for each set of places that sound the same."""
    lexicon, owners_of = Lexicon(), defaultdict[str, set[str]](set)
    for name, owners in grammar.owners.items():
        for sounds in islice(product(*map(lexicon.pronunciations, name)), MOST_SOUNDS):
            owners_of[" ".join(sounds)] |= owners
    sayable = set[str]().union(*owners_of.values())
    alike = sorted({tuple(sorted(owners)) for owners in owners_of.values() if len(owners) > 1})
    return [
        *(
            f"{place!r} cannot be asked for by voice; give it a name or an alias in Latin letters"
            for place in grammar.places
            if place not in sayable
        ),
        *(
            f"{' and '.join(map(repr, places))} can sound the same, and are then not heard; rename one"
            for places in alike
        ),
    ]
