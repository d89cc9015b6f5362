import math
from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.sequence import read_sequence
from device.geometry import BODY_FROM_OPTICAL, invert, pixel_rays, rigid, separation
from device.odometry.align import align
from device.odometry.level import find_up, floor_point
from device.odometry.surfels import surfels_of
from firmware_bridge.camera import DepthImage, Intrinsics

OPTICS = Intrinsics(320, 240, 190, 190, 159.5, 119.5)
LOOKING_DOWN = rigid(cv2.Rodrigues(np.array([0, 0.3, 0]))[0] @ BODY_FROM_OPTICAL, (0, 0, 1.4))
ROOM, CORRIDOR, HALL = (3.5, 1.5), (99, 1.1), (99, 99)


def view(half_size, pose, seed=0):
    """From inside a box, with the noise of a stereo camera."""
    rays = pixel_rays(OPTICS) @ pose[:3, :3].T
    faces = np.where(rays > 0, (*half_size, 9), (-half_size[0], -half_size[1], 0))
    metres = ((faces - pose[:3, 3]) / rays).min(axis=-1)
    metres += 0.004 * metres**2 * cv2.resize(np.random.default_rng(seed).normal(size=(60, 80)), (320, 240))
    return surfels_of(DepthImage(OPTICS, np.where((metres > 0) & (metres < 6), 1000 * metres, 0).astype(np.uint16)))


@given(st.lists(st.floats(-0.08, 0.08), min_size=6, max_size=6))
def test_any_small_motion_in_a_room_is_recovered(numbers):
    moved = rigid(cv2.Rodrigues(np.array(numbers[3:]))[0], numbers[:3])
    found = align(view(ROOM, LOOKING_DOWN), view(ROOM, LOOKING_DOWN @ moved, seed=1), np.eye(4))
    metres, radians = separation(found.key_from_camera, moved)
    assert metres < 0.015
    assert radians < 0.006


@pytest.mark.parametrize(("place", "measured"), [(ROOM, 6), (CORRIDOR, 5), (HALL, 3)])
def test_only_the_directions_that_the_shape_fixes_are_claimed(place, measured):
    ahead = rigid(np.eye(3), (0.1, 0, 0)) @ LOOKING_DOWN
    found = align(view(place, LOOKING_DOWN), view(place, ahead, seed=1), np.eye(4))
    assert len(found.sigmas) == measured
    assert (np.abs(found.directions[:, :3] @ LOOKING_DOWN[0, :3]).max() < 0.05) == (measured < 6)


def test_an_empty_image_aligns_with_nothing_and_shows_no_floor():
    empty, room = surfels_of(DepthImage(OPTICS, np.zeros((240, 320), np.uint16))), view(ROOM, LOOKING_DOWN)
    assert align(room, empty, np.eye(4)) is None
    assert align(empty, room, np.eye(4)) is None
    assert find_up(empty) is None
    assert floor_point(empty, LOOKING_DOWN[2, :3], None) is None


def test_the_floor_gives_up_and_the_height_but_a_ramp_gives_no_height():
    seen, up = view(CORRIDOR, LOOKING_DOWN), LOOKING_DOWN[2, :3]
    assert find_up(seen) @ up > math.cos(math.radians(1))
    assert floor_point(seen, up, None) @ up == pytest.approx(-1.4, abs=0.01)
    assert floor_point(seen, cv2.Rodrigues(np.array([1 / 12, 0, 0]))[0] @ up, None) is None


@pytest.mark.parametrize(("name", "share"), [("lounge/query", 0.85), ("fr1_office/map", 0.95)])
def test_real_frames_align_with_the_one_before(real_data, name, share):
    shots = [(surfels_of(s.depth()), s.world_from_camera) for s in read_sequence(real_data / "vision" / name)]
    errors = np.array(
        [
            separation(align(key, seen, np.eye(4)).key_from_camera, invert(before) @ after)
            for (key, before), (seen, after) in pairwise(shots)
        ]
    )
    assert np.mean((errors < (0.05, math.radians(2))).all(axis=1)) >= share
