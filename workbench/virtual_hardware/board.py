"""The pod's microcontroller in simavr, running compiled firmware, with a model of an IMU on its I2C bus."""

import ctypes
import functools
import subprocess
import tempfile
from pathlib import Path

from firmware_bridge.readings import SECOND_NS
from workbench.virtual_hardware.imu import ImuModel

FLASH_BYTES = 32 * 1024
_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)


class SimulatedBoard:
    """`imu` may be set to a model whose clock is `now_ns`, and to None for a broken wire."""

    def __init__(self, hex_file: Path, clock_mhz: int = 16, fast_by: float = 0.0) -> None:
        self.imu: ImuModel | None = None
        self._cycles_per_ns = clock_mhz * (1 + fast_by) / 1000
        self._register: int | None = None
        self._reading, self._incoming = b"", b""
        self._callbacks = _Callback(self._select), _Callback(self._transfer)
        self._sent = ctypes.create_string_buffer(1 << 16)
        flash, self._start = _read_hex(hex_file)
        self._board = ctypes.c_void_p(_simavr().board_new(clock_mhz * 10**6, flash, len(flash), *self._callbacks))
        self.reset()

    def reset(self) -> None:
        _simavr().board_reset(self._board, self._start)

    def now_ns(self) -> int:
        """True time, from which the board's own clock drifts."""
        return round(_simavr().board_cycle(self._board) / self._cycles_per_ns)

    @property
    def baud(self) -> int:
        return _simavr().board_baud(self._board)

    def run(self, seconds: float, received: bytes = b"") -> bytes:
        """What the UART sends in that time."""
        self._incoming += received
        while self._incoming and _simavr().board_receive(self._board, self._incoming[0]):
            self._incoming = self._incoming[1:]
        cycles = ctypes.c_uint64(round(seconds * SECOND_NS * self._cycles_per_ns))
        count = _simavr().board_run(self._board, cycles, self._sent, len(self._sent))
        if count < 0:
            raise RuntimeError("the firmware crashed")
        return ctypes.string_at(self._sent, count)

    def _select(self, address_and_direction: int) -> int:
        if not self.imu or address_and_direction >> 1 != self.imu.address:
            return -1
        if address_and_direction & 1:
            self._reading = self.imu.read(self._register or 0, 14)  # the length is not known until the stop
        self._register = None
        return 0

    def _transfer(self, written: int) -> int:
        if written < 0:
            byte, self._reading = self._reading[:1], self._reading[1:]
            return byte[0] if byte and self.imu else 0xFF
        if not self.imu:
            return -1
        if self._register is None:
            self._register = written
        else:
            self.imu.write(self._register, bytes([written]))
            self._register += 1
        return 0


def _read_hex(path: Path) -> tuple[bytes, int]:
    """The whole flash, and the lowest address in the file, where a bootloader starts."""
    flash, start = bytearray(b"\xff" * FLASH_BYTES), FLASH_BYTES
    for line in path.read_text().split():
        record = bytes.fromhex(line[1:])
        if record[3] == 0:
            address = int.from_bytes(record[1:3], "big")
            flash[address : address + record[0]] = record[4:-1]
            start = min(start, address)
    if len(flash) > FLASH_BYTES:
        raise ValueError(f"{path} does not fit in an ATmega328P")
    return bytes(flash), start


@functools.cache
def _simavr() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_suffix(".c"), f"{folder}/board.so"
        options = ["-O2", "-shared", "-fPIC", "-I/usr/include/simavr"]
        subprocess.run(["gcc", *options, source, "-lsimavr", "-lelf", "-o", built], check=True)
        library = ctypes.CDLL(built)
    library.board_new.restype, library.board_cycle.restype = ctypes.c_void_p, ctypes.c_uint64
    return library
