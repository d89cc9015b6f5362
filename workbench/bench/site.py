"""The cost of a site's voxels and floor plan."""

from functools import partial
from pathlib import Path

from calibration.sequence import read_sequence
from calibration.site_build.build import upright_walks
from calibration.site_build.geometry import build_geometry
from workbench.bench.measurement import Measurement, cpu_seconds


def measure(data: Path) -> list[Measurement]:
    if not (folder := data / "vision/lounge/map").is_dir():
        return []
    shots = read_sequence(folder)
    cost_s = cpu_seconds(partial(_build, shots), repeats=1)
    return [Measurement("site voxels and floor", "lounge, real", "ms a frame", 1000 * cost_s / len(shots))]


def _build(shots: list) -> None:
    _, walks, levels = upright_walks([shots])
    build_geometry(walks, levels)
