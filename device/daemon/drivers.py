"""Opening a device's parts; a test rig overrides some. Each library is imported only in the process that uses it."""

import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

from firmware_bridge.driver import PATIENCE_S, Driver
from firmware_bridge.hardware import Hardware
from firmware_bridge.readings import Vitals

if TYPE_CHECKING:
    from device.dialogue.messages import Kept
    from device.engine import Engine
    from device.site.model import Site
    from firmware_bridge.audio import Speaker
    from firmware_bridge.cameras.base import Camera
    from firmware_bridge.i2c.bus import Bus
    from firmware_bridge.i2c.motors import Motors

PROCESSOR_MILLIDEGREES = Path("/sys/class/thermal/thermal_zone0/temp")  # on a Raspberry Pi and on a Jetson


class Sensor(Protocol):
    def read(self) -> list: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_: object) -> None: ...


class Computer(Driver):
    """The processor's temperature, and the room left in the state folder."""

    def __init__(self, state: Path, thermometer: Path = PROCESSOR_MILLIDEGREES) -> None:
        self._state, self._thermometer, self._pause_s = state, thermometer, 0.0

    def read(self) -> list[Vitals]:
        time.sleep(self._pause_s)
        self._pause_s, temperature_c = PATIENCE_S, None
        with suppress(OSError, ValueError):  # not every computer has a thermometer
            temperature_c = int(self._thermometer.read_text()) / 1000
        return [Vitals(time.monotonic_ns(), temperature_c, shutil.disk_usage(self._state).free)]

    def close(self) -> None:
        pass


class Drivers:
    def __init__(self, hardware: Hardware, state: Path) -> None:
        self._hardware, self._state = hardware, state

    def engine(self, site: "Site | None", kept: "Kept") -> "Engine":
        from device.engine import Engine

        return Engine(site, kept.settings, kept.saved_places)

    def bus(self) -> "Bus | None":
        """None is the one that the settings name."""
        return None

    def camera(self) -> "Camera":
        from firmware_bridge.cameras.choose import open_camera

        return open_camera(self._hardware)

    def pod(self) -> Sensor:
        from firmware_bridge.pod.reader import Pod

        return Pod(self._hardware)

    def body(self) -> Sensor:
        from firmware_bridge.i2c.body_imu import BodySensor

        return BodySensor(self._hardware, self.bus())

    def buttons(self) -> Sensor:
        from firmware_bridge.buttons import Buttons

        return Buttons(self._hardware)

    def battery(self) -> Sensor:
        from firmware_bridge.i2c.battery import Battery

        return Battery(self._hardware, self.bus())

    def vitals(self) -> Sensor:
        return Computer(self._state)

    def microphone(self) -> Sensor:
        from firmware_bridge.audio import Microphone

        return Microphone(self._hardware)

    def speaker(self) -> "Speaker":
        from firmware_bridge.audio import Speaker

        return Speaker(self._hardware)

    def motors(self) -> "Motors":
        from firmware_bridge.i2c.motors import Motors

        return Motors(self._hardware, self.bus())
