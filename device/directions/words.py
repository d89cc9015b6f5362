"""Text, typed or dictated, as a row of tagged phrases. Words that say nothing about the way are left out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile

from device.directions.phrases import DOUBT_BEFORE, HARMLESS, NAME_ENDINGS, PHRASES, TOO_FAR, UNITS_M
from device.directions.way import Side
from device.site.model import Place
from device.voice.gazetteer import Gazetteer
from device.voice.names import NUMBER_WORDS, SMALL, TENS, spoken_forms
from device.voice.phrases import KINDS, PLACE_WORDS

_PHRASES = [(tag, value, re.compile(f"(?:{pattern})(?= |$)")) for tag, value, pattern in PHRASES]
_UNIT = re.compile(f"(?:or so |more |odd |good |of |short )?({'|'.join(UNITS_M)})s?(?= |$)")
_SHORT_FORMS = {"'s": " is", "'re": " are", "'ll": " will", "'ve": " have"}
_VALUES = {word: value for value, word in enumerate(SMALL)} | {word: 10 * value for value, word in enumerate(TENS, 2)}
_VALUES |= {"dozen": 12, "couple": 2, "both": 2, "few": 4}
_CORRECTED = ("side", "aside", "to side", "ordinal", "place", "distance", "number", "stairs", "lift")
_COMMON_PLACES = {*PLACE_WORDS, *KINDS[0]} - HARMLESS
_BEFORE_CORRECTION = ("sorry", "break", "the", "a", "turn", "go", "it is")
_NEW_THOUGHT = ("and", "then", "is", "it is", "go", "turn")
LONGEST_NAME = 8  # words
CORRECTION_REACH = 6  # phrases


@dataclass(frozen=True, slots=True)
class Token:
    tag: str
    value: str = ""
    amount: float = 0.0  # metres, a number, or the doubt that a "right" is a turn
    places: frozenset[Place] = frozenset()
    side: Side | None = None
    nth: int = 0
    count: int = 1


class Names:
    """Spaces are ignored, as dictation may write "cloak room"."""

    def __init__(self, places: Sequence[Place]) -> None:
        gazetteer, known = Gazetteer(places), defaultdict[str, set[Place]](set)
        for place in places:
            known[f"go {place.name}"].add(place)
            known[f"nearest {place.kind}"].add(place)
        exact, loose = defaultdict[str, set[Place]](set), defaultdict[str, set[Place]](set)
        for form, meaning in gazetteer.meanings.items():
            called = [f"go {name}" for name in meaning.choices] or [f"{meaning.intent} {meaning.place}"]
            if owners := set[Place]().union(*(known[each] for each in called)):
                exact[_key(form)] |= owners
                loose[_key((*form, "room"))] |= owners
                # "First aid" is the first aid room, but "left" is not the left room.
                if form[-1] in NAME_ENDINGS and form[:-1] and not _longest(" ".join(form[:-1]), whole=True):
                    loose[_key(form[:-1])] |= owners
        self._owners = {key: frozenset(owners) for key, owners in (loose | exact).items()}

    def leading(self, words: list[str]) -> tuple[int, frozenset[Place]]:
        """How many of the words are a name, and whose."""
        counts = range(min(len(words), LONGEST_NAME), 0, -1)
        return next(
            ((n, self._owners[key]) for n in counts if (key := _key(words[:n])) in self._owners), (0, frozenset())
        )


def tokens_of(text: str, names: Names) -> list[Token]:
    words, found, previous = _words(text), list[Token](), ""
    while words:
        count, token = _next_token(words, names, previous)
        if token and token.tag != "filler":
            found.append(token)
        previous, words = words[count - 1] if not token or token.tag == "the" else "", words[count:]
    return _corrected(found)


def _key(words: Iterable[str]) -> str:
    return "".join(words).replace("'s", "is")


def _words(text: str) -> list[str]:
    words = []
    for sentence in re.split(r"[!?]|\.(?!\d)", re.sub(r"(?i)\b(dr|mrs?|ms|prof|st)\.", r"\1", text)):
        clauses = (next(iter(spoken_forms(clause)), ()) for clause in re.split(r"[,;:()\u2013\u2014]| - ", sentence))
        said = " , ".join(" ".join(clause) for clause in clauses if clause)
        said = re.sub("|".join(f"{short}\\b" for short in _SHORT_FORMS), lambda short: _SHORT_FORMS[short[0]], said)
        words += [*kept.split(), "."] if (kept := _without_warning(said)) else []
    return words


def _without_warning(said: str) -> str:
    """ "If you reach the stairs, you have gone too far" is no part of the way."""
    if not (warning := re.search(TOO_FAR, said)):
        return said
    before = said[: warning.start()]
    return before.rpartition("if ")[0] or (before if " if " in said[warning.end() :] else "")


def _longest(rest: str, whole: bool = False) -> tuple[int, Token] | None:
    """The longest phrase that `rest` begins with, and its length in words."""
    best: tuple[int, Token] | None = None
    for tag, value, pattern in _PHRASES:
        if (match := pattern.match(rest)) and (not whole or match[0] == rest):
            count = len(match[0].split())
            if best is None or count > best[0]:
                best = count, Token(tag, next(filter(None, match.groupdict().values()), value))
    return best


def _next_token(words: list[str], names: Names, previous: str) -> tuple[int, Token | None]:
    count, token = _longest(" ".join(words)) or (0, Token(""))
    named, places = names.leading(words)
    # Room 215 is neither room 2, nor any room that is counted.
    numbered = named if named and words[named - 1] in NUMBER_WORDS else int(words[0] == "room" and not named)
    digits = len(list(takewhile(NUMBER_WORDS.__contains__, words[numbered:]))) if numbered else 0
    if digits and not _UNIT.match(" ".join(words[numbered + digits :])):
        return numbered + digits, Token("place")
    if named > count or (named and named == count and token.tag not in ("stairs", "lift", "leave")):
        return named, Token("place", places=places)
    if token.tag in ("stairs", "lift") or (named and previous == "the"):
        return count, Token(token.tag if token.tag != "leave" else "place", places=places)
    if token.tag in ("number", "one"):
        amount = _amount(words[:count])
        if unit := _UNIT.match(" ".join(words[count:])):
            return count + len(unit[0].split()), Token("distance", amount=amount * UNITS_M[unit[1]])
        return count, Token(token.tag, amount=amount)
    if token == Token("side", "right") and words[count] in DOUBT_BEFORE:
        return count, Token("side", "right", amount=DOUBT_BEFORE[words[count]])
    is_noun = (previous == "the" or words[1:2] in (["is"], ["are"])) and words[0] not in HARMLESS
    if (not count and (is_noun or words[0] in _COMMON_PLACES)) or (is_noun and token.tag == "leave"):
        return 1 + (words[1] in NAME_ENDINGS), Token("place")  # one that the site lacks
    if not count and words[1] in NAME_ENDINGS and words[0] not in HARMLESS:
        return 2, Token("place")
    return (count, token) if count else (1, None)


def _amount(words: list[str]) -> float:
    """Of "ten fifteen", which is a rough range, the last."""
    hundreds, rest = 0, 0
    for word in (word for word in words if word != "and"):
        if word == "hundred":
            hundreds, rest = 100 * max(rest, 1), 0
        else:
            rest = _VALUES[word] + (rest if rest >= 20 and rest % 10 == 0 and _VALUES[word] < 10 else 0)
    return hundreds + rest


def _corrected(tokens: list[Token]) -> list[Token]:
    """In "first left, sorry, second", what follows the apology overwrites its like before it."""
    kept, rest = list[Token](), list(tokens)
    while rest:
        if (token := rest.pop(0)).tag != "sorry":
            kept.append(token)
            continue
        fixes = list(dropwhile(lambda each: each.tag in _BEFORE_CORRECTION, rest))
        clause = list(
            takewhile(lambda at: kept[at].tag not in _NEW_THOUGHT, range(len(kept))[: -CORRECTION_REACH - 1 : -1])
        )
        while fixes and (likes := [at for at in clause if _is_like(kept[at], fixes[0])]):
            fix, at = fixes.pop(0), likes[0]
            kept[at] = replace(fix, tag=kept[at].tag, amount=0.0) if "side" in fix.tag else fix
            rest, clause = fixes, clause[: clause.index(at)]
        while rest is fixes and kept[-1].tag in ("break", "period"):
            kept.pop()
    return kept


def _is_like(said: Token, fix: Token) -> bool:
    return fix.tag in _CORRECTED and (said.tag == fix.tag or ("side" in said.tag and "side" in fix.tag))
