import math
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from calibration.sequence import read_sequence
from device.fusion.fusion import SURE_M
from device.geometry import invert, separation
from device.odometry.odometry import Odometry
from device.settings import Settings
from firmware_bridge.camera import DepthImage
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame, FootImu
from workbench.simulator.drill import walk_drill

MOUNTS = ("chest", "head")


@cache
def walked(mount):
    drill = walk_drill(mount, seed=20 + MOUNTS.index(mount))
    return drill, drill.motions()


def during(motions, start_s, end_s):
    return [motion for motion in motions if start_s <= motion.t_ns / SECOND_NS <= end_s]


def assert_honest(drill, start, end):
    drift_m2, drift_rad2 = end.drift_m2 - start.drift_m2, end.drift_rad2 - start.drift_rad2
    assert drill.slip_m(start, end) < 3 * math.sqrt(drift_m2 + drift_rad2 * 20**2 / 3)
    assert drill.veer_rad(start, end) < 3 * math.sqrt(drift_rad2)


@pytest.mark.parametrize("mount", MOUNTS)
def test_a_blank_corridor_is_walked_level_straight_and_without_a_jump(mount):
    drill, motions = walked(mount)
    start, *_, end = during(motions, 0.5, 22)
    assert drill.slip_m(start, end) < 0.8
    assert drill.veer_rad(start, end) < math.radians(1)
    assert_honest(drill, start, end)
    assert end.drift_m2 - start.drift_m2 < SURE_M**2
    assert end.cuts == 0
    assert max(drill.slip_m(before, after) for before, after in pairwise(motions)) < 0.1
    assert np.ptp([motion.position[2] - drill.truth[motion.t_ns][0][2, 3] for motion in motions]) < 0.04
    assert min(drill.world_from_odom(motion)[2, 2] for motion in during(motions, 2, 99)) > math.cos(math.radians(1))


@pytest.mark.parametrize(("mount", "walking_deg", "turning_deg"), [("chest", 2, 5), ("head", 5, 20)])
def test_the_heading_is_the_bodys_whatever_the_steps_and_the_head_do(mount, walking_deg, turning_deg):
    drill, motions = walked(mount)
    errors_deg = {motion.t_ns: math.degrees(drill.heading_error_rad(motion)) for motion in motions}
    assert np.percentile([errors_deg[m.t_ns] for m in during(motions, 3, 21)], 95) < walking_deg
    assert np.percentile([errors_deg[m.t_ns] for m in during(motions, 21, 29)], 75) < turning_deg
    assert np.mean([drill.heading_error_rad(m) < 3 * m.heading_sigma_rad for m in motions]) > 0.9
    assert np.median([m.speed_m_s for m in during(motions, 8, 21)]) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("gone", "slip_m"),
    [((FootImu,), 5), ((CameraFrame,), 1.5), ((BodyImu,), 1.5), ((CameraFrame, BodyImu), 2)],
    ids=["no foot", "no camera", "no body IMU", "foot alone"],
)
@pytest.mark.parametrize("outage_s", [(0, 99), (8, 16)], ids=["throughout", "for a while"])
def test_it_carries_on_without_a_sensor_and_owns_up_to_the_drift(gone, slip_m, outage_s):
    drill, _ = walked("chest")
    motions = drill.motions(lambda r: not (isinstance(r, gone) and outage_s[0] <= r.t_ns / SECOND_NS < outage_s[1]))
    start, *_, end = during(motions, 1, 22)
    assert start.t_ns == SECOND_NS
    assert drill.slip_m(start, end) < slip_m
    assert_honest(drill, start, end)
    assert drill.veer_rad(start, motions[-1]) < math.radians(15)
    assert max(drill.slip_m(before, after) for before, after in pairwise(motions)) < 0.3


def with_frames_changed(drill, start_s, change):
    late = [isinstance(r, CameraFrame) and r.t_ns > start_s * SECOND_NS for r in drill.readings]
    return replace(drill, readings=[change(r) if hit else r for r, hit in zip(drill.readings, late, strict=True)])


def test_a_frozen_camera_does_not_hold_the_wearer_still():
    drill, _ = walked("chest")
    stuck = next(r for r in drill.readings if isinstance(r, CameraFrame) and r.t_ns > 10 * SECOND_NS)
    motions = with_frames_changed(drill, 10, lambda frame: replace(stuck, t_ns=frame.t_ns)).motions()
    assert drill.slip_m(during(motions, 10, 10)[0], motions[-1]) < 1
    assert drill.veer_rad(during(motions, 10, 10)[0], motions[-1]) < math.radians(3)


def test_a_view_that_changes_at_a_stroke_is_a_cut():
    def narrower(frame):
        return replace(frame, depth=DepthImage(frame.depth.intrinsics, frame.depth.millimetres // 4 * 3))

    motions = with_frames_changed(walked("chest")[0], 10, narrower).motions(lambda r: r.t_ns < 11 * SECOND_NS)
    assert (during(motions, 9, 10)[-1].cuts, motions[-1].cuts) == (0, 1)


def test_junk_samples_and_a_long_silence_leave_it_sound():
    drill, _ = walked("chest")
    junk = BodyImu(np.array([5_001_000_000, 1]), np.full((2, 3), np.nan), np.full((2, 3), 1e9))
    motions = replace(drill, readings=[*drill.readings[:350], junk, *drill.readings[350:]]).motions(
        lambda reading: not 8 < reading.t_ns / SECOND_NS < 14
    )
    assert drill.slip_m(during(motions, 18, 18)[0], motions[-1]) < 1
    assert_honest(drill, during(motions, 7, 7)[0], during(motions, 18, 18)[0])


def test_it_learns_to_wait_for_a_slow_camera():
    drill, _ = walked("chest")
    slow = sorted(drill.readings, key=lambda r: r.t_ns + SECOND_NS // 2 * isinstance(r, CameraFrame))
    start, *_, end = during(replace(drill, readings=slow).motions(), 2, 22)
    assert end.drift_m2 - start.drift_m2 < 0.6**2
    assert_honest(drill, start, end)


def test_an_uncalibrated_accelerometer_and_a_skewed_clock_are_borne():
    drill, _ = walked("chest")
    readings = [
        BodyImu(r.times_ns - 10_000_000, 1.04 * r.accel_m_s2 + 0.15, r.gyro_rad_s) if isinstance(r, BodyImu) else r
        for r in drill.readings
    ]
    start, *_, end = during(replace(drill, readings=readings).motions(), 1, 22)
    assert_honest(drill, start, end)
    assert drill.slip_m(start, end) < 1
    assert drill.world_from_odom(end)[2, 2] > math.cos(math.radians(1))


def test_the_same_readings_give_the_same_motion():
    drill, motions = walked("head")
    assert drill.motions()[-1].odom_from_camera.tobytes() == motions[-1].odom_from_camera.tobytes()


def test_nothing_is_said_until_up_is_known():
    odometry = Odometry(Settings())
    assert odometry.add_frame(CameraFrame(0, None, None)) is None
    assert odometry.at(9 * SECOND_NS) is None


@pytest.mark.parametrize(("name", "up", "tilt_deg"), [("lounge/query", 1, 1), ("fr1_office/map", 2, 5)])
def test_real_depth_alone_gives_up_and_the_motion(real_data, name, up, tilt_deg):
    odometry = Odometry(Settings())
    shots = read_sequence(real_data / "vision" / name)
    pairs = [(m.odom_from_camera, s.world_from_camera) for s in shots if (m := odometry.add_frame(s.frame()))]
    assert len(pairs) > len(shots) - 6
    assert np.median([ours[2, :3] @ true[up, :3] for ours, true in pairs]) > math.cos(math.radians(tilt_deg))
    steps = [separation(invert(a[0]) @ b[0], invert(a[1]) @ b[1])[0] for a, b in pairwise(pairs)]
    assert np.median(steps) < 0.02
