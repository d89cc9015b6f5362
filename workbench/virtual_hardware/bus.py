"""An I2C bus with register-level models of every chip on it. Pass it to a driver as `bus`."""

import errno
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from firmware_bridge.readings import SECOND_NS
from workbench.virtual_hardware.imu import ImuModel, Lsm6dsoxModel

ALERTS_NS = {15: SECOND_NS * 3 // 4, 16: SECOND_NS}  # the only library effects whose length the data sheet gives
SUSTAINED = {1: 1.3 / 3, 2: 1, 3: 1, 4: 1, 5: 1, 7: 4.5 / 5}  # by ERM library: its rated over its overdrive voltage


@dataclass(slots=True)
class Buzz:
    channel: int
    start_ns: int
    end_ns: int  # when the effect would end by itself, until it is cut short
    volts: float


class Registers(Protocol):
    def read(self, register: int, length: int) -> bytes: ...
    def write(self, register: int, values: bytes) -> None: ...


class Drv2605Model:
    def __init__(self, channel: int, clock: Callable[[], int], tell: Callable[[Buzz], object]) -> None:
        self._channel, self._clock, self._tell = channel, clock, tell
        self.wire_broken = self.shorted = False
        self._buzz: Buzz | None = None
        self.power_cycle()

    def power_cycle(self) -> None:
        self._end()
        self.registers = bytearray(0x23)
        for register, value in {0x00: 0xE0, 0x01: 0x40, 0x03: 1, 0x04: 1, 0x17: 0x8C, 0x1A: 0x36, 0x1D: 0xA0}.items():
            self.registers[register] = value

    def read(self, register: int, length: int) -> bytes:
        self.registers[0x0C] = self._is_running
        values = bytes(self.registers[register : register + length])
        if register == 0x00:  # its flags clear as they are read
            self.registers[0x00] = 0xE0
        return values

    def write(self, register: int, values: bytes) -> None:
        registers = self.registers
        registers[register : register + len(values)] = values
        if registers[0x01] & 0x40 or (register == 0x0C and not values[0]):
            self._end()
        elif register == 0x0C and registers[0x01] == 6:
            registers[0x00] = 0xE0 | (self.wire_broken or self.shorted) << 3
        elif register == 0x0C and registers[0x01] == 0 and registers[0x03] and not self._is_running:
            registers[0x00] |= self.shorted  # only a current can show it
            turns = registers[0x1D] & 0x20 and not registers[0x1A] & 0x80 and not self.wire_broken  # open loop, ERM
            volts = SUSTAINED[registers[0x03]] * registers[0x17] * 5.6 / 255 if turns else 0
            effects = registers[0x04:0x0C].partition(b"\0")[0]
            now_ns = self._clock()
            self._buzz = Buzz(self._channel, now_ns, now_ns + sum(ALERTS_NS[effect] for effect in effects), volts)
            self._tell(self._buzz)

    @property
    def _is_running(self) -> bool:
        return self._buzz is not None and self._clock() < self._buzz.end_ns

    def _end(self) -> None:
        if self._buzz:
            self._buzz.end_ns = min(self._buzz.end_ns, self._clock())


class Max17048Model:
    def __init__(self) -> None:
        self.share, self.volts = 0.8, 3.95

    def read(self, register: int, length: int) -> bytes:
        word = {0x02: self.volts / 78.125e-6, 0x04: self.share * 100 * 256, 0x08: 0x12}[register]
        return round(word).to_bytes(2, "big")[:length]

    def write(self, register: int, values: bytes) -> None:
        raise AssertionError("writing to the gauge would restart its estimate")


class VirtualBus:
    """While `failing` is true, or gives true, transfers fail as Linux reports a chip that does not answer."""

    def __init__(self, imu: ImuModel | None = None, clock: Callable[[], int] = time.monotonic_ns) -> None:
        self.imu, self.gauge = imu or Lsm6dsoxModel(clock), Max17048Model()
        self.chips: dict[int, Registers] = {self.imu.address: self.imu, 0x36: self.gauge}
        self.motors = {channel: Drv2605Model(channel, clock, self._buzzed) for channel in range(3)}
        self.buzzes: list[Buzz] = []
        self.on_buzz: Callable[[Buzz], object] | None = None
        self.failing: bool | Callable[[], object] = False
        self._selected = 0  # the TCA9548A's one register: a bit for each channel

    def write_byte(self, address: int, value: int, /) -> None:
        self._acknowledge(address == 0x70)
        self._selected = value

    def write_i2c_block_data(self, address: int, register: int, values: list[int], /) -> None:
        for chip in self._listening(address, len(values)):
            chip.write(register, bytes(values))

    def read_i2c_block_data(self, address: int, register: int, length: int, /) -> list[int]:
        (chip,) = self._listening(address, length)
        return list(chip.read(register, length))

    def close(self) -> None:
        """The chips keep their state, as real ones do."""

    def _listening(self, address: int, length: int) -> list[Registers]:
        if length > 32:
            raise ValueError("an SMBus block is 32 bytes at most")
        chips: list[Registers] = [self.chips[address]] if address in self.chips else []
        if address == 0x5A:
            chips += [motor for channel, motor in self.motors.items() if self._selected >> channel & 1]
        self._acknowledge(bool(chips))
        return chips

    def _acknowledge(self, present: bool) -> None:
        if not present or (self.failing() if callable(self.failing) else self.failing):
            raise OSError(errno.EREMOTEIO, os.strerror(errno.EREMOTEIO))

    def _buzzed(self, buzz: Buzz) -> None:
        self.buzzes.append(buzz)
        if self.on_buzz:
            self.on_buzz(buzz)
