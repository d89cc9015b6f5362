"""The simulator's walker, wearing the real daemon: they feel only what its drivers really played."""

import re
import time
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from device.dialogue.gestures import MENU, TALK
from device.dialogue.menu import entries_of
from device.output.voice import Voice
from device.site.model import Site
from firmware_bridge.audio import MICROPHONE_RATE_HZ, resample
from firmware_bridge.readings import SECOND_NS, TICK_NS, BodyImu, ButtonChange, CameraFrame, FootImu, ImuSamples
from workbench.daemon_rig.bench_top import BenchTop
from workbench.daemon_rig.wiring import PROBE, Told
from workbench.simulator.building import Building
from workbench.simulator.walk import Conditions, Walk

I2C_AHEAD_NS = TICK_NS + TICK_NS // 2  # the chip's model must know what it will feel before the driver asks
PATIENCE_S, OFFER_S = 20.0, 5.0
MOST_OPTIONS = 20


class LiveWalk(Walk):
    """Time passes only inside `until`. Set `top` before that."""

    top: BenchTop

    def __init__(self, building: Building, site: Site, number: int, start: complex | None = None) -> None:
        self._start = start
        super().__init__(building, [], site, number, Conditions())
        self.told: list[Told] = []
        self.probes: list[Told] = []
        self.decided: list[Told] = []  # by the engine, whether or not it was then played
        self.frames_sent_ns: dict[int, int] = {}  # by the frame's stamp
        self.worst_lag_s = 0.0  # behind real time, which the daemon takes for a fault of the sensors
        self.released_ns = 0  # when a button was last let go
        self.sign = ""  # written across the camera's view
        self._now_ns = self._origin_ns = 0

    @property
    def transcript(self) -> str:
        played = ", ".join(told.cue.text or told.cue.kind for told in self.told)
        return f"{played}\nThe walker stands at {self.walker.position:.2f}."

    def until(self, is_done: Callable[[], object], limit_s: float = PATIENCE_S) -> bool:
        end_s = time.monotonic() + limit_s
        while not is_done():
            if time.monotonic() > end_s:
                return False
            self._advance()
        return True

    def wait(self, seconds: float) -> None:
        self.until(lambda: False, seconds)

    def await_cue(self, kind: str, since_ns: int, output: str = "", limit_s: float = PATIENCE_S) -> Told:
        """The first of this kind to be played since then, or decided on if `output` is "engine". Words serve too."""
        history = self.decided if output == "engine" else self.told

        def found() -> list[Told]:
            recent = (told for told in history if told.t_ns >= since_ns and output in ("", told.output))
            return [told for told in recent if kind in (told.cue.kind, told.cue.text)]

        if not self.until(found, limit_s):
            said = [told.cue.text or told.cue.kind for told in history if told.t_ns >= since_ns]
            raise TimeoutError(f"{kind!r} was not played, but {said}; the journal ends:\n{self.top.journal[-3000:]}")
        return found()[0]

    def press(self, *buttons: int, seconds: float = 0.0) -> int:
        """Gives the moment of the press. The stamps keep its length even if the machine is busy."""
        pressed_ns, wire = time.monotonic_ns(), self.top.wires["buttons"]
        for button in buttons:
            wire.send(ButtonChange(pressed_ns, button, True))
        if seconds:
            self.wait(seconds)
        self.released_ns = time.monotonic_ns()
        for button in buttons:
            wire.send(ButtonChange(pressed_ns + round(seconds * SECOND_NS), button, False))
        return pressed_ns

    def say(self, words: str) -> int:
        """With the talk button held, in the device's own voice."""
        voice = Voice(None, self.top.state.phrases)
        speech = resample(voice.speak(words), voice.rate_hz, MICROPHONE_RATE_HZ)
        samples = np.pad(speech * 20_000, 3000).astype(np.int16)
        self.top.wires["microphone"].send(samples)
        return self.press(TALK, seconds=len(samples) / MICROPHONE_RATE_HZ + 0.1)

    def rehearse(self, *sentences: str) -> None:
        """Before time starts to pass, since synthesising them would hold the sensors up."""
        Voice(None, self.top.state.phrases).render_ahead(sentences)

    def choose(self, place: str) -> None:
        """By listening to the menu and pressing its button."""
        self.walker.stop()
        order = self._menu_order()
        for _ in range(2 * len(order)):
            pressed_ns = self.press(MENU)
            if self._enters(self._offer_since(pressed_ns), place, order):
                return
        raise TimeoutError(f"the menu never offered {place}")

    def pick(self, *labels: str) -> int:
        """Through the options, by their button. Gives the moment of the last press."""
        pressed_ns = self.press(MENU, seconds=0.8)
        for label in labels:
            for _ in range(MOST_OPTIONS):
                if self._offer_since(pressed_ns).endswith(f"{label}."):
                    break
                pressed_ns = self.press(MENU)
            else:
                raise TimeoutError(f"the options never offered {label}: {self.transcript}")
            pressed_ns = self.press(MENU, seconds=0.8)
        return pressed_ns

    def arrives(self, limit_s: float, gives_up: Callable[[], bool] = lambda: False) -> bool:
        """Whether the walker was told that they had arrived, and stopped."""
        walker, listener = self.walker, self._listener
        listener.believes_arrived = False
        self.until(
            lambda: gives_up() or walker.has_fallen or (listener.believes_arrived and not walker.speed_m_s), limit_s
        )
        return listener.believes_arrived and not walker.has_fallen

    def carry_elsewhere(self) -> None:
        """As in the fault "moved", which also lifts a walker who has fallen."""
        self._fault, self.outcome.fault_ns, self.outcome.shortest_m = "moved", None, -1.0
        self._break_things(self._now_ns)
        self.rig.fault, self.walker.has_fallen = "", False

    def _somewhere_far_from(self, point: complex) -> complex:
        return super()._somewhere_far_from(point) if self._start is None else self._start

    def _menu_order(self) -> list[str]:
        entries = entries_of(place.name for place in self._site.places)
        return [one.label for entry in entries for one in entry.entries or (entry,)]

    def _offer_since(self, since_ns: int) -> str:
        """As the engine decides on it: on a busy machine its sound can be so late that the next press overtakes it."""

        def offers() -> list[str]:
            recent = (told.cue for told in self.decided if told.t_ns > since_ns)
            return [cue.text for cue in recent if cue.kind.startswith("menu")]

        return offers()[-1] if self.until(offers, OFFER_S) else ""

    def _enters(self, offer: str, place: str, order: list[str]) -> bool:
        if group := re.fullmatch(r"From (.*), to (.*)\.", offer):
            if order.index(group[1]) <= order.index(place) <= order.index(group[2]):
                return self._enters(self._offer_since(self.press(MENU, seconds=0.8)), place, order)
        elif offer == f"{place}.":
            self.press(MENU, seconds=0.8)
            return True
        return False

    def _advance(self) -> None:
        self._now_ns += TICK_NS
        self.walker.advance(TICK_NS / SECOND_NS)
        self._follow(self._now_ns)
        readings = self.rig.readings(self._now_ns)
        self._origin_ns = self._origin_ns or time.monotonic_ns() - self._now_ns
        time.sleep(max(0, self._origin_ns + self._now_ns - time.monotonic_ns()) / SECOND_NS)
        self.worst_lag_s = max(self.worst_lag_s, (time.monotonic_ns() - self._origin_ns - self._now_ns) / SECOND_NS)
        for reading in readings:
            assert isinstance(reading, ImuSamples | CameraFrame)
            self._send(reading)
        for told in self.top.wires["told"].receive(0):
            if told.output == "engine":
                self.decided.append(told)
            elif told.cue.vibration == PROBE:
                self.probes.append(told)
            else:
                self.told.append(told)
                part = replace(told.cue, vibration=()) if told.output == "sound" else replace(told.cue, text="")
                lasts_ns = part.expires_ns - part.t_ns
                self._listener.offer(replace(part, t_ns=self._now_ns, expires_ns=self._now_ns + lasts_ns))
        self._listener.advance(self._now_ns)

    def _send(self, reading: ImuSamples | CameraFrame) -> None:
        wires, origin_ns = self.top.wires, self._origin_ns
        if isinstance(reading, CameraFrame):
            reading = _with_sign(reading, self.sign)
            self.frames_sent_ns[reading.t_ns + origin_ns] = time.monotonic_ns()
            wires["camera"].send(replace(reading, t_ns=reading.t_ns + origin_ns))
        elif isinstance(reading, FootImu):
            self.top.pod.send(reading)
        elif self.top.switches["imu on i2c"]:
            wires["body"].send(_later(reading, origin_ns + I2C_AHEAD_NS))
        else:
            wires["camera"].send(_later(reading, origin_ns))


def _later(samples: ImuSamples, by_ns: int) -> BodyImu:
    return BodyImu(samples.times_ns + by_ns, samples.accel_m_s2, samples.gyro_rad_s)


def _with_sign(frame: CameraFrame, text: str) -> CameraFrame:
    if not (text and frame.colour):
        return frame
    pixels = frame.colour.decode()
    pixels[10:50, 10:250] = 230
    cv2.putText(pixels, text, (20, 40), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (0, 0, 0), 2)
    return replace(frame, colour=replace(frame.colour, encoded=cv2.imencode(".jpg", pixels)[1].tobytes()))
