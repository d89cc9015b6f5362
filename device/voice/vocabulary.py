"""Every word that can be heard in one site, as trees of states, and what each costs a rival of the grammar.

Costs are in natural logarithms of the likelihood, and were chosen on the tuning half of the scoring corpus.
"""

import math
from collections.abc import Callable, Iterable
from itertools import chain, islice, product

from device.voice.grammar import ARTICLES, CLOSERS, COMMANDS, HINTS, OPENERS, REQUESTS, Grammar
from device.voice.lexicon import Lexicon
from device.voice.names import LETTERS, NUMBER_WORDS, Words
from device.voice.phrases import COMMON_PLACES, KINDS
from device.voice.search import Tree
from device.voice.states import States

EVERYDAY_WORDS = 4000
MOST_WAYS = 400  # of pronouncing one wording
RAREST = 1e-5  # a word's probability
TALK_WEIGHT = 5.0  # on a word's surprise, in other talk
NAME_COST, COMMON_NAME_COST = 55.0, 35.0  # each word in the name of a place that the site lacks
PHONE_COST = 20.0  # each sound of a word that is not in the vocabulary
NEAR_COST, SIBLING_COST = 50.0, 8.0  # one other word in a name; one other number or letter


class Vocabulary:
    def __init__(self, grammar: Grammar) -> None:
        lexicon, states = Lexicon(), States()
        everyday = lexicon.commonest(EVERYDAY_WORDS)
        wordings = chain(OPENERS, REQUESTS, HINTS, CLOSERS, *COMMANDS.values(), grammar.owners)
        own = sorted({*chain(*wordings), *NUMBER_WORDS, *LETTERS, *COMMON_PLACES, *KINDS})
        spelled = {word: lexicon.listed(word) for word in everyday} | {
            word: lexicon.pronunciations(word) for word in own
        }
        sounds = {word: [states.of(way) for way in ways] for word, ways in spelled.items()}
        sounds |= {phone: [states.plain(phone)] for phone in states.spoken_phones}  # in capitals, unlike any word

        def run_together(wordings: Iterable[Words]) -> dict[str, list[list[int]]]:
            """The short words of a command change each other's sound, which a search word by word misses."""
            ways = {" ".join(words): islice(product(*map(spelled.__getitem__, words)), MOST_WAYS) for words in wordings}
            return {text: [states.of(*way) for way in each] for text, each in ways.items()}

        requests = run_together((*request, *article) for request in REQUESTS for article in ARTICLES)
        openers = run_together(filter(None, OPENERS))
        commands = {intent: run_together(wordings) for intent, wordings in COMMANDS.items()}
        pauses = states.pauses()
        self.scorer = states.finish()
        self.pauses = self.scorer.columns[pauses]

        def tree(words: Iterable[str], cost: Callable[[str], float]) -> Tree:
            return Tree.of({word: sounds[word] for word in words}, self.scorer.columns, cost)

        def talk_cost(word: str) -> float:
            return PHONE_COST if word.isupper() else -TALK_WEIGHT * math.log(everyday.get(word, RAREST))

        def name_cost(word: str) -> float:
            return PHONE_COST if word.isupper() else COMMON_NAME_COST if word in common else NAME_COST

        common = {*COMMON_PLACES, *KINDS, *NUMBER_WORDS}
        self.words = {word: tree([word], lambda _: 0) for word in own}
        self.openers, self.requests = (Tree.of(ways, self.scorer.columns, lambda _: 0) for ways in (openers, requests))
        self.commands = {intent: Tree.of(ways, self.scorer.columns, lambda _: 0) for intent, ways in commands.items()}
        self.talk = tree(sounds, talk_cost)
        self.names = self.talk.costing(name_cost)
        self._near = self.talk.costing(lambda word: NAME_COST if word.isupper() else NEAR_COST)
        self._numbers, self._letters = (tree(kind, lambda _: SIBLING_COST) for kind in (NUMBER_WORDS, LETTERS))

    def in_place_of(self, word: str) -> Tree:
        """What a name that is nearly the same might have instead."""
        return self._numbers if word in NUMBER_WORDS else self._letters if word in LETTERS else self._near
