"""Which way is up in a survey's frame, and at what heights its floors lie."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation

from calibration.site_build.views import View
from device.geometry import Array, Transform, apply, rigid

RANGE_M = 4.0
PATCHES_ACROSS = 40
CAMERA_HEIGHTS_M = (0.9, 2.2)  # lower than this, the surface is more likely a desk than a floor
FLOOR_TOLERANCE_M = 0.08
STOREY_M = 2.0
FEWEST_PATCHES = 150
LEVEL_COSINE = math.cos(math.radians(20))


@dataclass(frozen=True, slots=True)
class Patches:
    """Small flat pieces of surface, a row each, with the normal on the side of the camera that saw them."""

    points: Array
    normals: Array
    cameras: Array


@dataclass(frozen=True, slots=True)
class Level:
    height_m: float
    points: Array  # samples of its floor, in the site's frame


def find_levels(views: Iterable[View], poses: Array) -> tuple[Transform, list[Level]]:
    """`site_from_source`, a pure rotation that makes z up, and the floors from the lowest. A few views are enough."""
    top_of_image = -poses[:, :3, 1].mean(axis=0)
    patches = _gathered(views)
    up, measured = _commonest_normal(patches.normals, top_of_image / max(np.linalg.norm(top_of_image), 1e-9))
    ground = _ground(patches, up)
    if len(ground):
        up = _fit_floor(_storeys(ground, up)[0], up)
    # From one spot, a tilt cannot be told from the depth camera's own distortion.
    moved = np.ptp(poses[:, :3, 3], axis=0).max() > 1.5
    site_from_source = rigid(_upright(_snap(up, ground if moved else ground[:0], 6.0 if measured else 45.0)))
    ground = apply(site_from_source, ground)
    levels = [Level(round(_mode(storey[:, 2]), 3), storey) for storey in _storeys(ground, np.array([0.0, 0.0, 1.0]))]
    return site_from_source, sorted(levels, key=lambda level: level.height_m)


def carried_height(views: Iterable[View], up: Array) -> float | None:
    """How far the deepest well-seen level layer lies below the cameras, in any units in which a room is a few wide."""
    patches = _gathered(views)
    below = ((patches.cameras - patches.points) @ up)[patches.normals @ up > LEVEL_COSINE]
    logs = np.log(below[below > 0.1])
    counts, edges = np.histogram(logs, np.arange(-2.3, 1.5, 0.02))
    peak = _deepest_peak(counts)
    return None if peak is None else float(np.exp(np.median(logs[np.abs(logs - edges[peak]) < 0.1])))


def upright_near(up: Array, tolerance_deg: float) -> Array:
    """The rotation that makes `up` z; or the source's own axis, if that is within the tolerance."""
    return _upright(_snap(up, np.empty((0, 3)), tolerance_deg))


def storey_heights(heights_m: Array) -> list[float]:
    """The commonest heights that are a storey apart, from the lowest."""
    found = []
    while len(heights_m):
        found.append(_mode(heights_m))
        heights_m = heights_m[np.abs(heights_m - found[-1]) > STOREY_M]
    return sorted(found)


def _gathered(views: Iterable[View]) -> Patches:
    return Patches(*(np.concatenate(part) for part in zip(_no_patches(), *map(_patches, views), strict=True)))


def _no_patches() -> tuple[Array, Array, Array]:
    return np.empty((0, 3)), np.empty((0, 3)), np.empty((0, 3))


def _patches(view: View) -> tuple[Array, Array, Array]:
    size, (fx, fy, cx, cy) = max(2, max(view.millimetres.shape) // PATCHES_ACROSS), view.optics
    rows, columns = (side // size for side in view.millimetres.shape)
    if min(rows, columns) < 3:
        return _no_patches()
    millimetres = view.millimetres[: rows * size, : columns * size]
    seen = ((millimetres > 0) & (millimetres < 1000 * RANGE_M)).astype(np.float32)
    v, u = np.arange(rows * size, dtype=np.float32)[:, None], np.arange(columns * size, dtype=np.float32)
    # A plane's inverse depth is linear across the image, so its mean over any pixels lies on the plane.
    share, u, v, inverse = (
        cv2.resize(seen * values, (columns, rows), interpolation=cv2.INTER_AREA).astype(float)
        for values in (1, u, v, np.float32(1000) / np.maximum(millimetres, 1))
    )
    share[share < 0.3] = np.nan
    depth = share / inverse
    points = np.dstack([(u / share - cx) / fx * depth, (v / share - cy) / fy * depth, depth])
    normals = np.cross(points[2:, 1:-1] - points[:-2, 1:-1], points[1:-1, 2:] - points[1:-1, :-2])
    lengths = np.linalg.norm(normals, axis=-1, keepdims=True)
    whole = np.isfinite(depth[1:-1, 1:-1]) & (lengths[..., 0] > 0)
    pose = view.world_from_camera
    normals = (normals[whole] / lengths[whole]) @ pose[:3, :3].T
    return apply(pose, points[1:-1, 1:-1][whole]), normals, np.broadcast_to(pose[:3, 3], normals.shape)


def _commonest_normal(normals: Array, top_of_image: Array) -> tuple[Array, bool]:
    """Floors and tables face roughly the top of the image; the walls before a camera that looks down face away."""
    near = normals[normals @ top_of_image > math.cos(math.radians(60))]
    if len(near) < FEWEST_PATCHES:
        return top_of_image, False
    sample = near[:: len(near) // 1000 + 1]
    support = (sample @ sample.T > math.cos(math.radians(10))).sum(axis=1)
    up = sample[np.argmax(support * (sample @ top_of_image) ** 2)]
    for cone_deg in (15, 15, 15, 10, 10, 10, 10, 10):
        up = normals[normals @ up > math.cos(math.radians(cone_deg))].sum(axis=0)
        up /= np.linalg.norm(up)
    return up, True


def _ground(patches: Patches, up: Array) -> Array:
    """The level patches that lie as far below their camera as the floor does: the deepest well-seen layer."""
    below_m = (patches.cameras - patches.points) @ up
    level = patches.normals @ up > LEVEL_COSINE
    counts, edges = np.histogram(below_m[level], np.arange(*CAMERA_HEIGHTS_M, 0.02))
    if (peak := _deepest_peak(counts)) is None:
        return np.empty((0, 3))
    return patches.points[level & (np.abs(below_m - edges[peak]) < 0.35)]


def _deepest_peak(counts: Array) -> int | None:
    counts = 7 * uniform_filter1d(counts.astype(float), 7, mode="constant")
    peaks = (counts >= np.roll(counts, 1)) & (counts >= np.roll(counts, -1))
    strong = np.flatnonzero(peaks & (counts >= max(FEWEST_PATCHES, 0.3 * counts.max())))
    return int(strong[-1]) if len(strong) else None


def _storeys(ground: Array, up: Array) -> list[Array]:
    """The ground near each floor's height, best seen first. Stairs and landings make no floor of their own."""
    storeys: list[Array] = []
    while len(ground) >= FEWEST_PATCHES:
        apart_m = np.abs(ground @ up - _mode(ground @ up))
        if storeys and (apart_m < FLOOR_TOLERANCE_M).sum() < max(10 * FEWEST_PATCHES, 0.02 * len(storeys[0])):
            break
        storeys.append(ground[apart_m < 0.5])
        ground = ground[apart_m > STOREY_M]
    return storeys


def _mode(heights_m: Array) -> float:
    ordered = np.sort(heights_m)
    ends = np.searchsorted(ordered, ordered + 2 * FLOOR_TOLERANCE_M)
    start = np.argmax(ends - np.arange(len(ordered)))
    return float(np.median(ordered[start : ends[start]]))


def _fit_floor(points: Array, up: Array) -> Array:
    """A whole floor gives a far better normal than its patches do."""
    for tolerance_m in (0.2, 0.1, 0.06, 0.06):
        inliers = points[np.abs(points @ up - _mode(points @ up)) < tolerance_m]
        if len(inliers) < FEWEST_PATCHES:
            break
        variances, axes = np.linalg.eigh(np.cov(inliers.T))
        if variances[1] < 0.3**2:  # a sliver of floor says little about tilt
            break
        up = axes[:, 0] * np.sign(axes[:, 0] @ up)
    return up


def _snap(up: Array, ground: Array, tolerance_deg: float) -> Array:
    """The source's own axis, where the floor is level enough about it: its maker knew gravity better than we do."""
    nearest = np.argmax(np.abs(up))
    axis = np.eye(3)[nearest] * (np.sign(up[nearest]) or 1.0)
    tilt_m = 0.0
    if len(ground):
        storey = _storeys(ground, up)[0]
        tilt_m = np.ptp(np.percentile(storey @ (up - axis), [2, 98]))
    close = up @ axis > math.cos(math.radians(tolerance_deg)) or not up.any()
    return axis if close and tilt_m < 1.5 * FLOOR_TOLERANCE_M else up


def _upright(up: Array) -> Array:
    """The smallest rotation that takes `up` to z; exact for a coordinate axis."""
    rotation = Rotation.align_vectors([[0.0, 0.0, 1.0]], [up])[0].as_matrix()
    return np.rint(rotation) + 0.0 if np.count_nonzero(up) == 1 else rotation
