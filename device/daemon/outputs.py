"""The two processes that reach the wearer. Each watches the engine for itself, and neither needs the other."""

import logging
import time
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from device.cues.cue import Cue, Priority
from device.cues.table import make_cue
from device.cues.vibration import length_ms
from device.daemon.board import Ending, Job
from device.daemon.kept import recalled_settings
from device.daemon.phrasebook import Phrase, Phrasebook
from device.daemon.post import PROMPT_S, Post
from device.output.speech_queue import Played, SpeechQueue
from device.settings import Settings
from firmware_bridge.audio import RATE_HZ
from firmware_bridge.readings import SECOND_NS

if TYPE_CHECKING:
    from firmware_bridge.audio import Speaker
    from firmware_bridge.i2c.motors import Motors

LOOK_S = 0.1
CHECK_MOTORS_S = 0.3
ALARM_EVERY_NS = 10 * SECOND_NS
SLOW_START_NS = 4 * SECOND_NS
FAREWELL_NS = 4 * SECOND_NS
MOST_HELD = 32
LAST_WORDS = ("switching_off", "battery_empty")
LISTENING = ("listening", "listening_long")

played = logging.getLogger("handrail.played")  # at debug level, since it tells where the wearer goes


class Watch:
    """The cues that the engine cannot give: that it is slow to start, has gone quiet, or is being switched off."""

    def __init__(self, post: Post) -> None:
        self._post, self._is_alarmed = post, False
        self._due_ns = time.monotonic_ns() + SLOW_START_NS
        self.ended_ns: int | None = None

    def cues(self, received: list[Cue]) -> list[Cue]:
        now_ns, board, engine = time.monotonic_ns(), self._post.board, self._post.board[Job.ENGINE]
        if self.ended_ns:
            return []
        if last := [cue for cue in received if cue.kind in LAST_WORDS]:
            self.ended_ns = now_ns
            return last
        if self._post.is_ending and board.ending != Ending.POWER_OFF:
            self.ended_ns = now_ns
            return [make_cue("switching_off" if board.ending else "engine_lost", now_ns)]
        was_alarmed, self._is_alarmed = self._is_alarmed, engine.is_troubled
        if self._is_alarmed > was_alarmed or (now_ns > self._due_ns and (self._is_alarmed or engine.is_starting)):
            self._due_ns = now_ns + ALARM_EVERY_NS
            return [*received, make_cue("engine_lost" if self._is_alarmed else "starting", now_ns)]
        return received


class Output:
    """One output's queue. While its part is away the latest cues are held, and those still fresh are then played."""

    def __init__(self, post: Post, duration_ns: Callable[[Cue], int]) -> None:
        self._post, self._duration_ns, self._watch = post, duration_ns, Watch(post)
        self._queue, self._held = SpeechQueue(duration_ns), deque[Cue](maxlen=MOST_HELD)

    def collect(self, wait_s: float) -> None:
        was_ended = self._watch.ended_ns
        cues = self._watch.cues(self._unpack(self._post.receive(wait_s)))
        if self._watch.ended_ns != was_ended:  # nothing else matters now
            self._queue = SpeechQueue(self._duration_ns)
            self._held.clear()
        self._held.extend(cues)

    def next(self, wait_s: float) -> Played | None:
        """What must start now, after waiting for news; never longer than the end of what is playing."""
        if self._queue.playing:
            wait_s = min(wait_s, (self._queue.playing.end_ns - time.monotonic_ns()) / SECOND_NS)
        self._post.carry_on(PROMPT_S)
        self._post.worked()
        self.collect(min(wait_s, LOOK_S))
        now_ns = time.monotonic_ns()
        for cue in [self._held.popleft() for _ in range(len(self._held))]:
            if self._is_playable(cue):
                self._queue.offer(cue)
            elif cue.expires_ns > now_ns:
                self._held.append(cue)
        if started := self._queue.advance(now_ns):
            played.debug("%s: %s", self._post.job.title, started.cue)
        return started

    @property
    def is_done(self) -> bool:
        if not (ended_ns := self._watch.ended_ns):
            return False
        return not (self._held or self._queue.playing) or time.monotonic_ns() - ended_ns > FAREWELL_NS

    def _unpack(self, messages: list) -> list[Cue]:
        return messages

    def _is_playable(self, cue: Cue) -> bool:
        return True


class Vibration(Output):
    def __init__(self, post: Post) -> None:
        super().__init__(post, lambda cue: length_ms(cue.vibration) * 1_000_000)
        self._started: Played | None = None

    def run(self) -> None:
        self._post.keep_open(self._post.device.drivers.motors, self._use, self.collect)

    def _use(self, motors: "Motors") -> None:
        while not self.is_done:
            if not self._started and not self._wait(CHECK_MOTORS_S):
                motors.check()
            if started := self._started:
                self._started = None
                motors.play(self._post.device.calibration.pulses(started.cue.vibration), self._wait)

    def _wait(self, seconds: float) -> bool:
        """True as soon as another pattern must start."""
        end_s = time.monotonic() + seconds
        while not (started := self.next(end_s - time.monotonic())) and time.monotonic() < end_s:
            pass
        self._started = started
        return started is not None


class Speech(Output):
    """It plays a clause at a time, so that no long answer keeps it from a warning."""

    def __init__(self, post: Post) -> None:
        settings = recalled_settings(post.device)
        self._book = book = Phrasebook(post.device.state, settings, lambda wanted: post.send(Job.SYNTHESISER, wanted))
        super().__init__(post, lambda cue: sum(map(book.duration_ns, book.phrases(cue.text))))
        self._unspoken, self._is_hushed = deque[Phrase](), False

    def run(self) -> None:
        self._post.keep_open(self._post.device.drivers.speaker, self._use, self.collect)

    def _use(self, speaker: "Speaker") -> None:
        self._unspoken.clear()
        due_ns, priority = 0, Priority.PLACE
        while not self.is_done:
            started = self.next((due_ns - time.monotonic_ns()) / SECOND_NS if self._unspoken else LOOK_S)
            if self._is_hushed:
                self._is_hushed = False
                speaker.stop()
            if started:
                self._unspoken = deque(self._book.phrases(started.cue.text))
                due_ns, priority = started.start_ns, started.cue.priority
            if self._unspoken and time.monotonic_ns() >= due_ns:
                speaker.start(self._book.sound(phrase := self._unspoken.popleft(), priority), RATE_HZ)
                due_ns += self._book.duration_ns(phrase)
            elif self._post.board.has_greeted:
                self._book.prepare_one()
            speaker.check()
        time.sleep(LOOK_S)  # for the sound card to empty

    def _unpack(self, messages: list) -> list[Cue]:
        for message in messages:
            if isinstance(message, Phrase):
                self._book.add(message)
            elif isinstance(message, Settings):
                self._book.adopt(message)
            elif message.kind in (*LISTENING, "menu_entry", "menu_opened"):
                self._hush()
        return [message for message in messages if isinstance(message, Cue)]

    def _hush(self) -> None:
        """An answer stops when the wearer starts to speak, or uses the menu. A warning or an instruction does not."""
        if self._queue.playing and self._queue.playing.cue.priority >= Priority.REASSURANCE:
            self._queue.playing, self._is_hushed = None, True
            self._unspoken.clear()

    def _is_playable(self, cue: Cue) -> bool:
        return self._book.fetch(cue)
