"""A language model in the ARPA format, from examples of a pattern, with everyday words for all that it lacks."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from random import Random

from device.voice.names import Words
from device.voice.patterns import Pattern, example

EXAMPLES = 6000
UNEXPECTED = (0.25, 0.12, 0.3)  # the share left to everyday words, to single words and to pairs

Shares = Mapping[str, float]


def trigram_model(pattern: Pattern, classes: Mapping[str, Shares], everyday: Shares) -> tuple[str, list[str], set[str]]:
    """The model, its words, and those of them that the pattern has. A word in `classes` stands for any member."""
    random, following = Random(0), defaultdict[Words, Counter[str]](Counter)
    for _ in range(EXAMPLES):
        words = ("<s>", *example(pattern, random), "</s>")
        for at in range(1, len(words)):
            for history in {words[max(at - length, 0) : at] for length in range(3)}:
                # A class has no triples after it, so that the model grows slowly with the site.
                if len(history) < 2 or classes.keys().isdisjoint(history):
                    following[history][words[at]] += 1

    def members(word: str) -> Shares:
        return classes.get(word, {word: 1.0})

    unexpected = UNEXPECTED[0] / sum(everyday.values())
    chances: dict[Words, float] = {("<s>",): 1e-30} | {(word,): share * unexpected for word, share in everyday.items()}
    left_over: dict[Words, float] = {}
    # A word that is in a class and also in the pattern keeps the pattern's sequels.
    for history in sorted(following, key=lambda history: (len(history), classes.keys().isdisjoint(history))):
        counts = following[history]
        total = counts.total()
        left = max(UNEXPECTED[len(history)], len(counts) / (len(counts) + total))
        for before in [(word,) for word in members(history[0])] if len(history) == 1 else [history]:
            left_over[before] = left
            for word, count in counts.items():
                if word in classes and before != history:
                    continue
                for member, share in members(word).items():
                    key = (*before, member)
                    shorter = chances.get(key, 0.0) if not before else left * chances[key[1:]]
                    chances[key] = max(chances.get(key, 0.0), shorter + (1 - left) * share * count / total)

    orders = [sorted(key for key in chances if len(key) == length) for length in (1, 2, 3)]
    lines = ["\\data\\", *(f"ngram {length}={len(keys)}" for length, keys in enumerate(orders, 1))]
    for length, keys in enumerate(orders, 1):
        lines.append(f"\n\\{length}-grams:")
        for key in keys:
            back_off = f" {math.log10(left_over.get(key, 1.0)):.3f}" if length < 3 else ""
            lines.append(f"{math.log10(chances[key]):.3f} {' '.join(key)}{back_off}")
    vocabulary = [word for (word,) in orders[0] if word not in ("<s>", "</s>")]
    return "\n".join([*lines, "\n\\end\\\n"]), vocabulary, set(following[()])
