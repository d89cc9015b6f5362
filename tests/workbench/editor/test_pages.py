import html
import io
import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from calibration.imports.pins import Distance, Pin, read_pinning
from device.grid import Cell
from device.site.model import Place
from device.site.store import load_site, save_site
from tests.edited_sites import PLACES, add_frames, two_floors
from workbench.editor.app import make_app


class Technician:
    def __init__(self, folder):
        self.client = make_app(folder).test_client()

    def read(self, address, **query):
        return html.unescape(self.client.get(address, query_string=query or None).text)

    def link(self, words):
        return re.search(rf'href="([^"]+)">{re.escape(words)}</a>', self.read("/floors/0"))[1]

    def form(self, words):
        page = self.read(address := self.link(words))
        fields = re.findall(r'<input[^>]* name="([^"]+)" value="([^"]*)"', page)
        return address, dict(fields + re.findall(r'<textarea[^>]* name="([^"]+)"[^>]*>([^<]*)<', page))

    def send(self, address, fields):
        answer = self.client.post(address, data=fields, headers={"Origin": "http://localhost"}, follow_redirects=True)
        return html.unescape(answer.text)

    def fill(self, words, **typed):
        address, fields = self.form(words)
        return self.send(address, fields | {re.sub(r"_(\d)", r"-\1", key): value for key, value in typed.items()})

    def hear(self, start, goal, **more):
        return self.read("/route", **{"from": start, "to": goal}, **more)


@pytest.fixture
def technician(folder):
    return Technician(folder)


def append(folder, text):
    with (folder / "site.toml").open("a") as file:
        file.write(text)


def test_a_door_opens_a_way_and_glass_or_a_keep_out_area_closes_it(technician):
    assert "'store' cannot be reached" in technician.read("/floors/0")
    assert "does not arrive" in technician.hear("entrance", "store")
    assert "cannot be reached" not in technician.fill("Add a door", points_0="2, 2.27\n2.9, 2.27")
    assert "Arrived" in technician.hear("entrance", "store")
    assert "'store' cannot" in technician.fill("Add a pane of glass", points_0="1.8, 2.27\n3.1, 2.27")
    assert "cannot be reached" not in technician.send("/undo", {"what": "saved pane of glass at 1.8, 2.3", "number": 0})
    assert "'store' cannot" in technician.fill("Add a keep-out area", points_0="1, 2\n4, 2\n4, 3\n1, 3")


def test_nothing_typed_hides_a_drop_or_a_wall(technician, folder):
    technician.fill("Add a drop", points_0="10, 0\n12, 0\n12, 2\n10, 2")
    technician.fill("Add a door", points_0="10, 0.5\n10, 1.5")
    technician.fill("Add a keep-out area", points_0="9, -0.4\n12, -0.4\n12, 0.4\n9, 0.4")
    grid = load_site(folder).floors[0].grid
    points = [(10.1, 1), (11, 0.2), (9.5, -0.2), (9.5, 0.2)]
    assert grid.sample(grid.cells, points).tolist() == [Cell.DROP, Cell.DROP, Cell.OBSTACLE, Cell.KEEP_OUT]


def test_a_route_is_told_by_the_guide_and_crosses_floors(technician):
    assert re.search(r"Going to office.*left.*Arrived.*The desk is ahead", technician.hear("entrance", "office"), re.S)
    assert "does not arrive" in technician.hear("entrance", "ward")
    ends = {"points_0": "10, 1.1\n11.9, 1.1", "points_1": "10, 1.1\n11.9, 1.1"}
    said = technician.fill("Add a staircase or lift", name="the stairs", kind="stairs", steps_up_0="18", **ends)
    assert "Saved the stairs" in said
    assert re.search(r"walker arrives.*Stairs up.*18.*Arrived", technician.hear("entrance", "ward"), re.S)
    assert "does not arrive" in technician.hear("entrance", "ward", avoid_stairs="on")
    technician.fill("the stairs", kind="lift")
    assert re.search(r"walker arrives.*Lift, ", technician.hear("ward", "entrance", avoid_stairs="on"), re.S)


def test_saving_keeps_what_was_typed_in_the_file_meanwhile(technician, folder):
    address, fields = technician.form("office")
    append(folder, '\n# ours\n[[places]]\nname = "lobby"\nfloor = "ground"\nx_m = 4\ny_m = 1\n')
    (path := folder / "site.toml").write_bytes(before := path.read_bytes().replace(b"\n", b"\r\n"))
    assert "Saved office" in technician.send(address, fields | {"kind": "Office"})
    assert path.read_bytes() == before.replace(b'"room"', b'"office"')
    append(folder, "# later\n")
    assert "undoing would lose" in technician.send("/undo", {"what": "saved office"})
    assert "# later" in path.read_text()


def test_a_stale_form_is_refused_and_comes_back_as_typed(technician, folder):
    address, fields = technician.form("office")
    technician.fill("office", points_0="8, 4")
    page = technician.send(address, fields | {"description-0": "Long words."})
    assert ("changed or removed elsewhere" in page, "Long words." in page) == (True, True)
    address, fields = technician.form("Add a place")
    save_site(replace(two_floors(), frames_total=99), folder)
    assert "built again" in technician.send(address, fields | {"name": "lobby", "points-0": "4, 1"})
    assert [(place.x_m, place.description) for place in load_site(folder).places if place.y_m == 4] == [
        (8, "The desk is ahead.")
    ]


@pytest.mark.parametrize(
    ("words", "typed", "cause"),
    [
        ("Add a place", {"name": " OFFICE", "points_0": "1, 1"}, "two places are called"),
        ("Add a place", {"name": " ", "points_0": "1, 1"}, "give the place a name"),
        ("Add a place", {"name": "far", "points_0": "1200, 1"}, "is outside 'ground'"),
        ("Add a room", {"name": "hall", "points_0": "1, 1\n2, 2\n1, 1"}, "3 to 200 different points"),
        ("Add a drop", {"points_0": "1, 1\n2, 2\n1, 2\n2, 1"}, "crosses itself"),
        ("Add a door", {"points_0": "1, 1\n5, 1"}, "4.00 m wide"),
        ("Add a pane of glass", {"points_0": "-3, 1\n-2, 1"}, "is outside"),
        ("Add a staircase or lift", {"name": "s", "kind": "lift", "points_0": "1, 1\n3, 1"}, "two floors or more"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(technician, folder, words, typed, cause):
    before = (folder / "site.toml").read_bytes()
    assert cause in technician.fill(words, **typed)
    assert (folder / "site.toml").read_bytes() == before


def test_a_save_that_fails_leaves_the_site_and_the_form(technician, folder, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = sorted(folder.iterdir()), (folder / "site.toml").read_bytes()
    monkeypatch.setattr(Path, "replace", full)
    page = technician.fill("office", description_0="Long words.")
    assert ("No space" in page, "Long words." in page) == (True, True)
    assert (sorted(folder.iterdir()), (folder / "site.toml").read_bytes()) == before


def test_a_broken_file_is_reported_until_it_is_mended(technician, folder):
    text = (folder / "site.toml").read_text()
    append(folder, "[[places")
    assert "correct the file" in technician.read("/floors/0")
    (folder / "site.toml").write_text(text)
    assert "Add a place" in technician.read("/floors/0")


@pytest.mark.parametrize(
    "headers", [{}, {"Origin": "null"}, {"Origin": "http://localhost:1"}, {"Origin": "http://a.test", "Host": "a.test"}]
)
def test_only_its_own_pages_may_write(technician, folder, headers):
    address, fields = technician.form("office")
    assert technician.client.post(address, data=fields | {"remove": ""}, headers=headers).status_code in (400, 403)
    assert len(load_site(folder).places) == 4


def test_another_host_name_reads_nothing(technician):
    answer = technician.client.get("/floors/0", headers={"Host": "a.test"})
    assert (answer.status_code, "clinic" in answer.text) == (400, False)


def test_a_renamed_floor_takes_its_things_along_and_all_outlive_a_rebuild(technician, folder):
    technician.fill("Add a room", name="Office", points_0="6, 2.3\n11, 2.3\n11, 6.5\n6, 6.5")
    technician.fill("Add a door", points_0="2, 2.27\n2.9, 2.27")
    technician.fill("store", remove="")
    technician.send("/names", {"name": "Clinic", "floor-1": "level 0", "floor-2": "x", "was-floor-2": "x"})
    save_site(replace(two_floors(), frames_total=99), folder)
    site = load_site(folder)
    assert (site.name, [floor.name for floor in site.floors]) == ("Clinic", ["level 0", "upstairs"])
    assert [thing.floor for thing in (*site.rooms, *site.doors, *site.places)] == ["level 0"] * 4 + ["upstairs"]
    said = technician.client.get("/floors/0/words?x=8.45&y=4").json["words"]
    assert said.startswith("Walkable. In Office. 1.0 m from office.")
    assert "Wall or obstacle 2.5 m up" in said


def test_pins_scales_and_distances_are_kept_for_the_next_build(technician, folder):
    add_frames(folder)
    assert "up to 240" in technician.send("/frames/pin?frame=walk.mp4@0.000", {"points": "300, 20"})
    for second in range(3):
        technician.send(f"/frames/pin?frame=walk.mp4@{second}.000", {"points": f"{20 * second + 20}, 20"})
    technician.send("/frames", {"unpin": "walk.mp4@1.000"})
    ends = {"from": "walk.mp4@0.000", "to": "walk.mp4@2.000"}
    assert "out of range" in technician.send("/frames", ends | {"metres": "-2"})
    technician.send("/frames", ends | {"metres": "2,5"})
    technician.send("/frames", {"plan": "plan.png", "scale": ""})
    pinning = read_pinning(folder)
    assert pinning.pins == (Pin("walk.mp4@0.000", "plan.png", 20, 20), Pin("walk.mp4@2.000", "plan.png", 60, 20))
    assert (pinning.distances, pinning.plans[0].metres_per_pixel) == ((Distance(*ends.values(), 2.5),), None)
    assert re.search(r'class="backdrop"[^>]*width="12.0', technician.read("/floors/0"))
    assert "backdrop" not in technician.read("/floors/1")


def test_a_site_without_a_scale_opens_at_its_frames(tmp_path):
    save_site(replace(two_floors(), floors=(), places=(), scaled=False), tmp_path / "site")
    assert "has no scale" in Technician(tmp_path / "site").client.get("/", follow_redirects=True).text


def test_a_draft_is_stored_only_once_it_is_accepted_and_saved(technician, folder):
    add_frames(folder, y_m=1.1)
    technician.client.application.extensions["desk"].drafter = SimpleNamespace(
        describe=lambda frame: f"See {frame.name}"
    )
    assert "no frame of the survey" in technician.fill("store", draft="")
    assert "may be wrong: See walk.mp4@1.000" in technician.fill("entrance", points_0="4, 1.2", draft="")
    assert ">See it</textarea>" in technician.fill("entrance", accepted="See it")
    assert load_site(folder).places == PLACES


def test_places_are_imported_by_the_page(technician, folder):
    file = io.BytesIO("name;floor;x;y\ncafé;Upstairs;4,5;1\n".encode())
    assert "1 added" in technician.send("/import", {"file": (file, "places.csv")})
    assert load_site(folder).places[-1] == Place("café", "upstairs", 4.5, 1)
