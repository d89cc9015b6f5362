"""The real parts, the voice and the terminal."""

import queue
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace

from tqdm import tqdm

from calibration.sensors.rig import Raw, Unit
from device.daemon.config import State
from device.daemon.drivers import Drivers
from device.daemon.post import OPENING_S
from device.output.voice import Voice
from firmware_bridge.driver import Driver, HardwareError
from firmware_bridge.errors import InputError
from firmware_bridge.i2c.motors import Pulse
from firmware_bridge.readings import CameraFrame

MOST_WAITING = 500  # readings: several seconds


class _Feed:
    """One unit's drivers, each read by a thread, since a chip's buffer would overflow while a picture is searched."""

    def __init__(self, unit: Unit, drivers: Drivers) -> None:
        self._unit, self._waiting = unit, queue.Queue[Raw](MOST_WAITING)
        self._threads: list[threading.Thread] = []
        self._is_closed = False
        self.error: HardwareError | None = None
        self._start(drivers.camera if unit == "camera" else drivers.pod, drivers)

    def take(self) -> Raw:
        for _ in range(round(10 * OPENING_S)):
            if self.error:
                raise self.error
            with suppress(queue.Empty):
                return self._waiting.get(timeout=0.1)
        self.error = HardwareError(self._unit, "it does not answer", "unplug it, and plug it in again")
        raise self.error

    def forget(self) -> None:
        for _ in range(self._waiting.qsize()):
            self._waiting.get()

    def close(self) -> None:
        self._is_closed = True
        for thread in self._threads:
            thread.join(OPENING_S)

    def _start(self, open_driver: Callable, drivers: Drivers) -> None:
        thread = threading.Thread(target=self._read, args=(open_driver, drivers), daemon=True)
        thread.start()
        self._threads.append(thread)

    def _read(self, open_driver: Callable, drivers: Drivers) -> None:
        try:
            with open_driver() as driver:
                if not getattr(driver, "has_imu", True):
                    self._start(drivers.body, drivers)
                while not self._is_closed:
                    for reading in driver.read():
                        with suppress(queue.Full):
                            is_frame = isinstance(reading, CameraFrame)
                            self._waiting.put_nowait(replace(reading, depth=None) if is_frame else reading)
        except HardwareError as error:
            self.error = error


class LiveRig(Driver):
    """Parts are opened when first needed, and again after a failure. Without sound it carries on in print."""

    def __init__(self, state: State, drivers: Drivers, speaks: bool = True) -> None:
        self._drivers, self._feeds, self._opened = drivers, dict[Unit, _Feed](), ExitStack()
        self._bar: tqdm | None = None
        self._speak: Callable[[str], object] | None = None
        if speaks:
            try:
                voice, speaker = Voice(state.voice, state.phrases), self._opened.enter_context(drivers.speaker())
                self._speak = lambda text: speaker.play(voice.speak(text), voice.rate_hz)
            except (HardwareError, InputError) as error:
                self._fall_silent(error)

    def say(self, text: str) -> None:
        self._end_bar()
        print(text, flush=True)
        if self._speak:
            try:
                self._speak(text)
            except (HardwareError, InputError) as error:
                self._fall_silent(error)
        for feed in self._feeds.values():
            feed.forget()

    def ask(self, question: str) -> str:
        self.say(question)
        try:
            return input("> ")
        except EOFError:
            raise InputError("the answers have ended; run `make calibrate` in a terminal to carry on") from None

    def show(self, share: float) -> None:
        if self._bar is None:
            self._bar = tqdm(total=1.0, bar_format="{percentage:3.0f}% {bar:40}", leave=False, disable=None)
        self._bar.update(min(share, 1) - self._bar.n)

    def readings(self, unit: Unit) -> Iterator[Raw]:
        if unit in self._feeds and self._feeds[unit].error:
            self._feeds.pop(unit).close()
        feed = self._feeds[unit] = self._feeds.get(unit) or _Feed(unit, self._drivers)
        feed.forget()
        while True:
            yield feed.take()

    def buzz(self, pulses: Iterable[Pulse]) -> None:
        with self._drivers.motors() as motors:
            motors.play(pulses)

    def close(self) -> None:
        self._end_bar()
        for feed in self._feeds.values():
            feed.close()
        self._opened.close()

    def _end_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None

    def _fall_silent(self, error: Exception) -> None:
        self._speak = None
        print(f"Carrying on without speech. {error}", file=sys.stderr)
