import numpy as np
import pytest

from workbench.bench.foot import load, track
from workbench.foot import score


@pytest.mark.parametrize(
    ("name", "limit_m"),
    [
        ("llio/exp56", 0.5),
        ("pyshoe_vicon/2017-11-22-11-28-03", 0.08),
        ("xsens/mixed2", 0.3),
        ("xsens/stairs2-2F", 0.5),
        ("mpu6050/conf0000_s1", 0.4),
        ("xio_ngimu/short_walk", 0.15),
    ],
)
def test_error_on_hard_walks(real_data, name, limit_m):
    rows, _ = track(load(real_data / f"imu/{name}.imu.csv.gz"))
    truth = score.read_truth(real_data / f"imu/{name}.truth.csv.gz")
    result = score.score(score.positions_at(rows, truth[:, 0]), truth[:, 1:])
    assert (result.rms_horizontal_m or result.end_horizontal_m) < limit_m
    assert (result.end_vertical_m or 0) < 0.25


@pytest.mark.parametrize("foot", ["left", "right"])
def test_a_long_level_walk_from_mid_stride_stays_level(real_data, foot):
    rows, strides = track(load(real_data / f"imu/gaitmap/ms_{foot}.imu.csv.gz"))
    assert np.ptp(rows[:, 3]) < 0.7
    assert max(stride.length_m for stride in strides) < 2.5  # no stance was missed


def test_both_feet_climb_the_same_stairs(real_data):
    left, right = (track(load(real_data / f"imu/gaitmap/stair_up_{foot}.imu.csv.gz"))[0] for foot in ("left", "right"))
    assert left[-1, 3] == pytest.approx(right[-1, 3], abs=0.15)
    assert 4 < left[-1, 3] < 4.7


def test_the_covariance_is_honest(real_data):
    hits = [
        score.ellipse_hits(track(load(path.with_name(path.name.replace("truth", "imu"))))[1], score.read_truth(path))
        for path in sorted(real_data.glob("imu/llio/*.truth.csv.gz"))
    ]
    for kind in zip(*hits, strict=True):
        assert 0.9 <= np.concatenate(kind).mean() <= 0.99
