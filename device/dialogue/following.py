"""A passer-by's directions: taken down, found on the plan, read back, and followed only after a yes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from device.cues.cue import Cue
from device.cues.phrasing import distance_words, place_words, turn_words
from device.cues.table import make_cue
from device.cues.words import WORDS, words
from device.dialogue.messages import Dictated, Errand, Follow, Followed
from device.dialogue.places import unplaced
from device.directions.way import Step, Way
from device.guide.guide import Guide
from device.settings import Settings
from device.site.model import Place
from firmware_bridge.readings import SECOND_NS

INVITED_NS, WORKING_NS = 60 * SECOND_NS, 40 * SECOND_NS
MOVED_M, WORTH_SAYING_M = 3.0, 1.5
ANGLES_RAD = {"ahead": 0.0, "left": math.pi / 2, "behind": math.pi, "right": -math.pi / 2}

Deed = Callable[[int], list[Cue]]  # given the time


@dataclass(frozen=True, slots=True)
class Question:
    cue: Cue
    on_yes: Deed


class Following:
    def __init__(self, guide: Guide, send: Callable[[Errand], object]) -> None:
        self._guide, self._send = guide, send
        self._invited_until_ns = -1
        self._due_ns: int | None = None
        self._errand: Follow | None = None

    def is_invited(self, now_ns: int) -> bool:
        """Whether the next words are directions, and no command."""
        return now_ns <= self._invited_until_ns

    def invite(self, now_ns: int) -> list[Cue]:
        self.give_up()
        if refusal := unplaced(self._guide.whereabouts, now_ns):
            return refusal
        self._invited_until_ns = now_ns + INVITED_NS
        return [make_cue("dictate", now_ns)]

    def await_words(self, now_ns: int) -> list[Cue]:
        self._invited_until_ns, self._due_ns = -1, now_ns + WORKING_NS
        return [make_cue("dictated", now_ns)]

    def look_up(self, dictated: Dictated, now_ns: int) -> list[Cue]:
        here = self._guide.whereabouts
        if self._due_ns is None:
            return []
        if not (here.wearer and here.floor):
            self.give_up()
            return unplaced(here, now_ns)
        x_m, y_m = here.wearer.position.tolist()
        self._errand = Follow(
            now_ns, dictated.text, here.floor.name, (x_m, y_m), here.wearer.heading_rad, dictated.others
        )
        self._send(self._errand)
        return []

    def read_back(self, found: Followed, settings: Settings, now_ns: int) -> Question | list[Cue]:
        if (errand := self._errand) is None or errand.t_ns != found.t_ns:
            return []
        self.give_up()
        if found.way:
            told = _sentences(found.way, settings)
            on_yes: Deed = partial(self._start, errand, found.way)
        else:
            assert found.refusal
            told = [words(f"directions_{found.refusal.reason}")]
            if (place := found.refusal.place) is None:
                return [make_cue("read_back", now_ns, words=told[0])]
            told.append(words("own_way", name=place.name))
            on_yes = partial(self._guide.lead_to, place=place)
        return Question(make_cue("read_back", now_ns, words=" ".join([*told, words("shall_i_lead")])), on_yes)

    def tick(self, now_ns: int) -> list[Cue]:
        if self._due_ns is None or now_ns < self._due_ns:
            return []
        self.give_up()
        return [make_cue("dictation_failed", now_ns)]

    def give_up(self) -> None:
        self._invited_until_ns, self._due_ns, self._errand = -1, None, None

    def _start(self, errand: Follow, way: Way, now_ns: int) -> list[Cue]:
        wearer, floor = self._guide.whereabouts.wearer, self._guide.whereabouts.floor
        if wearer and floor and (floor.name != errand.floor or math.dist(wearer.position, errand.position) > MOVED_M):
            return [make_cue("has_moved", now_ns)]
        end = way.place or Place(_name(way.steps[-1]), errand.floor, *way.end)
        return self._guide.lead_to(now_ns, end, [np.array(point) for point in way.via])


def _sentences(way: Way, settings: Settings) -> list[str]:
    """Each leg's length comes first, then what is passed along it, and then what ends it."""
    told, leg_begins = list[str](), 0
    for step in way.steps:
        if step.action in ("turn", "arrive") and step.after_m > WORTH_SAYING_M:
            told.insert(leg_begins, words("step_walk", length=distance_words(step.after_m, settings)))
        told.append(_sentence(step, settings))
        leg_begins = leg_begins if step.action == "pass" else len(told)
    return told


def _sentence(step: Step, settings: Settings) -> str:
    angle_rad, nth = ANGLES_RAD[step.side], WORDS.get(f"nth_{step.nth}", "")
    if step.action in ("leave", "pass"):
        key = f"step_{step.action}"
    elif step.action == "arrive" and step.at == "spot" and not step.name:
        key = "step_stop"
    elif step.side == "ahead":
        key = "step_arrive_ahead" if step.action == "arrive" else "step_straight"
    elif step.action == "arrive":
        key = "step_arrive"
    else:
        key = "step_nth" if nth else "step_turn" if step.at == "spot" else "step_turn_at"
    direction = words("around") if step.side == "behind" else turn_words(angle_rad, settings)
    lies = place_words(angle_rad, settings)
    return words(key, name=_name(step), lies=lies, direction=direction, side=step.side, nth=nth)


def _name(step: Step) -> str:
    return step.name or words(f"at_{step.at}")
