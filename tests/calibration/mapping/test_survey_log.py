"""A simulated technician's walk round one room and the corridor outside it."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from calibration.mapping.chart import Chart
from calibration.mapping.graph import Link
from calibration.mapping.links import Closure
from calibration.mapping.log_walk import read_log_walk
from calibration.mapping.loops import Revisit, close_loops
from calibration.mapping.mapper import map_walks
from calibration.mapping.names import merged
from calibration.mapping.stills import Stills, Vocabulary, learn_vocabulary
from calibration.mapping.verdict import faults
from calibration.site_build.places import Mark
from device.geometry import apply, invert, rigid
from device.log.header import LogHeader
from device.log.reader import read_log
from device.log.topics import LoggedPose
from device.log.writer import LogWriter
from firmware_bridge.errors import InputError
from workbench.simulator.building import make_building
from workbench.simulator.survey_walk import laid_on_truth, write_survey_walk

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
    vocabulary = Vocabulary(**learn_vocabulary([replace(walk, shots=walk.shots[::8])]))
    return walk, Chart(Stills([walk], [walk.track], vocabulary, survey.work / "own"))


def test_readings_alone_give_the_poses_and_the_named_place(survey):
    assert not any(isinstance(item, LoggedPose) for item in read_log(survey.log))
    mapped = map_walks([survey.log], survey.work)
    (shots,) = mapped.walks
    building_from_map, error_m = laid_on_truth(shots, [survey.truth[shot.t_ns] for shot in shots])
    assert error_m < 0.03
    (mark,) = (mark for mark in mapped.marks if mark.name == ROOM.name)
    assert np.linalg.norm(apply(building_from_map, mark.position)[:2] - ROOM.spot) < 0.5
    assert not mapped.faults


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
    monkeypatch.setattr(chart, "walked_m", 10 * chart.walked_m)
    drifting, blind = faults(chart, [walk], placed, [])
    stretch = f"{walk.source}: 0:01 to {walk.time_of(walk.shots[-1].t_ns)}"
    assert blind.startswith(f"{stretch} showed the camera too little")
    assert drifting.startswith(f"{stretch} never meets another pass")


def test_a_log_that_was_cut_short_is_read_up_to_the_cut(survey, tmp_path):
    (cut := tmp_path / "cut.mcap").write_bytes(survey.log.read_bytes()[: survey.log.stat().st_size // 5])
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
