from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from calibration.imports.pins import Distance, Pin, Pinning, PlanEntry
from calibration.imports.plan import Plan
from calibration.site_build.geometry import poses_of
from calibration.site_build.piece import Piece, colour_shot
from calibration.site_build.placing import place
from calibration.site_build.standing import Standing
from calibration.site_build.trodden import tread_of, trodden_floor
from device.geometry import rigid
from device.grid import Cell
from tests.filmed_room import LENS
from tests.papered_rooms import pose

PATH = np.concatenate([np.arange(0, 30, 0.5), 30 + 1j * np.arange(0, 20, 0.5)]) + 2 - 25j
PINNED = (0, 20, 40, 60, 75, 88, 99)
NOTHING = np.empty((0, 3))


def standing(path=PATH, heights_m=0.0, seed=0, name="a.mp4"):
    """In a frame of its own, at 4 m a unit. Frame n is at n seconds."""
    turn, poses = Rotation.random(rng=seed).as_matrix(), np.array([pose(p.real, p.imag, 0) for p in path])
    poses[:, 2, 3] += heights_m
    poses[:, :3, 3] /= 4
    shots = [colour_shot(n * 10**9, LENS, Path("x"), rigid(turn) @ one) for n, one in enumerate(poses)]
    names = [f"{name}@{n}.000" for n in range(len(path))]
    return Standing(Piece(f"{name} from start", names, shots, imported=False), turn.T, 1.4 / 4)


def pins(frames=PINNED, path=PATH, plan="plan.png", film="a.mp4"):
    return tuple(Pin(f"{film}@{n}", plan, 20 * path[n].real, -20 * path[n].imag) for n in frames)


def placed(piece, pinned, scale=0.05, distances=()):
    return place([piece], Pinning((PlanEntry("plan.png"),), pinned, distances), [scale])


def errors_m(part, path=PATH):
    return np.abs(poses_of(part.shots)[:, :3, 3] @ (1, 1j, 0) - path[part.frames])


@given(st.integers(0, 1000), st.floats(-3, 3))
def test_pins_place_a_piece_whatever_its_frame(seed, turn):
    placing = placed(standing(PATH * np.exp(1j * turn) + 9, seed=seed), pins())
    assert (placing.scaled, placing.problems) == (True, [])
    assert errors_m(placing.placed[0]).max() < 0.001
    assert poses_of(placing.placed[0].shots)[:, 2, 3] == pytest.approx(1.4)


def test_drift_is_taken_out():
    drifted = np.cumsum(np.diff(PATH, prepend=0) * np.exp(np.linspace(0, 0.15 + 0.15j, 100)))
    (part,) = placed(standing(drifted, np.linspace(0, 1, 100)), pins()).placed
    assert errors_m(part).max() < 0.2
    assert np.ptp(poses_of(part.shots)[:, 2, 3]) < 0.3


def test_one_wrong_pin_is_named_and_ignored():
    placing = placed(standing(), (*pins(), Pin("0:50", "plan.png", 540, 400)))
    assert errors_m(placing.placed[0]).max() < 0.001
    assert ["the pin of 0:50 fits no other" in problem for problem in placing.problems] == [True]


@pytest.mark.parametrize(
    ("pinned", "scale", "cause"),
    [
        (pins(path=PATH.conj()), 0.05, "mirror image"),
        (pins(path=np.random.default_rng(1).permutation(PATH)), 0.05, "is not placed"),
        (pins(PINNED[:4]), 0.05, "has 4 pins"),
        (pins(range(5)), 0.05, "spread them out"),
        (pins(), None, "plan.png has no scale"),
        (pins(), 0.5, "14.0 m above the floor"),
        (pins(film="b.mp4"), 0.05, "b.mp4@20"),
    ],
)
def test_doubtful_pins_give_no_scale(pinned, scale, cause):
    placing = placed(standing(), pinned, scale)
    assert not placing.scaled
    assert cause in placing.problems[0]


def test_a_distance_gives_the_scale_of_the_piece_and_of_its_plan():
    measured = (Distance("0", "1:00", 30.0),)
    assert placed(standing(), pins(), None, measured).plan_scales == [pytest.approx(0.05)]
    alone = placed(standing(), (), None, measured)
    assert alone.scaled
    assert np.ptp(poses_of(alone.placed[0].shots)[:, 0, 3]) == pytest.approx(30)
    assert not placed(standing(), (), None, (*measured, Distance("0", "20", 13.0))).scaled


def test_each_floor_of_a_walk_goes_on_its_own_plan_and_an_unpinned_piece_is_reported():
    upstairs = standing(heights_m=np.clip(np.arange(100) - 45, 0, 11) * 0.3)
    pinned = pins((0, 10, 20, 30, 40), plan="1.png") + pins((60, 70, 80, 90, 99), plan="2.png")
    plans = PlanEntry("1.png"), PlanEntry("2.png")
    placing = place([upstairs, standing(name="b.mp4")], Pinning(plans, pinned), [0.05, 0.05])
    assert [np.median(poses_of(part.shots)[:, 2, 3]).round(1) for part in placing.placed] == [1.4, 5.4]
    assert placing.problems == ["b.mp4 from start: 100 frames are not placed; pin 5 to 10 on each floor."]


def corridor(drop_m=0.0, seen=NOTHING, plan=None):
    x = np.arange(1, 12, 0.25)
    poses = np.array([pose(each, -3, 0) for each in x])
    poses[:, 2, 3] -= np.clip(0.6 * (x - 8.3), 0, drop_m)  # the feet reach the edge, at x = 8, after the phone
    grid = trodden_floor(0.0, [tread_of(poses, ["a.jpg"] * len(x), 1.4)], seen, NOTHING, plan)
    return lambda x, y: Cell(grid.sample(grid.cells, (x, y)))


def test_only_the_way_walked_is_free_and_it_ends_before_stairs():
    cell = corridor(drop_m=2.0)
    assert [cell(4, -3.3), cell(4, -3.6), cell(6, -3)] == [Cell.FREE, Cell.UNKNOWN, Cell.FREE]
    assert Cell.FREE not in [cell(x, -3) for x in np.arange(7.7, 13, 0.05)]


def test_a_plan_widens_the_way_up_to_its_lines_and_not_over_lower_ground():
    picture = np.full((300, 700), 230, np.uint8)
    picture[115], picture[115:250, 250] = 120, 0  # a wall at y = -2.3, and a shut door at x = 5
    well = np.mgrid[8:9:0.05, -5:-3.8:0.05, -0.5:-0.4].reshape(3, -1).T
    cell = corridor(seen=well, plan=Plan(picture, 0.02))
    assert [cell(3, y) for y in (-2.1, -2.5, -3.9, -4.3)] == [Cell.UNKNOWN, Cell.FREE, Cell.FREE, Cell.UNKNOWN]
    assert Cell.OBSTACLE in (cell(3, -2.28), cell(3, -2.33))
    assert [cell(5.01, -3), cell(8.5, -3.7)] == [Cell.FREE, Cell.UNKNOWN]
