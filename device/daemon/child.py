"""One process, restarted whenever it dies, is stopped, or breaks its promise to show again."""

import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from pathlib import Path
from pkgutil import resolve_name

from device.daemon.board import Job
from device.daemon.memory import free_large_blocks_at_once
from device.daemon.outputs import Speech, Vibration
from device.daemon.post import OPENING_S, Device, Post, log
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS

GRACE_NS = SECOND_NS  # after a broken promise is told, before the process is killed
SETTLED_S = 10.0  # one that fails younger than this is restarted ever more slowly
FIRST_DELAY_S, LONGEST_DELAY_S = 0.05, 5.0
BACKGROUND_NICENESS = {
    Job.RECORDER: 5,
    Job.LOCATOR: 5,
    Job.SPOTTER: 5,
    Job.RECOGNISER: 5,
    Job.CLERK: 5,
    Job.SYNTHESISER: 10,
}
THRIFTY = (Job.SOUND, Job.RECORDER, Job.SYNTHESISER, Job.CLERK)
# Named, so that each process imports only its own.
WORK = {
    Job.ENGINE: "thinking:run_engine",
    Job.CAMERA: "sensors:run_camera",
    Job.BODY: "sensors:run_body",
    Job.MICROPHONE: "sensors:run_microphone",
    Job.CLERK: "clerking:run_clerk",
    Job.RECORDER: "recorder:run_recorder",
    **dict.fromkeys((Job.POD, Job.BUTTONS, Job.BATTERY, Job.VITALS), "sensors:run_sensor"),
    **{job: f"slow:run_{job.title}" for job in (Job.LOCATOR, Job.SPOTTER, Job.RECOGNISER, Job.SYNTHESISER)},
}
OUTPUTS: dict[Job, Callable[[Post], Speech | Vibration]] = {Job.SOUND: Speech, Job.VIBRATION: Vibration}


class Child:
    def __init__(self, job: Job, device: Device) -> None:
        self.job, self._device, self._status = job, device, device.board[job]
        self.process: BaseProcess | None = None
        self._started_s = self._start_at_s = self._delay_s = 0.0

    def tend(self, may_judge_lateness: bool) -> None:
        process, now_s = self.process, time.monotonic()
        if process is None:
            if now_s >= self._start_at_s:
                self._status.promise(OPENING_S)
                self.process = get_context("fork").Process(target=_work, args=(self.job, self._device))
                self.process.start()
                self._started_s = now_s
        elif (code := process.exitcode) is not None:
            self._bury(code, now_s)
        elif _is_stopped(process) or (may_judge_lateness and self._status.late_ns > GRACE_NS):
            log.error("%s has hung", self.job.title)
            self._status.promise(OPENING_S)  # it may take a while to die, and need be killed only once
            self._status.fail()
            process.kill()

    def retire(self, within_s: float) -> None:
        """For another to take its place, which is no fault."""
        if self.process:
            self.process.join(within_s)
            self.process.kill()
            self.process.join()
        self._status.promise(OPENING_S)

    def _bury(self, code: int, now_s: float) -> None:
        if code:
            log.error("%s ended with status %d", self.job.title, code)
            self._status.fail()
        died_young = code and now_s - self._started_s < SETTLED_S
        self._delay_s = min(max(2 * self._delay_s, FIRST_DELAY_S), LONGEST_DELAY_S) if died_young else 0
        self._status.promise(OPENING_S)
        self.process, self._start_at_s = None, now_s + self._delay_s


def _is_stopped(process: BaseProcess) -> bool:
    with suppress(ChildProcessError):
        return os.waitid(os.P_PID, process.pid or 0, os.WSTOPPED | os.WNOHANG) is not None
    return False


def _work(job: Job, device: Device) -> None:
    # systemd signals every process at once, and the outputs must live long enough to tell the wearer.
    for ignored in (signal.SIGTERM, signal.SIGINT, signal.SIGABRT):
        signal.signal(ignored, signal.SIG_IGN)
    Path("/proc/self/comm").write_text(f"hr-{job.title}")
    os.nice(BACKGROUND_NICENESS.get(job, 0))
    if job in THRIFTY:
        free_large_blocks_at_once()
    post = Post(job, device)
    try:
        if job in OUTPUTS:
            OUTPUTS[job](post).run()
        else:
            resolve_name(f"device.daemon.{WORK[job]}")(post)
    except InputError as error:
        post.failed(error)
        sys.exit(2)
