"""A trained wearer's ears and skin: from the words and pulses that actually play, to what the walker does."""

import math
import re
from collections.abc import Callable
from functools import partial

import numpy as np

from device.cues.cue import Cue
from device.cues.table import speaking_ns
from device.cues.vibration import PATTERN_NAMES, length_ms
from device.output.speech_queue import Played, SpeechQueue
from firmware_bridge.readings import SECOND_NS
from workbench.simulator.passage import Passage
from workbench.simulator.walker import Walker

TAUGHT_TAP_DEGREES = {"1": 6, "2": 14, "3": 28}
TURN_DEGREES = {"Turn slightly": 45, "Turn sharp": 135, "Turn around": 180}
MISSED_TAP_SHARE, MISSED_BUZZ_SHARE = 0.05, 0.02
FIRST_WORD_NS = 4 * SECOND_NS // 10


class Listener:
    def __init__(self, walker: Walker, rng: np.random.Generator, passage: Passage | None = None) -> None:
        self._walker, self._rng, self._passage = walker, rng, passage
        self._ear, self._skin = SpeechQueue(speaking_ns), SpeechQueue(lambda cue: length_ms(cue.vibration) * 1_000_000)
        self._decisions: list[tuple[int, Callable[[], None]]] = []
        self._sentence: Played | None = None
        self._unfelt: Cue | None = None
        self._is_wandering, self._bumps = False, 0
        self.believes_arrived = False

    def offer(self, cue: Cue) -> None:
        self._ear.offer(cue)
        self._skin.offer(cue)

    def advance(self, now_ns: int) -> None:
        if self._sentence and self._sentence.end_ns <= now_ns:  # a sentence that is cut short is not understood
            self._decide(now_ns, self._understand(self._sentence.cue.text))
            self._sentence = None
        self._sentence = self._ear.advance(now_ns) or self._sentence
        if felt := self._skin.advance(now_ns):
            pattern = PATTERN_NAMES[felt.cue.vibration]
            if self._rng.random() > (MISSED_TAP_SHARE if pattern.startswith("bear") else MISSED_BUZZ_SHARE):
                self._react(now_ns, felt.cue)
            else:
                self._unfelt = felt.cue
        if self._sentence and self._sentence.cue is self._unfelt and now_ns >= self._sentence.start_ns + FIRST_WORD_NS:
            self._react(now_ns, self._sentence.cue)
            self._unfelt = None
        if self._is_wandering and len(self._walker.bumps) > self._bumps:
            self._try_another_way(now_ns)
        self._bumps = len(self._walker.bumps)
        while self._decisions and self._decisions[0][0] <= now_ns:
            self._decisions.pop(0)[1]()

    def _react(self, now_ns: int, cue: Cue) -> None:
        pattern = PATTERN_NAMES[cue.vibration]
        if self._is_wandering and pattern.startswith("stop"):
            # A second stop does not put off the first.
            self._decisions = [one for one in self._decisions[:1] if one[1] == self._walker.stop]
            self._is_wandering = pattern != "stop"
            self._decide(now_ns, self._walker.stop)
            if self._is_wandering:
                self._try_another_way(now_ns)
        else:
            self._decide(
                now_ns, self._recognise(pattern, cue.text if self._sentence and self._sentence.cue is cue else "")
            )

    def _try_another_way(self, now_ns: int) -> None:
        """Left to themselves, they turn away from whatever stopped them and walk on."""
        angle_rad = self._rng.choice([-1, 1]) * self._rng.uniform(1.0, 2.6)
        self._decide(now_ns + SECOND_NS, self._walker.stop)
        self._decide(now_ns + 2 * SECOND_NS, partial(self._walker.turn, angle_rad))
        self._decide(now_ns + 6 * SECOND_NS, partial(self._walker.walk, True))

    def _decide(self, now_ns: int, action: Callable[[], None] | None) -> None:
        if action:
            reaction_s = float(np.clip(self._rng.normal(self._walker.traits.reaction_s, 0.07), 0.5, 1.0))
            self._decisions.append((now_ns + round(reaction_s * SECOND_NS), action))

    def _recognise(self, pattern: str, words: str) -> Callable[[], None] | None:
        walker, way = self._walker, 1 if "left" in pattern else -1
        match pattern.replace(",", "").split():
            case ["stop", *_]:
                return walker.stop
            case ["go", *slowly]:
                return partial(walker.walk, bool(slowly))
            case ["slow"]:
                return walker.slow_down
            case ["turn", "done"]:
                return walker.end_turn
            case ["turn", _]:
                degrees = next((degrees for start, degrees in TURN_DEGREES.items() if words.startswith(start)), 90)
                return partial(walker.turn, way * math.radians(degrees))
            case ["bear", _, taps]:
                return partial(walker.bear, way * math.radians(TAUGHT_TAP_DEGREES[taps]))
            case ["drop" | "head" | "body" | "ground" | "stairs_up", _]:
                return walker.be_wary
        return None

    def _understand(self, text: str) -> Callable[[], None] | None:
        if steps := re.match(r"(\d+) small step", text):
            return partial(self._walker.take_steps, int(steps[1]), 0)
        if steps := re.match(r"Sidestep (left|right)(?:, (\d+))?", text):
            return partial(self._walker.take_steps, int(steps[2] or 1), 1 if steps[1] == "left" else -1)
        if passage := self._passage:
            if named := re.search(r"(?:to|Choose) floor (\d+)", text):
                passage.wanted_floor = int(named[1]) - 1
            if stairs := re.match(r"Stairs (up|down),", text):
                return partial(passage.take_stairs, 1 if stairs[1] == "up" else -1)
            if text.startswith("Lift, "):
                return passage.take_lift
        if text.startswith("Turn slowly on the spot"):
            self._decisions, self._is_wandering = [], False
            return self._walker.look_around
        if "Walk on with your cane" in text and not self._is_wandering:
            self._is_wandering = True
            return partial(self._walker.walk, True)
        self.believes_arrived |= text.startswith("Arrived")
        return None
