"""The daemon on virtual hardware: `python -m workbench.daemon_rig.device FOLDER DESCRIPTORS...`.

The pod, the I2C chips and the headset are reached through their real drivers. The camera, buttons and microphone
are stand-ins with the drivers' shape.
"""

import logging
import sys
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from device.cues.cue import Cue, Priority
from device.daemon.config import State
from device.daemon.drivers import Computer, Drivers
from device.daemon.mailbox import Mailbox
from device.daemon.main import serve
from device.daemon.outputs import played
from firmware_bridge.audio import MICROPHONE_RATE_HZ, Samples, Sound, Speaker
from firmware_bridge.driver import PATIENCE_S, Driver, HardwareError
from firmware_bridge.hardware import Hardware
from firmware_bridge.i2c.body_imu import BodySensor
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame, Tick
from workbench.daemon_rig.wiring import PROBE, WIRES, Switches, Told
from workbench.virtual_hardware.bus import VirtualBus

if TYPE_CHECKING:
    from device.dialogue.messages import Kept
    from device.engine import Engine
    from device.site.model import Site


class Witness(logging.Handler):
    """Knows which cue this process is about to play, and reports the moment at which the hardware gets it."""

    def __init__(self, told: Mailbox) -> None:
        super().__init__()
        self._told = told
        self._about_to: Any = None

    def emit(self, record: logging.LogRecord) -> None:
        self._about_to = record.args

    def began(self, *_: object) -> None:
        about_to, self._about_to = self._about_to, None
        if about_to:
            self._told.send(Told(time.monotonic_ns(), *about_to))


class Wired(Driver):
    def __init__(self, wire: Mailbox) -> None:
        self._wire = wire
        wire.receive(0)

    def read(self) -> list:
        return self._wire.receive(0.1)

    def close(self) -> None:
        pass


class WiredCamera(Wired):
    def __init__(self, wire: Mailbox, switches: Switches) -> None:
        super().__init__(wire)
        self._switches, self.has_imu = switches, not switches["imu on i2c"]
        self.read()

    def read(self) -> list:
        if self._switches["camera unplugged"] or not (readings := self._wire.receive(PATIENCE_S)):
            raise HardwareError("camera", "it gives no pictures", "plug it in")
        return readings


class WiredMicrophone(Wired):
    """Hears a quiet hiss, and over it whatever is sent."""

    BATCH = MICROPHONE_RATE_HZ // 20

    def __init__(self, wire: Mailbox) -> None:
        super().__init__(wire)
        self._rest, self._rng, self._end_ns = np.zeros(0, np.int16), np.random.default_rng(0), time.monotonic_ns()

    def read(self) -> list:
        self._end_ns += SECOND_NS // 20
        time.sleep(max(0, self._end_ns - time.monotonic_ns()) / SECOND_NS)
        speech, self._rest = np.split(np.concatenate([self._rest, *self._wire.receive(0)]), [self.BATCH])
        samples = self._rng.integers(-30, 30, self.BATCH, np.int16)
        samples[: len(speech)] += speech
        return [Sound(self._end_ns, samples)]


class WitnessedSpeaker(Speaker):
    def __init__(self, hardware: Hardware, witness: Witness) -> None:
        self._witness = witness
        super().__init__(hardware)

    def _exchange(self, block: Samples) -> None:
        if self._playing is not self._wanted:
            self._witness.began()
        super()._exchange(block)


class FedBodySensor(BodySensor):
    def __init__(self, hardware: Hardware, bus: VirtualBus, wire: Mailbox) -> None:
        self._chip_model, self._wire = bus.imu, wire
        super().__init__(hardware, bus)

    def read(self) -> list[BodyImu]:
        for samples in self._wire.receive(0):
            self._chip_model.feed(samples)
        return super().read()


class VirtualDrivers(Drivers):
    def __init__(self, wires: dict[str, Mailbox], hardware: Hardware, state: Path) -> None:
        super().__init__(hardware, state)
        self._wires, self._switches, self._witness = wires, Switches(state.parent), Witness(wires["told"])
        played.addHandler(self._witness)
        played.setLevel(logging.DEBUG)
        played.propagate = False

    def engine(self, site: "Site | None", kept: "Kept") -> "Engine":
        engine = super().engine(site, kept)
        engine.step = partial(self._meddled, engine.step, self._switches["probed"])  # type: ignore[method-assign]
        return engine

    def bus(self) -> VirtualBus:
        bus = VirtualBus()
        bus.failing = lambda: self._switches["i2c failing"]
        bus.on_buzz = lambda _: (self._witness.began(), bus.buzzes.clear())  # type: ignore[func-returns-value]
        return bus

    def camera(self) -> Any:
        return WiredCamera(self._wires["camera"], self._switches)

    def body(self) -> FedBodySensor:
        return FedBodySensor(self._hardware, self.bus(), self._wires["body"])

    def buttons(self) -> Wired:
        return Wired(self._wires["buttons"])

    def microphone(self) -> Wired:
        return WiredMicrophone(self._wires["microphone"])

    def vitals(self) -> Computer:
        return Computer(self._state, self._state.parent / "millidegrees")

    def speaker(self) -> Speaker:
        return WitnessedSpeaker(self._hardware, self._witness)

    def _meddled(self, step: Any, is_probed: bool, message: Any) -> list:
        if isinstance(message, Tick) and self._switches["engine dies"]:
            sys.exit("the rig ended the engine")
        outputs = step(message)
        for cue in (output for output in outputs if isinstance(output, Cue)):
            self._wires["told"].send(Told(time.monotonic_ns(), "engine", cue))
        # Few frames cause a warning, so a benchmark follows this pulse, which takes the same path, for every one.
        if is_probed and isinstance(message, CameraFrame):
            outputs.append(Cue(message.t_ns, "bear", "", PROBE, Priority.PLACE, message.t_ns + 2 * SECOND_NS))
        return outputs


def main(folder: str, *descriptors: str) -> int:
    logging.basicConfig(format="%(relativeCreated)6d ms %(message)s", level=logging.INFO)
    ends = iter(map(int, descriptors))
    wires = {name: Mailbox((next(ends), next(ends))) for name in WIRES}
    return serve(State(Path(folder) / "state"), partial(VirtualDrivers, wires))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
