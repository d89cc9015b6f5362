"""The pod's frames, as firmware/pod.cpp sends them. docs/hardware.md has the layout."""

import struct
from binascii import crc_hqx
from typing import NamedTuple

BAUD = 500_000  # exact from both an 8 MHz and a 16 MHz clock
SYNC = b"\xa5\x5a"
VERSION = 1
NO_CHIP = 0  # the pod is alive, but its IMU does not answer
SEQUENCE_WRAP = 1 << 16
CLOCK_WRAP_US = 1 << 32  # 71.6 minutes

_BODY = struct.Struct("<BHI6h")
FRAME_BYTES = len(SYNC) + _BODY.size + 2


class Frame(NamedTuple):
    chip: int
    sequence: int
    clock_us: int
    counts: tuple[int, ...]  # accelerometer x, y, z, then gyroscope
    version: int = VERSION


def encode(frame: Frame) -> bytes:
    body = _BODY.pack(frame.version << 4 | frame.chip, frame.sequence, frame.clock_us, *frame.counts)
    return SYNC + body + _crc(body).to_bytes(2, "big")


class FrameParser:
    """Finds frames in bytes cut anywhere. Damage costs only the frames that it touches."""

    def __init__(self) -> None:
        self._held = b""  # less than a frame

    def feed(self, received: bytes) -> list[Frame]:
        stream, frames, at = self._held + received, [], 0
        while 0 <= (start := stream.find(SYNC, at)) <= len(stream) - FRAME_BYTES:
            if _crc(stream[start + len(SYNC) : start + FRAME_BYTES]):  # zero over a body and its own CRC
                at = start + 1
                continue
            kind, sequence, clock_us, *counts = _BODY.unpack_from(stream, start + len(SYNC))
            frames.append(Frame(kind & 15, sequence, clock_us, tuple(counts), kind >> 4))
            at = start + FRAME_BYTES
        self._held = stream[max(at, len(stream) - FRAME_BYTES + 1) :]
        return frames


def _crc(message: bytes) -> int:
    """CRC-16/CCITT-FALSE."""
    return crc_hqx(message, 0xFFFF)
