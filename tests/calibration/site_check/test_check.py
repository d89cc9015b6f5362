import json
from dataclasses import replace

import numpy as np
import pytest

from calibration.site_check.coverage import Cover, coverage_findings, coverage_of
from calibration.site_check.held_out import hold_out, load_held_out, save_held_out
from calibration.site_check.look_alikes import look_alike_findings
from calibration.site_check.ways import way_findings
from calibration.visual.build import build_visual_map
from device.geometry import about_z, rigid
from device.grid import Cell, Grid
from device.site.model import Floor, Landing, Place
from device.site.store import save_site
from tests.edited_sites import two_floors
from tests.papered_rooms import paper, pose, survey
from tests.site_surveys import made_up_site


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    return survey(paper(1), tmp_path_factory.mktemp("shots"))


@pytest.fixture(scope="module")
def room(shots):
    """The papered room, and the frames that its map never saw."""
    for_map, held = hold_out(shots)
    floor = Floor("floor 1", 0.0, Grid(np.zeros(2), 0.05, np.pad(np.ones((118, 98), np.uint8), 1, constant_values=2)))
    return replace(made_up_site(build_visual_map(for_map)), floors=(floor,)), held


def moved(shots, shift):
    return [replace(shot, world_from_camera=rigid(np.eye(3), shift) @ shot.world_from_camera) for shot in shots]


def checked(handrail, *arguments):
    result = handrail("site", "check", *arguments, "--json")
    check = json.loads(result.out)
    assert result.status == (0 if check["good_enough"] else 1)
    return check["locating"], {finding["kind"] for finding in check["findings"] if finding["must_redo"]}


def test_a_site_is_good_enough_once_its_held_out_frames_are_located(handrail, room, tmp_path):
    (site, held), folder = room, tmp_path / "site"
    save_site(site, folder)
    assert site.visual.keyframe_count + len(held) == 20
    text = handrail("site", "check", folder).out
    assert text.endswith("give a second walk.\n\nThe site is not good enough yet: 1 thing to redo.\n")
    save_held_out(held, folder)
    score, to_redo = checked(handrail, folder)
    assert (score["located"], score["wrong"], to_redo) == (1, 0, set())
    assert score["median_error_m"] < 0.03
    save_held_out(moved(held, (1, 0, 0)), folder)
    assert checked(handrail, folder)[1] == {"wrong_fix", "not_located"}
    save_site(replace(site, frames_total=99), folder)
    assert load_held_out(folder) == []


def test_a_second_walk_is_in_the_sources_frame_or_has_no_poses(handrail, room, tmp_path):
    (site, held), folder, source_from_site = room, tmp_path / "site", rigid(about_z(1.0), (3, 2, 1))
    save_site(replace(site, source_from_site=source_from_site), folder)
    save_held_out([replace(held[0], world_from_camera=source_from_site @ held[0].world_from_camera)], folder)
    (walk,) = tmp_path.glob("site.work/held-out/*/*")
    assert checked(handrail, folder, walk)[0]["median_error_m"] < 0.03
    (walk / "groundtruth.txt").unlink()
    assert checked(handrail, folder, walk)[0] == {"frames": 1, "located": 1, "wrong": 0, "median_error_m": None}


def test_a_site_without_a_scale_is_not_good_enough(handrail, room, tmp_path):
    save_site(replace(room[0], floors=(), places=(), scaled=False), tmp_path / "site")
    assert "scale" in checked(handrail, tmp_path / "site")[1]


def test_twin_rooms_are_look_alikes_and_one_room_has_none(room, shots):
    site = room[0]
    assert list(look_alike_findings(site, site.visual)) == []
    twins = build_visual_map([*shots[:3], *moved(shots[10:13], (20, 0, 0))])
    (finding,) = look_alike_findings(site, twins)
    assert [spot.point for spot in finding.spots] == [(2.2, 2.5), (22.2, 2.5)]


def test_coverage_needs_both_ways_and_does_not_pass_through_walls():
    def filmed(poses):
        site = two_floors()
        keyframes = replace(site.visual.keyframes, site_from_camera=np.array(poses))
        site = replace(site, visual=replace(site.visual, keyframes=keyframes))
        cover = coverage_of(site, site.floors[0])
        to_redo = [one.text for one in coverage_findings(site, site.floors[0], cover) if one.must_redo]
        return cover.sample(cover.cells, [(3, 1), (3, 2.6), (8.4, 5)]).tolist(), to_redo

    there, back = ([pose(x, 1.1, yaw) for x in range(1, 12)] for yaw in (0, np.pi))
    cells, (text,) = filmed(there)
    assert (cells, "routes run through it" in text) == ([Cover.ONE_WAY, Cover.NONE, Cover.NONE], True)
    office = [pose(8.4, 4.5, yaw) for yaw in (1.5, 4.7)]
    assert filmed(there + back + office) == ([Cover.BOTH_WAYS, Cover.NONE, Cover.BOTH_WAYS], [])


def test_floors_must_be_joined_and_stairs_down_must_be_on_the_plan():
    def found(kind="", wait_m=(10, 1.1), floors=None):
        landings = tuple(Landing("up", kind, floor, wait_m, (11.8, 1.1)) for floor in ("ground", "upstairs") if kind)
        places = Place("door", "ground", 1, 1), Place("ward", "upstairs", 1, 1)
        site = replace(two_floors(), places=places, landings=landings, floors=floors or two_floors().floors)
        return [(finding.kind, finding.must_redo) for finding in way_findings(site)]

    assert found() == [("floors", True)]
    assert found("lift") == []
    assert found("lift", wait_m=(2, 5)) == [("unreachable", True)] * 2 + [("floors", True)]
    assert found("stairs") == [("stairs", True), ("floors", False)]
    ground, upstairs = two_floors().floors
    cells = upstairs.grid.cells.copy()
    cells[246:250, 10:54] = Cell.DROP
    upstairs = replace(upstairs, grid=replace(upstairs.grid, cells=cells))
    assert found("stairs", floors=(ground, upstairs)) == [("floors", False)]
