"""A RealSense D400 camera, through pyrealsense2.

Calls follow librealsense's align and callback examples; the IMU's axes are as its doc/d435i.md gives them, and what a
pipeline passes on is as its src/pipeline/aggregator.cpp decides.
"""

import time
from contextlib import suppress

import cv2
import numpy as np
import pyrealsense2 as rs

from firmware_bridge.camera import Intrinsics
from firmware_bridge.cameras.base import CHECK_CABLE, DEPTH_RATE_HZ, Camera, ImuRow, host_time_ns
from firmware_bridge.driver import HardwareError, blaming
from firmware_bridge.readings import SECOND_NS, CameraFrame

WIDTH, HEIGHT, RATE_HZ = 848, 480, 30  # the whole view; the camera has no 10 Hz, so every third frame is used
SHORTEST_GAP_NS = round(SECOND_NS * (1 / DEPTH_RATE_HZ - 0.5 / RATE_HZ))
LOWEST_IMU_RATE_HZ = 200
QUEUED_FRAMES, QUEUED_WITH_IMU = 8, 128  # about a quarter of a second
WAIT_S = 0.02
# Dim light must not slow the frames, and their stamps must be on the host's clock.
OPTIONS = {rs.option.auto_exposure_priority: 0, rs.option.global_time_enabled: 1}
NO_NETWORK = '{"dds": false}'


class RealSenseCamera(Camera):
    name = "RealSense"

    def __init__(self, context: rs.context | None = None) -> None:
        super().__init__()
        self._accel: tuple[float, ...] = ()
        self._depth_ns, self._numbers = 0, set[tuple[rs.stream, int]]()
        # Only smaller: the library's other filters fill holes and blend frames, which would paint floor over a drop.
        self._halve, self._align = rs.decimation_filter(2), rs.align(rs.stream.color)
        with blaming("camera", CHECK_CABLE, RuntimeError):
            context = context or rs.context(NO_NETWORK)
            devices = context.query_devices()
            if not len(devices):
                raise HardwareError("camera", "no RealSense is plugged in", CHECK_CABLE)
            self._pipeline = rs.pipeline(context)
            with self._opening():
                config = self._configure(devices[0])
                self._queue = rs.frame_queue(QUEUED_WITH_IMU if self.has_imu else QUEUED_FRAMES, keep_frames=True)
                streams = self._pipeline.start(config, self._queue)
                if self.has_imu:
                    turn = streams.get_stream(rs.stream.gyro).get_extrinsics_to(streams.get_stream(rs.stream.color))
                    self._camera_from_imu = np.reshape(turn.rotation, (3, 3)).T  # stored by columns
                for sensor in streams.get_device().query_sensors():
                    for option in filter(sensor.supports, OPTIONS):
                        sensor.set_option(option, OPTIONS[option])
                self._await_frame()

    def close(self) -> None:
        with suppress(RuntimeError):  # it never started, or has gone
            self._pipeline.stop()

    def _configure(self, device: rs.device) -> rs.config:
        config = rs.config()
        config.enable_device(device.get_info(rs.camera_info.serial_number))
        config.enable_stream(rs.stream.depth, WIDTH, HEIGHT, rs.format.z16, RATE_HZ)
        config.enable_stream(rs.stream.color, WIDTH, HEIGHT, rs.format.yuyv, RATE_HZ)  # converted only when it is used
        profiles = [profile for sensor in device.query_sensors() for profile in sensor.get_stream_profiles()]
        fast = [profile for profile in profiles if profile.fps() >= LOWEST_IMU_RATE_HZ]
        rates = {kind: [p.fps() for p in fast if p.stream_type() == kind] for kind in (rs.stream.accel, rs.stream.gyro)}
        self.has_imu = all(rates.values())
        for kind in rates if self.has_imu else ():
            config.enable_stream(kind, rs.format.motion_xyz32f, min(rates[kind]))
        return config

    def _poll(self) -> tuple[list[ImuRow], CameraFrame | None]:
        rows: list[ImuRow] = []
        newest, deadline = None, time.monotonic() + WAIT_S
        while True:
            wait_ms = 0 if newest else max(0, round(1000 * (deadline - time.monotonic())))
            came, frame = self._queue.try_wait_for_frame(wait_ms)
            if not came:
                return rows, self._convert(newest) if newest else None
            if frame.is_frameset():
                if self._is_due(pair := frame.as_frameset()):
                    newest = pair
            elif frame.is_motion_frame():
                motion = frame.as_motion_frame().get_motion_data()
                if frame.get_profile().stream_type() == rs.stream.accel:
                    self._accel = (motion.x, motion.y, motion.z)
                elif self._accel:
                    rows.append((_host_ns(frame), (*self._accel, motion.x, motion.y, motion.z)))

    def _is_due(self, pair: rs.composite_frame) -> bool:
        """When one stream stalls, the library goes on pairing its last picture with the other's new ones."""
        colour, depth = pair.get_color_frame(), pair.get_depth_frame()
        if not (colour and depth) or not self._numbers.isdisjoint(_numbers_in(pair)):
            return False
        return _host_ns(depth) - self._depth_ns >= SHORTEST_GAP_NS

    def _convert(self, pair: rs.composite_frame) -> CameraFrame | None:
        colour, measured = pair.get_color_frame(), pair.get_depth_frame()
        self._depth_ns, self._numbers = _host_ns(measured), _numbers_in(pair)
        aligned = self._align.process(self._halve.process(pair).as_frameset()).get_depth_frame()
        millimetres = np.asarray(aligned.get_data())
        if abs((scale := 1000 * measured.get_units()) - 1) > 1e-4:
            millimetres = (millimetres * scale).clip(0, 65535).astype(np.uint16)
        lens = colour.get_profile().as_video_stream_profile().get_intrinsics()
        optics = Intrinsics(lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy, tuple(lens.coeffs))
        yuyv = np.asarray(colour.get_data()).view(np.uint8).reshape(lens.height, lens.width, 2)
        return self._frame(
            self._depth_ns, optics, lambda: np.asarray(cv2.cvtColor(yuyv, cv2.COLOR_YUV2BGR_YUYV)), millimetres
        )


def _numbers_in(pair: rs.composite_frame) -> set[tuple[rs.stream, int]]:
    return {(frame.get_profile().stream_type(), frame.get_frame_number()) for frame in pair}


def _host_ns(frame: rs.frame) -> int:
    """The library stamps frames in milliseconds of the wall clock."""
    return host_time_ns(time.time() - frame.get_timestamp() / 1000)
