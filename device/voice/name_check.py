"""Places that a wearer could not ask for by voice, found while a technician can still rename them."""

from collections import defaultdict
from itertools import islice, product

from device.voice.gazetteer import Gazetteer, Places
from device.voice.lexicon import Lexicon

MOST_SOUNDS = 16  # of one name


def name_problems(places: Places) -> list[str]:
    """A line for each place that cannot be said, and for each set of places that sound the same."""
    if not (names := Gazetteer(places)).places:
        return []
    lexicon, owners_of = Lexicon(), defaultdict[str, set[str]](set)
    for name, owners in names.owners.items():
        for sounds in islice(product(*map(lexicon.pronunciations, name)), MOST_SOUNDS):
            owners_of[" ".join(sounds)] |= owners
    sayable = set[str]().union(*owners_of.values())
    alike = sorted({tuple(sorted(owners)) for owners in owners_of.values() if len(owners) > 1})
    return [
        *(
            f"{place!r} cannot be asked for by voice; give it a name or an alias in Latin letters"
            for place in names.places
            if place not in sayable
        ),
        *(
            f"{' and '.join(map(repr, group))} can sound the same, and then neither is chosen; give each its own name"
            for group in alike
        ),
    ]
