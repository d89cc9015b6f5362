"""The whole engine's position, with a real foot's readings in a simulated hall."""

from pathlib import Path

import numpy as np

from workbench.bench.foot import load
from workbench.bench.measurement import Measurement
from workbench.foot.score import read_truth
from workbench.simulator.real_foot import HallWalk

WALKS = ("exp31", "exp44", "exp56")
SOURCE = f"llio {', '.join(WALKS)}: a real foot, and a simulated hall, camera and body IMU"
COVERED_S = (15.0, 25.0)


def measure(data: Path) -> list[Measurement]:
    seeing, covered = list[float](), list[float]()
    for seed, name in enumerate(WALKS):
        walk = HallWalk(
            load(data / f"imu/llio/{name}.imu.csv.gz"), read_truth(data / f"imu/llio/{name}.truth.csv.gz"), seed
        )
        seeing += walk.run("head" if seed % 2 else "chest")
        covered += walk.run("chest", "camera-covered", COVERED_S)
    return [*_errors("with every sensor", seeing), *_errors("camera covered for 10 s", covered)]


def _errors(case: str, errors_m: list[float]) -> list[Measurement]:
    rows = [
        Measurement(f"position error, {case}", SOURCE, f"m, percentile {percent}", np.nanpercentile(errors_m, percent))
        for percent in (50, 95, 100)
    ]
    return [*rows, Measurement(f"unsure, {case}", SOURCE, "% of the time", 100 * np.isnan(errors_m).mean())]
