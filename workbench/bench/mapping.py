"""The error and cost of mapping a building. `python -m workbench.bench.mapping FLOORS` maps a taller one."""

import shutil
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from calibration.mapping.mapper import map_walks
from calibration.sequence import read_sequence
from device.geometry import Transform
from workbench.bench.measurement import Measurement
from workbench.simulator.building import make_building
from workbench.simulator.storeys import stacked
from workbench.simulator.survey_walk import laid_on_truth, write_survey_walk


def measure(data: Path) -> list[Measurement]:
    rows = []
    for scene in ("fr1_office", "lounge"):
        if (folder := data / "vision" / scene / "map").is_dir():
            truth = {s.t_ns: s.world_from_camera for s in read_sequence(folder) if s.world_from_camera is not None}
            with TemporaryDirectory() as scratch:
                bare = shutil.copytree(folder, Path(scratch, scene), ignore=shutil.ignore_patterns("groundtruth.txt"))
                rows += _mapped(bare, truth, f"{scene}, real")
    return rows + simulated(floors=1)


def simulated(floors: int, seed: int = 1) -> list[Measurement]:
    with TemporaryDirectory() as scratch:
        log = Path(scratch, "survey.mcap")
        truth = write_survey_walk(stacked(make_building(seed), floors), [], log)
        return _mapped(log, truth, f"building {seed}, {floors} x 1,000 m², simulated")


def _mapped(source: Path, truth: Mapping[int, Transform], name: str) -> list[Measurement]:
    began = time.process_time()
    (shots,) = map_walks([source], source.parent / "work").walks
    cost_s, (_, error_m) = time.process_time() - began, laid_on_truth(shots, [truth[shot.t_ns] for shot in shots])
    name = f"{name}, {len(shots)} frames"
    return [Measurement("mapping error", name, "m RMS", error_m), Measurement("mapping", name, "s", cost_s)]


if __name__ == "__main__":
    for row in simulated(*map(int, sys.argv[1:])):
        print(f"{row.job}: {row.ours:.3g} {row.unit}; {row.source}")
