import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.people.course import Course, error_of
from device.people.meeting import MOVING_M_S, TOUCHING_M, meeting_in_s, oncoming

HERE, WALKING = np.zeros(3), np.array([1.0, 0.0])


def course(*state):
    return Course(np.array(state, float), np.eye(4))


def test_a_walker_is_foreseen_through_noise():
    rng, error, velocity = np.random.default_rng(0), error_of(np.array([4.0, 0, 0]), True), np.array([-1.2, 0.4])
    misses_m = []
    for _ in range(30):
        followed = Course.starting(np.zeros(2), error)
        for step in range(1, 8):
            seen = 0.3 * step * velocity + rng.multivariate_normal((0, 0), error)
            followed = followed.after(0.3).seen_at(seen, error)
        misses_m.append(math.dist(followed.after(1).position, 3.1 * velocity))
    assert np.mean(misses_m) < 0.3


@pytest.mark.parametrize(
    ("state", "in_s"),
    [
        ((4, 0, -1, 0), (4 - TOUCHING_M) / 2),  # head on
        ((3, 3, 0, -1), 3 - TOUCHING_M / math.sqrt(2)),  # crossing
        ((4, 1, -1, 0), math.inf),  # passing by
        ((2, 0, 1.3, 0), math.inf),  # drawing away
        ((2, 0, 0, 0), math.inf),  # an obstacle
        ((-2, 0, 2, 0), math.inf),  # overtaking
    ],
)
def test_only_a_collision_course_is_a_meeting(state, in_s):
    assert meeting_in_s(course(*state), HERE, WALKING) == pytest.approx(in_s)


@given(st.floats(0.7, 6), st.floats(-4, 4), st.floats(-2, 2), st.floats(-2, 2))
def test_at_the_meeting_they_are_just_touching_and_not_before(x, y, vx, vy):
    in_s, times_s = meeting_in_s(course(x, y, vx, vy), HERE, WALKING), np.linspace(0, 20, 400)
    apart_m = np.hypot(x + (vx - 1) * times_s, y + vy * times_s)
    if math.hypot(vx, vy) >= MOVING_M_S:
        assert (apart_m[times_s < in_s] > TOUCHING_M - 1e-6).all()
    if in_s < 20:
        assert math.hypot(x + (vx - 1) * in_s, y + vy * in_s) == pytest.approx(TOUCHING_M)


@pytest.mark.parametrize("heading_rad", [0, 2, -1])
def test_someone_oncoming_is_timed_and_sided_and_anyone_else_is_not(heading_rad):
    def meets(position, velocity):
        position, velocity = np.array([position, velocity]) * np.exp(1j * heading_rad)
        course = Course(np.array([position.real, position.imag, velocity.real, velocity.imag]), np.eye(4))
        return oncoming(course, np.zeros(2), heading_rad, 1.0)

    assert meets(5.65 + 0.4j, -1) == pytest.approx((2.5, 0.4))
    assert {meets(*one)[0] for one in [(5 + 1.2j, -1), (5, 0), (3, 0.5), (-2, -1), (3 + 3j, -1j)]} == {np.inf}
