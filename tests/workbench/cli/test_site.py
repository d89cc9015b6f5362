import json

import pytest
import trimesh

from device.geometry import rigid
from device.grid import Cell
from device.site.store import load_site
from tests.site_surveys import CORRIDOR, there_and_back, write_survey


def test_build_and_info_with_y_up(handrail, tmp_path):
    y_up = rigid([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
    survey = write_survey(tmp_path / "in", CORRIDOR, list(there_and_back())[:24], source_from_world=y_up, colour=True)
    (survey / "places.csv").write_text("name,x,y,z,t,aliases,kind\nhall,1,0,0.5,\ndoor,,,,2,haul,exit\nyard,1,0,9,\n")
    poses = (survey / "groundtruth.txt").read_text().splitlines()
    (survey / "groundtruth.txt").write_text("\n".join(poses[1:]))
    built = handrail("site", "build", survey, "-o", tmp_path / "clinic")
    assert (built.status, built.out) == (0, "")
    assert "Cannot be reached: yard." in built.err
    assert "'door' and 'hall' can sound the same" in built.err
    assert 'aliases = ["haul"]\nkind = "exit"' in (tmp_path / "clinic/site.toml").read_text()
    info = json.loads(handrail("site", "info", tmp_path / "clinic", "--json").out)
    assert (info["name"], info["frames_used"], info["frames_total"]) == ("clinic", 23, 24)
    assert (info["places"], info["unreachable_places"]) == (["hall", "door", "yard"], ["yard"])
    assert "y_m = -0.5" in (tmp_path / "clinic/site.toml").read_text()


def test_a_survey_that_saw_no_floor_says_so(handrail, tmp_path):
    survey = write_survey(tmp_path / "in", [(0, 1, -9, 9, -9, 9)], list(there_and_back())[:4], colour=True)
    assert "cannot guide" in handrail("site", "build", survey, "-o", tmp_path / "site").err


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("walk.mp4", "not a video"),
        ("model", "holds no rgb.txt, COLMAP model"),
        ("notes.pdf", "of no kind"),
        ("scan.ply", "needs frames"),
        ("late", "no pose"),
        ("colourless", "both colour and depth"),
        ("gone", "does not exist"),
    ],
)
def test_unusable_sources_are_refused_plainly(handrail, tmp_path, source, cause):
    for name in ("walk.mp4", "notes.pdf", "scan.ply"):
        (tmp_path / name).touch()
    (tmp_path / "model/sparse").mkdir(parents=True)
    late = write_survey(tmp_path / "late", CORRIDOR, list(there_and_back())[:1])
    (late / "groundtruth.txt").write_text("5 0 0 0 0 0 0 1")
    write_survey(tmp_path / "colourless", CORRIDOR, list(there_and_back())[:1])
    refused = handrail("site", "build", tmp_path / source, "-o", tmp_path / "site")
    assert (refused.status, refused.err.count("\n")) == (2, 1)
    assert cause in refused.err
    assert not (tmp_path / "site").exists()


def test_a_scan_adds_what_the_camera_missed_to_the_last_build(handrail, tmp_path):
    survey = write_survey(tmp_path / "in", CORRIDOR, list(there_and_back())[:10], colour=True)
    handrail("site", "build", survey, "-o", tmp_path / "site")
    boxes = [*CORRIDOR, (1.0, 1.3, 0, 0.3, 0, 1)]
    mesh = trimesh.util.concatenate([trimesh.creation.box(bounds=(box[::2], box[1::2])) for box in boxes[1:]])
    mesh.export(tmp_path / "scan.ply")
    grids = [load_site(tmp_path / "site").floors[0].grid]
    assert handrail("site", "build", tmp_path / "scan.ply", "-o", tmp_path / "site").status == 0
    grids.append(load_site(tmp_path / "site").floors[0].grid)
    assert [grid.sample(grid.cells, (1.15, 0.15)) for grid in grids] == [Cell.FREE, Cell.OBSTACLE]
