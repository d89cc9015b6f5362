import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from calibration.video.path import breaks, climbs, flipped, strays, up_of
from device.geometry import about_z, rigid
from tests.papered_rooms import pose

TIMES, DEPTHS = np.arange(60) / 4, np.full(60, 3.0)


def walk(seed=0):
    """Sets off from standing, and turns a corner."""
    random = np.random.default_rng(seed)
    yaws = np.clip(np.arange(60) - 30, 0, 8) * np.pi / 16
    path = np.cumsum(0.25 * np.exp(1j * yaws) * (np.arange(60) > 8) + random.normal(0, 0.005, 60))
    return np.array([pose(p.real, p.imag, yaw, random.normal(0, 0.03)) for p, yaw in zip(path, yaws, strict=True)])


@given(st.integers(0, 1000))
def test_a_sound_walk_in_any_frame_has_its_up_and_no_faults(seed):
    turn = Rotation.random(rng=seed).as_matrix()
    poses = rigid(turn, (5, 6, 7)) @ walk(seed)
    assert up_of(poses) @ turn[:, 2] > np.cos(np.radians(1.5))
    assert not np.concatenate([breaks(poses, TIMES, DEPTHS), flipped(poses), strays(poses)]).any()


def test_a_leap_a_spin_and_a_new_scale_each_break_the_path():
    leaping, spinning, shrunk = walk(), walk(), walk()
    leaping[20:, 1, 3] += 2
    spinning[20:, :3, :3] = about_z(np.pi) @ spinning[20:, :3, :3]
    shrunk[20:, :3, 3] = shrunk[20, :3, 3] + (shrunk[20:, :3, 3] - shrunk[20, :3, 3]) / 5
    for poses, depths in ((leaping, DEPTHS), (spinning, DEPTHS), (shrunk, np.where(TIMES < 5, 3, 0.6))):
        assert np.flatnonzero(breaks(poses, TIMES, depths)).tolist() == [19]


def test_upside_down_and_stray_frames_are_found():
    poses = walk()
    poses[20:23] = poses[20:23] @ rigid(about_z(np.pi))
    poses[40, 0, 3] += 5
    assert np.flatnonzero(flipped(poses)).tolist() == [20, 21, 22]
    assert np.flatnonzero(strays(poses)).tolist() == [40]


@pytest.mark.parametrize("steps", [2, -2, -16])
def test_stairs_are_found_from_before_the_feet_reach_them(steps):
    x = np.arange(0, 20, 0.25)
    down = np.clip((x - 8) / 0.28, 0, abs(steps)) * np.sign(steps) * 0.17
    climbing = climbs(np.column_stack([x, 0 * x, 1.4 + down + 0.04 * np.sin(9 * x) + 0.02 * x]))
    assert climbing[(x > 7.2) & (x < 8.5 + 0.28 * abs(steps))].all()
    assert not climbing[(x < 6) | (x > 15)].any()
