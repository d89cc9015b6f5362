"""The real library's pipeline, synchroniser and filters, playing what its software device recorded."""

import time
from types import SimpleNamespace

import numpy as np
import pytest

from firmware_bridge.driver import HardwareError
from firmware_bridge.readings import BodyImu, CameraFrame

rs = pytest.importorskip("pyrealsense2")

from firmware_bridge.cameras import base, realsense  # noqa: E402
from firmware_bridge.cameras.realsense import HEIGHT, NO_NETWORK, WIDTH, RealSenseCamera  # noqa: E402

BASELINE_M, DEPTH_FOCAL, COLOUR_FOCAL, WALL_CLOCK_S = 0.05, 420.0, 600.0, 1.7e9


def made(kind, **fields):
    thing = kind()
    for name, value in fields.items():
        setattr(thing, name, value)
    return thing


class SoftwareCamera:
    """Sees red: a wall at 2 m to the right of the depth camera's axis, and at 1 m to its left."""

    def __init__(self):
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.serial_number, "1")
        self.sensors = [self.device.add_sensor(name) for name in ("Stereo Module", "RGB Camera", "Motion Module")]
        self.sensors[0].add_read_only_option(rs.option.depth_units, 0.0005)
        self.videos = []
        for uid, kind, layout, focal in (
            (0, rs.stream.depth, rs.format.z16, DEPTH_FOCAL),
            (1, rs.stream.color, rs.format.yuyv, COLOUR_FOCAL),
        ):
            size = {"width": WIDTH, "height": HEIGHT}
            lens = made(rs.intrinsics, **size, fx=focal, fy=focal, ppx=WIDTH / 2, ppy=HEIGHT / 2, coeffs=[0] * 5)
            stream = made(rs.video_stream, **size, type=kind, uid=uid, fps=30, bpp=2, fmt=layout, intrinsics=lens)
            self.videos.append(self.sensors[uid].add_video_stream(stream).as_video_stream_profile())
        self.motions = [
            self.sensors[2]
            .add_motion_stream(made(rs.motion_stream, type=kind, uid=uid, fps=200, fmt=rs.format.motion_xyz32f))
            .as_motion_stream_profile()
            for uid, kind in ((2, rs.stream.accel), (3, rs.stream.gyro))
        ]
        beside = made(rs.extrinsics, rotation=np.eye(3).ravel(), translation=[BASELINE_M, 0, 0])
        self.videos[0].register_extrinsics_to(self.videos[1], beside)
        quarter_turn = made(rs.extrinsics, rotation=[0, 1, 0, -1, 0, 0, 0, 0, 1], translation=[0, 0, 0])  # x to y
        self.motions[1].register_extrinsics_to(self.videos[1], quarter_turn)
        self.device.create_matcher(rs.matchers.default)

    def record(self, path, seconds, colour_s):
        recorder = rs.recorder(path, self.device)
        sensors = recorder.query_sensors()
        for sensor in sensors:
            sensor.open(sensor.get_stream_profiles())
            sensor.start(lambda _: None)
        self._stream(seconds, colour_s)
        for sensor in sensors:
            sensor.stop()
            sensor.close()

    def _stream(self, seconds, colour_s):
        depth = np.full((HEIGHT, WIDTH), 4000, np.uint16)
        depth[:, : WIDTH // 2] = 2000
        red = np.tile(np.array([81, 90, 81, 240], np.uint8), (HEIGHT, WIDTH // 2))
        start_s = time.time()
        for number in range(round(180 * seconds)):
            time.sleep(max(0, start_s + number / 180 - time.time()))
            stamp = {"timestamp": 1000 * (WALL_CLOCK_S + number / 180), "domain": rs.timestamp_domain.global_time}
            for profile, (x, y, z) in zip(self.motions, ((-9.8, 0, 0), (0.5, 0, 0.25)), strict=True):
                data = made(rs.vector, x=x, y=y, z=z)
                frame = made(rs.software_motion_frame, **stamp, frame_number=number, profile=profile, data=data)
                self.sensors[2].on_motion_frame(frame)
            for sensor, profile, pixels in zip(self.sensors, self.videos, (depth, red), strict=False):
                if number % 6 == 0 and (pixels is depth or number < 180 * colour_s):
                    layout = {"stride": 2 * WIDTH, "bpp": 2, "depth_units": 0.0005, "frame_number": number // 6}
                    sensor.on_video_frame(
                        made(rs.software_video_frame, **stamp, **layout, profile=profile, pixels=pixels)
                    )


def test_aligned_depth_colour_and_imu_come_until_either_picture_stops(tmp_path, monkeypatch):
    SoftwareCamera().record(path := str(tmp_path / "camera.db3"), 2.4, colour_s=1.5)
    context = rs.context(NO_NETWORK)
    playback = context.load_device(path)  # the context does not keep it alive
    ahead_s = WALL_CLOCK_S + 0.5 - time.monotonic()
    clock = SimpleNamespace(time=lambda: time.monotonic() + ahead_s, monotonic=time.monotonic)
    monkeypatch.setattr(realsense, "time", clock)
    monkeypatch.setattr(base, "PATIENCE_S", 3.0)  # the playback may be late, on a busy machine
    readings = []
    with RealSenseCamera(context) as camera, pytest.raises(HardwareError, match="gives no pictures"):
        readings.extend(reading for _ in range(1000) for reading in camera.read())
    del playback
    frames = [reading for reading in readings if isinstance(reading, CameraFrame)]
    assert 0 < frames[-1].t_ns / 1e9 + ahead_s - WALL_CLOCK_S < 2.0  # when it was taken, not when it came
    assert np.diff([frame.t_ns for frame in frames]).min() == pytest.approx(1e8, rel=0.05)
    assert sum(frame.colour is not None for frame in frames) >= 2
    assert np.allclose(frames[0].colour.decode()[9, 9], (0, 0, 255), atol=5)

    optics, row = frames[0].depth.intrinsics, frames[0].depth.millimetres[120]
    assert (optics.width, optics.height, optics.fx) == (424, 240, COLOUR_FOCAL / 2)
    assert set(row.tolist()) - {0} == {1000, 2000}
    edge_m = (np.flatnonzero(row == 1000)[-1] - optics.cx) / optics.fx
    assert edge_m == pytest.approx(BASELINE_M, abs=0.01)

    imu = [reading for reading in readings if isinstance(reading, BodyImu)]
    assert np.allclose(imu[-1].accel_m_s2, (0, -9.8, 0))
    assert np.allclose(imu[-1].gyro_rad_s, (0, 0.5, 0.25))
    assert np.median(np.diff(np.concatenate([batch.times_ns for batch in imu]))) == pytest.approx(1e9 / 180, rel=0.05)
