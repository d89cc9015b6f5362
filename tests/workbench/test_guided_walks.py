"""The whole product as a tester uses it: survey, site, guided walk, log, replay."""

import contextlib
import io
import json
import wave

import numpy as np
import pytest

from device.log.header import LogHeader
from device.log.writer import LogWriter
from device.runner import InlineRunner
from device.site.store import load_site
from workbench.cli.main import main
from workbench.simulator.building import make_building
from workbench.simulator.scoring import figures
from workbench.simulator.walk import Conditions, Walk

SEED = 2


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main(["simulate", "--building", str(SEED), "--posed-survey", "--wav", "--json", "-o", str(folder)]) == 0
    return folder, json.loads(out.getvalue())


def test_the_walker_arrives_unhurt_and_the_position_is_known(trial):
    _, found = trial
    assert (found["success_rate"], found["falls"]) == (1, 0)
    assert found["position_error_p95_m"] < 0.3
    assert 0.5 < found["spl"] <= 1


def test_the_report_and_the_sound_are_of_that_walk(trial, handrail):
    folder, found = trial
    assert "Arrived at" in (folder / "report.html").read_text()
    with wave.open(str(folder / "walk-1.wav")) as sound:
        assert sound.getnframes() / sound.getframerate() >= found["duration_s"] - 1
        assert np.abs(np.frombuffer(sound.readframes(-1), np.int16)).max() > 5000
    places = json.loads(handrail("site", "info", folder / "site", "--json").out)["places"]
    assert sorted(places) == sorted(room.name for room in make_building(SEED).open_rooms)


def test_replay_gives_the_recorded_cues_byte_for_byte_every_time(trial, handrail):
    first, second = (handrail("replay", trial[0] / "walk-1.mcap", "--json").out for _ in range(2))
    assert first == second
    assert json.loads(first)["same_as_recorded"] is True
    assert json.loads(first)["cues"][-1]["kind"] == "arrived"


class TimeIsUpError(Exception):
    pass


@pytest.mark.parametrize(
    ("fault", "within_s"),
    [("camera-frozen", 1), ("camera-covered", 1), ("dark", 1), ("pod-lost", 1), ("pod-garbled", 1), ("moved", 3)],
)
def test_each_fault_is_told_in_time(trial, fault, within_s):
    walk = Walk(make_building(SEED), [], load_site(trial[0] / "site"), 1, Conditions(fault=fault))

    def stop_soon_after_the_fault(item):
        if walk.outcome.fault_ns and item.t_ns > walk.outcome.fault_ns + 5e9:
            raise TimeIsUpError

    with pytest.raises(TimeIsUpError):
        walk.run(stop_soon_after_the_fault)
    assert figures([walk.outcome], fault)["fault_told_after_s"] <= within_s
    assert not walk.walker.has_fallen


@pytest.mark.parametrize(("mount", "number"), [("chest", 1), ("head", 2)])
def test_with_no_site_someone_who_walks_straight_at_the_stairs_is_stopped_short(trial, mount, number):
    building = make_building(SEED)
    x_m, edge_m = building.drops[0].centre[0], building.drops[0].y1
    conditions = Conditions(mount, start=(complex(x_m, edge_m + 3.5), -np.pi / 2))
    walk = Walk(building, [], load_site(trial[0] / "site"), number, conditions)
    walk.runner = InlineRunner(None, walk.settings)

    def set_off(item):
        if item.t_ns == 3e9:
            walk.walker.walk(slowly=False)
        stops_ns = [cue.t_ns for cue in walk.outcome.cues if cue.kind == "drop_stop"]
        if item.t_ns > min(stops_ns, default=20e9) + 3e9:
            raise TimeIsUpError

    with pytest.raises(TimeIsUpError):
        walk.run(set_off)
    assert "drop_stop" in [cue.kind for cue in walk.outcome.cues]
    assert walk.walker.speed_m_s == 0
    assert 0.35 < walk.walker.position.imag - edge_m < 2.5


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--walks", "0"], "--walks"), (["--floors", "30"], "--floors"), (["--textures", "nowhere"], "nowhere")],
)
def test_a_mistake_gets_one_line(handrail, words, cause):
    done = handrail("simulate", *words)
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert cause in done.err


def test_a_real_walk_in_the_output_folder_is_left_alone(handrail, tmp_path):
    LogWriter(walk := tmp_path / "walk-001.mcap", LogHeader(survey=True)).close()
    assert "a real recording" in handrail("simulate", "-o", tmp_path).err
    assert list(tmp_path.iterdir()) == [walk]


def test_a_site_of_another_building_is_refused(trial, handrail):
    assert "give its --building" in handrail("simulate", "--site", trial[0] / "site").err
