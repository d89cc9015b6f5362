"""The error and cost of mapping a building. `python -m workbench.bench.mapping M2 SEED` maps one of another area."""

import math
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

FLOOR_M2 = 1000


def measure(data: Path) -> list[Measurement]:
    rows = []
    for scene in ("fr1_office", "lounge"):
        if (folder := data / "vision" / scene / "map").is_dir():
            truth = {s.t_ns: s.world_from_camera for s in read_sequence(folder) if s.world_from_camera is not None}
            with TemporaryDirectory() as scratch:
                bare = shutil.copytree(folder, Path(scratch, scene), ignore=shutil.ignore_patterns("groundtruth.txt"))
                rows += _mapped(bare, truth, f"{scene}, real")
    return rows + simulated(FLOOR_M2)


def simulated(area_m2: int, seed: int = 1) -> list[Measurement]:
    """Whole floors; or, for half of one or less, the western end of the southern corridor and its rooms."""
    building = stacked(make_building(seed), math.ceil(area_m2 / FLOOR_M2))
    outline = building.layout.outline
    wing = outline._replace(x1=outline.x0 + 2 * area_m2 / FLOOR_M2 * (outline.x1 - outline.x0), y1=outline.centre[1])
    is_whole = 2 * area_m2 > FLOOR_M2
    area_m2 = FLOOR_M2 * len(building.storeys) if is_whole else area_m2
    with TemporaryDirectory() as scratch:
        log = Path(scratch, "survey.mcap")
        truth = write_survey_walk(building, [], log, lambda spot: is_whole or wing.contains(*spot[:2]))
        return _mapped(log, truth, f"building {seed}, {area_m2:,} m², simulated")


def _mapped(source: Path, truth: Mapping[int, Transform], name: str) -> list[Measurement]:
    began = time.process_time()
    (shots,) = map_walks([source], source.parent / "work").walks
    cost_s, (_, error_m) = time.process_time() - began, laid_on_truth(shots, [truth[shot.t_ns] for shot in shots])
    name = f"{name}, {len(shots)} frames"
    return [Measurement("mapping error", name, "m RMS", error_m), Measurement("mapping", name, "s", cost_s)]


if __name__ == "__main__":
    for row in simulated(*map(int, sys.argv[1:])):
        print(f"{row.job}: {row.ours:.3g} {row.unit}; {row.source}")
