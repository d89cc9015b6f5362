"""The spoken menus: a site's places, and the options. A long list is split into groups, to save presses."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.cues.words import words
from device.objects.kinds import FURNITURE
from device.site.model import name_key
from firmware_bridge.readings import SECOND_NS

LONGEST_FLAT_LIST = 12
PATIENCE_NS = 15 * SECOND_NS
SETTINGS = {
    "speech": ("faster", "slower", "louder", "quieter", "more_detail", "less_detail"),
    "guidance": ("use_clock", "use_sides", "use_metres", "use_feet", "use_steps", "avoid_stairs", "allow_stairs"),
    "describing": ("describe_concise", "describe_detailed", "describe_no_colour"),
}


@dataclass(frozen=True, slots=True)
class Entry:
    """Choosing it opens its own entries, if it has any, and else is the same as saying its intent."""

    label: str
    intent: str = ""
    place: str | None = None
    entries: tuple["Entry", ...] = ()


def entries_of(names: Iterable[str], intent: str = "go") -> list[Entry]:
    entries = [Entry(name, intent, name) for name in sorted(names, key=_natural_order)]
    if len(entries) <= LONGEST_FLAT_LIST:
        return entries
    size = math.isqrt(len(entries) - 1) + 1
    groups = [tuple(entries[start : start + size]) for start in range(0, len(entries), size)]
    return [_group(group) if len(group) > 1 else group[0] for group in groups]


def options(kinds: Sequence[str], saved: Sequence[str], is_going: bool, is_paused: bool) -> list[Entry]:
    """What is wanted in a hurry comes first."""
    journey = ("resume" if is_paused else "pause", "how_far") if is_going else ()
    return [
        *_plain(*journey, "where", "around", "ahead", "who", "read_sign"),
        *_list("nearest", entries_of(kinds, "nearest")),
        *_list("find", [Entry(words(f"kind_{kind}"), "find", kind) for kind in FURNITURE]),
        *_plain("back", "remember"),
        *_list("forget", entries_of(saved, "forget")),
        *_plain("directions", "battery"),
        *(entry for name, intents in SETTINGS.items() for entry in _list(name, _plain(*intents))),
        *_plain("help", "close"),
    ]


class Menu:
    def __init__(self) -> None:
        self._entries: Sequence[Entry] = ()
        self._index, self._closes_ns = 0, -1

    def is_open(self, now_ns: int) -> bool:
        return now_ns <= self._closes_ns

    def open(self, entries: Sequence[Entry], now_ns: int, kind: str = "menu_entry") -> Cue:
        if not entries:
            return make_cue("no_places", now_ns)
        self._entries, self._index = entries, 0
        return self.again(now_ns, kind)

    def next(self, now_ns: int) -> Cue:
        self._index = (self._index + 1) % len(self._entries)
        return self.again(now_ns)

    def again(self, now_ns: int, kind: str = "menu_entry") -> Cue:
        self._closes_ns = now_ns + PATIENCE_NS
        return make_cue(kind, now_ns, entry=self._entries[self._index].label)

    def choose(self, now_ns: int) -> Cue | Entry:
        """The entry that was offered, or else the offer of the first inside it."""
        if (entry := self._entries[self._index]).entries:
            return self.open(entry.entries, now_ns)
        # It stays on "faster" and its like, so that holding again takes another step.
        self._closes_ns = now_ns + PATIENCE_NS if entry.intent in SETTINGS["speech"] else -1
        return entry

    def close(self) -> None:
        self._closes_ns = -1


def _group(entries: tuple[Entry, ...]) -> Entry:
    return Entry(words("menu_group", first=entries[0].label, last=entries[-1].label), entries=entries)


def _plain(*intents: str) -> list[Entry]:
    return [Entry(words(f"menu_{intent}"), intent) for intent in intents]


def _list(name: str, entries: list[Entry]) -> list[Entry]:
    return [Entry(words(f"menu_{name}"), entries=(*entries, *_plain("close")))] if entries else []


def _natural_order(name: str) -> list[str | int]:
    """Room 9 comes before room 10."""
    return [int(piece) if index % 2 else piece for index, piece in enumerate(re.split(r"(\d+)", name_key(name)))]
