"""What every process has: its mailbox and status, the others' mailboxes, and a way to keep a driver open."""

import logging
import os
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from device.daemon.board import Board, Job, Status
from device.daemon.config import Config, State
from device.daemon.drivers import Drivers
from device.daemon.mailbox import Mailbox
from firmware_bridge.calibrated import Calibration
from firmware_bridge.driver import HardwareError
from firmware_bridge.pod.reader import GarbledPodError

if TYPE_CHECKING:
    from device.site.model import Site

IDLE_S = 0.2
PROMPT_S = 0.65  # for those on the hazard path, whose silence must be told within a second
USUAL_S = 3.0
OPENING_S = 30.0  # an OAK camera boots for several seconds
COMPILING_S = 600.0  # where the installer has not done it ahead
REOPEN_S = 0.3

Opened = TypeVar("Opened")
log = logging.getLogger("handrail")


@dataclass(frozen=True, slots=True)
class Device:
    """What all the processes share."""

    state: State
    config: Config
    drivers: Drivers
    lasting_faults: tuple[str, ...] = ()
    calibration: Calibration = field(default_factory=Calibration)
    sites: tuple[Path, ...] = ()  # all that it may choose from
    site_folder: Path | None = None
    site: "Site | None" = None
    survey: str = ""  # of the site
    grids: Mapping[str, str] = field(default_factory=dict)  # of its floors, by their names
    board: Board = field(default_factory=Board.shared)
    mailboxes: Mapping[Job, Mailbox] = field(default_factory=lambda: {job: Mailbox() for job in Job})
    supervisor_pid: int = field(default_factory=os.getpid)


class Post:
    def __init__(self, job: Job, device: Device) -> None:
        self.job, self.device, self.board = job, device, device.board
        self.status: Status = device.board[job]
        self._complaint = ""

    @property
    def is_ending(self) -> bool:
        return bool(self.board.ending) or os.getppid() != self.device.supervisor_pid

    def carry_on(self, within_s: float = USUAL_S) -> bool:
        """Promise to be back within this time, or else be restarted. False once the daemon is ending."""
        self.status.promise(within_s)
        return not self.is_ending

    def worked(self) -> None:
        self.status.worked_ns = time.monotonic_ns()
        if self._complaint:
            self._complaint = ""
            log.info("%s works again", self.job.title)

    def failed(self, error: Exception) -> None:
        self.status.fail(isinstance(error, GarbledPodError))
        if str(error) != self._complaint:
            self._complaint = str(error)
            log.error("%s", error)

    def send(self, job: Job, message: object) -> bool:
        return self.device.mailboxes[job].send(message)

    def receive(self, wait_s: float = IDLE_S) -> list[Any]:
        return self.device.mailboxes[self.job].receive(wait_s)

    def keep_open(
        self,
        open_driver: Callable[[], AbstractContextManager[Opened]],
        use: Callable[[Opened], object],
        pause: Callable[[float], object] = time.sleep,
    ) -> None:
        """Until `use` returns. Whenever the part fails, show that and open it again."""
        while self.carry_on(OPENING_S):
            try:
                with open_driver() as driver:
                    try:
                        use(driver)
                        return
                    except HardwareError as error:
                        self.failed(error)  # now, since closing a broken driver can hang
                        self.carry_on()
            except HardwareError as error:
                self.failed(error)
            pause(REOPEN_S)
