import numpy as np

from calibration.visual.build import build_visual_map
from device.geometry import separation
from device.locate.walk import Walk
from tests.papered_rooms import OTHER_LENS, frame, paper, pose, render


def follow(walk, faces, truths):
    """Each frame's error in metres, or NaN where there was no answer."""
    answers = [walk.update(frame(*render(faces, truth, OTHER_LENS), OTHER_LENS)) for truth in truths]
    return np.array([np.nan if a is None else separation(a, t)[0] for a, t in zip(answers, truths, strict=True)])


def test_a_walk_is_carried_through_what_the_survey_never_saw(shots, faces):
    walk = Walk(build_visual_map(shots[:2]))
    errors = follow(walk, faces, [pose(2.5 + 0.04 * n, 2.5, 0.22 * n) for n in range(16)])
    assert errors.max() < 0.1


def test_a_walker_carried_elsewhere_is_never_answered_with_the_old_place(visual, faces):
    walk = Walk(visual)
    assert follow(walk, faces, [pose(2.5, 2.5, 0.1 * n) for n in range(4)]).max() < 0.1
    errors = follow(walk, faces, [pose(4.0, 2.0, 3 + 0.1 * n) for n in range(6)])
    assert np.nanmax(errors) < 0.1
    assert errors[-1] < 0.1


def test_a_walk_elsewhere_gets_no_answer(visual):
    assert np.isnan(follow(Walk(visual), paper(1), [pose(2.5, 2.5, 0.1 * n) for n in range(4)])).all()
