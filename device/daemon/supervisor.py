"""The first process, which starts the others, keeps them running and feeds systemd's watchdog.

No reading or cue passes through here, so the hazard path goes on without it.
"""

import gc
import signal
import time
from collections.abc import Iterable
from dataclasses import replace
from multiprocessing.connection import wait

from device.daemon.board import Ending, Job
from device.daemon.child import OUTPUTS, Child
from device.daemon.memory import give_back_memory, refuse_huge_pages
from device.daemon.notify import notify
from device.daemon.outputs import FAREWELL_NS
from device.daemon.post import COMPILING_S, PROMPT_S, Device, log
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS

ROUND_S = 0.1
WATCHDOG_EVERY_S = 0.5
DRIVERS = (Job.CAMERA, Job.POD, Job.BODY, Job.BUTTONS, Job.BATTERY, Job.VITALS, Job.MICROPHONE)
STAGES = (Job.ENGINE, Job.RECORDER, Job.LOCATOR, Job.RECOGNISER, Job.SYNTHESISER, Job.CLERK)


class Supervisor:
    def __init__(self, device: Device) -> None:
        self._device, self._board, self._children = device, device.board, list[Child]()

    def run(self) -> Ending:
        signal.signal(signal.SIGTERM, self._stop)
        signal.signal(signal.SIGINT, self._stop)
        refuse_huge_pages()
        self._board[Job.ENGINE].promise(COMPILING_S)
        self._start((*OUTPUTS, *DRIVERS))  # the parts boot, and can speak, while the rest loads
        self._device = _loaded(self._device)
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
            Job.RECORDER: not config.recording.limit_mb,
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
        board, status, fed_s, is_ready = self._board, self._board[Job.SUPERVISOR], 0.0, False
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
            if time.monotonic() - fed_s > WATCHDOG_EVERY_S and self._hazard_path_advances():
                notify("WATCHDOG=1")
                fed_s = time.monotonic()
            wait([child.process.sentinel for child in self._children if child.process], ROUND_S)

    def _hazard_path_advances(self) -> bool:
        """The engine ticks, and an output process is there for its cues. A restart would mend no unplugged part."""
        is_ticking = time.monotonic_ns() - self._board[Job.ENGINE].worked_ns < PROMPT_S * SECOND_NS
        return is_ticking and any(self._board[job].late_ns <= 0 for job in OUTPUTS)


def _loaded(device: Device) -> Device:
    """The site and the engine's kernels are loaded once, here: the stages share them, and restart in an instant."""
    from device.daemon.rehearsal import rehearse_engine
    from device.site.description import FILE_NAME, read_description
    from device.site.store import load_site

    gc.disable()  # all that loads now is kept, so looking for garbage would only delay the start
    try:
        if folder := device.state.site_folder(device.config):
            site, description = load_site(folder), read_description(folder / FILE_NAME)
            site = replace(site, voxels=replace(site.voxels, indices=site.voxels.indices[:0].copy()))  # never read here
            grids = {floor.name: floor.grid for floor in description.floors}
            device = replace(device, site_folder=folder, site=site, survey=description.survey, grids=grids)
    except (InputError, OSError) as error:  # obstacles can still be told
        log.error("%s", error)
        device = replace(device, lasting_faults=(*device.lasting_faults, "site_unreadable"))
    rehearse_engine(device.config.wearer)
    gc.enable()
    return device
