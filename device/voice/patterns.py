"""The notation for wordings: `a|b` is a choice, `( )` groups, `[ ]` may be left out and `<name>` is a shared part."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import TypeAlias

Pattern: TypeAlias = "str | tuple[Pattern, ...] | Choice"  # a word, a sequence or a choice

LEFT_OUT = 0.6  # the probability of an optional part's absence
_IN_FULL = {"n't": " not", "'s": " is", "'m": " am", "'re": " are", "'d": " would", "'ve": " have", "'ll": " will"}
_IRREGULAR = {"can't": "cannot", "won't": "will not", "let's": "let us"}


@dataclass(frozen=True, slots=True, eq=False)
class Choice:
    options: tuple[Pattern, ...]
    surprises: tuple[float, ...]  # negated logarithms of their probabilities

    @classmethod
    def of(cls, *options: Pattern) -> "Choice":
        """The second is half as likely as the first, the third a third, and so on."""
        total = sum(1 / rank for rank in range(1, len(options) + 1))
        return cls(options, tuple(math.log(total * rank) for rank in range(1, len(options) + 1)))


def optional(pattern: Pattern) -> Choice:
    return Choice(((), pattern), (-math.log(LEFT_OUT), -math.log(1 - LEFT_OUT)))


class Notation:
    """For our own wordings only. A site's names never pass through it, so they cannot be taken for syntax."""

    def __init__(self, **parts: str) -> None:
        self._parts: dict[str, Pattern] = {}
        for name, text in parts.items():
            self._parts[f"<{name}>"] = self.choice(text)

    def choice(self, *wordings: str | Choice) -> Choice:
        return Choice.of(*(self._read(_tokens(each), "") if isinstance(each, str) else each for each in wordings))

    def _read(self, tokens: Iterator[str], closing: str) -> Pattern:
        options: list[list[Pattern]] = [[]]
        while (token := next(tokens)) != closing:
            if token == "|":
                options.append([])
            else:
                options[-1].append(self._item(token, tokens))
        return Choice.of(*map(tuple, options)) if len(options) > 1 else tuple(options[0])

    def _item(self, token: str, tokens: Iterator[str]) -> Pattern:
        if token == "(":
            return self._read(tokens, ")")
        if token == "[":
            return optional(self._read(tokens, "]"))
        if not token[:1].isalpha():
            return self._parts[token]
        in_full = _IRREGULAR.get(token) or re.sub("|".join(_IN_FULL), lambda ending: _IN_FULL[ending[0]], token)
        return token if in_full == token else Choice.of(token, tuple(in_full.split()))


def example(pattern: Pattern, random: Random) -> tuple[str, ...]:
    """One wording, drawn by its probability."""
    if isinstance(pattern, str):
        return (pattern,)
    if isinstance(pattern, Choice):
        return example(random.choices(pattern.options, [math.exp(-each) for each in pattern.surprises])[0], random)
    return tuple(word for part in pattern for word in example(part, random))


def _tokens(text: str) -> Iterator[str]:
    return iter([*re.findall(r"<\w+>|[\w']+|\S", text), ""])
