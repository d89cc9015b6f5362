import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from device.geometry import BODY_FROM_OPTICAL, about_z, rigid, wrap_angle
from device.hazards.scan import BIN_CENTRES, RANGE_M, bin_at, scan_of
from device.hazards.travel import Travel
from device.hazards.view import may_see, project, view_of
from firmware_bridge.camera import DepthImage, Intrinsics

ANGLES = st.floats(-math.pi, math.pi)


def image(millimetres, distortion=(0.0,) * 5):
    return DepthImage(Intrinsics(320, 240, 260.0, 250.0, 161.0, 118.0, distortion), millimetres.astype(np.uint16))


@given(st.tuples(ANGLES, ANGLES, ANGLES), st.integers(1, 118), st.integers(1, 158), st.floats(-0.1, 0.15))
def test_a_pixels_point_projects_back_onto_it(angles, row, column, k1):
    depth = image(np.full((240, 320), 2000), (k1, -0.02, 0.004, -0.003, 0.01))
    view = view_of(depth, rigid(Rotation.from_euler("xyz", angles).as_matrix()))
    point = scan_of(view).points[:, row * 160 + column].tolist()
    assert project(view, *point) == (row, column, pytest.approx(2, abs=1e-4))


def test_the_quick_test_of_sight_passes_over_nothing_that_projects():
    rng, depth, refused = np.random.default_rng(0), image(np.full((240, 320), 2000)), 0
    for turn in Rotation.random(20, rng=rng).as_matrix():
        view = view_of(depth, rigid(turn))
        for x, y, z, share in rng.uniform((-3, -3, -2, 0), (3, 3, 1, 1), (100, 4)).tolist():
            if not may_see(view, x, y, z, 0.5):
                refused += 1
                assert project(view, x, y, z + 0.5 * share)[2] < 0
    assert refused > 1000


@given(ANGLES, st.floats(0.01, RANGE_M - 0.01))
def test_a_point_falls_in_the_bin_whose_centre_is_beside_it(bearing, range_m):
    x, y = range_m * math.cos(bearing), range_m * math.sin(bearing)
    assert math.dist(BIN_CENTRES[bin_at(x, y)], (x, y)) < 0.055 + 0.045 * range_m


def test_shrinking_keeps_a_line_one_pixel_wide_and_drops_a_stray_pixel():
    millimetres = np.full((240, 320), 4000)
    millimetres[:, 101], millimetres[50, 200] = 1500, 800
    depth_m = view_of(image(millimetres), np.eye(4)).depth_m
    assert depth_m[1:-1, 50] == pytest.approx(1.5)
    assert depth_m[25, 100] == pytest.approx(4)


def last_heading(places, facing_rad):
    travel = Travel()
    for frame, place in enumerate(places):
        heading_rad, _ = travel.update(frame * 10**8, rigid(about_z(facing_rad) @ BODY_FROM_OPTICAL, (*place, 1.4)))
    return heading_rad


@given(ANGLES, ANGLES, st.floats(0.5, 1.5))
def test_travel_is_along_the_walk_wherever_the_camera_faces(walk_rad, facing_rad, pace_m_s):
    times_s = np.arange(30) / 10
    places = (pace_m_s * times_s + 0.02j * np.sin(5.5 * times_s)) * np.exp(1j * walk_rad)
    assert abs(wrap_angle(last_heading(np.c_[places.real, places.imag], facing_rad) - walk_rad)) < math.radians(2)


@given(ANGLES)
def test_someone_standing_is_taken_to_go_where_the_camera_faces(facing_rad):
    places = np.random.default_rng(0).normal(0, 0.02, (30, 2))
    assert wrap_angle(last_heading(places, facing_rad) - facing_rad) == pytest.approx(0, abs=1e-6)


def test_travel_has_turned_a_corner_within_a_step():
    places = [(x, 0.0) for x in np.arange(-2, 0, 0.1)] + [(0.0, y) for y in np.arange(0, 0.75, 0.1)]
    assert last_heading(places, math.pi / 2) == pytest.approx(math.pi / 2, abs=0.15)
