import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.finetune.examples import choose_anchors, located_examples, wanted_output
from calibration.visual.build import build_visual_map
from device.geometry import about_z, rigid, separation
from device.locate.backbone import Backbone
from device.locate.locator import Locator
from device.locate.sight import roll_of
from device.locate.tuned import FILE_NAME, Tuned, tuned_file, tuned_guesses
from device.locate.visual_map import load_visual_map, save_visual_map
from firmware_bridge.errors import InputError
from tests.papered_rooms import SURVEY_LENS, frame, paper, pose, render, survey

ANCHORS = np.array([pose(x_m, 2, yaw) for x_m in (1, 3) for yaw in (0, 1.5, 3, 4.5)])


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    return survey(paper(0), tmp_path_factory.mktemp("survey"))


@pytest.fixture(scope="module")
def visual(shots):
    return build_visual_map(shots)


@pytest.fixture(scope="module")
def examples(visual, shots):
    return located_examples(visual, [[shot.frame()] for shot in shots])


@given(st.floats(0, 4), st.floats(-3, 3), st.floats(-1.5, 1.5))
def test_a_perfect_output_gives_the_pose_back_at_any_roll(x_m, yaw, roll):
    true = pose(x_m, 2.3, yaw, roll)
    roll_rad = roll_of(true[2, :3])
    upright = true @ rigid(about_z(roll_rad))
    assert roll_of(upright[2, :3]) == pytest.approx(0, abs=1e-9)
    for guess in tuned_guesses(Tuned(b"", ANCHORS), wanted_output(ANCHORS, upright), roll_rad):
        assert separation(guess.site_from_camera, true) == pytest.approx((0, 0), abs=1e-3)


def test_the_site_places_its_own_frames_and_refuses_another_buildings(visual, shots, examples):
    assert len(examples) == len(shots)
    for example, shot in zip(examples, shots, strict=True):
        assert separation(example.site_from_camera, shot.world_from_camera) == pytest.approx((0, 0), abs=0.05)
    with pytest.raises(InputError, match="0 frames fit the site"):
        located_examples(visual, [[frame(*render(paper(1), pose(3, 2.5, 0), SURVEY_LENS), SURVEY_LENS)]])


def test_the_file_opens_with_its_survey_and_damage_is_named(visual, tmp_path):
    save_visual_map(visual, tmp_path)
    assert load_visual_map(tmp_path).tuned is None
    (tmp_path / FILE_NAME).write_bytes(content := tuned_file(Tuned(b"model", ANCHORS)))
    assert load_visual_map(tmp_path).tuned.model == b"model"
    (tmp_path / FILE_NAME).write_bytes(content[:-40])
    with pytest.raises(InputError, match="works without it"):
        load_visual_map(tmp_path)


def test_a_trained_network_survives_int8_and_leads_the_locator_to_a_fix(visual, shots, examples, monkeypatch):
    pytest.importorskip("litert_torch", reason="the `train` extra is not installed")
    from torch import nn

    from calibration.finetune.fit import export, fit

    # A small backbone, since ImageNet's weights need the network and minutes to train.
    backbone = nn.Sequential(nn.AvgPool2d(4), nn.Conv2d(3, 96, 4, 4), nn.BatchNorm2d(96), nn.ReLU())
    before, anchors = backbone[1].weight.detach().clone(), choose_anchors(examples)
    network, loss = fit(backbone, anchors, examples, epochs=120)
    assert (backbone[1].weight != before).all()
    assert (loss.log_scales < 0).all()
    tuned = Tuned(export(network, examples), anchors)
    int8 = Backbone(tuned.model)
    guesses = [tuned_guesses(tuned, int8.features(example.upright), 0.0)[0] for example in examples]
    turns = [separation(g.site_from_camera, e.site_from_camera)[1] for g, e in zip(guesses, examples, strict=True)]
    assert np.median(turns) < math.radians(15)
    monkeypatch.setattr("device.locate.search.Search.among", lambda *_: None)
    assert Locator(visual).sure_pose(shots[3].frame()) is None
    locator = Locator(replace(visual, tuned=tuned))
    assert sum(locator.sure_pose(shot.frame()) is not None for shot in shots[:8]) >= 6
