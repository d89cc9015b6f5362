import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.people.skeleton import ACTIONS, ELBOWS, HANDS, HEAD, SHOULDERS, TRUNK
from workbench.people.figure import Build
from workbench.people.observer import record
from workbench.people.performance import perform

T_S = np.arange(20) / 8


@given(st.sampled_from([action for action in ACTIONS if action != "falling"]), st.integers(0, 10_000))
def test_arms_keep_their_length(action, seed):
    rng = np.random.default_rng(seed)
    joints = perform(action, T_S, build := Build.drawn(rng), rng)
    for start, end, length_m in ((SHOULDERS, ELBOWS, build.upper_arm_m), (ELBOWS, HANDS, build.forearm_m)):
        assert np.linalg.norm(joints[:, start] - joints[:, end], axis=2) == pytest.approx(build.size * length_m, 1e-3)


@given(st.integers(0, 10_000))
def test_a_fall_ends_near_the_floor_and_not_under_it(seed):
    rng = np.random.default_rng(seed)
    joints = perform("falling", T_S, Build.drawn(rng), rng)
    assert joints[-1, HEAD, 2] < 0.65 * joints[0, HEAD, 2]
    assert joints[..., 2].min() > 0


@given(st.sampled_from(ACTIONS), st.integers(0, 10_000))
def test_a_recording_runs_forward_and_always_has_a_trunk(action, seed):
    t_s, joints, _ = record(action, np.random.default_rng(seed))
    assert (np.diff(t_s) > 0).all()
    assert np.isfinite(joints[:, TRUNK]).all()
