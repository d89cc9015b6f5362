"""From the edges of three buttons to taps, holds and the tester's chord."""

from dataclasses import dataclass
from enum import Enum, auto

from firmware_bridge.readings import SECOND_NS, ButtonChange

STOP, MENU, TALK = range(3)
LONGEST_COMMAND_S, LONGEST_DICTATION_S = 8.0, 28.0


class Gesture(Enum):
    CANCEL = auto()
    NEARLY_OFF = auto()
    OFF = auto()
    NEXT = auto()
    CHOOSE = auto()
    REPEAT = auto()
    TALK_BEGINS = auto()
    TALK_ENDS = auto()
    MARK = auto()


TAPS = {STOP: Gesture.CANCEL, MENU: Gesture.NEXT, TALK: Gesture.REPEAT}
# What a button does as it stays down, by the seconds since it was pressed. A long, hard press of Stop still cancels.
HOLDS = {
    STOP: ((0.7, Gesture.CANCEL), (1.5, Gesture.NEARLY_OFF), (4.5, Gesture.OFF)),
    MENU: ((0.7, Gesture.CHOOSE),),
    TALK: ((0.35, Gesture.TALK_BEGINS), (LONGEST_COMMAND_S, Gesture.TALK_ENDS)),
}


@dataclass(slots=True)
class _Press:
    since_ns: int
    holds_done: int = 0


class Gestures:
    def __init__(self) -> None:
        self._down: dict[int, _Press] = {}
        self.is_dictating = False  # Talk may then be held for longer

    def change(self, change: ButtonChange) -> list[Gesture]:
        if change.button not in TAPS:
            return []
        gestures = self.tick(change.t_ns)
        if change.pressed:
            self._down[change.button] = _Press(change.t_ns)
            if all(button in self._down and not self._down[button].holds_done for button in (STOP, MENU)):
                del self._down[STOP], self._down[MENU]
                gestures.append(Gesture.MARK)
        elif press := self._down.pop(change.button, None):
            if not press.holds_done:
                gestures.append(TAPS[change.button])
            elif change.button == TALK and press.holds_done == 1:
                gestures.append(Gesture.TALK_ENDS)
        return gestures

    def tick(self, now_ns: int) -> list[Gesture]:
        gestures = []
        for button, press in self._down.items():
            for after_s, gesture in HOLDS[button][press.holds_done :]:
                is_dictating = self.is_dictating and gesture is Gesture.TALK_ENDS
                if now_ns - press.since_ns >= (LONGEST_DICTATION_S if is_dictating else after_s) * SECOND_NS:
                    press.holds_done += 1
                    gestures.append(gesture)
        return gestures

    def forget(self) -> None:
        """A release may have been missed, and must not pass for a long press."""
        self._down.clear()
