import math

import numpy as np
import pytest

from firmware_bridge import selftest
from firmware_bridge.calibrated import Calibration, Mounting
from firmware_bridge.driver import HardwareError
from firmware_bridge.hardware import Hardware
from firmware_bridge.readings import BodyImu
from workbench.virtual_hardware.bus import VirtualBus


def at_rest(down_deg, right_deg, g=9.8):
    down, right = math.radians(down_deg), math.radians(right_deg)
    gravity = g * np.array([math.sin(right) * math.cos(down), math.cos(right) * math.cos(down), math.sin(down)])
    return BodyImu(np.zeros(1, np.int64), -gravity[None], np.zeros((1, 3)))


@pytest.mark.parametrize("angles", [(15, 0), (-10, 20), (40, -170)])
def test_attitude(angles):
    assert selftest.attitude_deg([at_rest(*angles)]) == pytest.approx(angles, abs=0.01)


@pytest.fixture
def examine(clock, resting_pod, monkeypatch):
    """Of a device that has only its pod and its I2C parts."""

    def absent(_):
        raise HardwareError("camera", "it is absent", "plug it in")

    for driver in ("open_camera", "Buttons", "Speaker", "Microphone"):
        monkeypatch.setattr(selftest, driver, absent)

    def run(felt, calibration=None, **wiring):
        bus = VirtualBus(clock=clock.monotonic_ns)
        bus.imu.feed(felt)
        hardware = Hardware(pod_port=resting_pod.port, **wiring)
        return {found.part: found for found in selftest.examine(hardware, bus, calibration)}

    return run


def test_each_part_has_a_reading_or_a_remedy(examine):
    found = examine(at_rest(15, 3))
    assert {part for part in found if found[part].ok} == {"motion sensor", "foot sensor", "vibration", "battery"}
    assert found["motion sensor"].text == "208 Hz, 1.00 g; the camera looks 15° down and leans 3° right"
    assert "400 Hz, 1.00 g, 0 frames lost" in found["foot sensor"].text
    assert found["battery"].text == "80%, 3.95 V"
    assert found["sound"].text == "it is absent; plug it in"


def test_an_imu_that_is_upside_down_or_wrongly_scaled_fails(examine):
    assert "correct body_imu_x" in examine(at_rest(15, 0), body_imu_x="left", body_imu_y="up")["motion sensor"].text
    assert examine(at_rest(0, 180), Calibration(mounting=Mounting((0, 0, 180), 0)))["motion sensor"].ok
    assert "0.50 g" in examine(at_rest(15, 0, g=4.9))["motion sensor"].text
