"""The ways in which a written name is said. Only letters and digits count, so no name can be taken for syntax."""

import re
import unicodedata
from itertools import islice, product

Words = tuple[str, ...]

MOST_FORMS = 48
SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
NUMBER_WORDS = (*SMALL, *TENS, "oh", "hundred", "thousand")
LETTERS = tuple("abcdefghijklmnopqrstuvwxyz")
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_ORDINALS |= {"nine": "ninth", "twelve": "twelfth"}
_SHORT_FORMS = {
    "dr": ["doctor"],
    "mr": ["mister"],
    "mrs": ["missus"],
    "ms": ["ms", "miss"],
    "prof": ["professor", "prof"],
    "st": ["saint", "street"],
    "rm": ["room"],
    "dept": ["department"],
    "bldg": ["building"],
    "&": ["and"],
    "+": ["plus", "and"],
    "@": ["at"],
    "#": ["", "number"],
    ".": ["", "point"],
}
_TOKEN = re.compile(r"\d+(?:st|nd|rd|th)\b|\d+|[^\W\d_]+(?:'[^\W\d_]+)*|[&+@#]|(?<=\d)\.(?=\d)", re.IGNORECASE)


def spoken_forms(text: str) -> list[Words]:
    """The most usual first. Empty where the text has nothing to say."""
    bare = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    tokens = _TOKEN.findall(unicodedata.normalize("NFC", bare).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    forms = (tuple(" ".join(choice).split()) for choice in islice(product(*map(_readings, tokens)), MOST_FORMS))
    return list(dict.fromkeys(filter(None, forms)))


def usual_form(text: str) -> Words:
    return next(iter(spoken_forms(text)), ())


def looser_forms(form: Words) -> list[Words]:
    """What people also say for a name. These give way to any place that really has such a name."""
    first, last = form[0], form[-1]
    if first in NUMBER_WORDS and last in NUMBER_WORDS + LETTERS:
        return [("room", *form), ("room", "number", *form)]
    if first == "room" and len(form) > 1 and form[1] in NUMBER_WORDS:
        return [("room", "number", *form[1:]), *([form[1:]] if len(form) > 2 else [])]
    forms = [form[1:]] if first == "main" and len(form) > 1 else []
    if len(last) > 3 and last.endswith("s") and not last.endswith(("ss", "'s", "us", "is")):
        forms.append((*form[:-1], last[:-1]))
    if last in ("room", "desk", "area", "department") and len(form) > 2:
        forms.append(form[:-1])
    if last in ("toilet", "lift", "elevator"):
        forms.append((*form[:-1], f"{last}s"))
    return [*forms, (*form, "desk"), (*form, "area")] if last == "reception" else forms


def _readings(token: str) -> list[str]:
    word = token.casefold()
    if word.isdecimal():
        return _number(word)
    if word[0].isdecimal():
        *before, last = _number(word[:-2])[0].split()
        return [" ".join([*before, _ORDINALS.get(last) or re.sub("y$", "ie", last) + "th"])]
    initials = [" ".join(word)] if token.isupper() and token.isascii() and token.isalpha() and len(token) <= 4 else []
    return [*_SHORT_FORMS.get(word, [word]), *initials]


def _number(digits: str) -> list[str]:
    """214 is two fourteen, two one four, or two hundred (and) fourteen."""
    singly = [" ".join(SMALL[int(digit)] if int(digit) else nought for digit in digits) for nought in ("oh", "zero")]
    if len(digits) > 4:
        return singly
    value = int(digits)
    if len(digits) < 3 or int(digits[0]) == 0:
        return [*_cardinals(value), *singly]
    hundreds, rest = divmod(value, 100)
    ending = _cardinals(rest)[0] if rest >= 10 else f"oh {SMALL[rest]}" if rest else "hundred"
    return [f"{_cardinals(hundreds)[0]} {ending}", *singly, *_cardinals(value)]


def _cardinals(value: int) -> list[str]:
    if value < 20:
        return [SMALL[value]]
    if value < 100:
        return [TENS[value // 10 - 2] + (f" {SMALL[value % 10]}" if value % 10 else "")]
    size, unit = (100, "hundred") if value < 1000 else (1000, "thousand")
    count, rest = divmod(value, size)
    joins = (" and ", " ") if rest < 100 else (" ",)
    endings = [join + words for join in joins for words in _cardinals(rest)] if rest else [""]
    return [f"{SMALL[count]} {unit}{ending}" for ending in endings]
