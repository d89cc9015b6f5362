import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from device.geometry import about_z, apply, rigid, wrap_angle
from device.objects.detector import TILE_M, detect
from device.objects.kinds import KINDS, Object, moved
from device.objects.lattice import levels_over
from device.objects.network import Trained
from device.objects.votes import CENTRE, KIND, OUTPUTS, QUALITY, TAKEN, elected, vote_for
from workbench.objects.scoring import average_precisions, cases, matches, overlap

lengths, angles = st.floats(0.3, 2.5), st.floats(-math.pi, math.pi)
WAYS = np.mgrid[-1:2, -1:2, -1:2].reshape(3, -1).T


@pytest.fixture(scope="module")
def rooms():
    return [(case, detect(case.points)) for case in cases(12, seed=5)]


@given(arrays(np.int32, (40, 3), elements=st.integers(-6, 6)), st.integers(-(10**5), 10**5))
def test_the_hash_gives_every_cell_its_parent_and_its_neighbours(voxels, far):
    below = voxels + np.int32([far, -far, 0])
    for level in levels_over(below):
        assert (2 * level.cells[level.slots >> 3] + (level.slots[:, None] >> [2, 1, 0] & 1) == below).all()
        numbers = {tuple(cell): n for n, cell in enumerate(level.cells.tolist(), 1)}
        assert len(numbers) == len(level.cells)
        assert level.neighbours.tolist() == [[numbers.get(tuple(c + way), 0) for way in WAYS] for c in level.cells]
        below = level.cells


def test_a_sparse_convolution_is_the_dense_one_at_the_occupied_cells():
    from scipy.ndimage import correlate

    rng = np.random.default_rng(0)
    level = levels_over(rng.integers(0, 16, (300, 3)))[0]
    features, weights = rng.normal(size=(len(level.cells), 1)).astype("f4"), rng.normal(size=(27, 1)).astype("f2")
    dense = np.zeros((8, 8, 8))
    dense[*level.cells.T] = features[:, 0]
    sparse = Trained({"it": weights, "it_bias": np.float16([2])}).convolved("it", features, level.neighbours, 1)
    expected = correlate(dense, weights.reshape(3, 3, 3).astype(float), mode="constant")[*level.cells.T] + 2
    np.testing.assert_allclose(sparse[:, 0], expected, atol=1e-4)


@given(st.sampled_from(KINDS), lengths, lengths, lengths, angles, st.booleans())
def test_cells_that_vote_for_a_box_elect_it(kind, width_m, depth_m, height_m, facing_rad, has_front):
    box = Object(kind, 3.0, -7.0, width_m, depth_m, height_m, facing_rad, front_known=has_front)
    voters = box.position + np.random.default_rng(0).uniform(-0.3, 0.3, (30, 2))
    votes = np.zeros((len(voters), OUTPUTS))
    votes[:, : TAKEN + 1], votes[:, QUALITY], votes[:, KIND.start + KINDS.index(kind)] = vote_for(box), 9, 9
    votes[:, CENTRE] -= voters
    (found,) = elected(voters, votes)
    assert (found.kind, found.front_known) == (kind, has_front)
    assert overlap(found, box) > 0.999
    assert not has_front or abs(wrap_angle(found.facing_rad - facing_rad)) < 1e-6


@given(lengths, lengths, angles, st.floats(0, 1.5), st.integers(0, 3))
def test_a_box_that_slides_along_itself_shares_what_is_left(width_m, depth_m, facing_rad, share, quarters):
    box = Object("bin", -984.1, 15.4, width_m, depth_m, 1, facing_rad)
    x_m, y_m = box.position + share * depth_m * about_z(facing_rad)[:2, 0]
    sides = (depth_m, width_m) if quarters % 2 else (width_m, depth_m)
    slid = Object("bin", x_m, y_m, *sides, 1, facing_rad + quarters * math.pi / 2)
    assert box.shared_m2(slid) == pytest.approx(max(0, 1 - share) * width_m * depth_m, abs=1e-6)


def test_furniture_of_designs_that_training_never_saw_is_found(rooms):
    assert np.mean(list(average_precisions(rooms, 0.25).values())) > 0.8
    sure = [true for case, found in rooms for one, true in matches(case, found, 0.25) if one.sure]
    assert len(sure) > 80
    assert np.mean([true is not None for true in sure]) > 0.93


def test_a_chair_has_its_seat_and_its_front(rooms):
    pairs = [pair for case, found in rooms for pair in matches(case, found, 0.25) if pair[1]]
    chairs = [(one, true) for one, true in pairs if one.kind == "chair" and one.sure and one.front_known]
    assert len(chairs) > 20
    assert np.mean([abs(one.seat_m - true.seat_m) for one, true in chairs]) < 0.04
    assert np.mean([math.cos(one.facing_rad - true.facing_rad) > 0.7 for one, true in chairs]) > 0.9


def test_a_room_is_the_same_turned_and_across_the_edge_of_a_tile(rooms):
    case, found = max(rooms, key=lambda room: len(room[1]))
    pose = rigid(about_z(math.pi / 2), (TILE_M - 1000, TILE_M, 0))
    again = detect(np.vstack([apply(pose, case.points), (-1000, 0, 1)]))
    clear = [moved(one, pose) for one in found if one.score > 0.7]
    assert len(clear) > 3
    assert all(sum(other.kind == one.kind and overlap(one, other) > 0.4 for other in again) == 1 for one in clear)


def test_bare_walls_and_nothing_at_all_hold_no_object():
    wall = np.mgrid[0:6:0.04, 0:1, 0:2.6:0.04].reshape(3, -1).T
    assert not any(one.sure for one in detect(np.vstack([wall, wall + (0, 2, 0)])))  # noqa: RUF005
    assert detect(np.empty((0, 3))) == detect(wall * (1, 1, 0)) == []


def test_the_score_counts_misses_repeats_and_wrong_kinds(rooms):
    chair, other = Object("chair", 0, 0, 1, 1, 1, 0), Object("chair", 5, 0, 1, 1, 1, 0)
    case = replace(rooms[0][0], objects=[chair, other], is_seen=[True, True])
    assert overlap(chair, replace(chair, x_m=0.5)) == pytest.approx(1 / 3)
    found = [chair, replace(chair, score=0.9), replace(other, kind="bin", score=0.8), replace(other, score=0.7)]
    assert average_precisions([(case, found)], 0.5) == {"chair": pytest.approx((1 + 2 / 3) / 2)}
    assert average_precisions([(case, [chair])], 0.5) == {"chair": 0.5}
