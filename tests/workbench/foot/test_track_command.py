import json
import math

import numpy as np
import pytest

from calibration.tum import read_trajectory
from tests.foot_walks import Step, table, walk

SAMPLES, FOOTPRINTS = walk([Step()] * 4 + [Step(0.6, 0.6, turn_rad=math.pi / 2)] + [Step(0.56, up_m=0.34)] * 4)
ROWS = table(SAMPLES)


def save(path, rows, header="t,ax,ay,az,gx,gy,gz"):
    np.savetxt(path, rows, "%.6f", ",", header=header, comments="")
    return path


def load(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)


def test_every_output(handrail, tmp_path):
    turned = np.vstack([np.zeros(3), FOOTPRINTS])[:, [1, 0, 2]] * (-1, 1, 1) + 7
    truth = save(tmp_path / "truth.csv", np.column_stack([1.8 + 1.1 * np.arange(10), turned]), "t,x,y,z")
    files = {"-o": "track.csv", "--tum": "poses.txt", "--strides": "strides.csv", "--plot": "plot.png"}
    words = [word for flag, name in files.items() for word in (flag, tmp_path / name)]
    done = handrail("track", save(tmp_path / "walk.csv", ROWS), "--truth", truth, "--json", *words)
    summary, track = json.loads(done.out), load(tmp_path / "track.csv")
    assert summary["strides"] == len(load(tmp_path / "strides.csv")) == 9
    assert summary["distance_m"] == pytest.approx(8.29, abs=0.1)
    assert summary["height_change_m"] == pytest.approx(1.36, abs=0.05)
    assert max(summary["rms_horizontal_m"], summary["end_vertical_m"]) < 0.05
    assert track[:, 0] == pytest.approx(ROWS[:, 0])
    assert np.abs(np.diff(track[:, 1:], axis=0)).max() < 0.03  # no jump at a landing
    pose = read_trajectory(tmp_path / "poses.txt")[SAMPLES.t_ns]
    assert pose[:3, 3] == pytest.approx(track[-1, 1:])
    assert pose[:3, 0] == pytest.approx([0, 1, 0], abs=0.05)
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("kept", [900, 1130, 1500])
def test_a_row_is_final_within_two_seconds(handrail, tmp_path, kept):
    for name, rows in (("whole", ROWS), ("cut", ROWS[:kept])):
        handrail("track", save(tmp_path / "walk.csv", rows), "-o", tmp_path / name)
    assert np.array_equal(load(tmp_path / "cut")[: kept - 400], load(tmp_path / "whole")[: kept - 400])


def chest():
    t = np.arange(4000) / 200
    return np.column_stack(
        [t, np.sin(12 * t), np.sin(6 * t), 9.8 + 3 * np.sin(12 * t), np.sin(6 * t) / 4, 0 * t, np.cos(6 * t) / 2]
    )


@pytest.mark.parametrize(
    ("rows", "words", "cause"),
    [
        (chest(), (), "never rests"),
        (ROWS, ("--rate", 60), "rate"),
        (ROWS, ("--rate", 260), "fit 208 samples a second"),
        (ROWS, ("--rate", 160), "fit 200 samples a second"),
        (ROWS, ("--gyro-unit", "deg/s"), "units"),
        (ROWS * [1, 1, 1, 1, -1, -1, -1], (), "right-handed"),
        (ROWS, ("--rate", "nan"), "above zero"),
        (ROWS, ("--plot", "plot.bmp"), ".png"),
    ],
    ids=["on the chest", "wrong rate", "too fast", "too slow", "wrong unit", "mirrored", "no rate", "no picture"],
)
def test_a_wrong_track_is_never_written(handrail, tmp_path, rows, words, cause):
    output = tmp_path / "track.csv"
    output.write_text("an older track")
    done = handrail("track", save(tmp_path / "walk.csv", rows), "-o", output, *words)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err
    assert output.read_text() == "an older track"


def test_the_recording_is_not_overwritten(handrail, tmp_path):
    recording = save(tmp_path / "walk.csv", ROWS)
    assert handrail("track", recording, "-o", recording).status == 2
    assert len(load(recording)) == len(ROWS)


def test_a_gap_and_a_truth_on_another_clock_are_told(handrail, tmp_path):
    recording = save(tmp_path / "walk.csv", np.delete(ROWS, slice(900, 1000), axis=0))
    assert "1 gap" in handrail("track", recording).err
    truth = save(tmp_path / "truth.csv", [[100, 0, 0, 0], [110, 0, 0, 0]], "t,x,y,z")
    assert "recording's clock" in handrail("track", recording, "--truth", truth).err


@pytest.mark.parametrize(
    ("original", "twin", "words"),
    [
        ("gaitmap/original/imu_sample.csv", "gaitmap/healthy_right", "--sensor right --rate 204.8"),
        ("llio/original/SensorConnectData_31.csv", "llio/exp31", ""),
        ("xio_ngimu/original/short_walk.csv", "xio_ngimu/short_walk", ""),
        ("xio_ximu/original/straightLine_CalInertialAndMag.csv", "xio_ximu/straightLine", "--rate 256"),
        ("xsens/original/trial1-1F.csv", "xsens/stairs1-1F", "--rate 100"),
        (  # the twin has 131 counts for each deg/s
            "mpu6050/original/conf-0000-coleta01-02-06-21-5ds_01.csv",
            "mpu6050/conf0000_s2",
            "--columns t,_,_,_,_,_,_,ax,ay,az,gx,gy,gz --accel-range 2 --gyro-range 250.137",
        ),
    ],
)
def test_files_as_published_match_their_clean_twins(handrail, real_data, tmp_path, original, twin, words):
    handrail("track", real_data / "imu" / original, *words.split(), "-o", tmp_path / "original")
    handrail("track", real_data / f"imu/{twin}.imu.csv.gz", "-o", tmp_path / "twin")
    assert load(tmp_path / "original")[:, 1:] == pytest.approx(load(tmp_path / "twin")[:, 1:], abs=0.005)
