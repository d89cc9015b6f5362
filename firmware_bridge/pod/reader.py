"""The foot pod's driver: bytes from its serial port, out as stamped samples."""

import time

import numpy as np

from firmware_bridge.clock import ClockMap
from firmware_bridge.driver import PATIENCE_S, Driver, HardwareError, blaming
from firmware_bridge.hardware import Hardware
from firmware_bridge.imu_chips import ImuChip
from firmware_bridge.pod.port import CHECK_CABLE, find_port, open_port
from firmware_bridge.pod.protocol import CLOCK_WRAP_US, NO_CHIP, SEQUENCE_WRAP, VERSION, Frame, FrameParser
from firmware_bridge.readings import FootImu

BATCH_S = 0.02
BOOT_S = 3.0  # the first opening resets the board
SAMPLE_PERIOD_US = range(500, 20_000)
LONGEST_GAP_US = 2_000_000
JUDGED_FRAMES = 150  # under half a second
MOST_LOST_SHARE = 0.25


class GarbledPodError(HardwareError):
    """Bytes arrive, but too few of them are good frames."""


class Pod(Driver):
    def __init__(self, hardware: Hardware) -> None:
        self.port = find_port(hardware.pod_port)
        self.chip: ImuChip | None = None
        self.received = self.lost = 0  # frames
        self._judged = (0, 0)
        self._parser, self._clock = FrameParser(), ClockMap()
        self._previous: Frame | None = None
        self._accepted: Frame | None = None
        self._pod_us = 0  # the pod's clock, unwrapped
        self._serial = open_port(self.port)
        with self._opening():
            self._await_samples(BOOT_S)

    def read(self) -> list[FootImu]:
        samples = self._await_samples(PATIENCE_S)
        received, lost = self.received - self._judged[0], self.lost - self._judged[1]
        if received + lost >= JUDGED_FRAMES:
            self._judged = (self.received, self.lost)
            if lost > MOST_LOST_SHARE * (received + lost):
                raise GarbledPodError("foot sensor", f"{lost} of {received + lost} frames were lost", CHECK_CABLE)
        return [samples]

    def close(self) -> None:
        self._serial.close()

    def _await_samples(self, patience_s: float) -> FootImu:
        deadline, heard = time.monotonic() + patience_s, False
        while True:
            time.sleep(BATCH_S)
            with blaming("foot sensor", CHECK_CABLE):
                received = b"".join(iter(lambda: self._serial.read(4096), b""))
            arrived_ns, heard = time.monotonic_ns(), heard or bool(received)
            if samples := self._samples(self._parser.feed(received), arrived_ns):
                return samples
            if time.monotonic() >= deadline:
                raise self._explain(heard)

    def _explain(self, heard: bool) -> HardwareError:
        if not heard:
            return HardwareError("foot sensor", f"{self.port} is silent", f"{CHECK_CABLE}, or run `make flash`")
        if self._previous and self._previous.version != VERSION:
            return HardwareError("foot sensor", "its firmware is of another version", "run `make flash`")
        if self._previous and self._previous.chip == NO_CHIP:
            return HardwareError("foot sensor", "the pod cannot hear its IMU", "check the four wires inside the pod")
        return GarbledPodError("foot sensor", "its data is garbled", f"{CHECK_CABLE}, or run `make flash`")

    def _samples(self, frames: list[Frame], arrived_ns: int) -> FootImu | None:
        pod_us: list[int] = []
        counts: list[tuple[int, ...]] = []
        for frame in frames:
            previous, self._previous = self._previous, frame
            if not (previous and _follows(previous, frame)):
                continue
            last, self._accepted = self._accepted, frame
            if last and _follows(last, frame):
                self._pod_us += _step_us(last, frame)
                self.lost += _step(last, frame) - 1
            else:  # the pod has restarted
                self._clock.restart()
                self.chip, pod_us, counts = ImuChip(frame.chip), [], []
            self.received += 1
            pod_us.append(self._pod_us)
            counts.append(frame.counts)
        if not (counts and self.chip):
            return None
        values = np.array(counts) * self.chip.per_count
        return FootImu(self._clock.stamp(np.array(pod_us) * 1000, arrived_ns), values[:, :3], values[:, 3:])


def _follows(previous: Frame, frame: Frame) -> bool:
    """Noise passes the CRC once in 65,536 tries, so a frame is believed only if it also fits the one before."""
    if frame.version != VERSION or frame.chip != previous.chip or frame.chip not in tuple(ImuChip):
        return False
    step, step_us = _step(previous, frame), _step_us(previous, frame)
    return step > 0 and step_us < LONGEST_GAP_US and step_us // step in SAMPLE_PERIOD_US


def _step(previous: Frame, frame: Frame) -> int:
    return (frame.sequence - previous.sequence) % SEQUENCE_WRAP


def _step_us(previous: Frame, frame: Frame) -> int:
    return (frame.clock_us - previous.clock_us) % CLOCK_WRAP_US
