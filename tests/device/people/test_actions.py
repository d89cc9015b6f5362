import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.geometry import about_z
from device.people.actions import likeliest_action
from device.people.features import features_of
from device.people.skeleton import ACTIONS, FEET, KNEES, OF_THE_HEAD
from workbench.people.figure import Build
from workbench.people.observer import record
from workbench.people.performance import perform

T_S = np.arange(25) / 10


def performed(action, seed, t_s=T_S):
    rng = np.random.default_rng(seed)
    return perform(action, t_s, Build.drawn(rng), rng)


@pytest.mark.parametrize("action", ACTIONS)
def test_each_action_is_recognised_in_people_it_was_not_trained_on(action):
    rng = np.random.default_rng([7, ACTIONS.index(action)])
    right = [likeliest_action(*record(action, rng))[0] == action for _ in range(50)]
    assert np.mean(right) >= (0.5 if action in OF_THE_HEAD else 0.75)


@given(st.sampled_from(ACTIONS), st.floats(-3.2, 3.2), st.floats(0.5, 1000), st.floats(-100, 100))
def test_features_ignore_place_heading_size_and_clock(action, yaw_rad, scale, shift):
    joints = performed(action, 1)
    moved = features_of(T_S * 1.01 + shift, scale * joints @ about_z(yaw_rad) + shift, False)
    assert np.allclose(moved, features_of(T_S * 1.01, joints, False), atol=1e-3)


def test_a_camera_on_the_move_does_not_set_a_standing_person_walking():
    approach = np.outer(T_S, (1.0, 0.2, 0))[:, None]
    answers = [likeliest_action(T_S, performed("standing", seed) + approach, False)[0] for seed in range(20)]
    assert answers.count("standing") >= 17


def test_walking_is_told_without_legs_when_the_camera_is_known_to_be_still():
    runs = [performed("walking", seed) for seed in range(20)]
    for joints in runs:
        joints[:, KNEES + FEET] = np.nan
    assert [likeliest_action(T_S, joints, True)[0] for joints in runs].count("walking") >= 17


def test_a_long_run_is_judged_in_parts():
    t_s = np.arange(600) / 10
    assert likeliest_action(t_s, performed("sitting", 0, t_s), False)[0] == "sitting"
