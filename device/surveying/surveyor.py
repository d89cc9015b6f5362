"""The engine in survey mode. It tells of faults and hazards as usual, and its buttons record walks and name places."""

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.dialogue.gestures import STOP, Gesture, Gestures
from device.dialogue.messages import Dictated, Errand, Report, Undone
from device.engine import Engine
from device.locate.messages import FixRequest, FixResult
from device.log.topics import Item
from device.people.messages import PeopleRequest, PeopleSeen
from device.settings import Settings
from device.surveying.messages import Named
from firmware_bridge.readings import SECOND_NS, ButtonChange, Reading, Tick, Trouble, Vitals

ANSWER_DUE_NS = 20 * SECOND_NS
LEAST_FREE_BYTES = 300_000_000  # to start; a walk is ended at half of this, while its log can still be closed
LONGEST_NAME_WORDS = 8
PLAIN_ANSWERS = {Gesture.NEARLY_OFF: "keep_holding", Gesture.MARK: "marked"}


class Surveyor(Engine):
    def __init__(self, settings: Settings) -> None:
        super().__init__(None, settings)
        self._buttons = Gestures()
        self._record: list[Item] = []
        self._names: list[Named] = []  # of this walk
        self._numbered = 0
        self._pressed_ns: int | None = None
        self._released_ns: int | None = None  # while the words for the last name are awaited
        self._free_bytes = LEAST_FREE_BYTES
        self._is_walking = False

    def take_record(self) -> list[Item]:
        """What belongs in the walk's log since the last call. Nothing does between walks."""
        record, self._record = self._record, []
        return record

    def step(
        self, message: Reading | FixResult | PeopleSeen | Report
    ) -> list[Cue | FixRequest | PeopleRequest | Errand]:
        was_walking = self._is_walking
        if was_walking and not isinstance(message, FixResult | PeopleSeen):
            self._record.append(message)
        is_ours = isinstance(message, ButtonChange | Dictated | Undone)
        outputs = [] if is_ours else super().step(message)
        # With no site the usual greeting says that the building is not mapped.
        outputs = [self._state(message.t_ns) if _is(one, "no_site") else one for one in outputs]
        outputs += self._survey(message)
        if was_walking or self._is_walking:
            self._record += [output for output in outputs if isinstance(output, Cue)]
        return outputs

    def _survey(self, message: object) -> list[Cue]:
        match message:
            case ButtonChange(t_ns, button, pressed):
                gestures = self._buttons.change(message)
                # Stop also cancels on its way to switching off, and that must not take a name back.
                if button == STOP and not pressed and gestures == [Gesture.CANCEL]:
                    return self._take_back(t_ns)
                return [cue for gesture in gestures for cue in self._do(gesture, t_ns)]
            case Tick(t_ns):
                is_overdue = self._released_ns is not None and t_ns - self._released_ns > ANSWER_DUE_NS
                cues = self._hear("", t_ns) if is_overdue else []
                return cues + [cue for gesture in self._buttons.tick(t_ns) for cue in self._do(gesture, t_ns)]
            case Dictated(t_ns, text) if self._released_ns is not None and t_ns >= self._released_ns:
                return self._hear(text, t_ns)
            case Undone(t_ns, "dictation_missing"):
                return self._hear("", t_ns)
            case Undone(t_ns, reason):
                return [make_cue(reason, t_ns)]
            case Trouble(_, "buttons_lost"):
                self._buttons.forget()
            case Vitals(t_ns, _, free_bytes):
                self._free_bytes = free_bytes
                if self._is_walking and free_bytes < LEAST_FREE_BYTES // 2:
                    return [make_cue("survey_no_room", t_ns), *self._end(t_ns)]
        return []

    def _do(self, gesture: Gesture, now_ns: int) -> list[Cue]:
        match gesture:
            case Gesture.OFF:
                return [make_cue("switching_off", now_ns), *self._end(now_ns)]
            case Gesture.NEARLY_OFF | Gesture.MARK:
                return [make_cue(PLAIN_ANSWERS[gesture], now_ns)]
            case Gesture.CHOOSE:
                return self._end(now_ns) or self._begin(now_ns)
            case Gesture.TALK_BEGINS if self._is_walking:
                self._pressed_ns = now_ns
                return [*self._hear("", now_ns), make_cue("listening_long", now_ns)]
            case Gesture.TALK_ENDS if self._pressed_ns is not None:
                # The spot is kept under a number at once, and its name follows if the words are understood.
                self._number(self._pressed_ns)
                self._pressed_ns, self._released_ns = None, now_ns
                return [make_cue("listened", now_ns)]
            case Gesture.NEXT if self._is_walking:
                return [*self._hear("", now_ns), make_cue("survey_named", now_ns, words=self._number(now_ns))]
            case Gesture.NEXT | Gesture.REPEAT | Gesture.TALK_BEGINS:
                return [self._state(now_ns)]
        return []

    def _state(self, now_ns: int) -> Cue:
        return make_cue("survey_recording" if self._is_walking else "survey_mode", now_ns)

    def _begin(self, now_ns: int) -> list[Cue]:
        self._is_walking, self._names = self._free_bytes >= LEAST_FREE_BYTES, []
        return [make_cue("survey_started" if self._is_walking else "survey_no_room", now_ns)]

    def _end(self, now_ns: int) -> list[Cue]:
        if not self._is_walking:
            return []
        cues = [*self._hear("", now_ns), make_cue("survey_ended", now_ns)]
        self._is_walking, self._pressed_ns, self._names = False, None, []
        return cues

    def _number(self, t_ns: int) -> str:
        self._numbered += 1
        self._names.append(Named(t_ns, f"place {self._numbered}"))
        self._record.append(self._names[-1])
        return self._names[-1].name

    def _hear(self, text: str, now_ns: int) -> list[Cue]:
        """Settle the name that is awaited, if one is."""
        if self._released_ns is None:
            return []
        self._released_ns, words = None, text.split()
        if not 0 < len(words) <= LONGEST_NAME_WORDS:
            return [make_cue("survey_unheard", now_ns, words=self._names[-1].name)]
        self._names[-1] = Named(self._names[-1].t_ns, " ".join(words))
        self._record.append(self._names[-1])
        return [make_cue("survey_named", now_ns, words=self._names[-1].name)]

    def _take_back(self, now_ns: int) -> list[Cue]:
        if not self._names:
            return [self._state(now_ns)]
        last, self._released_ns = self._names.pop(), None
        self._record.append(Named(last.t_ns, ""))
        return [make_cue("survey_taken_back", now_ns, words=last.name)]


def _is(output: object, kind: str) -> bool:
    return isinstance(output, Cue) and output.kind == kind
