"""A simulated technician's walk round one room and the corridor outside it."""

from dataclasses import astuple, replace
from types import SimpleNamespace

import numpy as np
import pytest

from calibration.mapping import links
from calibration.mapping.chart import Chart
from calibration.mapping.graph import Link
from calibration.mapping.links import Closure
from calibration.mapping.log_walk import read_log_walk
from calibration.mapping.loops import Revisit, close_loops
from calibration.mapping.mapper import map_walks
from calibration.mapping.names import merged
from calibration.mapping.stills import Stills, Vocabulary, learn_vocabulary
from calibration.mapping.verdict import faults
from calibration.mapping.walk import Track
from calibration.site_build.places import Mark
from device.geometry import apply, invert, rigid
from device.log.header import LogHeader
from device.log.reader import read_log
from device.log.topics import LoggedPose
from device.log.writer import LogWriter
from firmware_bridge.camera import Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS, Tick
from tests.papered_rooms import frame, paper, render
from workbench.simulator.body import Body
from workbench.simulator.building import make_building
from workbench.simulator.imu import Imus
from workbench.simulator.survey_walk import laid_on_truth, mapped_site, write_survey_walk

BUILDING = make_building(2)
ROOM = BUILDING.open_rooms[1]


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    log, door = folder / "walk.mcap", (ROOM.door_x, ROOM.door_y)
    truth = write_survey_walk(BUILDING, [], log, lambda spot: np.hypot(*np.subtract(spot[:2], door)) < 4)
    return SimpleNamespace(log=log, truth=truth, work=folder / "work")


@pytest.fixture(scope="module")
def walked(survey):
    walk = read_log_walk(survey.log, survey.work)
    track = Track(*(rows[:45] for rows in astuple(walk.track)[:3]), is_upright=True)
    walk = replace(walk, shots=walk.shots[:45], track=track)
    vocabulary = Vocabulary(**learn_vocabulary([replace(walk, shots=walk.shots[::8])]))
    return walk, Chart(Stills([walk], [walk.track], vocabulary, survey.work / "own"))


def test_readings_alone_give_the_poses_and_the_named_place(survey):
    assert not any(isinstance(item, LoggedPose) for item in read_log(survey.log))
    mapped = map_walks([survey.log], survey.work)
    (shots,) = mapped.walks
    building_from_map, error_m = laid_on_truth(shots, [survey.truth[shot.t_ns] for shot in shots])
    assert error_m < 0.03
    (mark,) = (mark for mark in mapped.marks if mark.name == ROOM.name)
    assert np.linalg.norm(apply(building_from_map, mark.position)[:2] - ROOM.spot) < 0.2
    assert not mapped.faults


def test_a_simulated_site_lies_on_its_building_and_knows_how_well(survey):
    site, truth = mapped_site(survey.log, survey.truth, survey.work, "corner")
    (floor,), (place,) = site.floors, site.places
    assert abs(floor.height_m) < 0.05
    assert (place.x_m, place.y_m) == pytest.approx(ROOM.spot, abs=0.2)
    assert 0 < truth.error_rms_m < 0.03


def test_features_that_agree_on_the_next_tread_are_overruled_by_depth(walked, monkeypatch):
    stills, truly = walked[1].stills, links.by_features
    steps = [links.step_link(stills, still) for still in range(1, len(stills))]

    def a_little_higher(stills, first, second, guess):
        link = truly(stills, first, second, guess)
        return link and replace(
            link, first_from_second=rigid(np.eye(3), 0.08 * stills.ups[first]) @ link.first_from_second
        )

    def long_links():
        return sum(link.second - link.first > 1 for link in links.seen_links(stills, steps))

    before = long_links()
    monkeypatch.setattr(links, "by_features", a_little_higher)
    assert long_links() < before / 5


@pytest.mark.parametrize("shift_m", [(5.0, 0, 0), (0, 0, 3.0)], ids=["the next door", "the floor above"])
def test_a_perfect_look_alike_closes_no_loop_that_drift_cannot_explain(walked, shift_m):
    _, chart = walked
    before, last = chart.poses.copy(), len(chart.poses) - 1
    claim = invert(before[0]) @ rigid(np.eye(3), shift_m) @ before[last]
    close_loops(chart, [Revisit([Closure(Link(0, last, claim, 500 * np.eye(6)), 1000.0)] * 20)])
    assert np.array_equal(chart.poses, before)


def test_stretches_to_walk_again_are_given_by_their_time(walked, monkeypatch):
    walk, chart = walked
    placed = np.ones(len(chart.poses), bool)
    assert faults(chart, [walk], placed, []) == []
    clashes = [Closure(Link(0, still, np.eye(4), np.eye(6)), 30.0) for still in range(len(placed))[-3:]]
    (clash,) = faults(chart, [walk], placed, clashes)
    assert f"(after {ROOM.name!r}) disagrees with another pass" in clash
    monkeypatch.setattr(chart, "seen", [])
    monkeypatch.setattr(chart, "walked_m", 20 * chart.walked_m)
    drifting, blind = faults(chart, [walk], placed, [])
    stretch = f"{walk.source}: 0:01 to {walk.time_of(walk.shots[-1].t_ns)}"
    assert blind.startswith(f"{stretch} showed the camera too little")
    assert drifting.startswith(f"{stretch} never meets another pass")


def test_a_lift_ride_puts_an_identical_floor_above_the_first(tmp_path):
    rng, faces, lens = np.random.default_rng(0), paper(1), Intrinsics(240, 180, 150.0, 150.0, 119.5, 89.5)
    body = Body(rng, "chest", (3, 2.5, 0), 0.0)
    imus = Imus(body, rng)
    with LogWriter(tmp_path / "walk.mcap", LogHeader()) as log:
        for tick in range(1, 440):
            now_ns, time_s = tick * SECOND_NS // 20, tick / 20
            heading_rad = np.interp(time_s, (2, 6, 17, 21), (0, 3, 3, 0))
            body.follow(now_ns, (3, 2.5, 0), heading_rad, 2 - 2 * np.cos(np.interp(time_s, (9, 14), (0, np.pi))))
            for reading in (*imus.readings(now_ns), Tick(now_ns)):
                log.write(reading)
            if tick % 8 == 0:
                t_ns = now_ns - SECOND_NS // 20
                in_room = rigid(np.eye(3), (0, 0, -body.lifted_m(t_ns))) @ body.world_from_camera(t_ns)
                log.write(frame(*render(faces, in_room, lens), lens, t_ns))
    (shots,) = map_walks([tmp_path / "walk.mcap"], tmp_path / "work").walks
    moved_m = shots[-1].world_from_camera[:3, 3] - shots[0].world_from_camera[:3, 3]
    assert moved_m == pytest.approx((0, 0, 4), abs=0.3)


def test_a_log_that_was_cut_short_is_read_up_to_the_cut(survey, tmp_path):
    (cut := tmp_path / "cut.mcap").write_bytes(survey.log.read_bytes()[: survey.log.stat().st_size // 8])
    mapped = map_walks([cut], tmp_path / "work")
    assert 3 < len(mapped.walks[0]) < len(survey.truth) / 3
    assert f"{cut} is cut short, and was mapped up to the damage." in mapped.notes


@pytest.mark.parametrize(("images", "reason"), [(False, "holds no images"), (True, "no frame with both")])
def test_a_log_with_nothing_to_map_is_refused(tmp_path, images, reason):
    LogWriter(tmp_path / "walk.mcap", LogHeader(images=images)).close()
    with pytest.raises(InputError, match=reason):
        map_walks([tmp_path / "walk.mcap"], tmp_path / "work")


def test_a_name_that_is_given_again_moves_its_place_or_gets_a_number():
    def mark(name, x_m, kind=""):
        return Mark("walk", name, np.array([x_m, 0.0, 1.4]), kind=kind)

    old, notes = [mark("Toilet", 0), mark("shop", 10, "shop")], []
    new = [mark("toilet", 20), mark("toilet", 21), mark("toilet", 40), mark("shop", 30)]
    marks = merged(old, [False, True], new, notes)
    assert [(one.name, one.position[0], one.kind) for one in marks] == [
        ("Toilet", 0, ""),
        ("shop", 30, "shop"),
        ("toilet 2", 21, ""),
        ("toilet 3", 40, ""),
    ]
    assert "this one is 'toilet 3'" in notes[-1]
