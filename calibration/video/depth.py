"""Depth for posed colour frames: optical flow to nearby frames, triangulated, and kept where two of them agree."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from tqdm import tqdm

from calibration.sequence import SequenceCamera, Shot
from calibration.site_build.piece import Piece
from calibration.site_build.work import Work, fingerprint
from calibration.video.features import find_features, match, read_grey
from device.geometry import Array, Transform, invert, pixel_rays
from firmware_bridge.camera import Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.files import replace_file

STORED_UNITS = 3000  # to the usual distance of what is in view
FLOW_SIDE_PX = 320  # and the depth image's
BASELINES = (0.05, 0.11)  # of that distance; one neighbour at each, on either side
SAME_VIEW_COSINE = math.cos(math.radians(30))
MOST_MISS_PX, LEAST_PARALLAX_PX = 1.5, 1.0
AGREEMENT = 0.08
SAMPLE_PAIRS = 12

Map = NDArray[Any]


def with_depth(piece: Piece, work: Work) -> Piece:
    poses = piece.poses

    def estimate(folder: Path) -> None:
        distance, tree = scene_distance(piece), KDTree(poses[:, :3, 3])
        (folder / "distance.txt").write_text(repr(distance))
        for number, shot in enumerate(tqdm(piece.shots, "Estimating depth", unit="frame", disable=None, leave=False)):
            if not (path := folder / f"{number}.png").exists():
                others = [piece.shots[other] for other in _neighbours(number, poses, tree, distance)]
                stored = np.nan_to_num(_depth(shot, others) * (STORED_UNITS / distance))
                replace_file(path, cv2.imencode(".png", (stored * (stored < 2**16)).astype(np.uint16))[1].tobytes())

    lenses = [shot.camera.colour for shot in piece.shots]
    folder = work.step("depth", (fingerprint(map(_image, piece.shots)), poses.tolist(), lenses), estimate)
    units = STORED_UNITS / float((folder / "distance.txt").read_text())
    shots = [
        replace(shot, camera=SequenceCamera(lens, _small(lens), units), depth_path=folder / f"{number}.png")
        for number, (shot, lens) in enumerate(zip(piece.shots, lenses, strict=True))
    ]
    return replace(piece, shots=shots)


def sample_matches(shots: Sequence[Shot]) -> Iterator[tuple[Shot, Shot, Array, Array]]:
    """Pairs of frames from all along the walk, and the pixels that they share."""
    for first in sorted(set(np.linspace(0, max(len(shots) - 2, 0), SAMPLE_PAIRS).astype(int).tolist())):
        ours = find_features(_image(shots[first]))
        for second in sorted({min(first + ahead, len(shots) - 1) for ahead in (1, 3, 12)}, reverse=True):
            theirs = find_features(_image(shots[second]))
            if len(pairs := match(ours, theirs)) >= 50:
                yield shots[first], shots[second], ours.pixels[pairs[:, 0]], theirs.pixels[pairs[:, 1]]
                break


def scene_distance(piece: Piece) -> float:
    """How far away things usually are, in the piece's units. It also shows whether the poses fit the images."""
    depths, misses = [], []
    for pair in sample_matches(piece.shots):
        depth, miss = epipolar_misses(*pair)
        depths.append(depth[np.isfinite(depth)])
        misses.append(miss)
    if not sum(map(len, depths)):
        raise InputError(
            f"{piece.name}: no two frames show one thing from two places; walk while filming, or add depth"
        )
    distance = float(np.median(np.concatenate(depths)))
    if distance <= 0 or np.nanmedian(np.concatenate(misses)) > 0.02:
        raise InputError(
            f"{piece.name}: the poses do not fit the images; give camera to world, with z ahead and y down"
        )
    return distance


def epipolar_misses(first: Shot, second: Shot, ours: Array, theirs: Array) -> tuple[Array, Array]:
    """For matched pixels, their depth in the first shot, and by how many radians they miss the poses."""
    motion = _motion(first, second)
    return triangulate(_rays(ours, first) @ motion[:3, :3].T, _rays(theirs, second), motion[:3, 3])[:2]


def triangulate(ours: NDArray, theirs: NDArray, shift: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Our depth; and in radians the miss across the epipolar line, and the parallax along it.

    All is in their camera's frame: our rays, turned; theirs, at a depth of 1; and our camera's position.
    """
    with np.errstate(all="ignore"):
        x, y = ours[..., 0] / ours[..., 2], ours[..., 1] / ours[..., 2]
        across, down = shift[0] - x * shift[2], shift[1] - y * shift[2]
        length, moved_x, moved_y = np.sqrt(across**2 + down**2), theirs[..., 0] - x, theirs[..., 1] - y
        parallax, miss = (moved_x * across + moved_y * down) / length, (moved_x * down - moved_y * across) / length
        return (length / parallax - shift[2]) / ours[..., 2], np.abs(miss), parallax


def _neighbours(number: int, poses: Array, tree: KDTree, distance: float) -> set[int]:
    near = np.array(tree.query_ball_point(poses[number, :3, 3], 3 * max(BASELINES) * distance))
    baselines = np.linalg.norm(poses[near, :3, 3] - poses[number, :3, 3], axis=1) / distance
    cosines = poses[near, :3, 2] @ poses[number, :3, 2]
    # Frames of the same pass have the same light, and no drift between them.
    costs = 6 * (1 - cosines) + 0.3 * np.log1p(np.abs(near - number))
    usable, chosen = (cosines > SAME_VIEW_COSINE) & (baselines > min(BASELINES) / 4), set()
    for baseline in BASELINES:
        for side in (near < number, near > number):
            if len(free := np.flatnonzero(usable & side)):
                best = free[np.argmin(costs[free] + np.abs(np.log(baselines[free] / baseline)))]
                usable[best] = False
                chosen.add(int(near[best]))
    return chosen


def _depth(shot: Shot, others: Sequence[Shot]) -> Map:
    lens = _small(shot.camera.colour)
    estimates = [_estimate(shot, other) for other in others]
    total, weights = np.zeros((2, lens.height, lens.width), np.float32)
    for (first, first_weight), (second, second_weight) in combinations(estimates, 2):
        agree = np.abs(first - second) < AGREEMENT * first
        total += np.where(agree, first * first_weight + second * second_weight, 0)
        weights += np.where(agree, first_weight + second_weight, 0)
    return total / np.maximum(weights, 1e-9)


def _estimate(shot: Shot, other: Shot) -> tuple[Map, Map]:
    """Depth, or NaN, and its weight. The other image is first turned to face our way, so only parallax is left."""
    lens, their_lens, motion = _small(shot.camera.colour), _small(other.camera.colour), _motion(shot, other)
    rays = pixel_rays(lens)
    turned = cv2.transform(rays, motion[:3, :3])
    where = _pixels(turned, their_lens)
    theirs = cv2.remap(_grey(other), where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    flow = _flow().calc(_grey(shot), theirs, None) + np.moveaxis(np.indices(rays.shape[:2], np.float32)[::-1], 0, -1)
    where = cv2.remap(where, flow, None, cv2.INTER_LINEAR, borderValue=(-1e4, -1e4))
    seen = cv2.remap(pixel_rays(their_lens), where, None, cv2.INTER_LINEAR, borderValue=(np.nan,) * 3)
    depth, miss, parallax = triangulate(turned, seen, motion[:3, 3].astype(np.float32))
    sound = (miss * lens.fx < MOST_MISS_PX) & (parallax * lens.fx > LEAST_PARALLAX_PX) & (depth > 0)
    return np.where(sound, depth, np.nan), parallax**2


def _pixels(rays: NDArray, lens: Intrinsics) -> Map:
    x, y = (rays[..., axis] / np.maximum(rays[..., 2], 0.05) for axis in (0, 1))
    if any(lens.distortion):
        (k1, k2, p1, p2, k3), r2 = lens.distortion, x * x + y * y
        radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3)) + 2 * (p1 * y + p2 * x)
        x, y = x * radial + p2 * r2, y * radial + p1 * r2
    return np.dstack([lens.fx * x + lens.cx, lens.fy * y + lens.cy])


@lru_cache(maxsize=1)
def _flow() -> Any:
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flow.setFinestScale(0)
    flow.setVariationalRefinementIterations(2)
    return flow


def _small(lens: Intrinsics) -> Intrinsics:
    shrink = max(1.0, max(lens.width, lens.height) / FLOW_SIDE_PX)
    return lens.subsampled(round(lens.width / shrink), round(lens.height / shrink))


def _grey(shot: Shot) -> NDArray[np.uint8]:
    return _subsampled(_image(shot), shot.camera.colour)


@lru_cache(maxsize=32)
def _subsampled(image: Path, lens: Intrinsics) -> NDArray[np.uint8]:
    small = _small(lens)
    across, down = lens.width / small.width, lens.height / small.height
    blurred, size = cv2.GaussianBlur(read_grey(image), (0, 0), 0.35 * across), (small.width, small.height)
    return np.asarray(cv2.warpAffine(blurred, np.array([[1 / across, 0, 0], [0, 1 / down, 0]]), size), np.uint8)


def _rays(pixels: Array, shot: Shot) -> Array:
    lens = shot.camera.colour
    flat = cv2.undistortPoints(pixels[:, None], lens.matrix, np.array(lens.distortion))[:, 0]
    return np.column_stack([flat, np.ones(len(flat))])


def _motion(shot: Shot, other: Shot) -> Transform:
    assert shot.world_from_camera is not None
    assert other.world_from_camera is not None
    return invert(other.world_from_camera) @ shot.world_from_camera


def _image(shot: Shot) -> Path:
    assert shot.colour_path
    return shot.colour_path
