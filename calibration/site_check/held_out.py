"""Frames that a build keeps out of the visual map, so that locating them is a test.

They show people, so they lie in the work folder beside the site, and never reach a device.
"""

import math
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from calibration.sequence import SequenceCamera, Shot, read_sequence
from calibration.site_build.work import work_folder
from calibration.tum import write_trajectory
from device.site.description import FILE_NAME, read_description

ONE_IN = 20  # at most, so that the map does not miss them
MOST = 120


def hold_out(shots: Sequence[Shot]) -> tuple[list[Shot], list[Shot]]:
    """The shots to build the visual map from, and the others."""
    usable = [number for number, shot in enumerate(shots) if shot.colour_path and shot.world_from_camera is not None]
    every = max(ONE_IN, math.ceil(len(usable) / MOST))
    held = set(usable[every // 2 :: every]) if len(usable) >= every else set()
    return [shot for number, shot in enumerate(shots) if number not in held], [shots[number] for number in sorted(held)]


def save_held_out(shots: Sequence[Shot], site_folder: Path) -> None:
    """Once the site is saved. The poses are in its frame; each camera's shots become a TUM sequence."""
    folder, by_camera = _folder(site_folder), defaultdict(list)
    for shot in shots:
        by_camera[shot.camera].append(shot)
    shutil.rmtree(folder.parent, ignore_errors=True)
    (unfinished := folder.with_name("unfinished")).mkdir(parents=True)
    for number, (camera, taken) in enumerate(by_camera.items(), 1):
        _write_sequence(unfinished / str(number), camera, taken)
    unfinished.rename(folder)


def load_held_out(site_folder: Path) -> list[Shot]:
    """Empty where the work folder is gone, or is of another survey."""
    return [shot for folder in sorted(_folder(site_folder).glob("*")) for shot in read_sequence(folder)]


def _folder(site_folder: Path) -> Path:
    return work_folder(site_folder) / "held-out" / read_description(site_folder / FILE_NAME).survey


def _write_sequence(folder: Path, camera: SequenceCamera, shots: list[Shot]) -> None:
    """Stamped by their order, since two walks may share a stamp."""
    folder.mkdir()
    for listing, paths in (("rgb", [s.colour_path for s in shots]), ("depth", [s.depth_path for s in shots])):
        copies = {
            n: shutil.copyfile(path, folder / f"{listing}-{n}{path.suffix}") for n, path in enumerate(paths) if path
        }
        (folder / f"{listing}.txt").write_text("".join(f"{n} {copy.name}\n" for n, copy in copies.items()))
    lens, depth = camera.colour, camera.depth
    sizes = lens.width, lens.height, depth.width, depth.height
    numbers = lens.fx, lens.fy, lens.cx, lens.cy, *lens.distortion, camera.depth_units_per_m, *sizes
    (folder / "camera.txt").write_text(" ".join(map(str, numbers)) + "\n")
    poses = [(n * 10**9, np.asarray(shot.world_from_camera)) for n, shot in enumerate(shots)]
    write_trajectory(folder / "groundtruth.txt", poses)
