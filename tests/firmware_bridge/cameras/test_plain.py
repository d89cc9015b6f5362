import sys

import cv2
import numpy as np
import pytest

from firmware_bridge.cameras import choose
from firmware_bridge.driver import HardwareError
from firmware_bridge.hardware import Hardware


@pytest.fixture
def usb(tmp_path, monkeypatch):
    monkeypatch.setattr(choose, "USB_DEVICES", tmp_path)
    (tmp_path / "1-0:1.0").mkdir()
    (tmp_path / "2-1").mkdir()
    return tmp_path / "2-1"


def test_a_plain_camera_gives_colour_only_and_tells_when_it_stops(usb, tmp_path, clock, monkeypatch):
    video = cv2.VideoWriter(path := str(tmp_path / "camera.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (640, 480))
    for _ in range(60):
        video.write(np.full((480, 640, 3), (200, 100, 0), np.uint8))
    video.release()
    with choose.open_camera(Hardware(plain_camera=path, plain_camera_view_deg=90)) as camera:
        poll = camera._poll
        monkeypatch.setattr(camera, "_poll", lambda: clock.sleep(1 / 30) or poll())  # a file is not paced
        frames = [frame for _ in range(8) for frame in camera.read()]
        with pytest.raises(HardwareError, match="gives no pictures"):
            camera.read()
    assert clock.now_ns - frames[-1].t_ns < 0.6e9
    assert not camera.has_depth
    assert np.diff([frame.t_ns for frame in frames]).max() < 1e9 / 3
    assert frames[0].colour.intrinsics.fx == pytest.approx(320)
    assert np.allclose(frames[0].colour.decode()[9, 9], (200, 100, 0), atol=5)


def test_no_camera_and_not_a_camera(usb, tmp_path):
    with pytest.raises(HardwareError, match="none is plugged in"):
        choose.open_camera(Hardware(plain_camera=str(tmp_path / "video0")))
    (tmp_path / "video0").write_text("no pictures")
    with pytest.raises(HardwareError, match="does not open as a camera"):
        choose.open_camera(Hardware(plain_camera=str(tmp_path / "video0")))


@pytest.mark.parametrize(
    ("vendor", "product", "kind"),
    [("03e7", "Movidius MyriadX", "oak"), ("8086", "Intel(R) RealSense(TM) Depth Camera 435i", "realsense")],
)
def test_a_depth_camera_without_its_library_is_never_used_as_a_plain_one(usb, monkeypatch, vendor, product, kind):
    (usb / "idVendor").write_text(vendor + "\n")
    (usb / "product").write_text(product + "\n")
    monkeypatch.setitem(sys.modules, f"firmware_bridge.cameras.{kind}", None)
    with pytest.raises(HardwareError, match=f'install the extra "{kind}"'):
        choose.open_camera(Hardware())
