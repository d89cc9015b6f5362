import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.fusion.fusion import Fusion
from device.fusion.placing import Placing
from device.geometry import BODY_FROM_OPTICAL, about_z, rigid, separation
from device.locate.messages import Fix, FixResult, Guess
from device.odometry.motion import Motion
from firmware_bridge.camera import ColourImage, Intrinsics
from firmware_bridge.readings import CameraFrame

HERE, TWIN = rigid(about_z(1.0), (5, 7, 0)), rigid(about_z(1.0), (17, 7, 0))
COLOUR = ColourImage(Intrinsics(4, 3, 1, 1, 2, 1), b"")
FRAME_NS = 300_000_000


class Wearer:
    """Walks along odom's x. Each fix comes back one frame late."""

    walls = (-2, 2)  # the cubes across the corridor that hold its marks

    def __init__(self, floors=(), landings=()):
        self.fusion, self.requests, self.beliefs, self._result = Fusion(floors, landings), [], [], None
        self.motion = Motion(0, rigid(BODY_FROM_OPTICAL, (0, 0, 1.4)), 0.0, 0.0, 0.0, 0.0)

    def go(self, seconds, *fitting, speed=0.0, verified=True, evidence=(30, 30), proposed=(), drift=0.003, unique=99):
        """`fitting` are the values of site_from_odom that the views fit. Gives the beliefs on the way."""
        first = len(self.beliefs)
        for _ in range(round(seconds * 1e9 / FRAME_NS)):
            step, last = speed * FRAME_NS / 1e9, self.motion
            self.motion = now = replace(
                last,
                t_ns=last.t_ns + FRAME_NS,
                odom_from_camera=rigid(np.eye(3), (step, 0, 0)) @ last.odom_from_camera,
                drift_m2=last.drift_m2 + drift * step,
                drift_rad2=last.drift_rad2 + 1e-5 * step,
            )
            if self._result:
                self.fusion.add(self._result)
            self._result = None
            if request := self.fusion.request(CameraFrame(now.t_ns, COLOUR, None), now):
                self.requests.append(request)
                poses = [place @ now.odom_from_camera for place in fitting]
                # Half of what a lone place shows is its own, and each metre shows something else.
                each = min(evidence[0] / 2, unique) / len(self.walls)
                seen = {(round(now.position[0]), wall, 0): each for wall in self.walls} if len(poses) == 1 else {}
                marks = seen if request.search else {}
                fixes = [
                    Fix(pose, 0.03, 0.005, 60, verified, worth, marks)
                    for pose, worth in zip(poses, evidence, strict=False)
                ]
                found = tuple(fix for fix in fixes if request.search or _is_predicted(fix, request))
                guesses = tuple(Guess(place @ now.odom_from_camera, 2.0, 0.5) for place in proposed)
                self._result = FixResult(now.t_ns, found, guesses)
            self.beliefs.append(self.fusion.belief(now))
        return self.beliefs[first:]


def _is_predicted(fix, request):
    return any(separation(fix.site_from_camera, guess.site_from_camera)[0] < 1 for guess in request.predicted)


def sure_of(belief, place):
    return bool(belief and belief.sure) and separation(belief.site_from_odom, place)[0] < 0.1


def ever_sure(beliefs):
    return any(belief and belief.sure for belief in beliefs)


@pytest.fixture
def wearer():
    return Wearer()


@pytest.fixture
def found(wearer):
    assert sure_of(wearer.go(6, HERE, speed=1)[-1], HERE)
    wearer.requests.clear()
    return wearer


@given(st.floats(-9, 9), st.floats(-50, 50), st.floats(-9, 9), st.floats(-50, 50))
def test_one_pose_places_odom_and_motion_only_widens_it(yaw, x, facing, walked):
    site_from_odom = rigid(about_z(yaw), (x, 2, 3))
    start = Motion(0, rigid(about_z(facing) @ BODY_FROM_OPTICAL, (1, walked, 1)), 0, 0, 0, 0)
    placing = Placing.seen(start, site_from_odom @ start.odom_from_camera, 0.1, 0.01)
    later = placing.carried_to(Motion(1, rigid(BODY_FROM_OPTICAL, (walked, 0, 1)), 0, 0, 0.01, 1e-4))
    assert later.site_from_odom == pytest.approx(site_from_odom, abs=1e-9)
    assert later.sigma_m > placing.sigma_m
    assert np.linalg.eigvalsh(later.covariance).min() > 0


def test_one_fix_is_never_sure_but_two_good_ones_are(wearer):
    nothing, once, twice = wearer.go(0.9, HERE)
    assert nothing is None
    assert not once.sure
    assert sure_of(twice, HERE)


def test_a_weak_match_needs_new_views_however_often_it_is_repeated(wearer):
    assert not ever_sure(wearer.go(60, HERE, evidence=[8]))
    assert sure_of(wearer.go(6, HERE, evidence=[8], speed=1)[-1], HERE)


def test_one_door_that_fills_the_view_needs_more_marks_than_a_corridor(wearer):
    wearer.walls = (2,)
    assert not ever_sure(wearer.go(20, TWIN))
    assert sure_of(wearer.go(3, TWIN, evidence=[44])[-1], TWIN)


def test_a_strong_match_with_nothing_of_its_own_proves_nothing(wearer):
    assert not ever_sure(wearer.go(20, TWIN, evidence=[45], unique=0, speed=1))


def test_one_thing_seen_from_many_angles_counts_once(wearer):
    for _ in range(9):
        turned = wearer.motion.odom_from_camera @ rigid(BODY_FROM_OPTICAL.T @ about_z(0.5) @ BODY_FROM_OPTICAL)
        wearer.motion = replace(wearer.motion, odom_from_camera=turned)
        assert not ever_sure(wearer.go(0.9, TWIN, unique=8))


def test_look_alike_places_stay_rivals_until_a_view_tells_them_apart(wearer):
    beliefs = wearer.go(20, TWIN, HERE, evidence=(40, 25)) + wearer.go(10, TWIN, HERE, speed=1)
    assert not ever_sure(beliefs)
    assert all(request.search for request in wearer.requests)
    assert len(wearer.requests[-1].predicted) == 2
    assert sure_of(wearer.go(4, HERE, speed=1)[-1], HERE)


def test_a_rival_that_only_flickers_into_view_still_counts(wearer):
    assert not ever_sure([belief for _ in range(9) for belief in wearer.go(0.3, TWIN, HERE) + wearer.go(0.6, TWIN)])


def test_passing_a_look_alike_does_not_shake_a_known_position(found):
    beliefs = found.go(2, speed=1) + found.go(15, TWIN, HERE, speed=1) + found.go(4, TWIN, evidence=[5], speed=1)
    assert all(sure_of(belief, HERE) for belief in beliefs)


def test_without_depth_several_fixes_must_agree_with_the_walk(wearer):
    assert not ever_sure(wearer.go(20, HERE, verified=False))
    assert sure_of(wearer.go(4, HERE, verified=False, speed=1)[-1], HERE)


def test_fixes_that_do_not_move_with_the_wearer_are_never_sure(wearer):
    stuck = [rigid(np.eye(3), (0, -0.9 * step, 0)) @ HERE for step in range(20)]
    assert not ever_sure([wearer.go(0.3, place, verified=False, speed=3)[0] for place in stuck])


def test_the_regressor_alone_gives_a_wide_guess_and_no_more(wearer):
    beliefs = wearer.go(30, proposed=[HERE], speed=1)
    assert not ever_sure(beliefs)
    assert min(belief.sigma_m for belief in beliefs[1:]) >= 2


def test_it_stays_sure_down_a_blank_corridor_until_the_drift_is_too_wide(found):
    beliefs = found.go(20, speed=1, proposed=[TWIN])
    assert all(sure_of(belief, HERE) for belief in beliefs)
    assert beliefs[-1].sigma_m > 3 * beliefs[0].sigma_m
    assert 0.2 < np.mean([request.search for request in found.requests]) < 0.5
    assert not found.go(40, speed=1)[-1].sure
    assert sure_of(found.go(3, HERE, speed=1)[-1], HERE)


def test_once_lost_a_single_fix_nearby_is_not_believed(found):
    found.go(10, speed=1, drift=1.0)
    assert not ever_sure(found.go(0.9, rigid(np.eye(3), (3, 0, 0)) @ HERE) + found.go(5))


def test_a_small_slip_of_odometry_is_taken_up(found):
    slipped = rigid(np.eye(3), (0.35, 0, 0)) @ HERE
    beliefs = found.go(6, slipped, speed=1)
    assert all(belief.sure for belief in beliefs)
    assert sure_of(beliefs[-1], slipped)


@pytest.mark.parametrize("speed", [0, 1])
def test_being_moved_is_noticed_and_recovered_from(found, speed):
    beliefs = found.go(9, TWIN, speed=speed)
    assert not any(sure_of(belief, HERE) for belief in beliefs[math.ceil(4e9 / FRAME_NS) :])
    assert sure_of(beliefs[-1], TWIN)


def test_after_a_cut_in_the_view_the_position_must_be_confirmed_again(found):
    found.motion = replace(found.motion, cuts=1)
    assert not found.go(1.2)[-1].sure
    assert sure_of(found.go(1.2, HERE)[-1], HERE)


def test_fixes_are_asked_for_less_when_sure_and_least_when_still(found):
    found.go(18, HERE, speed=1)
    walking = len(found.requests)
    found.go(18, HERE)
    assert 15 <= walking <= 21
    assert len(found.requests) - walking < 11
    assert not any(request.search for request in found.requests)
    assert found.requests[-1].up_in_camera == pytest.approx([0, -1, 0])


def test_an_answer_to_no_request_is_ignored(wearer):
    wearer.fusion.add(FixResult(5, (Fix(HERE, 0.03, 0.005, 99, True),)))
    assert wearer.fusion.belief(wearer.motion) is None


def test_a_twin_that_looks_better_from_one_spot_does_not_win_without_another_view(wearer):
    wearer.go(1, TWIN, evidence=(8,), speed=0.7)
    wearer.go(0.6, TWIN, HERE, evidence=(17, 10), speed=0.7)
    assert not ever_sure(wearer.go(1.2, TWIN, HERE, evidence=(17, 10)) + wearer.go(6, TWIN, evidence=(20,)))
    assert sure_of(wearer.go(6, HERE, speed=0.7)[-1], HERE)
