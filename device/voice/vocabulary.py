"""Every word that can be heard in one site, as trees of states, and what each costs where no wording lists it."""

import math
from collections.abc import Callable, Iterable
from itertools import chain

from device.voice.grammar import Grammar
from device.voice.graph import Free
from device.voice.lexicon import Lexicon, by_rule
from device.voice.names import LETTERS, NUMBER_WORDS, Words
from device.voice.phrases import FILLERS, NOT_IN_NAMES, PLACE_WORDS
from device.voice.search import Search, Word
from device.voice.states import States

EVERYDAY_WORDS = 3000
RAREST = 1e-5  # a word's probability
# In natural logarithms of the likelihood.
TALK_WEIGHT = 7.5  # on a word's surprise
NAME_COST, LIKELY_NAME_COST, NUMBER_COST = 62.0, 40.0, 22.0  # each word in the name of a place that the site lacks
FILLER_COST = 40.0
PHONE_COST = 35.0  # each sound of a word that is not in the vocabulary
PLAIN_PHONE_MISFIT = 10.0  # since such a sound is modelled without its neighbours


class Vocabulary:
    def __init__(self, grammar: Grammar) -> None:
        lexicon, states = Lexicon(), States()
        everyday = lexicon.commonest(EVERYDAY_WORDS)
        own = sorted({*grammar.words, *FILLERS, *NUMBER_WORDS, *LETTERS})
        spelled = {word: lexicon.listed(word) for word in everyday}
        spelled |= {word: lexicon.pronunciations(word) for word in own}
        sounds = {word: [states.of(way) for way in ways] for word, ways in spelled.items()}
        sounds |= {phone: [states.plain(phone)] for phone in states.spoken_phones}  # in capitals, unlike any word
        pauses = states.pauses()
        self.scorer = states.finish()
        self.pauses = self.scorer.columns[pauses]
        likely = {*PLACE_WORDS, *NUMBER_WORDS, *chain(*grammar.names.meanings)}

        def ways(words: Iterable[str], cost: Callable[[str], float]) -> list[Word]:
            return [Word(word, way, cost(word)) for word in words for way in sounds[word]]

        def talk_cost(word: str) -> float:
            return PHONE_COST if word.isupper() else -TALK_WEIGHT * math.log(everyday.get(word, RAREST))

        def name_cost(word: str) -> float:
            return PHONE_COST if word.isupper() else LIKELY_NAME_COST if word in likely else NAME_COST

        words: dict[str | Free, list[Word]] = {word: ways([word], lambda _: 0) for word in sounds}
        words[Free.TALK] = ways(sounds, talk_cost)
        words[Free.NAME] = ways((word for word in sounds if word not in NOT_IN_NAMES), name_cost)
        words[Free.NUMBER] = ways((*NUMBER_WORDS, "and"), lambda _: NUMBER_COST) + ways(
            LETTERS, lambda _: LIKELY_NAME_COST
        )
        words[Free.FILLER] = ways(sorted(FILLERS), lambda _: FILLER_COST)
        self.search = Search(grammar.graph, words, self.scorer.columns)
        self._known = frozenset(sounds)

    def spelled(self, words: Words) -> tuple[Words, float]:
        """With any word that it lacks as its sounds; and how much worse they will fit for that."""
        phones = {word: (by_rule(word) or [""])[0].split() for word in words if word not in self._known}
        allowance = PLAIN_PHONE_MISFIT * sum(len(phones.get(word, ())) for word in words)
        return tuple(chain(*(phones.get(word, (word,)) for word in words))), allowance
