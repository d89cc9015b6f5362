from dataclasses import replace

import numpy as np
import pytest

from calibration.visual.build import build_visual_map
from device.locate.locator import Locator
from device.locate.visual_map import FILE_NAME, load_visual_map, save_visual_map
from firmware_bridge.errors import InputError


def test_a_stored_map_gives_the_same_answer(visual, shots, tmp_path):
    save_visual_map(visual, tmp_path)
    loaded = load_visual_map(tmp_path)
    assert loaded.regressor.weights.dtype == np.int8
    assert np.array_equal(Locator(loaded).sure_pose(shots[3].frame()), Locator(visual).sure_pose(shots[3].frame()))
    assert (tmp_path / FILE_NAME).stat().st_size < 50_000 * visual.keyframe_count


@pytest.mark.parametrize("kept", [0, 100, 200_000])
def test_a_cut_file_is_named(visual, tmp_path, kept):
    save_visual_map(visual, tmp_path)
    (tmp_path / FILE_NAME).write_bytes((tmp_path / FILE_NAME).read_bytes()[:kept])
    with pytest.raises(InputError, match=r"visual\.npz is missing or damaged"):
        load_visual_map(tmp_path)


def test_standing_still_adds_no_keyframes_and_one_is_enough(shots):
    visual = build_visual_map(shots[:1] * 5)
    assert visual.keyframe_count == 1
    assert np.allclose(Locator(visual).sure_pose(shots[0].frame()), shots[0].world_from_camera, atol=0.02)


@pytest.mark.parametrize(("lacking", "cause"), [("colour_path", "colour image"), ("depth_path", "with depth")])
def test_a_survey_that_cannot_be_located_in_is_refused(shots, lacking, cause):
    with pytest.raises(InputError, match=cause):
        build_visual_map([replace(shot, **{lacking: None}) for shot in shots[:2]])
