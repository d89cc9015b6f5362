"""The real library's queues, messages and calibration. The device and its nodes, which need a camera, are stood in for.

The type checker holds every call on them to the library's own stubs.
"""

import time
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import create_autospec

import numpy as np
import pytest

from firmware_bridge.driver import HardwareError

oak = pytest.importorskip("firmware_bridge.cameras.oak")  # which switches the library's telemetry off first
dai = oak.dai

Camera, StereoDepth, Sync, IMU = dai.node.Camera, dai.node.StereoDepth, dai.node.Sync, dai.node.IMU
QUARTER_TURN = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]


def picture(pixels, layout, age_s):
    frame = dai.ImgFrame()
    frame.setCvFrame(pixels, layout)
    frame.setTimestamp(dai.Clock.now() - timedelta(seconds=age_s))
    frame.setTransformation(dai.ImgTransformation(640, 480, [[500, 0, 322], [0, 502, 238], [0, 0, 1]]))
    return frame


@pytest.fixture
def rig(monkeypatch):
    calibration = dai.CalibrationHandler()
    calibration.setCameraIntrinsics(oak.COLOUR, np.eye(3).tolist(), 640, 480)
    calibration.setLensPosition(oak.COLOUR, 130)
    sensors = [dai.CameraFeatures() for _ in range(3)]
    for sensor, socket in zip(sensors, (oak.COLOUR, oak.LEFT, oak.RIGHT), strict=True):
        sensor.socket, sensor.width, sensor.height, sensor.hasAutofocus = socket, 1280, 800, True
    device = create_autospec(dai.Device, instance=True)
    device.readCalibration.return_value, device.getConnectedCameraFeatures.return_value = calibration, sensors
    device.getConnectedIMU.return_value = "BMI270"
    nodes = {kind: create_autospec(kind, instance=True) for kind in (Camera, StereoDepth, Sync, IMU)}
    nodes[Camera].build.return_value, nodes[Camera].initialControl = nodes[Camera], dai.CameraControl()
    nodes[StereoDepth].initialConfig = dai.StereoDepthConfig()
    nodes[StereoDepth].initialConfig.postProcessing.temporalFilter.enable = True
    nodes[StereoDepth].initialConfig.postProcessing.holeFilling.enable = True
    nodes[StereoDepth].depth, nodes[Sync].inputs = (
        create_autospec(dai.Node.Output, instance=True),
        {"colour": 0, "depth": 1},
    )
    queues = {kind: dai.MessageQueue(maxSize=size, blocking=False) for kind, size in ((Sync, 1), (IMU, 9))}
    for kind, queue in queues.items():
        nodes[kind].out = SimpleNamespace(createOutputQueue=lambda queue=queue, **_: queue)
    rig = SimpleNamespace(device=device, calibration=calibration, queues=queues, nodes=nodes)

    def send(age_s=0.05):
        pair = dai.MessageGroup()
        pair["colour"] = picture(np.full((480, 640, 3), (200, 100, 0), np.uint8), dai.ImgFrame.Type.NV12, age_s)
        pair["depth"] = picture(np.tile(np.arange(640, dtype=np.uint16), (480, 1)), dai.ImgFrame.Type.RAW16, age_s)
        queues[Sync].send(pair)

    rig.send = send
    pipeline = SimpleNamespace(
        create=nodes.get, start=send, setAutoCalibrationMode=dai.Pipeline(False).setAutoCalibrationMode
    )
    opener = create_autospec(dai.Pipeline, return_value=pipeline)
    opener.AutoCalibrationMode = dai.Pipeline.AutoCalibrationMode
    monkeypatch.setattr(dai, "Device", lambda: device)
    monkeypatch.setattr(dai, "Pipeline", opener)
    return rig


def test_depth_colour_and_imu_come_until_the_camera_stops(rig):
    rig.calibration.setImuExtrinsics(oak.COLOUR, QUARTER_TURN, [0, 0, 0], [0, 0, 0])
    with oak.OakCamera() as camera:
        packet, batch = dai.IMUPacket(), dai.IMUData()
        packet.acceleroMeter.x, packet.gyroscope.x = -9.8, 0.5
        batch.packets = [packet]
        rig.queues[IMU].send(batch)
        rig.send(age_s=3)
        before_ns = time.monotonic_ns()
        rig.send(age_s=0.05)
        imu, frame = camera.read()
        assert before_ns - 1e6 < frame.t_ns + 0.05e9 < time.monotonic_ns()
        with pytest.raises(HardwareError, match="gives no pictures"):
            camera.read()
        camera._frames.close()
        with pytest.raises(HardwareError, match="cable"):
            camera.read()
    rig.device.close.assert_called_once()
    assert np.allclose(imu.accel_m_s2, (0, -9.8, 0))
    assert np.allclose(imu.gyro_rad_s, (0, 0.5, 0))
    assert np.allclose(frame.colour.decode()[9, 9], (200, 100, 0), atol=5)
    optics = frame.depth.intrinsics
    assert (optics.width, optics.height, optics.fx, optics.cx) == (320, 240, 250, 161)
    assert frame.depth.millimetres[0, 161] == 322


def test_nothing_paints_over_a_drop_and_an_imu_of_unknown_facing_is_left_out(rig):
    with oak.OakCamera() as camera:
        assert not camera.has_imu
    filters = rig.nodes[StereoDepth].initialConfig.postProcessing
    assert not filters.temporalFilter.enable
    assert not filters.spatialFilter.enable
    assert not filters.holeFilling.enable


def test_pictures_that_come_too_late_are_a_fault(rig):
    with oak.OakCamera() as camera:
        rig.send(age_s=2)
        with pytest.raises(HardwareError, match="too late"):
            camera.read()
