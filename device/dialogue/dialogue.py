"""Doing what the wearer asks, by button or voice. Every request gets an answer."""

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.dialogue.answers import LastWords, whereabouts
from device.dialogue.gestures import Gesture, Gestures
from device.dialogue.menu import Menu
from device.dialogue.upkeep import Upkeep
from device.guide.guide import Guide
from device.health import Health
from device.odometry.motion import Motion
from device.site.model import Site
from firmware_bridge.readings import (
    SECOND_NS,
    ButtonChange,
    Cancel,
    Charge,
    Condition,
    GoTo,
    Heard,
    Request,
    SwitchedOn,
    Trouble,
    Vitals,
)

ANSWER_DUE_NS = 6 * SECOND_NS
PLAIN_ANSWERS = {Gesture.NEARLY_OFF: "keep_holding", Gesture.OFF: "switching_off", Gesture.MARK: "marked"}


class Dialogue:
    def __init__(self, site: Site | None, guide: Guide, health: Health) -> None:
        self._site, self._guide, self._health = site, guide, health
        self._places = site.places if site else ()
        self._gestures, self._menu = Gestures(), Menu(place.name for place in self._places)
        self._upkeep, self._last_words = Upkeep(), LastWords()
        self._motion: Motion | None = None
        self._owes_greeting = self._owes_battery = False
        self._answer_due_ns: int | None = None
        self.walks_blind = False

    @property
    def destination(self) -> str | None:
        return self._guide.destination.name if self._guide.destination else None

    def take(self, reading: Request | Condition, now_ns: int) -> list[Cue]:
        match reading:
            case GoTo(_, place):
                return self._guide.go_to(now_ns, place)
            case Cancel():
                return self._do(Gesture.CANCEL, now_ns)
            case ButtonChange():
                return [cue for gesture in self._gestures.change(reading) for cue in self._do(gesture, now_ns)]
            case Heard():
                return self._obey(reading, now_ns)
            case Charge():
                return self._upkeep.charge(reading, now_ns)
            case Vitals():
                return self._upkeep.vitals(reading, now_ns)
            case Trouble(_, fault):
                self._health.report(fault)
                if fault == "buttons_lost":
                    self._gestures.forget()
            case SwitchedOn():
                self._owes_greeting = True
        return []

    def tick(self, now_ns: int, motion: Motion | None) -> list[Cue]:
        self._motion = motion
        self.walks_blind &= self._health.is_blind
        cues = [cue for gesture in self._gestures.tick(now_ns) for cue in self._do(gesture, now_ns)]
        if self._owes_greeting and self._health.is_known:
            self._owes_greeting, self._owes_battery = False, True
            cues += [] if self._site and self._site.floors else [make_cue("no_site", now_ns)]
            cues += [make_cue("partly_ready" if self._health.faults else "ready", now_ns)]
        if self._owes_battery and (level := self._upkeep.battery(now_ns)):
            self._owes_battery = False
            cues += level
        if self._answer_due_ns is not None and now_ns > self._answer_due_ns:
            cues += self._obey(Heard(now_ns, None), now_ns)
        return cues

    def overhear(self, cue: Cue) -> None:
        self._last_words.overhear(cue)

    def _do(self, gesture: Gesture, now_ns: int) -> list[Cue]:
        in_menu = self._menu.is_open(now_ns)
        match gesture:
            case Gesture.CANCEL:
                self._menu.close()
                return self._guide.cancel(now_ns)
            case Gesture.NEXT:
                return [self._menu.next(now_ns)]
            case Gesture.CHOOSE if in_menu:
                chosen = self._menu.choose(now_ns)
                return self._go_to(chosen, now_ns) if isinstance(chosen, str) else [chosen]
            case Gesture.CHOOSE:
                return self._status(now_ns) + self._upkeep.battery(now_ns)
            case Gesture.REPEAT:
                return [self._menu.again(now_ns)] if in_menu else self._last_words.again(now_ns) or self._status(now_ns)
            case Gesture.TALK_BEGINS:
                return [make_cue("listening", now_ns)]
            case Gesture.TALK_ENDS:
                if {"microphone_lost", "recogniser_lost"} & set(self._health.faults):
                    return [make_cue("cannot_listen", now_ns)]
                self._answer_due_ns = now_ns + ANSWER_DUE_NS
                return [make_cue("listened", now_ns)]
        return [make_cue(PLAIN_ANSWERS[gesture], now_ns)]

    def _obey(self, heard: Heard, now_ns: int) -> list[Cue]:
        self._answer_due_ns = None
        match heard.intent:
            case "go" if heard.place:
                return self._go_to(heard.place, now_ns)
            case "stop":
                return self._do(Gesture.CANCEL, now_ns)
            case "repeat":
                return self._do(Gesture.REPEAT, now_ns)
            case "where":
                return self._status(now_ns)
            case "unknown_place":
                return [make_cue("unknown_place", now_ns)]
            case "battery":
                return self._upkeep.battery(now_ns) or [make_cue("battery_unknown", now_ns)]
        return [make_cue("not_understood", now_ns)]

    def _go_to(self, name: str, now_ns: int) -> list[Cue]:
        self._menu.close()
        cues = self._guide.go_to(now_ns, name)
        # Whoever asks after being told that the camera is out chooses to go by the map and their cane.
        if self._health.is_blind and cues[-1].kind == "destination":
            self.walks_blind = True
            cues.append(make_cue("by_map_alone", now_ns))
        return cues

    def _status(self, now_ns: int) -> list[Cue]:
        """Where the wearer is and is going, and what is out of order. None of it holds up an instruction."""
        wearer, floor = self._guide.whereabouts.wearer, self._guide.whereabouts.floor
        here = [place for place in self._places if floor and place.floor == floor.name]
        cues = whereabouts(wearer.position if wearer else None, here, now_ns)
        if self.destination:
            cues.append(make_cue("still_going", now_ns, place=self.destination))
        faults = (make_cue(fault, now_ns).text for fault in self._health.faults)
        return cues + [make_cue("still_wrong", now_ns, words=words) for words in faults if words]
