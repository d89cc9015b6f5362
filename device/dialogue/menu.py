"""The spoken list of a site's places. A long one is split into groups, so that any place is a few presses away."""

import math
import re
from collections.abc import Iterable

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.site.model import name_key
from firmware_bridge.readings import SECOND_NS

LONGEST_FLAT_LIST = 12
PATIENCE_NS = 15 * SECOND_NS

Entry = tuple[str, ...]  # a place, or a group of them


def entries_of(names: Iterable[str]) -> list[Entry]:
    ordered = sorted(names, key=_natural_order)
    size = math.isqrt(len(ordered) - 1) + 1 if len(ordered) > LONGEST_FLAT_LIST else 1
    return [tuple(ordered[start : start + size]) for start in range(0, len(ordered), size)]


def entry_cue(entry: Entry, now_ns: int) -> Cue:
    if len(entry) == 1:
        return make_cue("menu_place", now_ns, place=entry[0])
    return make_cue("menu_group", now_ns, first=entry[0], last=entry[-1])


class Menu:
    def __init__(self, names: Iterable[str]) -> None:
        self._entries = self._top = entries_of(names)
        self._index = 0
        self._closes_ns = -1

    def is_open(self, now_ns: int) -> bool:
        return now_ns <= self._closes_ns

    def next(self, now_ns: int) -> Cue:
        if not self._top:
            return make_cue("no_places", now_ns)
        if self.is_open(now_ns):
            return self._offer(self._entries, self._index + 1, now_ns)
        return self._offer(self._top, 0, now_ns)

    def again(self, now_ns: int) -> Cue:
        return self._offer(self._entries, self._index, now_ns)

    def choose(self, now_ns: int) -> Cue | str:
        """The place that was offered, or else the offer of the first in its group."""
        if len(entry := self._entries[self._index]) > 1:
            return self._offer([(name,) for name in entry], 0, now_ns)
        self.close()
        return entry[0]

    def close(self) -> None:
        self._closes_ns = -1

    def _offer(self, entries: list[Entry], index: int, now_ns: int) -> Cue:
        self._entries, self._index, self._closes_ns = entries, index % len(entries), now_ns + PATIENCE_NS
        return entry_cue(entries[self._index], now_ns)


def _natural_order(name: str) -> list[str | int]:
    """Room 9 comes before room 10."""
    return [int(piece) if index % 2 else piece for index, piece in enumerate(re.split(r"(\d+)", name_key(name)))]
