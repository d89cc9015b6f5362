"""Folding "the second door on your left" into one token."""

from dataclasses import replace
from typing import cast

from device.directions.phrases import ORDINALS
from device.directions.way import Side
from device.directions.words import Token

NOUNS = ("place", "door", "junction", "end", "stairs", "lift", "one")
MOST_REPEATS = 20
_COUNTABLE = ("door", "junction", "hall", "side")
_TURN = Token("turn", "or noun")
_BESIDE = ("aside", "to side", "ahead")


def folded(tokens: list[Token]) -> list[Token]:
    rest, found = [*tokens, Token("period"), Token("period")], list[Token]()
    while len(rest) > 2:
        article, nth, count = "", 0, 1
        while rest[0].tag in ("the", "a", "ordinal", "number") or (rest[0].tag == "one" and rest[1].tag in _COUNTABLE):
            word = rest.pop(0)
            article = "a" if word.tag == "one" else word.tag if word.tag in ("the", "a") else article
            nth = ORDINALS[word.value] if word.tag == "ordinal" else nth
            count = int(word.amount) if word.tag == "number" else count
        if rest[0].tag == "next one":
            rest[0], nth = Token("one"), 1
        if rest[0].tag == "sides" or rest[1].tag == "twice":  # "two rights", "left twice"
            side, times = rest.pop(0).value, 2 if rest[0].tag == "twice" else min(count, MOST_REPEATS)
            found += [Token("a side", side), Token("and")] * times if side in ("left", "right") else []
        elif noun := _noun(rest, article, nth, count):
            if rest[0].tag in _BESIDE and noun.side is None:
                noun = replace(noun, side=cast(Side, rest.pop(0).value))
            found.append(replace(noun, nth=nth, count=count))
        elif (word := rest.pop(0)).tag != "hall":
            found.append(replace(word, tag="a side") if word.tag == "side" and article else word)
    return found


def _noun(rest: list[Token], article: str, nth: int, count: int) -> Token | None:
    """Takes the noun's tokens off `rest`."""
    word, after = rest[:2]
    is_counted = bool(nth) or count > 1
    names_it = after.tag in ("door", "hall", "junction", "one") or (after == _TURN and rest[2].tag != "side")
    if word.tag == "side" and (is_counted or (article and names_it)):
        del rest[: 1 + names_it]
        return Token("door" if after.tag == "door" else "junction", side=cast(Side, word.value))
    if (
        word.tag == "door"
        and not nth
        and after.tag in ("to", "want")
        and "place" in (rest[2].tag, *(each.tag for each in rest[3:4]))
    ):
        del rest[: 2 + (rest[2].tag == "the")]  # "the door to the kitchen"
        return rest.pop(0)
    if word.tag in NOUNS:
        del rest[: 1 + (word.tag == "place" and after == Token("door"))]  # "the kitchen door"
        return word
    if (word == _TURN and (article or is_counted)) or (
        word.tag == "hall" and (is_counted or article == "a" or after.tag in _BESIDE)
    ):
        del rest[0]
        return Token("junction")
    # "Take the second" counts something; "first, go left" and "next, turn right" do not.
    return Token("one") if nth and (article or nth != 1 or word.tag == "aside") else None
