"""Which way is up along a camera's path, and where the path is not one that a person could have walked."""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from device.geometry import Array

NEIGHBOURS = 5  # steps on either side
JUMP_FACTOR = 4.0  # times the pace on either side
LEAST_JUMP = 0.1  # of the distance to what is in view, so that setting off is no jump
SHARPEST_TURN_COSINE = math.cos(math.radians(70))  # two views further apart than this share nothing
SCALE_FACTOR = 2.5
SAMPLE_M = 0.2
CLIMB_M = 0.22  # from one metre to the next: more than a hand wavers
ANOTHER_WALK_M = 1.5  # between two frames


def up_of(poses: Array) -> Array:
    """A walker keeps the camera's sideways axis level, and walks on level floors, whatever the camera's pitch."""
    top = -poses[:, :3, 1].mean(axis=0)
    up = top / max(np.linalg.norm(top), 1e-9)
    strides = poses[NEIGHBOURS:, :3, 3] - poses[:-NEIGHBOURS, :3, 3]
    strides /= np.maximum(np.linalg.norm(strides, axis=1, keepdims=True), 1e-9)
    level = np.concatenate([poses[:, :3, 0], strides])
    for slack in (1.0, 0.3, 0.1, 0.05, 0.05):  # stairs count for less and less
        weights = 1 / (1 + (level @ up / slack) ** 2) ** 2
        axis = np.linalg.eigh((level.T * weights) @ level - 1e-3 * np.outer(top, top))[1][:, 0]
        up = axis if axis @ top >= 0 else -axis
    return up


def flipped(poses: Array) -> NDArray[np.bool_]:
    """The frames that are upside down against the frames around them."""
    axes = poses[:, :3, :2]
    around = ndimage.median_filter(axes, (4 * NEIGHBOURS + 1, 1, 1), mode="mirror")
    return (np.sum(axes * around, axis=1) < -0.2).all(axis=1)


def breaks(poses: Array, times: Array, scene_depths: Array) -> NDArray[np.bool_]:
    """For each step from a frame to the next, whether the path leaps, spins or changes its scale there."""
    steps = np.linalg.norm(np.diff(poses[:, :3, 3], axis=0), axis=1)
    paces, depths = steps / np.diff(times), np.minimum(scene_depths[1:], scene_depths[:-1])
    (before, after), (nearer, further) = _either_side(paces), _either_side(depths)
    leaps = (paces > JUMP_FACTOR * np.maximum(before, after)) & (steps > LEAST_JUMP * depths)
    turn_cosines = (np.sum(poses[1:, :3, :3] * poses[:-1, :3, :3], axis=(1, 2)) - 1) / 2
    spins = (turn_cosines < SHARPEST_TURN_COSINE) & (np.diff(times) < 3 * np.median(np.diff(times)))
    # A walker who slows down before a wall does so gradually. A new scale changes pace and depth in one step.
    changes = np.log([(after + 1e-12) / (before + 1e-12), further / nearer, scene_depths[1:] / scene_depths[:-1]])
    rescaled = (changes > math.log(SCALE_FACTOR)).all(axis=0) | (changes < -math.log(SCALE_FACTOR)).all(axis=0)
    return leaps | spins | rescaled


def strays(poses: Array) -> NDArray[np.bool_]:
    """The frames that lie far from both neighbours, which lie close together. It needs no times."""
    centres, stray = poses[:, :3, 3], np.zeros(len(poses), bool)
    steps, across = (np.linalg.norm(centres[gap:] - centres[:-gap], axis=1) for gap in (1, 2))
    stray[1:-1] = np.minimum(steps[1:], steps[:-1]) > JUMP_FACTOR * np.maximum(across, 2 * np.median(steps))
    return stray


def way_walked(centres: Array) -> Array:
    return np.cumsum(np.linalg.norm(np.diff(centres, axis=0, prepend=centres[:1]), axis=1))


def climbs(centres_m: Array) -> NDArray[np.bool_]:
    """The frames on or beside stairs, with z up. A phone is held ahead of the feet, hence the margin."""
    walked_m, climbing = way_walked(centres_m[:, :2]), np.zeros(len(centres_m), bool)
    for part in np.split(np.arange(len(centres_m)), np.flatnonzero(np.diff(walked_m) > ANOTHER_WALK_M) + 1):
        along_m = np.arange(walked_m[part[0]], walked_m[part[-1]] + 2 * SAMPLE_M, SAMPLE_M)
        before_m, after_m = _either_side(np.interp(along_m, walked_m[part], centres_m[part, 2]), "edge")
        steep = ndimage.binary_dilation(np.abs(after_m - before_m) > CLIMB_M, iterations=NEIGHBOURS)
        climbing[part] = np.interp(walked_m[part], along_m, steep) > 0
    return climbing


def runs(flags: NDArray[np.bool_]) -> list[slice]:
    return [run for (run,) in ndimage.find_objects(ndimage.label(flags)[0])]


def _either_side(values: Array, beyond: Literal["reflect", "edge"] = "reflect") -> tuple[Array, Array]:
    medians = np.median(
        np.lib.stride_tricks.sliding_window_view(np.pad(values, NEIGHBOURS, beyond), NEIGHBOURS), axis=1
    )
    return medians[: len(values)], medians[NEIGHBOURS + 1 :]
