"""A serial port that can be unplugged, and a pod behind it that speaks the protocol."""

import os
import random
import tty
from contextlib import suppress
from pathlib import Path

import numpy as np

from firmware_bridge.driver import Driver
from firmware_bridge.imu_chips import ImuChip
from firmware_bridge.pod.protocol import CLOCK_WRAP_US, SEQUENCE_WRAP, Frame, encode
from firmware_bridge.readings import ImuSamples


class VirtualPort(Driver):
    """A pty behind a stable name, `port`, as udev gives a USB adapter. Each plugging makes a new pty."""

    def __init__(self, folder: Path) -> None:
        self.port = str(folder / "usb-pod")
        self._ends: tuple[int, ...] = ()
        self.plug()

    def plug(self) -> None:
        if not self._ends:
            self._ends = near, far = os.openpty()
            tty.setraw(far)
            os.set_blocking(near, False)
            Path(self.port).symlink_to(os.ttyname(far))

    def unplug(self) -> None:
        ends, self._ends = self._ends, ()
        Path(self.port).unlink(missing_ok=True)
        for end in ends:
            os.close(end)

    def write(self, sent: bytes) -> None:
        """What nobody takes is lost, as on a wire."""
        for near in self._ends[:1]:
            with suppress(BlockingIOError):
                os.write(near, sent)

    def read(self) -> bytes:
        for near in self._ends[:1]:
            with suppress(BlockingIOError):
                return os.read(near, 4096)
        return b""

    def close(self) -> None:
        self.unplug()


class VirtualPod(VirtualPort):
    """Its clock runs fast, as a ceramic resonator's may, and wraps two seconds after the first sample."""

    def __init__(self, folder: Path, chip: ImuChip = ImuChip.LSM6DSOX, fast_by: float = 0.003) -> None:
        super().__init__(folder)
        self.garbled = False
        self._chip, self._speed, self._noise = chip, 1 + fast_by, random.Random(0)
        self.restart(CLOCK_WRAP_US - 2_000_000)

    def restart(self, clock_us: int = 0) -> None:
        self._first_us, self._sequence = clock_us, 0
        self._origin_ns: int | None = None

    def send(self, samples: ImuSamples) -> None:
        """Call it when the last of the samples is due."""
        if self._origin_ns is None:
            self._origin_ns = int(samples.times_ns[0])
        values = np.hstack([samples.accel_m_s2, samples.gyro_rad_s])
        counts = np.rint(values / self._chip.per_count).clip(-32768, 32767).astype(int).tolist()
        clocks_us = self._first_us + ((samples.times_ns - self._origin_ns) * self._speed / 1000).astype(np.int64)
        sent = b""
        for clock_us, row in zip(clocks_us.tolist(), counts, strict=True):
            self._sequence = (self._sequence + 1) % SEQUENCE_WRAP
            sent += encode(Frame(self._chip, self._sequence, clock_us % CLOCK_WRAP_US, row))
        self.write(self._noise.randbytes(len(sent)) if self.garbled else sent)
