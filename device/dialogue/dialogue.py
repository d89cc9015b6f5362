"""From buttons and heard words to requests, and what the device says of itself."""

from collections.abc import Iterable
from dataclasses import replace

from device.cues.cue import Cue
from device.cues.table import as_spoken, in_words, make_cue
from device.describe.colours import Glimpse
from device.describe.describer import about_words
from device.dialogue.adjusting import OwnStep
from device.dialogue.gestures import Gesture, Gestures
from device.dialogue.menu import Entry, Menu, entries_of, options
from device.dialogue.messages import Errand, Followed, Kept, Report
from device.dialogue.places import kinds_in
from device.dialogue.requests import Requests
from device.guide.guide import Guide
from device.guide.lookout import Lookout
from device.health import Health
from device.odometry.motion import Motion
from device.track.stride import Stride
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
SETTING_OUT = ("destination", "going_back")


class Dialogue:
    def __init__(self, guide: Guide, lookout: Lookout, health: Health, kept: Kept) -> None:
        self._site, self._guide, self._health, self.kept = guide.whereabouts.site, guide, health, kept
        self._requests = Requests(guide, lookout, health, kept.settings, kept.saved_places)
        self._gestures, self._menu, self._own_step = Gestures(), Menu(), OwnStep()
        self._owes_greeting = self._owes_battery = False
        self._answer_due_ns: int | None = None
        self.walks_blind = False

    def take(self, reading: Request | Condition | Report, now_ns: int) -> list[Cue]:
        requests = self._requests
        match reading:
            case GoTo(_, place, is_resumed):
                return requests.obey("go", place, now_ns) if is_resumed else self._obey("go", place, now_ns)
            case Cancel():
                return self._do(Gesture.CANCEL, now_ns)
            case ButtonChange():
                return [cue for gesture in self._gestures.change(reading) for cue in self._do(gesture, now_ns)]
            case Heard():
                return self._hear(reading, now_ns)
            case Charge():
                return requests.upkeep.charge(reading, now_ns)
            case Vitals():
                return requests.upkeep.vitals(reading, now_ns)
            case Trouble(_, fault):
                self._health.report(fault)
                if fault == "buttons_lost":
                    self._gestures.forget()
            case SwitchedOn():
                self._owes_greeting = True
            case _:
                if isinstance(reading, Followed):  # a hold is about to mean yes
                    self._menu.close()
                return requests.receive(reading, now_ns)
        return []

    def tick(self, now_ns: int, motion: Motion | None) -> list[Cue]:
        requests = self._requests
        requests.looking.motion = motion
        self.walks_blind &= self._health.is_blind
        cues = [cue for gesture in self._gestures.tick(now_ns) for cue in self._do(gesture, now_ns)]
        if self._owes_greeting and self._health.is_known:
            self._owes_greeting, self._owes_battery = False, True
            if not (self._site and self._site.floors):
                cues += [make_cue("rooms_only" if self._site and self._site.room_head else "no_site", now_ns)]
            cues += [make_cue("partly_ready" if self._health.faults else "ready", now_ns)]
        if self._owes_battery and (level := requests.upkeep.battery(now_ns)):
            self._owes_battery = False
            cues += level
        if self._answer_due_ns is not None and now_ns > self._answer_due_ns:
            cues += self._hear(Heard(now_ns, None), now_ns)
        cues += requests.noticing.tick(now_ns) + requests.seeking.tick(requests.settings, now_ns)
        return cues + requests.looking.tick(now_ns) + requests.following.tick(now_ns)

    def awaits_directions(self, now_ns: int) -> bool:
        return self._requests.following.is_invited(now_ns)

    def see(self, glimpse: Glimpse) -> None:
        self._requests.looking.glimpse = glimpse

    def feel(self, strides: Iterable[Stride]) -> None:
        self._own_step.add(strides)
        self._requests.settings = self._own_step.fitted(self._requests.settings)

    def voiced(self, cue: Cue) -> Cue:
        """Every cue leaves the engine through here."""
        settings = self._requests.settings
        if cue.kind == "about":
            cue = replace(cue, text=about_words(cue.text, settings))
        self._requests.last_words.overhear(cue)
        self._requests.seeking.overhear(cue)
        return in_words(cue) if "vibration_lost" in self._health.faults else as_spoken(cue, settings.verbosity)

    def errands(self) -> list[Errand]:
        """Those that have arisen since the last call. The guide takes up changed settings here."""
        requests = self._requests
        if requests.settings != self.kept.settings or requests.places.saved != self.kept.saved_places:
            self.kept = Kept(requests.settings, requests.places.saved)
            self._guide.adopt(requests.settings)
            requests.errands.append(self.kept)
        errands, requests.errands[:] = requests.errands.copy(), []
        return errands

    def _do(self, gesture: Gesture, now_ns: int) -> list[Cue]:
        requests, menu, guide = self._requests, self._menu, self._guide
        match gesture:
            case Gesture.CANCEL:
                return self._hear(Heard(now_ns, "stop"), now_ns)
            case Gesture.NEXT | Gesture.CHOOSE | Gesture.REPEAT if menu.is_open(now_ns):
                said = {Gesture.NEXT: menu.next, Gesture.CHOOSE: menu.choose, Gesture.REPEAT: menu.again}[gesture]
                chosen: Cue | Entry = said(now_ns)
                return [chosen] if isinstance(chosen, Cue) else self._obey(chosen.intent, chosen.place, now_ns)
            case Gesture.NEXT:
                requests.drop_question()
                return [menu.open(entries_of(place.name for place in requests.places.all), now_ns)]
            case Gesture.CHOOSE if requests.question(now_ns):
                return self._obey("yes", None, now_ns)
            case Gesture.CHOOSE:
                saved = [place.name for place in requests.places.saved]
                entries = options(kinds_in(self._site), saved, guide.has_destination, guide.is_paused)
                return [menu.open(entries, now_ns, "menu_opened")]
            case Gesture.REPEAT:
                return self._obey("repeat", None, now_ns)
            case Gesture.TALK_BEGINS:
                self._gestures.is_dictating = self.awaits_directions(now_ns)
                return [make_cue("listening_long" if self._gestures.is_dictating else "listening", now_ns)]
            case Gesture.TALK_ENDS:
                return self._stop_listening(now_ns)
        return [make_cue(PLAIN_ANSWERS[gesture], now_ns)]

    def _stop_listening(self, now_ns: int) -> list[Cue]:
        if {"microphone_lost", "recogniser_lost"} & set(self._health.faults):
            self._requests.following.give_up()
            return [make_cue("cannot_listen", now_ns)]
        if self._gestures.is_dictating:
            return self._requests.following.await_words(now_ns)
        self._answer_due_ns = now_ns + ANSWER_DUE_NS
        return [make_cue("listened", now_ns)]

    def _hear(self, heard: Heard, now_ns: int) -> list[Cue]:
        self._answer_due_ns = None
        if heard.choices:
            self._requests.drop_question()
            return [self._menu.open(entries_of(heard.choices), now_ns, "menu_choices")]
        if self._menu.is_open(now_ns) and heard.intent in ("repeat", "yes"):
            return self._do(Gesture.REPEAT if heard.intent == "repeat" else Gesture.CHOOSE, now_ns)
        if heard.intent:
            self._menu.close()
        return self._obey(heard.intent, heard.place, now_ns)

    def _obey(self, intent: str | None, place: str | None, now_ns: int) -> list[Cue]:
        cues = self._requests.obey(intent, place, now_ns)
        # Whoever sets out after being told that the camera is out chooses to go by the map and their cane.
        if self._health.is_blind and cues[-1].kind in SETTING_OUT:
            self.walks_blind = not self._guide.is_retracing  # a trail has no map to go by
            cues.append(make_cue("by_map_alone" if self.walks_blind else "waits_to_see", now_ns))
        return cues
