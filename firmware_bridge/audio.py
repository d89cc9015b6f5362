"""The headset: sound out, and the microphone. Calls are from python-sounddevice's documentation.

A stream stays open, since opening one loses the start of a word. An unplugged stream often just stops calling back,
so that is what is watched.
"""

import math
import queue
import time
from abc import abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.driver import PATIENCE_S, Driver, HardwareError, Part, Wait, blaming, uninterrupted
from firmware_bridge.hardware import Hardware
from firmware_bridge.readings import SECOND_NS

RATE_HZ = 48_000  # the one rate that all USB headsets have
BLOCK = RATE_HZ // 200
BLOCK_S = BLOCK / RATE_HZ
# A buffer rides out a busy moment. The speaker's is how late every sound is heard, and a warning has 30 ms in all.
BUFFERS_S = {"output": 0.015, "input": 0.06}
STARTING_S = 3.0
MICROPHONE_RATE_HZ = 16_000
PLUG_IN = "plug the headset in, or correct its name in the settings"

Samples = NDArray[np.float32]


class _Stream(Driver):
    _open_streams: ClassVar[set["_Stream"]] = set()

    def __init__(self, part: Part, name: str, kind: Literal["input", "output"]) -> None:
        self._part, self._called_s = part, 0.0
        with blaming(part, "install libportaudio2"):
            import sounddevice  # fails without PortAudio, which must not take the other drivers with it

        with blaming(part, PLUG_IN, sounddevice.PortAudioError):
            if not self._open_streams:  # PortAudio lists devices only as it starts; restarting it ends every stream
                sounddevice._terminate()
                sounddevice._initialize()
            named = [device for device in sounddevice.query_devices() if name.lower() in device["name"].lower()]
            able = [device for device in named if device[f"max_{kind}_channels"]]
            if not able:
                raise HardwareError(part, f"no sound {kind} has '{name}' in its name", PLUG_IN)
            chosen = max(able, key=lambda device: device["max_output_channels"] > 0)  # a headset before a webcam
            opener = sounddevice.InputStream if kind == "input" else sounddevice.OutputStream
            buffer_s = BUFFERS_S[kind]
            self._stream = opener(RATE_HZ, BLOCK, chosen["index"], 1, "float32", buffer_s, callback=self._callback)
            self._open_streams.add(self)
            with self._opening():
                self._stream.start()
                deadline = time.monotonic() + STARTING_S
                while not self._called_s and time.monotonic() < deadline:
                    time.sleep(BLOCK_S)
                self.check()

    def check(self) -> None:
        if time.monotonic() - self._called_s > PATIENCE_S:
            time.sleep(6 * BLOCK_S)  # it may be this whole process that was held up
            if time.monotonic() - self._called_s > PATIENCE_S:
                raise HardwareError(self._part, "the headset has stopped", PLUG_IN)

    def close(self) -> None:
        if self in self._open_streams:
            self._open_streams.discard(self)
            self._stream.close(ignore_errors=True)

    def _callback(self, block: Samples, *_: Any) -> None:
        self._called_s = time.monotonic()
        self._exchange(block[:, 0])

    @abstractmethod
    def _exchange(self, block: Samples) -> None:
        """Fill the block, or take it."""


@dataclass(slots=True)
class _Playing:
    rest: Samples


class Speaker(_Stream):
    def __init__(self, hardware: Hardware) -> None:
        # The caller only ever replaces `_wanted`, and only the callback moves on, so neither needs a lock.
        self._wanted = self._playing = _Playing(np.zeros(0, np.float32))
        super().__init__("sound", hardware.speaker, "output")

    def start(self, samples: Samples, rate_hz: int) -> None:
        """Mono, from -1 to 1. It replaces whatever is playing at the next 5 ms block."""
        self._wanted = _Playing(resample(samples, rate_hz, RATE_HZ))
        self.check()

    def stop(self) -> None:
        self._wanted = _Playing(np.zeros(0, np.float32))

    @property
    def is_playing(self) -> bool:
        return len(self._wanted.rest) > 0

    def play(self, samples: Samples, rate_hz: int, wait: Wait = uninterrupted) -> None:
        self.start(samples, rate_hz)
        while self.is_playing:
            if wait(BLOCK_S):
                self.stop()
            self.check()

    def _exchange(self, block: Samples) -> None:
        block[:] = 0
        cut, playing = self._playing, self._wanted
        if cut is not playing:  # fade what is cut off, or it would click
            tail = cut.rest[: len(block)]
            block[: len(tail)] = tail * np.linspace(1, 0, len(tail))
        head, playing.rest = playing.rest[: len(block)], playing.rest[len(block) :]
        block[: len(head)] += head
        self._playing = playing


@dataclass(frozen=True, slots=True)
class Sound:
    t_ns: int  # of its end
    samples: NDArray[np.int16]  # mono, at MICROPHONE_RATE_HZ


class Microphone(_Stream):
    _STEP = RATE_HZ // MICROPHONE_RATE_HZ
    _LOW_PASS = np.sinc(np.arange(-30, 31) * 0.3) * np.hamming(61) * 0.3  # 7.2 kHz, against aliasing
    _HELD_BLOCKS = 400  # what is not read within two seconds is dropped
    _BATCH_BLOCKS = 10

    def __init__(self, hardware: Hardware) -> None:
        self._blocks: queue.Queue[tuple[float, Samples]] = queue.Queue(self._HELD_BLOCKS)
        self._history = np.zeros(len(self._LOW_PASS) - 1, np.float32)
        super().__init__("microphone", hardware.microphone, "input")

    def read(self) -> list[Sound]:
        while self._blocks.qsize() < self._BATCH_BLOCKS:
            time.sleep(2 * BLOCK_S)
            self.check()
        times_s, blocks = zip(*(self._blocks.get() for _ in range(self._blocks.qsize())), strict=True)
        heard = np.concatenate([self._history, *blocks])
        self._history = heard[-len(self._history) :]
        samples = np.convolve(heard, self._LOW_PASS, "valid")[:: self._STEP]
        return [Sound(round(times_s[-1] * SECOND_NS), (samples.clip(-1, 1) * 32767).astype(np.int16))]

    def _exchange(self, block: Samples) -> None:
        with suppress(queue.Full):
            self._blocks.put_nowait((self._called_s, block.copy()))


def resample(samples: Samples, from_hz: int, to_hz: int) -> Samples:
    """By FFT, since importing scipy.signal would delay the first words after switching on."""
    if from_hz == to_hz or not len(samples):
        return np.asarray(samples, np.float32)
    step = from_hz // math.gcd(from_hz, to_hz)
    padded = step << (len(samples) // step).bit_length()  # a length that transforms quickly
    stretched = np.fft.irfft(np.fft.rfft(samples, padded), padded * to_hz // from_hz) * (to_hz / from_hz)
    return stretched[: len(samples) * to_hz // from_hz].astype(np.float32)
