"""Every way of naming a place or a kind of place in one site, and what asking for it means."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from device.voice.heard import Heard
from device.voice.names import LETTERS, NUMBER_WORDS, Words, looser_forms, spoken_forms
from device.voice.phrases import KINDS, THINGS

SAVED_PLACES = tuple(f"saved place {number}" for number in range(1, 21))


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def aliases(self) -> tuple[str, ...]: ...
    @property
    def kind(self) -> str: ...


Places = Iterable[Named | str]


class _Bare(NamedTuple):
    name: str
    aliases: tuple[str, ...] = ()
    kind: str = ""


class Gazetteer:
    def __init__(self, places: Places) -> None:
        listed = [_Bare(place) if isinstance(place, str) else place for place in places]
        self.places = tuple(place.name for place in listed)
        # Names and aliases rank alike, so one that two places share never picks either.
        exact, loose = defaultdict[Words, set[str]](set), defaultdict[Words, set[str]](set)
        for place in listed:
            for form in (form for name in (place.name, *place.aliases) for form in _forms(name)):
                exact[form].add(place.name)
                for looser in looser_forms(form):
                    loose[looser].add(place.name)
        self.owners: dict[Words, set[str]] = {**loose, **exact}
        saved = {form: Heard("go", name) for name in SAVED_PLACES for form in _saved_forms(name)}
        named = {form: _meaning(owners) for form, owners in self.owners.items()}
        kinds = self._kinds(sorted({place.kind for place in listed}))
        self.nearest: dict[Words, Heard] = named | kinds  # after "the nearest"
        self.meanings: dict[Words, Heard] = saved | named | kinds
        self.meanings |= {form: meaning for form, meaning in named.items() if meaning.place}
        things = {tuple(name.split()): Heard("find", kind) for kind, names in THINGS.items() for name in names}
        self.things = {form: thing for form, thing in things.items() if form not in self.meanings}
        # "A" is no article before a number: room A 104 is not room 104.
        self.counted = {form: each for form, each in self.meanings.items() if form[0] not in NUMBER_WORDS + LETTERS}

    def _kinds(self, in_site: list[str]) -> dict[Words, Heard]:
        own = {form: kind for kind in in_site for form in _forms(kind)}
        own = {looser: kind for form, kind in own.items() for looser in _either_number(form)} | own
        meanings: dict[Words, Heard] = {}
        for synonyms in KINDS:
            forms = [tuple(synonym.split()) for synonym in synonyms]
            kind = next((own[form] for form in forms if form in own), None)
            called_so = set[str]().union(*(self.owners.get(form, ()) for form in forms))
            is_one_place = kind is None and len(called_so) == 1
            meaning = _meaning(called_so) if is_one_place else Heard("nearest", kind or synonyms[0])
            meanings |= dict.fromkeys(forms, meaning)
        return meanings | {form: Heard("nearest", kind) for form, kind in own.items()}


def _meaning(owners: set[str]) -> Heard:
    return Heard("go", min(owners)) if len(owners) == 1 else Heard("unknown_place", choices=tuple(sorted(owners)))


def _forms(name: str) -> list[Words]:
    return [form[1:] if form[:-1][:1] == ("the",) else form for form in spoken_forms(name)]


def _either_number(form: Words) -> list[Words]:
    return [*looser_forms(form), *([] if form[-1].endswith("s") else [(*form[:-1], f"{form[-1]}s")])]


def _saved_forms(name: str) -> list[Words]:
    number = spoken_forms(name)[0][-1]
    return [("saved", "place", number), ("saved", "place", "number", number)]
