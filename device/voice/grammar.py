"""The sentences that mean something in one site, and what each means. Speech and typed text share these rules."""

from collections import defaultdict
from collections.abc import Mapping

from device.voice import phrases
from device.voice.commands import COMMANDS, KEYS
from device.voice.gazetteer import Gazetteer, Places
from device.voice.graph import At, Free, Graph
from device.voice.heard import NOTHING, UNKNOWN_PLACE, Heard
from device.voice.names import Words, usual_form
from device.voice.patterns import Choice, optional
from device.voice.typed import Reader

__all__ = ["Grammar", "Places"]

LONGEST_TEXT = 500  # characters
# Surprises: negated natural logarithms of probabilities.
COMMAND, TWICE, UNLISTED, PLACE = 2.5, 4.0, 3.0, 3.0
HINT, BARE, AMID_TALK = 1.5, 2.5, 4.0
PLACE_WORD = Choice(tuple(phrases.PLACE_WORDS), (5.0,) * len(phrases.PLACE_WORDS))
NUMBERED = (Choice.of("room", ("saved", "place")), optional("number"))


class Grammar:
    def __init__(self, places: Places) -> None:
        self.names, self.graph = Gazetteer(places), Graph()
        opened = self.graph.after(self.graph.start, phrases.OPENERS)
        for intent, wordings in COMMANDS.items():
            once = self.graph.after(opened.unlikely(COMMAND), wordings)
            twice = self.graph.after(once.unlikely(TWICE), wordings)  # "too loud, turn it down"
            self._end(self.graph.meaning(Heard(intent), once, twice))
        filled = self.graph.either(opened, self.graph.after(opened, Free.FILLER))
        for intent, keys in KEYS.items():
            said = self.graph.after(filled.unlikely(COMMAND + UNLISTED), keys)
            self._end(self.graph.meaning(Heard(intent), said, self.graph.after(said, Free.FILLER)))
        self._add_journeys(opened)
        self.words = {edge.word for edge in self.graph.edges if isinstance(edge.word, str)}
        self.reader = Reader(self.graph)

    def understand(self, text: str) -> Heard:
        """The whole of `text` must fit: a sentence that only mentions a place is no command."""
        return self.reader.reading(usual_form(text))[0] if len(text) <= LONGEST_TEXT else NOTHING

    def _add_journeys(self, opened: At) -> None:
        graph, after, either = self.graph, self.graph.after, self.graph.either
        ordered = after(graph.talk.unlikely(AMID_TALK), phrases.ORDERS)
        request = either(after(opened, phrases.REQUESTS), ordered)
        requested = either(after(request, phrases.ARTICLES), after(opened.unlikely(HINT), phrases.WHERE, "the"))
        hinted = either(after(opened.unlikely(HINT), phrases.HINTS), opened.unlikely(BARE))
        asked = either(requested, after(hinted, phrases.ARTICLES))
        nearest = after(asked, phrases.NEAREST)
        any_one = after(either(request, hinted).unlikely(HINT), Choice.of("a", "an"))

        ways = self._named(asked, self.names.meanings)
        sought = either(
            nearest, any_one, after(either(request, after(opened, Choice.of(phrases.FIND, phrases.WHERE))), "the")
        )
        for before, names in (
            (nearest, self.names.nearest),
            (any_one, self.names.counted),
            (sought, self.names.things),
        ):
            for meaning, named in self._named(before, names).items():
                ways[meaning] += named
        for kind, need in phrases.NEEDS.items():
            ways[self.names.nearest[kind,]].append(after(opened.unlikely(COMMAND + HINT), need))
        ways[Heard("find", "chair")].append(after(opened.unlikely(COMMAND + HINT), phrases.SEAT))
        begun = either(asked, nearest, any_one)
        ways[UNKNOWN_PLACE] += [
            after(requested, Free.NAME),
            after(either(begun, after(begun, Free.NAME)), PLACE_WORD),
            after(asked, NUMBERED, Free.NUMBER),
            after(requested, "a", Free.NUMBER),  # room A 105
        ]
        for meaning, named in ways.items():
            self._end(after(graph.meaning(meaning, *named), phrases.AFTER_A_PLACE))

        # Free talk is costly to search, so all places share one run of it.
        ways = self._named(requested.unlikely(AMID_TALK), self.names.meanings)
        reasoned = either(*(graph.meaning(meaning, *named) for meaning, named in ways.items()))
        self._end(after(reasoned, phrases.REASONS, Free.TALK))

        refused = after(either(graph.start, graph.talk), phrases.NO_ORDER, phrases.ORDERS, phrases.ARTICLES)
        anywhere = (at for named in self._named(refused, self.names.meanings).values() for at in named)
        self._end(graph.meaning(NOTHING, after(refused, Free.TALK), *anywhere))

    def _named(self, before: At, names: Mapping[Words, Heard]) -> defaultdict[Heard, list[At]]:
        ways = defaultdict[Heard, list[At]](list)
        for name, meaning in names.items():
            ways[meaning].append(self.graph.after(before.unlikely(PLACE), name))
        return ways

    def _end(self, at: At) -> None:
        self.graph.ends.append(self.graph.after(at, phrases.CLOSERS).node)
