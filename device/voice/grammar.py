"""The sentences that mean something in one site, and what each means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from device.voice import phrases
from device.voice.heard import NOTHING, UNKNOWN_PLACE, Heard
from device.voice.names import Words, looser_forms, spoken_forms

Places = Iterable[str] | Mapping[str, Iterable[str]]  # names, or each name's aliases

LONGEST_UNKNOWN_NAME = 7  # words


def expanded(patterns: Iterable[str]) -> dict[Words, float]:
    """Each wording's share: equal among the patterns, so a usual wording is given a pattern to itself."""
    patterns, shares = list(patterns), defaultdict[Words, float](float)
    for pattern in patterns:
        choices = list(product(*(part.split("|") for part in re.split("[()]", pattern))))
        for choice in choices:
            shares[tuple("".join(choice).split())] += 1 / len(choices) / len(patterns)
    return dict(shares)


OPENERS, CLOSERS = expanded(phrases.OPENERS), expanded(phrases.CLOSERS)
REQUESTS, HINTS, ARTICLES = expanded(phrases.REQUESTS), expanded(phrases.HINTS), expanded(phrases.ARTICLES)
COMMANDS = {intent: expanded(patterns) for intent, patterns in phrases.COMMANDS.items()}


class Grammar:
    def __init__(self, places: Places) -> None:
        aliases = places if isinstance(places, Mapping) else dict.fromkeys(places, ())
        self.places = tuple(aliases)
        exact, loose = defaultdict[Words, set[str]](set), defaultdict[Words, set[str]](set)
        for place, others in aliases.items():
            for form in (form for name in (place, *others) for form in spoken_forms(name)):
                form = form[1:] if form[:-1][:1] == ("the",) else form
                exact[form].add(place)
                for looser in looser_forms(form):
                    loose[looser].add(place)
        self.owners: dict[Words, set[str]] = {**loose, **exact}

    def understand(self, text: str) -> Heard:
        """The whole of `text` must fit: a sentence that only mentions a place is no command."""
        best = NOTHING
        for words in _cores(next(iter(spoken_forms(text)), ())):
            for intent, wordings in COMMANDS.items():
                if words in wordings:
                    return Heard(intent)
            for rest in _after(words, REQUESTS | HINTS):
                for name in _after(rest, ARTICLES):
                    if owners := self.owners.get(name):
                        return Heard("go", min(owners)) if len(owners) == 1 else NOTHING
            if any(0 < len(name) <= LONGEST_UNKNOWN_NAME and name not in ARTICLES for name in _after(words, REQUESTS)):
                best = UNKNOWN_PLACE
        return best


def _cores(words: Words) -> list[Words]:
    """Without opener and closer, the longest first, since a name may itself begin or end like one."""
    cores = [
        rest[: len(rest) - len(closer)]
        for rest in _after(words, OPENERS)
        for closer in CLOSERS
        if rest[len(rest) - len(closer) :] == closer
    ]
    return sorted(cores, key=len, reverse=True)


def _after(words: Words, beginnings: Mapping[Words, float]) -> Iterator[Words]:
    return (words[count:] for count in range(len(words) + 1) if words[:count] in beginnings)
