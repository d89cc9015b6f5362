from dataclasses import replace

import numpy as np
import pytest

from calibration.visual.build import build_visual_map
from device.fusion.scout import Scout
from device.locate.backbone import Backbone
from device.locate.excerpt import load_excerpt
from device.locate.messages import FixRequest, FixResult
from device.odometry.motion import Motion
from device.site.model import Site, Voxels
from device.site.store import load_site, save_site
from tests.papered_rooms import OTHER_LENS, frame, paper, pose, render, survey

HERE = pose(3.0, 2.0, 0.9)


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("site") for _ in range(3)]  # the last is left empty
    for seed, folder in enumerate(folders[:2]):
        visual = build_visual_map(survey(paper(seed), tmp_path_factory.mktemp("survey"))[:4])
        save_site(Site(str(seed), (), (), Voxels(0.1, np.zeros((0, 3), np.int32)), visual, np.eye(4), 4, 4), folder)
    return folders


def choices(scout, seed, is_lost=True):
    seen = frame(*render(paper(seed), HERE, OTHER_LENS), OTHER_LENS)
    for t_ns in range(0, 4_000_000_000, 500_000_000):
        motion = Motion(t_ns, HERE, 0, 0, 0, 0) if is_lost else None
        request = FixRequest(replace(seen, t_ns=t_ns), up_in_camera=HERE[2, :3], lost_at=motion)
        if folder := scout.consider(request, FixResult(t_ns, ())):
            yield folder


def test_the_site_that_the_wearer_is_in_is_chosen_and_a_damaged_one_passed_over(sites):
    assert list(choices(Scout(sites), 1)) == [sites[1]]


def test_none_is_chosen_in_another_building_or_while_the_position_is_sure(sites):
    assert not [*choices(Scout(sites), 2), *choices(Scout(sites), 1, is_lost=False)]


def test_an_excerpt_holds_its_keyframes_as_they_were_stored(sites, monkeypatch):
    monkeypatch.setattr("device.locate.excerpt.KEYFRAMES_A_FRAME", 1)
    whole, backbone = load_site(sites[0]).visual, Backbone()
    views = [backbone.features(render(paper(0), whole.keyframes.site_from_camera[k], OTHER_LENS)[0]) for k in (3, 1)]
    excerpt, starts = load_excerpt(next(sites[0].glob("survey-*")), views), whole.points.starts
    assert np.array_equal(excerpt.keyframes.grey, whole.keyframes.grey[[1, 3]])
    assert np.array_equal(excerpt.points.descriptors[excerpt.points.starts[1] :], whole.points.descriptors[starts[3] :])
