"""The command and the real drivers, in real time, on virtual parts."""

import io
import re
import shutil
import time
from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from calibration.sensors import board
from calibration.sensors.live import LiveRig
from calibration.sensors.procedure import STEPS
from calibration.sensors.wearer import height_m_in
from device.calibration import load_calibration
from device.daemon.config import State
from device.daemon.drivers import Drivers
from device.output.voice import voice_folder
from firmware_bridge.cameras.plain import PlainCamera
from firmware_bridge.driver import HardwareError
from firmware_bridge.hardware import Hardware
from firmware_bridge.readings import BodyImu, CameraFrame
from workbench.cli.calibrate import STEP_NAMES
from workbench.virtual_hardware.bus import VirtualBus
from workbench.virtual_hardware.sound import NullSink


def test_the_command_finds_crossed_and_weak_motors(handrail, tmp_path, monkeypatch):
    bus, sides, least_volts = VirtualBus(), "rcl", (1.0, 1.0, 1.7)

    def answer(_):
        buzzes, bus.buzzes[:] = bus.buzzes[:], []
        if not buzzes:
            return ""
        return sides[buzzes[0].channel] if buzzes[0].volts > least_volts[buzzes[0].channel] else "none"

    monkeypatch.setattr(Drivers, "bus", lambda _: bus)
    monkeypatch.setattr("builtins.input", answer)
    result = handrail("calibrate", "motors", "--state", tmp_path)
    assert "without speech" in result.err
    assert "The sides were crossed" in result.out
    assert result.status == 1
    assert 'make calibrate STEPS="gyro accel' in result.out
    motors = load_calibration(tmp_path, Hardware()).motors
    assert [(motor.wired_as, motor.faintest) for motor in motors] == [("right", 0.6), ("centre", 0.4), ("left", 0.4)]


def test_a_camera_without_an_imu_is_joined_by_the_body_sensor_and_both_reopen(tmp_path, monkeypatch):
    video = cv2.VideoWriter(str(path := tmp_path / "camera.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (64, 48))
    for _ in range(2000):
        video.write(np.zeros((48, 64, 3), np.uint8))
    video.release()
    poll, bus = PlainCamera._poll, VirtualBus()
    monkeypatch.setattr(PlainCamera, "_poll", lambda camera: time.sleep(0.03) or poll(camera))
    monkeypatch.setattr(Drivers, "bus", lambda _: bus)
    drivers = Drivers(Hardware(camera="plain", plain_camera=str(path)), tmp_path)
    with LiveRig(State(tmp_path), drivers, speaks=False) as rig:
        for _ in range(2):
            bus.failing = False
            assert {type(reading) for reading in islice(rig.readings("camera"), 30)} == {BodyImu, CameraFrame}
            bus.failing = True
            with pytest.raises(HardwareError, match="motion sensor"):
                list(islice(rig.readings("camera"), 300))


@pytest.mark.skipif(not (shutil.which("pulseaudio") and voice_folder().is_dir()), reason="needs PulseAudio and a voice")
def test_it_speaks_until_the_headset_is_pulled_out(tmp_path, monkeypatch, capsys):
    (voice := State(tmp_path).voice).symlink_to(voice_folder())
    with NullSink(tmp_path) as headset:
        for name, value in headset.environment.items():
            monkeypatch.setenv(name, value)
        with LiveRig(State(voice.parent), Drivers(Hardware(speaker="pulse"), tmp_path)) as rig:
            rig.say("Good.")
            assert capsys.readouterr() == ("Good.\n", "")
            headset.unplug()
            rig.say("Do not touch it, or the table.")
    assert "without speech" in capsys.readouterr().err


def test_mistakes_get_one_line(handrail, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    for words, told in (
        (["focus"], "there is no step 'focus'"),
        (["--board", tmp_path / "board.docx"], "PDF or a PNG"),
        (["--state", tmp_path / "absent"], "there is no folder"),
        (["--state", tmp_path, "--quiet"], "in a terminal"),
    ):
        result = handrail("calibrate", *words)
        assert (result.status, result.err.count("\n")) == (2, 1)
        assert told in result.err
    assert tuple(STEPS) == STEP_NAMES


def test_the_board_is_true_to_scale(handrail, tmp_path):
    assert [handrail("calibrate", "--board", tmp_path / f"out/board.{kind}").status for kind in ("pdf", "png")] == [
        0,
        0,
    ]
    points = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", (tmp_path / "out/board.pdf").read_bytes()).groups()
    assert [float(side) * 25.4 / 72 for side in points] == pytest.approx([297, 210])
    with Image.open(tmp_path / "out/board.png") as sheet:
        corners = cv2.aruco.CharucoDetector(board.BOARD).detectBoard(np.asarray(sheet.convert("L").reduce(5)))[0]
        across_mm = np.ptp(corners.reshape(-1, 2), axis=0) * 5 * 25.4 / sheet.info["dpi"][0]
    assert across_mm == pytest.approx([7 * 28, 4 * 28], abs=0.1)


@pytest.mark.parametrize("typed", ["173", " 173 CM", "1.73", "1,73 m", "172.7", "5'8\"", "5 ft 8", "5\u20198\u201d"])
def test_a_height_as_people_type_it(typed):
    assert height_m_in(typed) == pytest.approx(1.73, abs=0.005)


@pytest.mark.parametrize("typed", ["", "5.8", "68", "1730", "173 m", "1.73 cm", "nan", "5'13", "-173"])
def test_a_doubtful_height_is_not_guessed(typed):
    assert height_m_in(typed) is None


@given(st.text("0123456789.,'\" cmft\u00b2\u0663", max_size=8))
def test_any_height_is_possible_or_none(typed):
    assert (height_m := height_m_in(typed)) is None or 0.9 <= height_m <= 2.4
