"""Register-level models of the LSM6DSOX and the MPU-6050.

They wake up as the chips do, asleep and at their narrowest ranges, and take rate and scale from their registers: a
driver that sets one wrongly gets wrong numbers. They share no constant with the drivers.
"""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.readings import SECOND_NS, ImuSamples

G = 9.80665
HISTORY_NS = 5 * SECOND_NS


class ImuModel(ABC):
    address: int

    def __init__(self, clock: Callable[[], int] = time.monotonic_ns, fast_by: float = 0.0) -> None:
        self.clock, self._speed = clock, 1 + fast_by
        self._motion = np.zeros(1, np.int64), np.array([[0, -G, 0, 0, 0, 0]])  # an upright camera at rest
        self._fed = False
        self.power_cycle()

    def feed(self, samples: ImuSamples) -> None:
        """What the chip feels, on its `clock`. Feed it ahead of time: past the last sample, it feels that one."""
        times, values = self._motion
        kept = (times > self.clock() - HISTORY_NS) & self._fed
        new = np.hstack([samples.accel_m_s2, samples.gyro_rad_s])
        self._motion, self._fed = (
            (np.concatenate([times[kept], samples.times_ns]), np.vstack([values[kept], new])),
            True,
        )

    def power_cycle(self) -> None:
        self.registers, self._fifo = bytearray(128), bytearray()
        self._due_ns: float | None = None
        self._reset()

    def write(self, register: int, values: bytes) -> None:
        self._catch_up()
        self.registers[register : register + len(values)] = values
        self._written()
        if not self._rate_hz():
            self._due_ns = None
        elif self._due_ns is None:
            self._due_ns = self.clock() + SECOND_NS / self._rate_hz()

    def read(self, register: int, length: int) -> bytes:
        self._catch_up()
        return self._read(register, length)

    def _catch_up(self) -> None:
        now_ns = self.clock()
        while self._due_ns is not None and self._due_ns <= now_ns:
            times, values = self._motion
            after = int(times.searchsorted(int(self._due_ns)))
            before, after = max(after - 1, 0), min(after, len(times) - 1)
            share = (self._due_ns - times[before]) / (times[after] - times[before]) if after > before else 0
            felt = values[before] + share * (values[after] - values[before])
            per_g, per_deg_s = self._counts_per_unit()
            counts = felt * ([per_g / G] * 3 + [math.degrees(per_deg_s)] * 3)
            self._latch(np.minimum(np.maximum(np.rint(counts), -32768), 32767))
            self._due_ns += SECOND_NS / (self._rate_hz() * self._speed)

    def _pop(self, length: int) -> bytes:
        taken, self._fifo = self._fifo[:length], self._fifo[length:]
        return bytes(taken).ljust(length, b"\0")

    @abstractmethod
    def _reset(self) -> None: ...
    @abstractmethod
    def _written(self) -> None: ...
    @abstractmethod
    def _rate_hz(self) -> float: ...
    @abstractmethod
    def _counts_per_unit(self) -> tuple[float, float]: ...
    @abstractmethod
    def _latch(self, counts: NDArray[np.float64]) -> None: ...
    @abstractmethod
    def _read(self, register: int, length: int) -> bytes: ...


class Lsm6dsoxModel(ImuModel):
    address = 0x6A
    FIFO_BYTES = 7 * 512

    def _reset(self) -> None:
        self.registers[0x0F], self.registers[0x12], self.registers[0x18] = 0x6C, 0x04, 0xE0

    def _written(self) -> None:
        if self.registers[0x0A] & 7 == 0:
            self._fifo, self.registers[0x3B] = bytearray(), 0

    def _rate_hz(self) -> float:
        code = min(self.registers[0x10] >> 4, self.registers[0x11] >> 4)
        return 6667 / 2 ** (10 - code) if code else 0

    def _counts_per_unit(self) -> tuple[float, float]:
        milli_g = (0.061, 0.488, 0.122, 0.244)[self.registers[0x10] >> 2 & 3]
        milli_deg_s = 4.375 if self.registers[0x11] & 2 else 8.75 * 2 ** (self.registers[0x11] >> 2 & 3)
        return 1000 / milli_g, 1000 / milli_deg_s

    def _latch(self, counts: NDArray[np.float64]) -> None:
        raw = counts.astype("<i2").tobytes()
        self.registers[0x22:0x2E] = raw[6:] + raw[:6]
        self.registers[0x1E] |= 3
        if self.registers[0x0A] & 7 == 6 and self.registers[0x09] == (self.registers[0x10] >> 4) * 0x11:
            self._fifo += bytes([1 << 3]) + raw[6:] + bytes([2 << 3]) + raw[:6]
            if len(self._fifo) > self.FIFO_BYTES:
                del self._fifo[: -self.FIFO_BYTES]
                self.registers[0x3B] |= 0x40

    def _read(self, register: int, length: int) -> bytes:
        if register == 0x78:
            return self._pop(length)
        words = len(self._fifo) // 7
        self.registers[0x3A : 0x3B + 1] = words & 0xFF, self.registers[0x3B] & 0x40 | words >> 8
        if register == 0x22:
            self.registers[0x1E] = 0
        counts_up = self.registers[0x12] & 4
        return bytes(self.registers[register : register + length] if counts_up else [self.registers[register]] * length)


class Mpu6050Model(ImuModel):
    address = 0x68
    FIFO_BYTES = 1024
    WAKING_NS = 5_000_000  # the least that the maker's driver waits

    def write(self, register: int, values: bytes) -> None:
        if register == 0x6B:
            if self.registers[0x6B] & 0x40:
                self._awake_ns = math.inf if values[0] & 0x40 else self.clock() + self.WAKING_NS
        elif self.clock() < self._awake_ns:
            return
        super().write(register, values)

    def _reset(self) -> None:
        self.registers[0x75], self.registers[0x6B] = 0x68, 0x40
        self._awake_ns = math.inf

    def _written(self) -> None:
        if self.registers[0x6A] & 4:
            self._fifo = bytearray()
            self.registers[0x6A] &= ~4

    def _rate_hz(self) -> float:
        base_hz = 1000 if 0 < self.registers[0x1A] & 7 < 7 else 8000
        return 0 if self.registers[0x6B] & 0x40 else base_hz / (1 + self.registers[0x19])

    def _counts_per_unit(self) -> tuple[float, float]:
        return 16384 >> (self.registers[0x1C] >> 3 & 3), (131, 65.5, 32.8, 16.4)[self.registers[0x1B] >> 3 & 3]

    def _latch(self, counts: NDArray[np.float64]) -> None:
        raw = counts.astype(">i2").tobytes()
        self.registers[0x3B:0x49] = raw[:6] + b"\xf0\x60" + raw[6:]  # the temperature lies between
        self.registers[0x3A] |= self.registers[0x38] & 1
        if self.registers[0x6A] & 0x40 and self.registers[0x23] == 0x78:
            self._fifo = (self._fifo + raw)[-self.FIFO_BYTES :]

    def _read(self, register: int, length: int) -> bytes:
        if register == 0x74:
            return self._pop(length)
        self.registers[0x72:0x74] = len(self._fifo).to_bytes(2, "big")
        values = bytes(self.registers[register : register + length])
        if register == 0x3A:
            self.registers[0x3A] = 0
        return values
