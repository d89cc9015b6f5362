"""A PLY or PCD scan, in metres, laid over the surfaces that the cameras saw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage
from scipy.spatial import KDTree
from tqdm import tqdm

from calibration.site_build.level import upright_near
from calibration.site_build.surfaces import VOXEL_M
from device.geometry import Array, Transform, about_z, apply, invert, rigid
from firmware_bridge.errors import InputError

SUFFIXES = (".ply", ".pcd")
LARGEST_FILE_BYTES = 2_000_000_000
MOST_POINTS = 50_000_000
LONGEST_M = 500.0
WALLS_M = (0.4, 1.9)  # above the floor
NEAR_M = 0.15
LEAST_SHARED = 0.5  # of the survey's walls; for a scan that is in place already, of those within its reach
FEWEST_CELLS = 100
CLEAR_LEAD = 1.1  # of the best placing over any other
SEARCH_CELL_M, SEARCH_CELLS, SEARCH_TURNS = 0.15, 500, 240


@dataclass(frozen=True, slots=True)
class Scan:
    path: Path
    points: Array
    site_from_scan: Transform | None = None  # where it lies if it shares the poses' frame

    def sharing(self, site_from_source: Transform) -> "Scan":
        return replace(self, site_from_scan=site_from_source)

    def fitted(self, surfaces: Array, floors_m: Sequence[float]) -> Array:
        """Its points in the site's frame: as given if they fit there, and else wherever they clearly fit best."""
        walls = [(floor_m, wall) for floor_m in floors_m if len(wall := _walls(surfaces, floor_m))]
        if self.site_from_scan is not None:
            points = apply(self.site_from_scan, self.points)
            low, high = points.min(axis=0)[:2] - NEAR_M, points.max(axis=0)[:2] + NEAR_M
            within = ((z, wall[((wall[:, :2] > low) & (wall[:, :2] < high)).all(axis=1)]) for z, wall in walls)
            if any(_shared(wall, _walls(points, floor_m)) >= LEAST_SHARED for floor_m, wall in within):
                return points
        standing = _standing(self.points)
        ours = _walls(standing, 0)
        tries = [(*found, floor_m, wall) for floor_m, wall in walls if len(ours) for found in _placings(wall, ours)]
        tries.sort(key=lambda tried: -tried[0])
        if tries and tries[0][0] > CLEAR_LEAD * tries[1][0]:
            _, site_from_scan, floor_m, wall = tries[0]
            points = apply(_refined(site_from_scan, wall, ours), standing) + np.array([0, 0, floor_m])
            if _shared(wall, _walls(points, floor_m)) >= LEAST_SHARED:
                return points
        raise InputError(
            f"{self.path} does not fit the walls that the camera saw in one clear way; "
            "give a scan of a whole floor, level and in metres, or move it into the frame of the poses"
        )


def read_scan(path: Path) -> Scan:
    """With a point for each voxel. Lone points are a scanner's noise."""
    if path.stat().st_size > LARGEST_FILE_BYTES:
        raise InputError(f"{path} is over {LARGEST_FILE_BYTES // 10**9} GB; thin it to a point every 2 cm")
    try:
        points = np.asarray(_read_pcd(path) if path.suffix.lower() == ".pcd" else _read_ply(path), float)
    except (ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:80]
        raise InputError(f"{path} is damaged, or has no x, y and z ({cause}); export it again") from None
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) and (span_m := np.ptp(points, axis=0).max()) > LONGEST_M:
        raise InputError(f"{path} spans {span_m:.0f} m, over the limit of {LONGEST_M:.0f}; give it in metres")
    points = _thinned(points, VOXEL_M / 2)
    points = _thinned(
        points[np.isfinite(KDTree(points).query(points, [3], distance_upper_bound=0.2)[0][:, 0])], VOXEL_M
    )
    if not len(points):
        raise InputError(f"{path} holds no surfaces; export its points, in metres, less than 10 cm apart")
    return Scan(path, points)


def _read_pcd(path: Path) -> Array:
    from pypcd4 import PointCloud

    return PointCloud.from_path(path).numpy(("x", "y", "z"))


def _read_ply(path: Path) -> Array:
    import trimesh

    loaded = trimesh.load(path, "ply", process=False, skip_materials=True)
    if not isinstance(loaded, trimesh.Trimesh):
        return getattr(loaded, "vertices", np.empty((0, 3)))
    # A flat wall may be two triangles.
    count = int(min(loaded.area * 4 / VOXEL_M**2, MOST_POINTS)) if loaded.extents.max() <= LONGEST_M else 0
    return np.vstack([loaded.vertices, trimesh.sample.sample_surface(loaded, count, seed=0)[0]])


def _thinned(points: Array, size_m: float) -> Array:
    cells = np.floor(points / size_m).astype(np.int64)
    return points[np.unique((cells - cells[:1]) @ (1 << 42, 1 << 21, 1), return_index=True)[1]]


def _walls(points: Array, floor_m: float) -> Array:
    """What stands on a floor, pressed flat."""
    above_m = points[:, 2] - floor_m
    return _thinned(points[(above_m > WALLS_M[0]) & (above_m < WALLS_M[1])] * (1, 1, 0), VOXEL_M)


def _shared(seen: Array, scanned: Array) -> float:
    return float((KDTree(scanned).query(seen)[0] < NEAR_M).sum() / max(len(seen), FEWEST_CELLS))


def _standing(points: Array) -> Array:
    """With z up and the floor at 0. Scanners give z or y up, and a floor is the lowest of the fullest layers."""
    layers = [np.unique(np.floor(points[:, axis] / 0.1), return_counts=True) for axis in (1, 2)]
    y_is_up = np.ptp(points[:, 1]) < np.ptp(points[:, 2])
    heights, counts = layers[0 if y_is_up else 1]
    points = points @ upright_near(np.eye(3)[1 if y_is_up else 2], 0).T
    floor_m = (heights[counts > 0.3 * counts.max()][0] + 0.5) * 0.1
    return points - (0, 0, np.median(points[np.abs(points[:, 2] - floor_m) < 0.15, 2]))


def _placings(seen: Array, scanned: Array) -> list[tuple[float, Transform]]:
    """The best placing with its score, and the best that is elsewhere or turned otherwise."""
    middle, corner = (scanned.min(axis=0) + scanned.max(axis=0)) / 2, seen.min(axis=0)
    radius_m = np.linalg.norm(scanned - middle, axis=1).max()
    span_m = np.ptp(seen[:, :2], axis=0) + 2 * radius_m
    cell_m = max(SEARCH_CELL_M, span_m.max() / SEARCH_CELLS)
    shape = [fft.next_fast_len(int(side / cell_m) + 4) for side in span_m]

    def image(points: Array) -> NDArray[np.float32]:
        cells = np.zeros(shape, np.float32)
        cells[tuple((np.rint(points[:, :2] / cell_m).astype(int) % shape).T)] = 1
        return cells

    # Less the local mean, so that clutter matches nothing in particular.
    walls = image(seen - corner + radius_m)
    near, wide = (ndimage.gaussian_filter(walls, sigma, mode="wrap") for sigma in (1, 4))
    spectrum, found = fft.rfft2(near - wide), []
    for turn in tqdm(np.arange(SEARCH_TURNS) * math.tau / SEARCH_TURNS, "Placing the scan", disable=None, leave=False):
        scores = fft.irfft2(spectrum * fft.rfft2(image((scanned - middle) @ about_z(turn).T)).conj(), shape)
        for _ in range(2):
            i, j = np.unravel_index(scores.argmax(), scores.shape)
            at = corner + np.array([i * cell_m - radius_m, j * cell_m - radius_m, 0])
            found.append((float(scores[i, j]), rigid(about_z(turn), at - about_z(turn) @ middle)))
            scores[max(i - 6, 0) : i + 7, max(j - 6, 0) : j + 7] = 0
    found.sort(key=lambda placing: -placing[0])
    sample = scanned[:: len(scanned) // 50 + 1]
    best = apply(found[0][1], sample)
    return [found[0], next(one for one in found if np.abs(apply(one[1], sample) - best).mean() > 4 * cell_m)]


def _refined(site_from_scan: Transform, seen: Array, scanned: Array) -> Transform:
    """By closest points."""
    tree = KDTree(scanned)
    for reach_m in np.geomspace(0.5, NEAR_M, 20):
        apart_m, nearest = tree.query(apply(invert(site_from_scan), seen))
        if not (close := apart_m < reach_m).any():
            break
        ours, theirs = scanned[nearest[close]], seen[close]
        flat = [(points - points.mean(axis=0)) @ (1, 1j, 0) for points in (ours, theirs)]
        turn = about_z(float(np.angle(np.vdot(*flat))))
        site_from_scan = rigid(turn, theirs.mean(axis=0) - turn @ ours.mean(axis=0))
    return site_from_scan
