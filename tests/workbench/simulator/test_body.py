import math
from itertools import pairwise

import numpy as np
import pytest

from device.geometry import GRAVITY_M_S2, separation
from device.track.tracker import FootTracker
from firmware_bridge.readings import BodyImu, FootImu
from workbench.simulator.body import Body
from workbench.simulator.imu import Imus

TICK_NS = 50_000_000


def walk(seed, mount, where, seconds):
    """`where` gives x, y and heading for a time. Gives the body, its camera and foot at each tick, and the readings."""
    rng = np.random.default_rng(seed)
    body = Body(rng, mount, (0, 0, 0), 0.0)
    imus, cameras, feet, readings = Imus(body, rng), [], [], []
    for tick in range(1, 20 * seconds + 1):
        x, y, heading = where(tick / 20)
        body.follow(tick * TICK_NS, (x, y, 0), math.remainder(heading, math.tau))
        cameras.append(body.world_from_camera(tick * TICK_NS))
        feet.append(body.poses(body.steps - 1, body.steps)[0, 6:])
        readings += imus.readings(tick * TICK_NS)
    return body, np.array(cameras), np.array(feet), readings


def straight(t):
    return 1.2 * min(max(t - 1, 0), 15), 0, 0


@pytest.mark.parametrize(("mount", "lowest", "highest"), [("chest", 1.2, 1.5), ("head", 1.5, 1.75)])
def test_the_camera_keeps_up_bobs_and_looks_down(mount, lowest, highest):
    _, cameras, _, _ = walk(1, mount, straight, 18)
    assert math.dist(cameras[-1, :2, 3], (18, 0)) < 0.15
    assert lowest < cameras[:, 2, 3].min() < cameras[:, 2, 3].max() - 0.02 < highest
    assert 8 < -math.degrees(math.asin(cameras[:, 2, 2].mean())) < 24


def test_the_foot_stands_for_part_of_each_stride_and_stays_under_the_body():
    _, cameras, feet, _ = walk(2, "chest", straight, 18)
    speeds = np.abs(np.diff(feet[60:300, 0])) * 20
    assert 0.2 < np.mean(speeds < 0.05) < 0.5
    assert speeds.max() > 3
    assert np.abs(feet[:, 0] - cameras[:, 0, 3]).max() < 1


def test_turning_on_the_spot_takes_steps_and_passes_smoothly_through_half_a_turn():
    _, cameras, feet, _ = walk(3, "chest", lambda t: (0, 0, min(t, 4) * math.pi / 2), 7)
    assert feet[-1, 3] - feet[0, 3] == pytest.approx(math.tau, abs=0.35)
    assert max(separation(a, b)[1] for a, b in pairwise(cameras)) < 0.1


def test_a_body_knows_neither_its_future_nor_its_distant_past():
    body, *_ = walk(4, "chest", straight, 12)
    for t_ns in (0, 13_000_000_000):
        with pytest.raises(ValueError, match="last five seconds"):
            body.world_from_camera(t_ns)


def test_the_cameras_imu_feels_gravity_in_optical_axes_with_a_bias():
    _, cameras, _, readings = walk(5, "chest", lambda t: (0, 0, 0), 4)
    samples = [reading for reading in readings if isinstance(reading, BodyImu)]
    assert np.vstack([s.accel_m_s2 for s in samples]).mean(axis=0) == pytest.approx(
        GRAVITY_M_S2 * cameras[-1, 2, :3], abs=0.3
    )
    assert 0.002 < np.linalg.norm(np.vstack([s.gyro_rad_s for s in samples]).mean(axis=0)) < 0.04
    assert (np.diff(np.concatenate([s.times_ns for s in samples])) > 0).all()


def test_the_foot_tracker_follows_the_pod_but_drifts_as_on_real_walks():
    errors = []
    for seed in range(4):
        _, _, feet, readings = walk(seed, "chest", straight, 18)
        tracker = FootTracker()
        for reading in readings:
            if isinstance(reading, FootImu):
                tracker.update(reading)
        errors.append(abs(math.hypot(*tracker.state.position[:2]) / math.dist(feet[0, :2], feet[-1, :2]) - 1))
    assert 0.002 < np.mean(errors) < 0.03
