from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibration.sequence import read_sequence
from calibration.visual.build import build_visual_map
from device.geometry import about_z, rigid
from device.grid import Cell
from device.site.model import Landing, Place, Room
from device.site.store import load_site, save_site
from firmware_bridge.errors import InputError
from tests.site_surveys import CORRIDOR, made_up_site, there_and_back, write_survey

LIFT = '\n[[places]]\nname = "lift"\nfloor = "floor 1"\nx_m = 2\ny_m = 1\n'
GLASS = '\n[[glass]]\nfloor = "floor 1"\nfrom_m = [3, 0]\nto_m = [3, 3]\n'
DROP = '\n[[drops]]\nfloor = "floor 1"\ncorners_m = [[0, 2], [1, 2], [0, 3], [1, 3]]\n'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    survey = write_survey(tmp_path_factory.mktemp("survey"), CORRIDOR, list(there_and_back())[:6], colour=True)
    return made_up_site(build_visual_map(read_sequence(survey)))


@pytest.fixture
def folder(site, tmp_path):
    save_site(site, tmp_path / "site")
    return tmp_path / "site"


def edit(folder, old="", new="", more=""):
    text = (folder / "site.toml").read_text() + more
    (folder / "site.toml").write_text(text.replace(old, new))


def cell_at(site, point):
    return site.floors[0].grid.sample(site.floors[0].grid.cells, point)


def test_a_site_comes_back(site, folder):
    back = load_site(folder)
    assert (back.name, back.places, back.frames_used, back.frames_total) == ("clinic", site.places, 9, 10)
    assert np.array_equal(back.floors[0].grid.cells, site.floors[0].grid.cells)
    assert np.array_equal(back.voxels.indices, site.voxels.indices)
    assert back.visual.keyframe_count == site.visual.keyframe_count > 0


@settings(max_examples=15)
@given(st.text(min_size=1, max_size=30).filter(str.strip))
def test_any_name_stays_text(site, tmp_path_factory, name):
    save_site(
        replace(site, name=name, places=(Place(name, "floor 1", 1e-7, 2),)), folder := tmp_path_factory.mktemp("s")
    )
    assert (load_site(folder).name, load_site(folder).places) == (name, (Place(name, "floor 1", 1e-7, 2),))


def test_a_rebuild_keeps_the_technicians_text_and_files(site, folder):
    edit(folder, '"kitchen"', '"canteen"  # as the sign says', LIFT + GLASS)
    (folder / "plan.png").write_bytes(b"theirs")
    for frames in (20, 30):
        save_site(replace(site, frames_total=frames), folder)
    back = load_site(folder)
    assert ([place.name for place in back.places], back.frames_total) == (["canteen", "exit", "lift"], 30)
    assert "# as the sign says" in (folder / "site.toml").read_text()
    assert sorted(path.name[:6] for path in folder.iterdir()) == ["plan.p", "site.t", "survey"]


def test_edits_merge_with_a_changed_survey_in_another_frame(site, folder):
    edit(folder, '"floor 1"', '"ground"  # ours', LIFT + GLASS)
    edit(folder, '"kitchen"', '"canteen"')
    places = (*site.places[:1], Place("exit", "floor 1", 4.5, 2), Place("desk", "floor 1", 1, 2))
    save_site(replace(site, places=places, source_from_site=rigid(about_z(0), (0.5, 0, 0))), folder)
    back = load_site(folder)
    assert {(p.name, p.floor, p.x_m) for p in back.places} == {
        ("canteen", "ground", 0.5),
        ("exit", "ground", 4.5),
        ("desk", "ground", 1),
        ("lift", "ground", 1.5),
    }
    assert cell_at(back, (2.51, 1)) == Cell.GLASS
    assert "# ours" in (folder / "site.toml.bak").read_text()


def test_landings_and_what_is_known_of_a_place_outlive_a_rebuild_in_another_frame(site, tmp_path):
    site = replace(site, floors=(*site.floors, replace(site.floors[0], name="floor 2", height_m=3.0)))
    save_site(site, tmp_path)
    landing = (
        '[[landings]]\nname = "stairs"\nkind = "stairs"\nfloor = "floor {}"\nwait_m = [1, 1]\ntowards_m = [3, 1]\n'
    )
    edit(tmp_path, more=LIFT + 'aliases = ["elevator"]\n' + landing.format(1) + "steps_up = 18\n")
    with pytest.raises(InputError, match="'stairs' needs landings of one kind, one on each of two or more floors"):
        load_site(tmp_path)
    edit(tmp_path, more=landing.format(2))
    save_site(replace(site, source_from_site=rigid(about_z(0), (0.5, 0, 0))), tmp_path)
    back = load_site(tmp_path)
    assert [(one.floor, one.wait_m, one.steps_up) for one in back.landings] == [
        ("floor 1", (0.5, 1), 18),
        ("floor 2", (0.5, 1), 0),
    ]
    assert back.places[-1].aliases == ("elevator",)


def test_rooms_and_landings_that_a_build_finds_follow_it_until_they_are_edited(site, tmp_path):
    def built(x_m):
        floors = (*site.floors, replace(site.floors[0], name="floor 2", height_m=3.0))
        joins = [(name, floor.name) for name in ("east", "west") for floor in floors]
        landings = tuple(Landing(name, "stairs", floor, (x_m, 1), (3.0, 1), down_m=(3.0, 2)) for name, floor in joins)
        room = Room("hall", "floor 1", ((np.float32(x_m), 0), (4, 0), (4, 2)))
        return replace(site, floors=floors, landings=landings, rooms=(room,))

    save_site(built(1.0), tmp_path)
    edit(tmp_path, '"east"', '"main"')
    save_site(built(1.5), tmp_path)
    back = load_site(tmp_path)
    assert {(one.name, one.wait_m[0], one.down_m) for one in back.landings} == {
        ("main", 1, (3, 2)),
        ("west", 1.5, (3, 2)),
    }
    assert (len(back.landings), back.rooms) == (4, built(1.5).rooms)


def test_typed_glass_and_drops_are_on_the_grid(folder):
    edit(folder, more=GLASS + DROP)
    points = [(3.02, 1), (0.1, 2.5), (0.5, 2.1), (2, 1)]
    assert cell_at(load_site(folder), points).tolist() == [Cell.GLASS, Cell.DROP, Cell.DROP, Cell.FREE]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 1", "format = 2\nlifts = 1", "format 2.*upgrade"),
        ("x_m = 2", "x_m = 2,5", "line"),
        ("x_m = 2", "x_m = nan", "x_m"),
        ("x_m = 2", "x = 2", "unknown field `x`"),
        ('"lift"', '" Kitchen"', "two places"),
        ('name = "floor 1"', 'name = "ground"', "use one of .'ground'"),
        ('"floor-1"', '"floor-2"', "grid"),
        ('"survey-', '"../survey-', "survey"),
        ("[3, ", "[300, ", "outside"),
    ],
)
def test_a_wrong_edit_is_refused_with_the_reason(folder, old, new, cause):
    edit(folder, old, new, LIFT + GLASS)
    with pytest.raises(InputError, match=cause):
        load_site(folder)


def test_any_damaged_file_is_named_and_a_rebuild_repairs_it(site, folder):
    edit(folder, more=LIFT)
    for path in list(folder.glob("survey-*/*")):
        path.write_bytes(path.read_bytes()[:-1] + b"?")
        with pytest.raises(InputError, match=f"{path.name} is missing or damaged"):
            load_site(folder)
        save_site(site, folder)
        assert len(load_site(folder).places) == 3


@pytest.mark.parametrize("name", ["thesis.txt", "site.toml"])
def test_a_folder_that_is_not_a_site_is_left_alone(site, tmp_path, name):
    (tmp_path / name).write_text("title = 'mine'")
    with pytest.raises(InputError):
        save_site(site, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["title = 'mine'"]


def test_a_save_that_stops_at_any_step_leaves_the_old_site(site, folder, monkeypatch):
    rename = Path.replace
    for allowed in range(len(list(folder.glob("survey-*/*"))) + 1):
        permits = [rename] * allowed
        monkeypatch.setattr(Path, "replace", lambda *paths, permits=permits: permits.pop()(*paths))
        with pytest.raises(IndexError):
            save_site(replace(site, frames_total=99), folder)
        assert load_site(folder).frames_total == 10
