"""The answer to "say that again"."""

from dataclasses import replace

from device.cues.cue import Cue, Priority
from device.cues.table import LEADING_ON, make_cue, speaking_ns
from firmware_bridge.readings import SECOND_NS

# How long after it was spoken a cue may be repeated. A stale instruction would be obeyed twice.
INSTRUCTION_NS, NEWS_NS = 3 * SECOND_NS, 30 * SECOND_NS
POINTING = ("description", "whereabouts", "sign", "found")  # these hold only while the wearer stays as they were


class LastWords:
    def __init__(self) -> None:
        self._cue: Cue | None = None

    @property
    def is_pointing(self) -> bool:
        return self._cue is not None and self._cue.kind in POINTING

    def forget(self) -> None:
        self._cue = None

    def overhear(self, cue: Cue) -> None:
        if cue.kind == "turn_done":
            self._cue = None
        elif cue.text and cue.kind not in ("repeat", "not_understood"):
            self._cue = cue

    def again(self, now_ns: int) -> list[Cue]:
        """In words alone, and only while they still hold."""
        if (cue := self._cue) is None:
            return []
        # "Stairs down, 2 metres ahead" is as wrong as a stale turn, once the wearer has walked on.
        is_news = cue.expires_ns - cue.t_ns > INSTRUCTION_NS and cue.kind not in LEADING_ON
        if now_ns > cue.t_ns + speaking_ns(cue) + (NEWS_NS if is_news else INSTRUCTION_NS):
            return []
        priority = min(max(cue.priority, Priority.TURN), Priority.REASSURANCE)
        return [replace(make_cue("repeat", now_ns, words=cue.text), priority=priority)]
