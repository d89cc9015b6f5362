"""The whole engine's position, with a real foot's readings in a simulated hall."""

import math
from pathlib import Path

import numpy as np

from workbench.bench.foot import load
from workbench.bench.measurement import Measurement
from workbench.foot.score import read_truth
from workbench.simulator.outcome import Moment
from workbench.simulator.real_foot import HallWalk

WALKS = ("exp31", "exp44", "exp56")
SOURCE = f"llio {', '.join(WALKS)}: a real foot, and a simulated hall, camera and body IMU"
COVERED_S = (15.0, 25.0)


def measure(data: Path) -> list[Measurement]:
    seeing, covered = list[Moment](), list[Moment]()
    for seed, name in enumerate(WALKS):
        walk = HallWalk(
            load(data / f"imu/llio/{name}.imu.csv.gz"), read_truth(data / f"imu/llio/{name}.truth.csv.gz"), seed
        )
        seeing += walk.run("head" if seed % 2 else "chest")
        covered += walk.run("chest", "camera-covered", COVERED_S)
    return [*_errors("with every sensor", seeing), *_errors("camera covered for 10 s", covered)]


def _errors(case: str, moments: list[Moment]) -> list[Measurement]:
    sure = [
        (one.site_from_camera, one.estimate.site_from_camera) for one in moments if one.estimate and one.estimate.sure
    ]
    errors_m = [math.dist(truth[:3, 3], estimate[:3, 3]) for truth, estimate in sure]
    rows = [
        Measurement(
            f"position error, {case}", SOURCE, f"m, percentile {percent}", float(np.percentile(errors_m, percent))
        )
        for percent in (50, 95, 100)
    ]
    return [*rows, Measurement(f"unsure, {case}", SOURCE, "% of the time", 100 * (1 - len(sure) / len(moments)))]
