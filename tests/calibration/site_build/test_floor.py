from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from calibration.sequence import read_sequence
from calibration.site_build.geometry import build_geometry, poses_of
from calibration.site_build.level import find_levels
from calibration.site_build.views import view_of
from device.geometry import about_z, apply, rigid
from device.grid import Cell
from tests import site_surveys as scene
from tests.site_surveys import CORRIDOR, EDGE_X, STAIRS_DOWN, STAIRS_UP, write_survey


def floors_of(*folders):
    walks = [read_sequence(folder) for folder in folders]
    shots = [shot for walk in walks for shot in walk]
    site_from_source, levels = find_levels(map(view_of, shots), poses_of(shots))
    assert np.array_equal(site_from_source, np.eye(4))
    return build_geometry(walks, levels)[1]


def cells_in(floor, x0, x1, y0, y1, turn=None):
    points = np.stack(np.meshgrid(np.arange(x0, x1, 0.02), np.arange(y0, y1, 0.02), [0.0]), -1)
    return floor.grid.sample(floor.grid.cells, points if turn is None else apply(turn, points))


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    return write_survey(tmp_path_factory.mktemp("survey"), CORRIDOR + STAIRS_DOWN)


@pytest.fixture(scope="module")
def floor(survey):
    return floors_of(survey)[0]


def test_the_corridor_is_free_despite_speckle(floor):
    assert abs(floor.height_m) < 0.02
    assert (cells_in(floor, -2, 5.8, -0.1, 0.1) == Cell.FREE).all()
    assert (cells_in(floor, -1, 1.3, -1.05, 1.05) == Cell.FREE).all()
    assert not (cells_in(floor, -2, 6, 1.3, 2) == Cell.FREE).any()


def test_a_doorway_keeps_its_width(floor):
    # Up to a cell is lost to the grid on each side.
    assert 0.8 <= (cells_in(floor, 2.9, 3.25, -1, 1) == Cell.FREE).all(axis=(1, 2)).sum() * 0.02 <= 0.92


@pytest.mark.parametrize("box", [scene.SIGN, scene.BOX, scene.POLE], ids=["hanging sign", "low box", "thin pole"])
def test_what_a_walker_would_meet_is_an_obstacle(floor, box):
    x0, x1, y0, y1, *_ = box
    across = (cells_in(floor, x0 - 0.05, x1 + 0.05, y0, y1) == Cell.OBSTACLE).any(axis=(1, 2))
    assert across.mean() >= 0.5


def test_a_drop_begins_at_its_edge(floor):
    assert (cells_in(floor, EDGE_X + 0.05, EDGE_X + 1, -1, 1) == Cell.DROP).all()
    assert not (cells_in(floor, EDGE_X + 0.05, 10, -2, 2) == Cell.FREE).any()


def test_one_step_down_is_a_drop(tmp_path):
    (floor,) = floors_of(write_survey(tmp_path, [*CORRIDOR, (EDGE_X, 10, -1.2, 1.2, -3, -0.15)]))
    assert (cells_in(floor, EDGE_X + 0.05, EDGE_X + 1, -1, 1) == Cell.DROP).all()
    assert not (cells_in(floor, EDGE_X + 0.05, 10, -2, 2) == Cell.FREE).any()


def test_stairs_that_give_no_depth_are_never_free(tmp_path):
    def black_stairwell(depth, points, _):
        depth[(points[..., 0] > EDGE_X) & (np.abs(points[..., 1]) < 0.45) & (points[..., 2] < 0.01)] = 0

    turn = rigid(about_z(0.6))
    landing = (EDGE_X, 10, -1.2, 1.2, -3, 0)
    (floor,) = floors_of(write_survey(tmp_path, [*CORRIDOR, landing], spoil=black_stairwell, source_from_world=turn))
    assert (cells_in(floor, EDGE_X + 0.1, 8, -0.35, 0.35, turn) == Cell.UNKNOWN).all()
    assert (cells_in(floor, EDGE_X, 7, -1, -0.6, turn) == Cell.FREE).all()


def test_a_polished_floor_is_free_and_its_stairs_still_a_drop(tmp_path):
    def polish(depth, points, rng):
        shine = cv2.resize(rng.random((12, 16)), depth.shape[::-1], interpolation=cv2.INTER_CUBIC)
        ground = points[..., 2] < 0.01
        depth[ground] *= np.where(shine < 0.1, 1.8, shine > 0.45)[ground]
        depth[np.linalg.norm(points - (0.5, 0.6, 0), axis=-1) < 0.2] = 0

    (floor,) = floors_of(write_survey(tmp_path, CORRIDOR + STAIRS_DOWN, spoil=polish))
    assert (cells_in(floor, -0.5, 1.3, -0.9, 0.9) == Cell.FREE).all()
    assert not (cells_in(floor, -3, EDGE_X - 0.15, -1.1, 1.1) == Cell.DROP).any()
    assert (cells_in(floor, EDGE_X + 0.05, EDGE_X + 0.6, -0.9, 0.9) == Cell.DROP).mean() > 0.95
    assert not (cells_in(floor, EDGE_X + 0.05, 10, -2, 2) == Cell.FREE).any()


def test_two_storeys_with_stairs_up(tmp_path):
    lower = write_survey(tmp_path / "lower", CORRIDOR + STAIRS_UP)
    upper = write_survey(tmp_path / "upper", CORRIDOR + STAIRS_DOWN, source_from_world=rigid(np.eye(3), (0, 0, 6)))
    first, second = floors_of(lower, upper)
    assert (first.height_m, second.height_m) == pytest.approx((0, 6), abs=0.03)
    assert (cells_in(first, EDGE_X + 0.05, EDGE_X + 1, -0.9, 0.9) == Cell.STAIRS_UP).mean() > 0.9
    assert not (cells_in(first, -3, EDGE_X - 0.15, -2, 2) == Cell.STAIRS_UP).any()
    assert (cells_in(second, EDGE_X + 0.05, EDGE_X + 1, -1, 1) == Cell.DROP).all()


AXES = [(90, 0, 0), (-90, 0, 0), (0, 90, 0), (0, -90, 0), (180, 0, 0)]


@pytest.mark.parametrize("angles", [*AXES, (0, 2, 0), (25, -40, 70), (170, 5, 0)])
def test_up_is_found_in_any_frame(survey, angles):
    source_from_world = rigid(Rotation.from_euler("xyz", angles, degrees=True).as_matrix(), (30, -20, 10))
    shots = [replace(s, world_from_camera=source_from_world @ s.world_from_camera) for s in read_sequence(survey)]
    site_from_source, (level,) = find_levels(map(view_of, shots), poses_of(shots))
    ground = apply(site_from_source @ source_from_world, np.array([(-2, -1, 0), (6, 1, 0), (6, -1, 0), (0, 0, 1.0)]))
    assert ground[:, 2] - level.height_m == pytest.approx([0, 0, 0, 1], abs=0.03)
    assert angles not in AXES or set(site_from_source.ravel()) <= {-1, 0, 1}


@pytest.mark.parametrize(("name", "up"), [("lounge", (0, 1, 0)), ("fr1_office", (0, 0, 1))])
def test_up_in_real_recordings(real_data, name, up):
    shots = read_sequence(real_data / "vision" / name / "map")
    site_from_source, (level,) = find_levels(map(view_of, shots[::3]), poses_of(shots))
    assert tuple(site_from_source[2, :3]) == up
    assert 1.3 < np.median(poses_of(shots)[:, :3, 3] @ up) - level.height_m < 1.8
