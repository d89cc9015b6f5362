import json
import math
import shutil
from argparse import ArgumentTypeError
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from foxglove_schemas_protobuf.PointCloud_pb2 import PointCloud
from hypothesis import given
from hypothesis import strategies as st
from mcap.reader import make_reader
from scipy.spatial import KDTree

from calibration.site_build.build import build_site
from calibration.tum import read_trajectory
from device.cues.cue import Cue
from device.log.header import LogHeader
from device.log.reader import read_log
from device.log.topics import LoggedPose
from device.log.writer import LogWriter
from device.runner import InlineRunner
from device.site.store import load_site, save_site
from firmware_bridge.readings import CameraFrame, FootImu, Tick
from tests.site_surveys import CORRIDOR, STAIRS_DOWN, there_and_back, write_survey
from workbench.cli.main import main
from workbench.cli.replay import _span
from workbench.logs.assemble import in_batches, interleaved
from workbench.logs.tampering import Tampering, tampered


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A folder with a site, and a log that holds the cues that the engine gave as it ran."""
    folder = tmp_path_factory.mktemp("recorded")
    survey = write_survey(folder / "survey", CORRIDOR + STAIRS_DOWN, list(there_and_back())[:30], colour=True)
    (survey / "places.csv").write_text("name,t\nlanding,2.5\n")
    save_site(build_site([survey], "corridor"), folder / "site")
    flags = ["--sequence", survey, "--site", folder / "site", "--go-to", "Landing", "--frame-rate", 4]
    assert main(["log", "assemble", "-o", f"{folder}/readings.mcap", *map(str, flags)]) == 0
    readings = read_log(folder / "readings.mcap")
    runner = InlineRunner(load_site(folder / "site"), readings.header.settings)
    with LogWriter(folder / "walk.mcap", readings.header) as log:
        for item in readings:
            for each in (item, *([] if isinstance(item, LoggedPose) else runner.feed(item))):
                log.write(each)
    return folder


def rewritten(path, header, items):
    with LogWriter(path, header) as log:
        for item in items:
            log.write(item)
    return path


def test_a_moved_log_finds_its_site_and_gives_the_same_cues(handrail, recorded, tmp_path):
    moved = shutil.copytree(recorded, tmp_path / "moved")
    first = handrail("replay", moved / "walk.mcap", "--json", "--report", tmp_path / "report.html")
    assert first.out == handrail("replay", recorded / "walk.mcap", "--json").out
    result = json.loads(first.out)
    assert (result["same_as_recorded"], result["log_complete"]) == (True, True)
    assert any("landing" in cue["text"] for cue in result["cues"])
    assert 'class="truth"' in (tmp_path / "report.html").read_text()
    shutil.rmtree(moved / "site")
    assert "give it with --site" in handrail("replay", moved / "walk.mcap").err


def test_a_changed_cue_is_shown(handrail, recorded):
    log = read_log(recorded / "walk.mcap")
    items = (replace(item, text="Once said.") if isinstance(item, Cue) else item for item in log)
    out = handrail("replay", rewritten(recorded / "changed.mcap", log.header, items)).out
    assert "differ from those recorded" in out
    assert "Once said." in out


def test_a_cut_log_replays_as_far_as_it_goes(handrail, recorded):
    data = (recorded / "walk.mcap").read_bytes()
    (recorded / "cut.mcap").write_bytes(data[: len(data) // 2])
    result = json.loads(handrail("replay", recorded / "cut.mcap", "--json").out)
    assert (result["same_as_recorded"], result["log_complete"]) == (True, False)
    assert 2 < result["duration_s"] < 5


def test_a_log_without_images_shows_the_cues_that_it_recorded(handrail, recorded):
    log = read_log(recorded / "walk.mcap")
    items = [item for item in log if not isinstance(item, CameraFrame)]
    path = rewritten(recorded / "private.mcap", replace(log.header, images=False), items)
    result = json.loads(handrail("replay", path, "--json").out)
    assert (result["same_as_recorded"], result["has_images"]) == (None, False)
    assert [cue["text"] for cue in result["cues"]] == [item.text for item in items if isinstance(item, Cue)]


def test_mistakes_lose_nothing(handrail, recorded, tmp_path):
    path = rewritten(tmp_path / "a.mcap", LogHeader(), [Tick(0)])
    before = path.read_bytes()
    for words, cause in [
        (["replay", path, "--report", path], "html"),
        (["replay", recorded / "site/site.toml"], "not a Handrail log"),
        (["replay", path, "--site", recorded / "site/site.toml"], "the site's folder"),
        (["log", "assemble", "-o", tmp_path, "--foot", path], "name a file"),
        (["log", "assemble", "-o", path], "nothing to assemble"),
        (["log", "assemble", "-o", path, "--sequence", recorded / "survey", "--frame-rate", 1e-9], "over 600 s"),
        (["log", "assemble", "-o", path, "--foot", path, "--site", recorded / "site", "--go-to", "moon"], "no place"),
    ]:
        refused = handrail(*words)
        assert (refused.status, cause in refused.err) == (2, True)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_a_real_foot_recording_replays(handrail, real_data, tmp_path):
    recording, path = real_data / "imu/gaitmap/healthy_left.imu.csv.gz", tmp_path / "foot.mcap"
    assert handrail("log", "assemble", "--foot", recording, "-o", path).status == 0
    assert all(np.ptp(item.times_ns) < 20e6 for item in read_log(path) if isinstance(item, FootImu))
    result = json.loads(handrail("replay", path, "--json").out)
    assert result["distance_m"] == pytest.approx(40, rel=0.1)  # 20 m there and back
    assert any("camera" in cue["text"].lower() for cue in result["cues"])


def test_assembling_takes_the_flags_that_its_messages_name(handrail, real_data, tmp_path):
    words = ["log", "assemble", "--foot", real_data / "imu/gaitmap/original/imu_sample.csv", "-o", tmp_path / "a.mcap"]
    assert "--sensor left" in handrail(*words).err
    assert "--rate" in handrail(*words, "--sensor", "left").err
    assert "38.8 s" in handrail(*words, "--sensor", "left", "--rate", 204.8).err


def test_a_real_camera_sequence_replays(handrail, real_data, tmp_path):
    scene, site, path = real_data / "vision/fr1_office", tmp_path / "site", tmp_path / "camera.mcap"
    assert handrail("site", "build", scene / "map", "-o", site).status == 0
    assert handrail("log", "assemble", "--sequence", scene / "query_same_walk", "--site", site, "-o", path).status == 0
    result = json.loads(handrail("replay", path, "--json").out)
    assert result["fixes"] >= 3
    assert result["sure_share"] > 0.3


def test_a_part_is_met_as_it_was_in_the_whole(handrail, recorded):
    whole = json.loads(handrail("replay", recorded / "walk.mcap", "--json").out)
    part = json.loads(handrail("replay", recorded / "walk.mcap", "--json", "--part", "0:01-3").out)
    assert part["cues"] == [cue for cue in whole["cues"] if 1 <= cue["t"] <= 3] != whole["cues"]
    assert (part["duration_s"], part["same_as_recorded"], part["log_complete"]) == (2, True, True)
    assert "ends before 60 s" in handrail("replay", recorded / "walk.mcap", "--part", "1:00-").err


@pytest.mark.parametrize(
    ("flags", "kind"),
    [
        (["--drop", "camera"], "camera_lost"),
        (["--drop", "depth"], "depth_lost"),
        (["--delay", "camera=2"], "camera_lost"),
    ],
)
def test_a_sensor_that_is_tampered_with_is_missed_from_then_on(handrail, recorded, flags, kind):
    result = json.loads(handrail("replay", recorded / "walk.mcap", "--json", *flags, "--during", "4-").out)
    told = [one for one in result["differences"] if (one["only"], one["kind"]) == ("replayed", kind)]
    assert min(one["t"] for one in result["differences"]) >= 4
    assert 4 < told[0]["t"] < 5.1


def test_a_spoilt_foot_is_told_as_nonsense(handrail, tmp_path):
    times_ns, still = np.arange(600) * 5_000_000, np.tile([0, 0, 9.81], (600, 1))
    path = rewritten(
        tmp_path / "a.mcap", LogHeader(), interleaved([in_batches(FootImu(times_ns, still, 0 * still))], None)
    )
    assert "nonsense" not in handrail("replay", path).out
    assert "nonsense" in handrail("replay", path, "--spoil", "foot", "--during", "1-").out


def test_spoiling_one_image_leaves_the_other(recorded):
    frames = [item for item in read_log(recorded / "walk.mcap") if isinstance(item, CameraFrame)][:1]
    (smeared,), (holed,) = (tampered(frames, [Tampering("spoil", sensor)]) for sensor in ("colour", "depth"))
    assert (smeared.depth is frames[0].depth, holed.colour is frames[0].colour) == (True, True)
    blurred, sharp = (np.diff(frame.colour.decode().astype(int), axis=0).std() for frame in (smeared, frames[0]))
    assert blurred < sharp / 2
    assert np.mean(holed.depth.millimetres > 0) < 0.5 * np.mean(frames[0].depth.millimetres > 0)


def test_a_saved_log_is_a_new_baseline_with_poses_and_voxels(handrail, recorded, tmp_path):
    saved, poses = tmp_path / "new.mcap", tmp_path / "poses.txt"
    assert handrail("replay", recorded / "readings.mcap", "--save", saved, "--trajectory", poses).status == 0
    assert json.loads(handrail("replay", saved, "--json").out)["same_as_recorded"] is True
    assert "never written over" in handrail("replay", recorded / "walk.mcap", "--save", saved).err
    truth = {item.t_ns: item for item in read_log(saved) if isinstance(item, LoggedPose) and item.name == "truth"}
    errors_m = [
        math.dist(pose[:3, 3], truth[t_ns].site_from_camera[:3, 3])
        for t_ns, pose in read_trajectory(poses).items()
        if t_ns in truth
    ]
    assert np.median(errors_m) < 0.1
    with saved.open("rb") as file:
        *_, (_, _, message) = make_reader(file).iter_messages("/hazards/voxels")
    voxels, site = np.frombuffer(PointCloud.FromString(message.data).data, "<f4"), load_site(recorded / "site").voxels
    apart_m, _ = KDTree((site.indices + 0.5) * site.size_m).query(voxels.reshape(-1, 3))
    assert np.median(apart_m) < 0.1


def test_a_folder_is_a_regression_suite(handrail, recorded, tmp_path):
    log, site = read_log(recorded / "walk.mcap"), ["--site", recorded / "site"]
    shutil.copy(log.path, tmp_path / "a.mcap")
    assert handrail("replay", tmp_path, *site).status == 0
    rewritten(tmp_path / "b.MCAP", log.header, [item for item in log if getattr(item, "kind", "") != "destination"])
    (tmp_path / "c.mcap").write_text("notes")
    done = handrail("replay", tmp_path, *site, "--json", "--jobs", 2, "--report", tmp_path / "all.html")
    first, second, third = json.loads(done.out)["logs"]
    assert (done.status, first["same_as_recorded"], second["same_as_recorded"]) == (1, True, False)
    assert "not a Handrail log" in third["error"]
    assert "All 2 walks" in (tmp_path / "all.html").read_text()


@given(st.text("0123456789:.-e nai", max_size=9))
def test_a_span_is_refused_or_runs_forwards(text):
    with suppress(ArgumentTypeError):
        start_s, end_s = _span(text)
        assert 0 <= start_s < end_s
