"""The answers to "where am I?" and "say that again"."""

import math
from dataclasses import replace

from device.cues.cue import Cue, Priority
from device.cues.phrasing import distance_words
from device.cues.table import make_cue, speaking_ns
from device.geometry import Array
from device.settings import Settings
from device.site.model import Place
from firmware_bridge.readings import SECOND_NS

NEAR_M = 3.0
# How long after it was spoken a cue may be repeated. A stale instruction would be obeyed twice.
INSTRUCTION_NS, NEWS_NS = 3 * SECOND_NS, 30 * SECOND_NS


def whereabouts(position: Array | None, places: list[Place], now_ns: int) -> list[Cue]:
    """`places` are those of the wearer's floor."""
    if position is None:
        return [make_cue("where_unknown", now_ns)]
    if not places:
        return [make_cue("no_places", now_ns)]
    distance_m, name = min((math.dist(position, (place.x_m, place.y_m)), place.name) for place in places)
    if distance_m <= NEAR_M:
        return [make_cue("where_near", now_ns, place=name)]
    return [
        make_cue("where_nearest", now_ns, place=name),
        make_cue("where_away", now_ns, distance=distance_words(distance_m, Settings())),
    ]


class LastWords:
    def __init__(self) -> None:
        self._cue: Cue | None = None

    def overhear(self, cue: Cue) -> None:
        if cue.kind == "turn_done":
            self._cue = None
        elif cue.text and cue.kind != "repeat":
            self._cue = cue

    def again(self, now_ns: int) -> list[Cue]:
        """In words alone, and only while they still hold."""
        if (cue := self._cue) is None:
            return []
        is_news = cue.expires_ns - cue.t_ns > INSTRUCTION_NS
        if now_ns > cue.t_ns + speaking_ns(cue) + (NEWS_NS if is_news else INSTRUCTION_NS):
            return []
        return [replace(make_cue("repeat", now_ns, words=cue.text), priority=max(cue.priority, Priority.TURN))]
