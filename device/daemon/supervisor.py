"""The first process, which starts the others, keeps them running and feeds systemd's watchdog.

No reading or cue passes through here, so the hazard path goes on without it.
"""

import gc
import signal
import time
from collections.abc import Iterable
from concurrent import futures
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path

from device.cues.table import make_cue
from device.daemon.board import Ending, Job
from device.daemon.child import OUTPUTS, Child
from device.daemon.loading import loaded, with_site
from device.daemon.memory import give_back_memory, let_go_of_files, refuse_huge_pages
from device.daemon.notify import notify
from device.daemon.outputs import FAREWELL_NS
from device.daemon.post import COMPILING_S, PROMPT_S, USUAL_S, Device, log
from firmware_bridge.readings import SECOND_NS

ROUND_S = 0.1
WATCHDOG_EVERY_S = 0.5
CLOSING_LOG_S = 0.3
DRIVERS = (Job.CAMERA, Job.POD, Job.BODY, Job.BUTTONS, Job.BATTERY, Job.VITALS, Job.MICROPHONE)
STAGES = (Job.ENGINE, Job.RECORDER, Job.LOCATOR, Job.SPOTTER, Job.RECOGNISER, Job.SYNTHESISER, Job.CLERK)


class Supervisor:
    def __init__(self, device: Device) -> None:
        self._device, self._board, self._children = device, device.board, list[Child]()
        self._fed_s = 0.0

    def run(self) -> Ending:
        signal.signal(signal.SIGTERM, self._stop)
        signal.signal(signal.SIGINT, self._stop)
        refuse_huge_pages()
        self._board[Job.ENGINE].promise(COMPILING_S)
        self._start((*OUTPUTS, *DRIVERS))  # the parts boot, and can speak, while the rest loads
        self._device = loaded(self._device)
        self._start(STAGES)
        self._watch()
        notify("STOPPING=1")
        end_s = time.monotonic() + FAREWELL_NS / SECOND_NS + 0.5
        for process in filter(None, (child.process for child in self._children)):
            process.join(max(0, end_s - time.monotonic()))
            process.kill()
        return Ending(self._board.ending)

    def _stop(self, *_: object) -> None:
        self._board.ending = self._board.ending or Ending.STOP

    def _start(self, jobs: Iterable[Job]) -> None:
        config = self._device.config
        unneeded = {
            Job.LOCATOR: self._device.site is None,
            Job.RECORDER: not (config.recording.limit_mb or config.recording.survey),
            Job.BATTERY: "battery" in config.not_fitted,
            **dict.fromkeys((Job.MICROPHONE, Job.RECOGNISER), "microphone" in config.not_fitted),
        }
        # Collections then pass over what is loaded, which keeps its pages shared and the pauses short.
        gc.freeze()
        give_back_memory()
        for job in (job for job in jobs if not unneeded.get(job)):
            self._children.append(child := Child(job, self._device))
            child.tend(may_judge_lateness=False)

    def _watch(self) -> None:
        board, status, is_ready = self._board, self._board[Job.SUPERVISOR], False
        while not board.ending:
            # If this process was held up, so were the others, and they get a round to catch up.
            was_prompt = status.late_ns <= 0
            for child in self._children:
                status.promise(PROMPT_S)
                child.tend(was_prompt)
            if board.has_greeted and not is_ready:
                notify("READY=1")
                log.info("ready")
                is_ready = True
                let_go_of_files()
            self._feed_watchdog()
            for folder in self._device.mailboxes[Job.SUPERVISOR].receive(0)[-1:]:
                self._change_site(folder)
            wait([child.process.sentinel for child in self._children if child.process], ROUND_S)

    def _change_site(self, folder: Path) -> None:
        """The old stages warn on while the site loads. The new ones begin afresh, so the wearer is told to stop."""
        with futures.ThreadPoolExecutor() as pool:  # nothing is forked until it has ended
            loading = pool.submit(with_site, self._device, folder)
            while futures.wait([loading], ROUND_S).not_done:
                self._board[Job.SUPERVISOR].promise(PROMPT_S)
                self._feed_watchdog()
        if not (device := loading.result()):
            return
        log.info("changing to the site %s", folder.name)
        self._board[Job.SUPERVISOR].promise(USUAL_S)
        for job in OUTPUTS:
            device.mailboxes[job].send(make_cue("changing_site", time.monotonic_ns()))
        self._board.site_changes += 1
        self._retire_stages()
        self._device, self._board.destination = device, 0
        self._start(STAGES)
        self._board[Job.ENGINE].promise(USUAL_S)
        with suppress(OSError):  # the next start then only has to find the site again
            device.state.note_last_site(folder)

    def _retire_stages(self) -> None:
        """Nothing that was meant for the old site, such as a fix, may reach the new stages."""
        stages = [child for child in self._children if child.job in STAGES]
        for child in sorted(stages, key=lambda child: child.job is not Job.RECORDER):
            child.retire(CLOSING_LOG_S if child.job is Job.RECORDER else 0)
            self._children.remove(child)
        for job in (*STAGES, Job.SUPERVISOR):
            self._device.mailboxes[job].receive(0)

    def _feed_watchdog(self) -> None:
        if time.monotonic() - self._fed_s > WATCHDOG_EVERY_S and self._hazard_path_advances():
            notify("WATCHDOG=1")
            self._fed_s = time.monotonic()

    def _hazard_path_advances(self) -> bool:
        """The engine ticks, and an output process is there for its cues. A restart would mend no unplugged part."""
        is_ticking = time.monotonic_ns() - self._board[Job.ENGINE].worked_ns < PROMPT_S * SECOND_NS
        return is_ticking and any(self._board[job].late_ns <= 0 for job in OUTPUTS)
