"""The calibration file, and that the daemon applies it."""

import os
import time
from contextlib import nullcontext, suppress
from dataclasses import replace
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.calibration import FILE_NAME, load_calibration, save_calibration, wiring_of
from device.cues.table import make_cue
from device.daemon import supervisor
from device.daemon.board import Ending, Job
from device.daemon.config import State
from device.daemon.drivers import Drivers
from device.daemon.main import serve
from device.daemon.outputs import Vibration
from device.daemon.post import Post
from device.daemon.sensors import run_camera
from device.health import Health
from firmware_bridge.calibrated import FAULT, Accel, Calibration, Corrector, Gyro, Motor, Mounting, Wearer
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.hardware import Hardware
from firmware_bridge.readings import BodyImu, CameraFrame, FootImu, Trouble
from workbench.virtual_hardware.bus import VirtualBus

MAKERS = Intrinsics(640, 480, 400.0, 400.0, 320.0, 240.0)
KNOWN = Calibration(
    wiring_of(Hardware()),
    MAKERS,
    body_gyro=Gyro((0, 0, float(np.degrees(0.5)))),
    body_accel=Accel((1.1, 1, 1), (0.5, 0, 0)),
    foot_gyro=Gyro((float(np.degrees(0.25)), 0, 0)),
    optics=replace(MAKERS, fx=404.0, distortion=(-0.1, 0.02, 0.0, 0.0, 0.0)),
    mounting=Mounting((0, 0, 90), 30),
    wearer=Wearer(1.6, 1.1, replaces_height_m=1.85, replaces_step_m=0.7),
    motors=(Motor("right", 0.6), Motor("centre"), Motor("left")),
)
FRAME = CameraFrame(10**9, ColourImage(MAKERS, b""), DepthImage(MAKERS.subsampled(2, 2), np.ones((2, 2), np.uint16)))
FELT = np.array([1]), np.array([[11.5, 0, 0]]), np.array([[1.0, 0, 0.5]])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    save_calibration(folder := tmp_path_factory.mktemp("state"), KNOWN)
    return folder, (folder / FILE_NAME).read_bytes()


@given(st.data())
def test_damage_is_refused_or_changes_nothing(saved, data):
    folder, content = saved
    at = data.draw(st.integers(0, len(content) - 1))
    ending = data.draw(st.sampled_from([b"", content[at + 1 :]]))
    (folder / FILE_NAME).write_bytes(content[:at] + data.draw(st.binary(max_size=1)) + ending)
    with suppress(InputError):
        assert load_calibration(folder, Hardware()) == KNOWN


def test_an_editors_line_ends_are_no_damage(saved, tmp_path):
    (tmp_path / FILE_NAME).write_bytes(b"\xef\xbb\xbf" + saved[1].replace(b"\n", b"\r\n") + b"\r\n")
    assert load_calibration(tmp_path, Hardware()) == KNOWN


@pytest.mark.parametrize(
    ("old", "new", "hardware", "told"),
    [
        (b'"format": 1', b'"format": 2', Hardware(), "has format 2"),
        (b"404.0", b"414.0", Hardware(), "checksum"),
        (b"", b"", Hardware(motor_channels=(2, 1, 0)), "other settings"),
    ],
)
def test_the_reason_is_given(saved, tmp_path, old, new, hardware, told):
    (tmp_path / FILE_NAME).write_bytes(saved[1].replace(old, new))
    with pytest.raises(InputError, match=told):
        load_calibration(tmp_path, hardware)


def test_a_failed_write_leaves_the_last_one(tmp_path, monkeypatch):
    save_calibration(tmp_path, KNOWN)
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(OSError, match="descriptor"):
        save_calibration(tmp_path, msgspec.structs.replace(KNOWN, motors=None))
    assert load_calibration(tmp_path, Hardware()) == KNOWN


@pytest.fixture
def started(tmp_path, monkeypatch):
    """What the daemon's processes would share."""

    def start():
        devices = []
        idle = SimpleNamespace(run=lambda: Ending.STOP)
        monkeypatch.setattr(supervisor, "Supervisor", lambda device: devices.append(device) or idle)
        serve(State(tmp_path), Drivers)
        return replace(devices[0], supervisor_pid=os.getppid())

    save_calibration(tmp_path, KNOWN)
    return start


def test_the_engine_gets_calibrated_readings_and_the_wearers_height(started):
    device = started()

    def read():
        device.board.ending = Ending.STOP
        return [BodyImu(*FELT), FootImu(*FELT), FRAME]

    device.drivers.camera = lambda: nullcontext(SimpleNamespace(has_imu=True, has_depth=True, read=read))
    run_camera(Post(Job.CAMERA, device))
    ((_, (body, foot, frame)),) = device.mailboxes[Job.ENGINE].receive(0)
    assert [*body.accel_m_s2[0], *body.gyro_rad_s[0]] == pytest.approx([0, 10, 0, 0, 1, 0])
    assert [*foot.accel_m_s2[0], *foot.gyro_rad_s[0]] == pytest.approx([11.5, 0, 0, 0.75, 0, 0.5])
    assert (frame.t_ns, frame.colour.intrinsics) == (970_000_000, KNOWN.optics)
    assert frame.depth.intrinsics == FRAME.depth.intrinsics
    assert (device.config.wearer.wearer_height_m, device.lasting_faults) == (1.6, ())


def test_a_cue_reaches_the_motor_that_is_felt_on_its_side(started):
    device, bus = started(), VirtualBus()
    device.drivers.bus, bus.on_buzz = lambda: bus, lambda _: setattr(device.board, "ending", Ending.STOP)
    device.mailboxes[Job.VIBRATION].send(make_cue("bear", time.monotonic_ns() + 10**10, side="left", taps=1))
    Vibration(Post(Job.VIBRATION, device)).run()
    assert (bus.buzzes[0].channel, bus.buzzes[0].volts) == (2, pytest.approx(0.7 * 3, abs=0.03))


def test_the_wearer_hears_of_a_damaged_file(started, tmp_path):
    (tmp_path / FILE_NAME).write_bytes(b"")
    (fault,), health = started().lasting_faults, Health()
    health.report(fault)
    assert "calibration cannot be used" in health.tick(0)[0].text


def test_another_camera_is_left_alone_and_reported():
    other = replace(FRAME, colour=ColourImage(replace(MAKERS, cx=322.0), b""))
    correct, samples, depth_only = Corrector(KNOWN), BodyImu(*FELT), CameraFrame(2 * 10**9, None, None)
    assert correct([other])[1:] == [Trouble(other.t_ns, FAULT)]
    assert correct([samples, depth_only]) == [samples, depth_only, Trouble(depth_only.t_ns, FAULT)]


def test_a_device_whose_settings_cannot_be_read_neither_records_nor_deletes_logs(started, tmp_path):
    State(tmp_path).settings.write_text("[recording]\nlimit_mb = 5000\nimages = ture\n")
    device = started()
    assert (device.config.recording.limit_mb, device.lasting_faults) == (0, ("settings_unreadable",))
