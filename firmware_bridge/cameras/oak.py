"""A Luxonis OAK-D on USB, through DepthAI 3. The camera works out depth itself.

The pipeline follows Luxonis's depth_align.py example for RVC2 cameras, its IMU pages, and the module's own
documentation. The preset's filters are as depthai-core's StereoDepth.cpp sets them. The raw IMU streams are in the
chip's own axes.
"""

import os
import time
from datetime import timedelta

import numpy as np

from firmware_bridge.camera import Intrinsics
from firmware_bridge.cameras.base import CHECK_CABLE, DEPTH_RATE_HZ, Camera, ImuRow, host_time_ns
from firmware_bridge.driver import blaming
from firmware_bridge.readings import CameraFrame

# Left alone, the library reports to its maker, asks for news, and searches the network for cameras.
os.environ.update(
    DEPTHAI_TELEMETRY="0",
    DEPTHAI_DISABLE_CRASHDUMP_COLLECTION="1",
    DEPTHAI_DISABLE_FEEDBACK="1",
    DEPTHAI_DISABLE_STARTUP_NOTIFICATIONS="1",
    DEPTHAI_PROTOCOL="usb",
)

import depthai as dai

WIDTH, HEIGHT = 640, 480
IMU_RATE_HZ = 200
LONGEST_EXPOSURE = timedelta(milliseconds=15)  # against blur from walking
WAIT = timedelta(milliseconds=20)
COLOUR, LEFT, RIGHT = dai.CameraBoardSocket.CAM_A, dai.CameraBoardSocket.CAM_B, dai.CameraBoardSocket.CAM_C


class OakCamera(Camera):
    name, _library_errors = "OAK-D", (RuntimeError, dai.MessageQueue.QueueException)

    def __init__(self) -> None:
        super().__init__()
        with blaming("camera", CHECK_CABLE, RuntimeError):
            self._device = dai.Device()
            with self._opening():
                self._device.setMaxReconnectionAttempts(0)  # the wearer must hear of it
                self._pipeline = dai.Pipeline(self._device)
                self._pipeline.setAutoCalibrationMode(dai.Pipeline.AutoCalibrationMode.OFF)
                calibration = self._device.readCalibration()
                self._frames = self._add_cameras(calibration)
                self._samples = self._add_imu(calibration)
                self.has_imu = self._samples is not None
                self._pipeline.start()
                if self._device.getIrDrivers():
                    self._device.setIrLaserDotProjectorIntensity(0.7)  # blank walls have no depth without it
                self._await_frame()

    def close(self) -> None:
        self._device.close()

    def _add_cameras(self, calibration: dai.CalibrationHandler) -> dai.MessageQueue:
        sensors = {sensor.socket: sensor for sensor in self._device.getConnectedCameraFeatures()}
        if not {COLOUR, LEFT, RIGHT} <= sensors.keys():
            raise RuntimeError("this OAK lacks a colour camera or a stereo pair")
        colour, left, right = (self._pipeline.create(dai.node.Camera).build(socket) for socket in (COLOUR, LEFT, RIGHT))
        for camera in (colour, left, right):
            camera.initialControl.setAutoExposureLimit(LONGEST_EXPOSURE)
        if sensors[COLOUR].hasAutofocus and (lens := calibration.getLensPosition(COLOUR)):
            colour.initialControl.setManualFocus(lens)  # where its optics were measured

        stereo = self._pipeline.create(dai.node.StereoDepth)
        stereo.setDefaultProfilePreset(dai.node.StereoDepth.PresetMode.FAST_ACCURACY)
        filters = stereo.initialConfig.postProcessing
        for painter in (filters.spatialFilter, filters.temporalFilter, filters.holeFilling):
            painter.enable = False  # each would paint floor over a drop
        stereo.setLeftRightCheck(True)
        # The module's documentation forbids these two together, but its own presets combine them, without the median.
        stereo.setSubpixel(True)
        stereo.setExtendedDisparity(True)  # halves the nearest range
        stereo.initialConfig.setMedianFilter(dai.MedianFilter.MEDIAN_OFF)
        whole_view = (WIDTH, WIDTH * sensors[LEFT].height // sensors[LEFT].width)
        left.requestOutput(whole_view, fps=DEPTH_RATE_HZ).link(stereo.left)
        right.requestOutput(whole_view, fps=DEPTH_RATE_HZ).link(stereo.right)
        picture = colour.requestOutput((WIDTH, HEIGHT), fps=DEPTH_RATE_HZ, enableUndistortion=True)
        picture.link(stereo.inputAlignTo)

        pairs = self._pipeline.create(dai.node.Sync)
        pairs.setSyncThreshold(timedelta(seconds=0.5 / DEPTH_RATE_HZ))
        picture.link(pairs.inputs["colour"])
        stereo.depth.link(pairs.inputs["depth"])
        return pairs.out.createOutputQueue(maxSize=1, blocking=False)

    def _add_imu(self, calibration: dai.CalibrationHandler) -> dai.MessageQueue | None:
        """Some units have no IMU, and some do not record which way it faces: a guess would tilt the floor."""
        if self._device.getConnectedIMU() in ("", "NONE"):
            return None
        try:
            camera_from_imu = np.array(calibration.getImuToCameraExtrinsics(COLOUR))[:3, :3]
        except RuntimeError:
            return None
        if abs(np.linalg.det(camera_from_imu) - 1) > 0.01:
            return None
        self._camera_from_imu = camera_from_imu
        imu = self._pipeline.create(dai.node.IMU)
        imu.enableIMUSensor([dai.IMUSensor.ACCELEROMETER_RAW, dai.IMUSensor.GYROSCOPE_RAW], IMU_RATE_HZ)
        imu.setBatchReportThreshold(4)
        imu.setMaxBatchReports(20)
        return imu.out.createOutputQueue(maxSize=50, blocking=False)

    def _poll(self) -> tuple[list[ImuRow], CameraFrame | None]:
        pair = self._frames.get(WAIT)
        batches = self._samples.tryGetAll() if self._samples else []
        rows = [_row(packet) for batch in batches if isinstance(batch, dai.IMUData) for packet in batch.packets]
        if not isinstance(pair, dai.MessageGroup):
            return rows, None
        colour, depth = pair["colour"], pair["depth"]
        assert isinstance(colour, dai.ImgFrame)
        assert isinstance(depth, dai.ImgFrame)
        (fx, _, cx), (_, fy, cy), _ = colour.getTransformation().getIntrinsicMatrix()
        optics = Intrinsics(colour.getWidth(), colour.getHeight(), fx, fy, cx, cy)
        return rows, self._frame(_host_ns(depth.getTimestamp()), optics, colour.getCvFrame, depth.getFrame())


def _row(packet: dai.IMUPacket) -> ImuRow:
    accel, gyro = packet.acceleroMeter, packet.gyroscope
    return _host_ns(gyro.getTimestamp()), (accel.x, accel.y, accel.z, gyro.x, gyro.y, gyro.z)


def _host_ns(stamp: timedelta) -> int:
    """The library's clock is the host's monotonic one."""
    return host_time_ns(time.monotonic() - stamp.total_seconds())
