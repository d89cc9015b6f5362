import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.errors import InputError
from workbench.objects.lessons import lessons
from workbench.objects.parts import Piece
from workbench.objects.rooms import MAKERS
from workbench.objects.scans import floors_in
from workbench.objects.scoring import cases


@pytest.fixture(scope="module")
def room():
    """With its floor at -1.3."""
    case, floor = next(cases(1, seed=5)), np.mgrid[-2:2:0.04, -2:2:0.04, 0:1].reshape(3, -1).T
    return case, np.vstack([case.points, floor]) - (0, 0, 1.3)


def test_a_scan_is_listed_and_drawn(handrail, room, tmp_path):
    np.savez(scan := tmp_path / "room.npz", xyz=room[1])
    done = handrail("objects", scan, "--json", "-o", tmp_path / "room.png")
    sure = [one for one in map(json.loads, done.out.splitlines()) if one["sure"]]
    assert len(sure) >= 4
    for one in sure:
        spot = np.array([one["x_m"], one["y_m"]])
        assert any(true.kind == one["kind"] and true.gap_m(spot) == 0 for true in room[0].objects)
    assert cv2.imread(str(tmp_path / "room.png")).std() > 10
    assert handrail("objects", scan).out.startswith(f"floor 1, at -1.30 m: {len(sure)} sure of ")


def test_a_scan_with_y_up_is_stood_upright(room, tmp_path):
    import trimesh

    trimesh.PointCloud(room[1][:, [1, 2, 0]]).export(tmp_path / "room.ply")
    assert floors_in(tmp_path / "room.ply")[0][1] == pytest.approx(-1.3, abs=0.01)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"points": np.zeros((9, 3))}, "has no points"),
        ({"xyz": np.full((9, 3), np.nan)}, "has no points"),
        ({"xyz": np.array([{}])}, "has no points"),
        ({"xyz": np.eye(3) * 9000}, "give it in metres"),
        ({"xyz": np.eye(3)}, "--floor"),
    ],
)
def test_a_mistake_gets_one_line(handrail, tmp_path, arrays, cause):
    np.savez(scan := tmp_path / "room.npz", **arrays)
    done = handrail("objects", scan)
    assert (done.status, done.err.count("\n"), cause in done.err) == (2, 1, True)


@given(st.integers(0, 10**4), st.integers(1, 255))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, at, flip):
    np.savez_compressed(path := tmp_path_factory.getbasetemp() / "damaged.npz", xyz=np.eye(3))
    data = bytearray(path.read_bytes())
    data[at % len(data)] ^= flip
    path.write_bytes(data)
    with pytest.raises(InputError):  # whole, it has no floor
        floors_in(path)


def test_the_real_lounge_has_its_sofa_a_table_and_chairs(handrail, real_data):
    found = map(json.loads, handrail("objects", real_data / "vision/lounge/map", "--json").out.splitlines())
    kinds = [one["kind"] for one in found if one["sure"]]
    assert (kinds.count("sofa"), "table" in kinds, "bed" in kinds) == (1, True, False)
    assert kinds.count("chair") >= 2


@pytest.mark.parametrize("kind", [kind for kind in MAKERS if kind])
def test_some_designs_of_every_kind_are_kept_out_of_training(kind):
    pieces = [Piece(np.random.default_rng(seed)) for seed in range(150)]
    for piece in pieces:
        MAKERS[kind](piece)
    assert 0.05 < np.mean([piece.kept_out for piece in pieces]) < 0.4


def test_each_cell_of_a_lesson_votes_for_a_centre_within_reach():
    lesson = next(lessons(0))
    votes = lesson.votes[lesson.kinds < len(MAKERS) - 1]
    half_diagonal_m = np.exp(votes[:, 2]) * np.sqrt(np.cosh(2 * np.hypot(*votes[:, 4:6].T)) / 2)
    assert len(votes) > 300
    assert np.mean(np.hypot(*votes[:, :2].T) < half_diagonal_m + 0.25) > 0.98
