"""Reading and writing a chip's registers, with retries. Calls are from smbus2's documentation."""

import time
from collections.abc import Callable
from typing import Protocol, TypeVar

from smbus2 import SMBus

from firmware_bridge.driver import Driver, Part, blaming
from firmware_bridge.hardware import Hardware

TRIES = 3  # a motor that starts can dip the supply for long enough to cost one transfer (errno 121)
RETRY_S = 0.002

Result = TypeVar("Result")


class Bus(Protocol):
    """The part of smbus2.SMBus that the drivers use."""

    def write_byte(self, address: int, value: int, /) -> None: ...
    def write_i2c_block_data(self, address: int, register: int, values: list[int], /) -> None: ...
    def read_i2c_block_data(self, address: int, register: int, length: int, /) -> list[int]: ...
    def close(self) -> None: ...


class I2cDriver(Driver):
    def __init__(self, part: Part, hardware: Hardware, bus: Bus | None) -> None:
        self._part = part
        with blaming(part, "switch I2C on (`raspi-config nonint do_i2c 0`), or correct i2c_bus in the settings"):
            self._bus: Bus = bus or SMBus(hardware.i2c_bus)

    def close(self) -> None:
        self._bus.close()

    def _chip(self, address: int, name: str) -> "Chip":
        return Chip(self._bus, address, self._part, f"check the power and wires of {name} (I2C address {address:#x})")


class Chip:
    def __init__(self, bus: Bus, address: int, part: Part, remedy: str) -> None:
        self._bus, self._address, self._part, self.remedy = bus, address, part, remedy

    def send(self, value: int) -> None:
        """To a chip that has no registers."""
        self._try(lambda: self._bus.write_byte(self._address, value))

    def write(self, register: int, *values: int) -> None:
        self._try(lambda: self._bus.write_i2c_block_data(self._address, register, list(values)))

    def read(self, register: int, length: int = 1, tries: int = TRIES) -> bytes:
        return bytes(self._try(lambda: self._bus.read_i2c_block_data(self._address, register, length), tries))

    def drain(self, register: int, length: int, piece: int) -> bytes:
        """Read a FIFO, in pieces of 32 bytes at most. It is never retried: a failed read may have taken some."""
        return b"".join(self.read(register, min(piece, length - done), tries=1) for done in range(0, length, piece))

    def _try(self, transfer: Callable[[], Result], tries: int = TRIES) -> Result:
        for _ in range(tries - 1):
            try:
                return transfer()
            except OSError:
                time.sleep(RETRY_S)
        with blaming(self._part, self.remedy):
            return transfer()
