"""Shared memory in which each process shows that it is alive and working, for any other to see."""

import ctypes
import mmap
import time
from enum import IntEnum

from firmware_bridge.readings import SECOND_NS

NOTICE_NS = 3 * SECOND_NS // 10  # a failure shows for this long at least, however quickly it is mended


class Job(IntEnum):
    """The processes."""

    SUPERVISOR = 0
    SOUND = 1
    VIBRATION = 2
    ENGINE = 3
    CAMERA = 4
    POD = 5
    BODY = 6
    BUTTONS = 7
    BATTERY = 8
    VITALS = 9
    MICROPHONE = 10
    RECORDER = 11
    LOCATOR = 12
    RECOGNISER = 13
    SYNTHESISER = 14
    CLERK = 15
    SPOTTER = 16

    @property
    def title(self) -> str:
        return self.name.lower()


class Ending(IntEnum):
    NONE = 0
    STOP = 1
    POWER_OFF = 2


class Status(ctypes.Structure):
    """All zero for a job that this device does not run."""

    _fields_ = (
        ("due_ns", ctypes.c_int64),  # it has promised to show again by then
        ("worked_ns", ctypes.c_int64),
        ("failed_ns", ctypes.c_int64),
        ("is_garbled", ctypes.c_bool),
    )

    def promise(self, within_s: float) -> None:
        self.due_ns = time.monotonic_ns() + round(within_s * SECOND_NS)

    def fail(self, is_garbled: bool = False) -> None:
        self.is_garbled, self.failed_ns = is_garbled, time.monotonic_ns()

    @property
    def late_ns(self) -> int:
        return time.monotonic_ns() - self.due_ns if self.due_ns else 0

    @property
    def is_starting(self) -> bool:
        return bool(self.due_ns) and not self.worked_ns and not self.failed_ns

    @property
    def is_troubled(self) -> bool:
        is_recent = self.failed_ns and time.monotonic_ns() - self.failed_ns < NOTICE_NS
        return bool(is_recent or self.failed_ns > self.worked_ns or self.late_ns > 0)


class Board(ctypes.Structure):
    _fields_ = (
        ("statuses", Status * len(Job)),
        ("ending", ctypes.c_int),
        ("site_changes", ctypes.c_int),
        ("has_greeted", ctypes.c_bool),
        # The three large models take turns in memory: each one's process makes room when it sees another's flag.
        ("is_clerk_busy", ctypes.c_bool),
        ("is_hearing", ctypes.c_bool),
        ("is_voice_loaded", ctypes.c_bool),
        ("needs_body_imu", ctypes.c_bool),  # the camera has none of its own
        (
            "destination",
            ctypes.c_int,
        ),  # counted from 1 among the site's places and those saved, for an engine that restarts
    )

    @staticmethod
    def shared() -> "Board":
        """Processes that are forked from now on see the same one."""
        return Board.from_buffer(mmap.mmap(-1, ctypes.sizeof(Board)))

    def __getitem__(self, job: Job) -> Status:
        return self.statuses[job]
