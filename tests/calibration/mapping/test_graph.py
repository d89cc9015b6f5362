import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from calibration.mapping.graph import Footings, Link, Plumbs, solve
from device.geometry import BODY_FROM_OPTICAL, about_z, invert, rigid

COUNT = 40
NONE = np.zeros(0, np.intp)
NO_PLUMBS, NO_FOOTINGS = Plumbs(NONE, np.zeros((0, 3)), np.zeros(0)), Footings(NONE, np.zeros((0, 3)), NONE)
WEIGHTS = np.diag(np.repeat([1 / 0.02, 1 / 0.005], 3))
FIRST_FIXED = np.arange(COUNT) == 0
RING = np.array(
    [
        rigid(about_z(angle) @ BODY_FROM_OPTICAL, (8 * np.sin(angle), -8 * np.cos(angle), 1.4))
        for angle in np.linspace(0, 2 * np.pi, COUNT, endpoint=False)
    ]
)


def link(first, second, bias=(0, 0, 0)):
    error = rigid(Rotation.from_rotvec(bias).as_matrix())
    return Link(first, second, invert(RING[first]) @ RING[second] @ error, WEIGHTS)


def drifted(bias):
    links, poses = [link(still - 1, still, bias) for still in range(1, COUNT)], [RING[0]]
    for one in links:
        poses.append(poses[-1] @ one.first_from_second)
    return np.array(poses), links


def worst_m(poses):
    return np.linalg.norm(poses[:, :3, 3] - RING[:, :3, 3], axis=1).max()


@settings(max_examples=10)
@given(st.floats(0.003, 0.008), st.sampled_from([-1, 1]))
def test_a_closed_loop_spreads_a_steady_veer(veer_rad, side):
    poses, links = drifted((0, side * veer_rad, 0))
    solved = solve(poses, [*links, link(0, COUNT - 1)], NO_PLUMBS, NO_FOOTINGS, FIRST_FIXED, fresh=1)
    assert worst_m(solved) < worst_m(poses) / 10
    assert np.array_equal(solved[0], RING[0])


def test_one_false_link_among_true_ones_bends_nothing():
    _, links = drifted((0, 0, 0))
    false = Link(5, 25, np.eye(4), WEIGHTS)
    assert worst_m(solve(RING, [*links, link(0, COUNT - 1), false], NO_PLUMBS, NO_FOOTINGS, FIRST_FIXED)) < 0.03


def test_gravity_and_the_floor_keep_a_pitching_walk_level():
    poses, links = drifted((0.004, 0, 0))
    every = np.arange(COUNT)
    plumbs = Plumbs(every, RING[:, 2, :3], np.full(COUNT, 0.02))
    footings = Footings(every, np.tile([0, 1.4, 2.0], (COUNT, 1)), np.zeros(COUNT, np.intp))
    assert np.ptp(poses[:, 2, 3]) > 0.3
    assert np.ptp(solve(poses, links, plumbs, footings, FIRST_FIXED)[:, 2, 3]) < 0.04
