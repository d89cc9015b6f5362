"""Doing what the wearer asks, whether it was said or chosen from the menu. Every request gets an answer."""

from collections.abc import Iterable
from functools import partial

from device.cues.cue import Cue
from device.cues.table import make_cue, speaking_ns
from device.dialogue import travel
from device.dialogue.adjusting import ADJUSTMENTS, adjusted
from device.dialogue.following import Following, Question
from device.dialogue.last_words import LastWords
from device.dialogue.looking import Looking
from device.dialogue.messages import Dictated, Errand, Followed, ObjectsFound, Report, SignsRead
from device.dialogue.noticing import Noticing
from device.dialogue.places import Places
from device.dialogue.seeking import Seeking
from device.dialogue.upkeep import Upkeep
from device.guide.guide import Guide
from device.guide.lookout import Lookout
from device.health import Health
from device.objects.kinds import KINDS
from device.settings import Settings
from device.site.model import Place
from firmware_bridge.readings import SECOND_NS

THINKING_NS = 30 * SECOND_NS  # for a yes or a no, once the question has been spoken


class Requests:
    def __init__(
        self, guide: Guide, lookout: Lookout, health: Health, settings: Settings, saved: Iterable[Place]
    ) -> None:
        self._guide, self.settings = guide, settings
        self.errands: list[Errand] = []
        self.places, self.upkeep, self.last_words = Places(guide.whereabouts, saved), Upkeep(), LastWords()
        self.looking = Looking(guide, lookout, health, self.places, self.errands.append)
        self.following = Following(guide, self.errands.append)
        self.noticing = Noticing(lookout, health, self.errands.append)
        self.seeking = Seeking(guide, lookout, self.looking, self.noticing)
        self._question: Question | None = None

    def question(self, now_ns: int) -> Question | None:
        if not (asked := self._question):
            return None
        spoken_ns = asked.cue.t_ns + speaking_ns(asked.cue, self.settings.words_per_minute)
        return asked if now_ns < spoken_ns + THINKING_NS else None

    def drop_question(self) -> None:
        self._question = None

    def obey(self, intent: str | None, place: str | None, now_ns: int) -> list[Cue]:
        guide, question = self._guide, self.question(now_ns)
        if intent not in (None, "repeat", *ADJUSTMENTS):  # a yes must never answer a question that was left behind
            self.drop_question()
            self.following.give_up()
            self.noticing.give_up()
        match intent:
            case "go" if place:
                return travel.go(guide, self.places, place, now_ns)
            case "find" | "nearest" if place in KINDS and not self.places.has_kind(place):
                return self.seeking.find(place, self.settings, now_ns)
            case "find" | "nearest" if place:
                return travel.go_to_nearest(guide, self.places, place, now_ns)
            case "back":
                return guide.go_back(now_ns)
            case "pause":
                return guide.pause(now_ns)
            case "resume":
                return guide.resume(now_ns)
            case "stop":
                self.looking.give_up()
                return guide.cancel(now_ns)
            case "how_far":
                return travel.how_far(guide, self.settings, now_ns)
            case "where":
                return self.looking.where(self.settings, now_ns)
            case "around" | "ahead":
                return self.noticing.look(partial(self.looking.describe, intent, self.settings), now_ns)
            case "who":
                return self.looking.who(self.settings, now_ns)
            case "read_sign":
                return self.looking.read_sign(now_ns)
            case "repeat":
                return self._repeat(question, now_ns)
            case "remember":
                return self.places.remember(now_ns)
            case "forget" if place:
                return self._ask(Question(make_cue("shall_i_forget", now_ns), partial(self.places.forget, place)))
            case "directions":
                return self.following.invite(now_ns)
            case "yes" if question:
                return question.on_yes(now_ns)
            case "yes" | "no":
                return [make_cue("declined" if question else "no_question", now_ns)]
            case "battery":
                return self.upkeep.battery(now_ns) or [make_cue("battery_unknown", now_ns)]
            case "help" | "unknown_place":
                return [make_cue(intent, now_ns)]
            case "close":
                return [make_cue("menu_closed", now_ns)]
            case str() if intent in ADJUSTMENTS:
                self.settings, cue = adjusted(self.settings, intent, now_ns)
                return [cue]
        return [make_cue("not_understood", now_ns)]

    def receive(self, report: Report, now_ns: int) -> list[Cue]:
        match report:
            case SignsRead():
                return self.looking.tell(report, self.settings, now_ns)
            case ObjectsFound():
                return self.noticing.receive(report, now_ns)
            case Dictated():
                return self.following.look_up(report, now_ns)
            case Followed():
                answer = self.following.read_back(report, self.settings, now_ns)
                return self._ask(answer) if isinstance(answer, Question) else answer
        if report.reason == "sign_missing":
            self.looking.give_up()
        elif report.reason == "dictation_missing":
            self.following.give_up()
        return [make_cue(report.reason, now_ns)]

    def _ask(self, question: Question) -> list[Cue]:
        self._question = question
        return [question.cue]

    def _repeat(self, question: Question | None, now_ns: int) -> list[Cue]:
        if question:  # it may have been cut short by a warning
            return self._ask(Question(make_cue("repeat", now_ns, words=question.cue.text), question.on_yes))
        if self.last_words.is_pointing and self.looking.has_moved:
            self.last_words.forget()
        return self.last_words.again(now_ns) or self.looking.where(self.settings, now_ns)
