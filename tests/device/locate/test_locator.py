from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.visual.build import build_visual_map
from device.fusion.rivals import ENOUGH_MARKS
from device.geometry import about_z, rigid, separation
from device.locate.locator import Locator
from device.locate.messages import FixRequest, Guess
from firmware_bridge.errors import InputError
from firmware_bridge.readings import CameraFrame
from tests.papered_rooms import OTHER_LENS, frame, paper, pose, render, survey

TRUTH = pose(3.0, 2.0, 0.9)


@pytest.fixture(scope="module")
def locator(visual):
    return Locator(visual)


@pytest.fixture
def seen(faces):
    return render(faces, TRUTH, OTHER_LENS)


def fixes(locator, colour, depth, **request):
    return locator.locate(FixRequest(frame(colour, depth, OTHER_LENS), **request)).fixes


def assert_honest(fix, truth=TRUTH):
    metres, radians = separation(fix.site_from_camera, truth)
    assert metres < 2 * fix.sigma_m < 0.2
    assert radians < 2 * fix.sigma_rad < 0.08


@pytest.mark.parametrize("roll", [0.0, 0.6, -1.5, 3.1])
def test_another_camera_is_found_at_any_roll_without_gravity(locator, faces, roll):
    truth = pose(3.0, 2.0, 0.9, roll)
    (fix,) = fixes(locator, *render(faces, truth, OTHER_LENS))
    assert_honest(fix, truth)
    assert fix.depth_verified


def test_colour_alone_gives_a_fix_that_is_not_depth_verified(locator, seen):
    (fix,) = fixes(locator, seen[0], None)
    assert_honest(fix)
    assert not fix.depth_verified


def test_dim_uneven_light_and_blur(locator, seen):
    colour, depth = seen
    lamps = np.linspace(0.2, 0.5, colour.shape[1])[:, None] * (0.7, 0.9, 1.0)
    (fix,) = fixes(locator, cv2.blur(colour, (6, 2)) * lamps, depth)
    assert_honest(fix)


def test_something_new_may_hide_a_third_of_the_view(locator, seen):
    colour, depth = seen
    colour[:, 140:280], depth[:, 140:280] = paper(5)[:240, :140], 0.9
    (fix,) = fixes(locator, colour, depth)
    assert_honest(fix)


def test_a_thing_that_fits_among_others_that_do_not_has_no_marks(locator, seen):
    colour, depth = seen
    assert sum(fixes(locator, colour, depth)[0].marks.values()) > ENOUGH_MARKS
    colour[:, :150], depth[:, :150] = paper(5)[:240, :150], 0.9
    assert not fixes(locator, colour, depth)[0].marks


def test_a_floor_with_another_picture_is_refuted_and_a_true_twin_is_not(shots, faces, seen, tmp_path):
    rehung = faces.copy()
    rehung[:, 1800:2400] = paper(3)[:, 1800:2400]  # one wall
    upstairs = survey(rehung, tmp_path)
    up = rigid(np.eye(3), (0, 0, 3))
    raised = [replace(shot, world_from_camera=up @ shot.world_from_camera) for shot in upstairs]
    locator = Locator(build_visual_map([*shots[:4], shots[9], *raised[:4], raised[9]]))
    (fix,) = fixes(locator, *seen)
    assert_honest(fix)
    twins = fixes(locator, *render(faces, pose(3.6, 2.0, -0.1), OTHER_LENS))
    assert [twin.marks for twin in twins] == [{}, {}]


def test_a_picture_of_the_room_is_not_the_room(locator, seen):
    assert fixes(locator, seen[0], np.full_like(seen[1], 1.0)) == ()


def test_seeing_through_the_surveyed_walls_gives_no_fix(locator, seen):
    colour, depth = seen
    depth[:, :260] += 2.0
    assert fixes(locator, colour, depth) == ()


@pytest.mark.parametrize("yaw", [0.0, 2.0, 4.0])
def test_another_room_of_the_same_shape_gives_no_fix_even_where_predicted(locator, yaw):
    here = pose(2.2, 2.5, yaw)
    assert fixes(locator, *render(paper(1), here, OTHER_LENS), predicted=(Guess(here, 0.1, 0.05),)) == ()


def test_a_pose_that_gravity_contradicts_is_refused(locator, seen):
    assert len(fixes(locator, *seen, up_in_camera=TRUTH[2, :3])) == 1
    assert fixes(locator, *seen, up_in_camera=cv2.Rodrigues(np.array([0.5, 0, 0]))[0] @ TRUTH[2, :3]) == ()


def test_tracking_corrects_the_prediction_and_does_not_search(locator, seen):
    off = rigid(about_z(0.08) @ TRUTH[:3, :3], TRUTH[:3, 3] + (0.3, -0.2, 0))
    result = locator.locate(FixRequest(frame(*seen, OTHER_LENS, 7), (Guess(off, 0.2, 0.05),), search=False))
    assert_honest(*result.fixes)
    assert (result.t_ns, result.proposals) == (7, ())
    assert fixes(locator, *seen, predicted=(Guess(pose(40, 0, 0), 0.2, 0.05),), search=False) == ()


def test_identical_rooms_are_all_reported_even_when_one_is_predicted(shots, seen):
    shifts = [rigid(np.eye(3), shift) for shift in ((0, 0, 0), (20, 0, 0), (0, 0, 3))]
    copies = [replace(s, world_from_camera=shift @ s.world_from_camera) for shift in shifts for s in shots[:4]]
    locator = Locator(build_visual_map(copies))
    found = fixes(locator, *seen, predicted=(Guess(TRUTH, 0.1, 0.05),))
    assert len(found) == 3
    for shift in shifts:
        assert min(separation(fix.site_from_camera, shift @ TRUTH)[0] for fix in found) < 0.1
    assert locator.sure_pose(frame(*seen, OTHER_LENS)) is None


def test_the_regressor_proposes_the_right_place_first(locator, seen):
    proposals = locator.locate(FixRequest(frame(*seen, OTHER_LENS))).proposals
    metres, radians = separation(proposals[0].site_from_camera, TRUTH)
    assert metres < 2 * proposals[0].sigma_m
    assert radians < 2 * proposals[0].sigma_rad
    assert len(proposals) > 1
    assert proposals[0].weight == max(guess.weight for guess in proposals)
    assert sum(guess.weight for guess in proposals) < 1


def test_the_answer_does_not_depend_on_what_was_asked_before(locator, visual, seen):
    (used,), (fresh,) = fixes(locator, *seen), fixes(Locator(visual), *seen)
    assert used.site_from_camera.tobytes() == fresh.site_from_camera.tobytes()


@pytest.mark.parametrize("noise", [0, 60])
def test_a_covered_lens_or_noise_gives_no_fix(locator, seen, noise):
    colour = np.random.default_rng(0).uniform(0, noise, seen[0].shape)
    assert fixes(locator, colour, seen[1], predicted=(Guess(TRUTH, 0.1, 0.05),)) == ()


def test_a_frame_without_colour_gives_no_fix(locator):
    assert locator.locate(FixRequest(CameraFrame(0, None, None))).fixes == ()


def test_a_large_image_is_shrunk(locator, faces):
    lens = OTHER_LENS.subsampled(848, 480)
    (fix,) = locator.locate(FixRequest(frame(*render(faces, TRUTH, lens), lens))).fixes
    assert_honest(fix)


def test_an_image_of_the_wrong_size_is_refused(locator, seen):
    with pytest.raises(InputError, match="424 x 200, not the 424 x 240"):
        fixes(locator, seen[0][:200], None)
