"""The engine's process: the clock and the mailboxes round the pure engine."""

import gc
import time
from collections import deque
from typing import Any

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.daemon.board import Ending, Job
from device.daemon.kept import recalled
from device.daemon.memory import give_back_memory
from device.daemon.outputs import LAST_WORDS, LISTENING
from device.daemon.post import PROMPT_S, Post, log
from device.dialogue.messages import Kept, Report, Undone
from device.engine import Engine
from device.locate.messages import FixRequest, FixResult
from device.people.messages import PeopleRequest, PeopleSeen
from device.surveying.surveyor import Surveyor
from firmware_bridge.readings import (
    SECOND_NS,
    TICK_NS,
    CameraFrame,
    FixArrived,
    GoTo,
    Reading,
    SwitchedOn,
    Tick,
    Trouble,
)

STALE_FRAME_NS = 3 * SECOND_NS // 10  # of waiting in the mailbox
AWAITED = (Job.SOUND, Job.VIBRATION, Job.CAMERA, Job.POD, Job.BUTTONS, Job.BATTERY)
AWAITED_NS = 10 * SECOND_NS
PROVEN_NS = 10 * SECOND_NS  # a destination is kept for a restart only after this, in case it is what kills the engine
TICKS_TO_A_POSE, TICKS_TO_A_TIDYING = 4, 400
MOST_UNRECORDED_TICKS = 200
TROUBLES = {job: "body_imu_lost" if job is Job.BODY else f"{job.title}_lost" for job in Job}


def run_engine(post: Post) -> None:
    kept, error = recalled(post.device)
    device = post.device
    engine = Surveyor(kept.settings) if device.config.recording.survey else device.drivers.engine(device.site, kept)
    thinker = Thinker(post, engine, kept)
    given_up_ns = time.monotonic_ns() + AWAITED_NS
    while any(post.board[job].is_starting for job in AWAITED) and time.monotonic_ns() < given_up_ns and post.carry_on():
        post.receive(0.02)
    post.receive(0)
    if error:
        log.error("%s", error)
        post.send(Job.ENGINE, (time.monotonic_ns(), [Undone(time.monotonic_ns(), "kept_unreadable")]))
    thinker.run()


def freshest(batches: list[tuple[int, list]], now_ns: int) -> list:
    """The readings in their order, but of the frames only the newest, last, and only if it has not waited long."""
    readings = [reading for _, batch in batches for reading in batch if not isinstance(reading, CameraFrame)]
    fresh = (batch for sent_ns, batch in batches if now_ns - sent_ns < STALE_FRAME_NS)
    return readings + [reading for batch in fresh for reading in batch if isinstance(reading, CameraFrame)][-1:]


class Thinker:
    def __init__(self, post: Post, engine: Engine, kept: Kept) -> None:
        self._post, self._engine = post, engine
        self._recording = post.device.config.recording
        self._noted: list[Any] = []
        self._unrecorded: deque[list] = deque(maxlen=MOST_UNRECORDED_TICKS)
        self._ticks = 0
        self._resumed: int = post.board.destination
        self._started_ns = time.monotonic_ns()
        self._proven_ns = self._started_ns + (PROVEN_NS if self._resumed else 0)
        self._adopt(kept)

    def run(self) -> None:
        post, due_ns = self._post, time.monotonic_ns()
        post.board.destination = 0
        self._step(SwitchedOn(due_ns))
        while post.carry_on(PROMPT_S):
            if (now_ns := time.monotonic_ns()) >= due_ns:
                due_ns = max(due_ns + TICK_NS, now_ns + TICK_NS // 2)
                self._tick(now_ns)
            batches = post.receive((due_ns - time.monotonic_ns()) / SECOND_NS)
            for message in freshest(batches, time.monotonic_ns()):
                self._step(message)
            if post.status.late_ns > 0:  # the outputs may have raised the alarm, so the engine must know of it
                post.status.fail()
        self._record()

    def _tick(self, now_ns: int) -> None:
        board, engine = self._post.board, self._engine
        for job, fault in TROUBLES.items():
            # The engine's own restart is told by its greeting.
            if board[job].is_troubled and (job is not Job.ENGINE or board[job].failed_ns > self._started_ns):
                self._step(Trouble(now_ns, "pod_garbled" if board[job].is_garbled else fault))
        for fault in self._post.device.lasting_faults:
            self._step(Trouble(now_ns, fault))
        self._step(Tick(now_ns))
        self._post.worked()
        if now_ns >= self._proven_ns:
            is_a_place = engine.destination in self._places  # a mere spot is forgotten with the engine's position
            board.destination = self._places.index(engine.destination or "") + 1 if is_a_place else 0
        self._ticks += 1
        if engine.estimate and engine.estimate.sure and self._ticks % TICKS_TO_A_POSE == 0:
            self._noted.append((now_ns, engine.estimate.site_from_camera))
        self._record()
        if self._ticks % TICKS_TO_A_TIDYING == 0:
            gc.collect()  # Python goes by the number of objects, so it would leave a few large maps in cycles for ever
            give_back_memory()

    def _step(self, message: Reading | FixResult | PeopleSeen | Report) -> None:
        outputs = self._engine.step(message)
        if isinstance(message, FixResult):
            self._noted.append(FixArrived(time.monotonic_ns()))
        elif isinstance(message, PeopleSeen):
            pass  # nothing of other people is recorded
        elif self._recording.images or not isinstance(message, CameraFrame):
            self._noted.append(message)
        cues = [output for output in outputs if isinstance(output, Cue)]
        self._noted += cues
        for output in outputs:
            if isinstance(output, Cue):
                self._tell(output)
            elif isinstance(output, PeopleRequest):
                self._post.send(Job.SPOTTER, output)
            else:
                self._post.send(Job.LOCATOR if isinstance(output, FixRequest) else Job.CLERK, output)
            if isinstance(output, Kept):
                self._adopt(output)

    def _adopt(self, kept: Kept) -> None:
        """A process that starts later reads the same from the clerk's file."""
        site = self._post.device.site
        self._places = [place.name for place in (*(site.places if site else ()), *kept.saved_places)]
        self._post.send(Job.SOUND, kept.settings)
        self._post.send(Job.SYNTHESISER, kept)
        self._noted.append(kept)

    def _tell(self, cue: Cue) -> None:
        post = self._post
        if cue.kind == "engine_lost":  # the outputs have said so themselves
            return
        for job, content in ((Job.VIBRATION, cue.vibration), (Job.SOUND, cue.text or cue.kind in LISTENING)):
            if content:
                post.send(job, cue)
        if cue.kind in (*LISTENING, "listened", "dictated"):
            post.send(Job.MICROPHONE, cue)
        elif cue.kind in LAST_WORDS:
            post.board.ending = Ending.POWER_OFF
        elif cue.kind in ("ready", "partly_ready"):
            post.board.has_greeted = True
            if post.board.site_changes and post.device.site:
                self._tell(make_cue("in_site", cue.t_ns, site=post.device.site.name))
            if 0 < self._resumed <= len(self._places):
                post.send(Job.ENGINE, (cue.t_ns, [GoTo(cue.t_ns, self._places[self._resumed - 1], is_resumed=True)]))

    def _record(self) -> None:
        """What a busy recorder cannot take now is kept for some seconds."""
        noted, self._noted = self._noted, []
        if isinstance(self._engine, Surveyor):
            self._unrecorded.append(self._engine.take_record())
        elif self._recording.limit_mb:
            self._unrecorded.append(noted)
        while self._unrecorded and self._post.send(Job.RECORDER, self._unrecorded[0]):
            self._unrecorded.popleft()
