"""The cost of a site's voxels and floor plan, and how well sites are made without a depth camera."""

import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from calibration.sequence import read_sequence
from calibration.site_build.build import upright_walks
from calibration.site_build.geometry import build_geometry
from calibration.site_build.pipeline import Request, build
from calibration.site_build.work import Work
from calibration.video.film import film_of_video
from device.geometry import separation
from device.locate.locator import Locator
from device.site.store import load_site
from workbench.bench.measurement import Measurement, cpu_seconds
from workbench.bench.site_video import simulated_video


def measure(data: Path) -> list[Measurement]:
    if not (folder := data / "vision/lounge/map").is_dir():
        return []
    shots = read_sequence(folder)
    cost_s = cpu_seconds(partial(_build, shots), repeats=1)
    rows = [Measurement("site voxels and floor", "lounge, real", "ms a frame", 1000 * cost_s / len(shots))]
    with tempfile.TemporaryDirectory() as scratch:
        rows += real_video(data / "vision/office_walk/walk.mp4", Path(scratch))
        return rows + posed_colour(folder.parent, Path(scratch)) + simulated_video(Path(scratch))


def real_video(video: Path, scratch: Path) -> list[Measurement]:
    from calibration.video.reconstruct import reconstruct

    start, work = time.process_time(), Work(scratch / "office")
    found = reconstruct(film_of_video(video, work), work)
    outside, source = 1 - max(len(piece.shots) for piece in found.pieces) / found.frames_total, "office_walk, real"
    return [
        Measurement("video reconstruction", source, "s", time.process_time() - start),
        Measurement("video frames outside the largest piece", source, f"% of {found.frames_total}", 100 * outside),
    ]


def posed_colour(scene: Path, scratch: Path) -> list[Measurement]:
    """The map without its depth; the queries keep theirs, as a device's frames do."""
    shutil.copytree(scene / "map", source := scratch / "colour", ignore=shutil.ignore_patterns("depth*"))
    build(Request([source]), scratch / scene.name)
    site, queries = load_site(scratch / scene.name), read_sequence(scene / "query")
    assert site.visual
    answers = zip(map(Locator(site.visual).sure_pose, (shot.frame() for shot in queries)), queries, strict=True)
    errors = [
        separation(site.source_from_site @ pose, shot.world_from_camera)
        for pose, shot in answers
        if pose is not None and shot.world_from_camera is not None
    ]
    right, wrong = (sum(m < 0.25 and a < np.radians(10) for m, a in errors), sum(m > 0.5 for m, _ in errors))
    row = partial(Measurement, source=f"{scene.name}, real", unit=f"of {len(queries)} frames")
    return [
        row("map without depth: not within 25 cm, 10°", ours=len(queries) - right),
        row("map without depth: over 0.5 m wrong", ours=wrong),
    ]


def _build(shots: list) -> None:
    _, walks, levels = upright_walks([shots])
    build_geometry(walks, levels)
