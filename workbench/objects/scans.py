"""Whatever `handrail objects` is given, as points above each of its floors."""

import zipfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from calibration.imports.scan import LARGEST_FILE_BYTES, LONGEST_M, read_scan
from calibration.site_build.build import read_walks, upright_walks
from calibration.site_build.geometry import find_surfaces, voxels_of
from calibration.site_build.level import upright_near
from device.geometry import Array
from device.objects.lattice import VOXEL_M
from device.site.description import FILE_NAME
from device.site.store import load_site
from firmware_bridge.errors import InputError

LEAST_FLOOR_M2, LEVEL_STEP_M = 0.25, 0.02
ABOVE_WALLS = 2.5  # a floor's layer has this many times the points of those 15 cm over it


def floors_in(source: Path, floor_m: float | None = None) -> list[tuple[str, float, Array]]:
    """Each floor's name and height, and all the points with heights above it. `floor_m` overrides what is found."""
    heights_m: dict[str, float] = {}
    if (source / FILE_NAME).is_file():
        site = load_site(source)
        points, heights_m = site.voxels.centres(), {floor.name: floor.height_m for floor in site.floors}
    elif source.is_dir():
        points, heights_m = _sequence(source)
    else:
        points = _cloud(source)
        heights_m = {"floor 1": found_m} if (found_m := floor_height(points)) is not None else {}
    heights_m = heights_m if floor_m is None else {"floor 1": floor_m}
    if not heights_m:
        raise InputError(f"{source} shows no floor; scan one with it, or give its height with --floor")
    return [(name, height_m, points - (0, 0, height_m)) for name, height_m in heights_m.items()]


def floor_height(points: Array) -> float | None:
    """The lowest level surface. One view of a full room may show little of it."""
    heights_m = np.sort(points[np.unique(np.floor(points / VOXEL_M), axis=0, return_index=True)[1], 2])
    levels_m = np.arange(heights_m[0], heights_m[-1] + LEVEL_STEP_M, LEVEL_STEP_M)

    def near(to_m: Array) -> NDArray[np.intp]:
        return heights_m.searchsorted(to_m + VOXEL_M) - heights_m.searchsorted(to_m - VOXEL_M)

    counts = near(levels_m)
    is_level = (counts > LEAST_FLOOR_M2 / VOXEL_M**2) & (counts > ABOVE_WALLS * near(levels_m + 0.15))
    if not is_level.any():
        return None
    fullest_m = levels_m[(first := is_level.argmax()) + counts[first : first + 10].argmax()]
    return float(np.median(heights_m[np.abs(heights_m - fullest_m) <= VOXEL_M]))


def _sequence(folder: Path) -> tuple[Array, dict[str, float]]:
    walks = read_walks([folder]).walks
    if not any(shot.depth_path for shot in walks[0]):
        raise InputError(f"{folder} has no posed frame with depth; list them in depth.txt, or build a site first")
    _, (walk,), levels = upright_walks(walks)
    points = voxels_of(find_surfaces([shot for shot in walk if shot.depth_path])).centres()
    return points, {f"floor {number}": level.height_m for number, level in enumerate(levels, 1)}


def _cloud(path: Path) -> Array:
    path.open("rb").close()  # so that a file which is missing or locked is called that
    if path.suffix.lower() == ".npz":
        return _arrays(path)
    if path.suffix.lower() not in (".pcd", ".ply"):
        raise InputError(
            f"{path} is not a scan; give a .pcd, .ply or .npz file, a posed sequence with depth, or a site"
        )
    points = read_scan(path).points
    return points @ upright_near(np.eye(3)[1 + np.ptp(points[:, 1:], axis=0).argmin()], 0).T  # scanners give y or z up


def _arrays(path: Path) -> Array:
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.getinfo("xyz.npy").file_size > LARGEST_FILE_BYTES:
                raise InputError(f"{path} is over {LARGEST_FILE_BYTES // 10**9} GB; thin it to a point every 2 cm")
            points = np.lib.format.read_array(archive.open("xyz.npy")).astype(float)
    except InputError:
        raise
    except Exception:  # a damaged archive can raise nearly anything
        points = np.empty(0)
    if points.shape[1:] != (3,) or not len(points := points[np.isfinite(points).all(axis=1)]):
        raise InputError(f"{path} has no points; save them as `xyz`, a row each, in metres with z up")
    if (span_m := np.ptp(points, axis=0).max()) > LONGEST_M:
        raise InputError(f"{path} spans {span_m:.0f} m, over the limit of {LONGEST_M:.0f}; give it in metres")
    return points
