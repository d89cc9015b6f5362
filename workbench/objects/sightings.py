"""What a depth camera sees of a generated room, quickly and with widely varied faults, for training."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import BODY_FROM_OPTICAL, Array, Transform, about_z, rigid
from device.objects.kinds import Object
from firmware_bridge.camera import Intrinsics
from workbench.objects.rays import cast
from workbench.objects.rooms import Room
from workbench.simulator.camera import DEPTH_RANGE_M, NOISE_M, NOISE_PER_M2

WIDTH, HEIGHT = 176, 132
KEPT_EVERY_M, KEPT_CELLS = 0.035, (256, 256, 64)


@dataclass(frozen=True, slots=True)
class Sighting:
    points: NDArray[np.float16]
    owners: NDArray[np.int8]  # of each point, in `objects`; -1 for none
    objects: list[Object]


def viewpoint(room: Room, rng: np.random.Generator) -> Transform:
    """From somewhere that a person could stand, roughly towards one of the room's contents."""
    places = rng.uniform(-1, 1, (24, 2)) * np.subtract(room.half_m, 0.2)
    aim = room.items[rng.integers(len(room.items))].box.position if room.items else np.zeros(2)
    clear_m = np.min(
        [np.linalg.norm(places - aim, axis=1) - 1, *(item.box.gap_m(places) for item in room.items)], axis=0
    )
    (x, y), height_m = places[np.argmax(np.minimum(clear_m, 0.25))], rng.uniform(1.1, 1.75)
    yaw = math.atan2(aim[1] - y, aim[0] - x) + rng.normal(0, 0.25)
    down = np.clip(math.atan2(height_m - 0.6, math.dist(aim, (x, y))) + rng.normal(0, 0.1), 0.05, 0.65)
    return rigid(about_z(yaw) @ cv2.Rodrigues(np.array([0, down, 0]))[0] @ BODY_FROM_OPTICAL, (x, y, height_m))


def sighted(room: Room, rng: np.random.Generator) -> Sighting:
    """One view, as from a snapshot, or several, as from a walk. A site's voting thins the noise of many."""
    solids, owners = room.solids()
    views, focal = rng.choice([1, 1, 1, 2, 4, 6, 9, 12]), WIDTH * rng.uniform(0.56, 0.95)
    lens = Intrinsics(WIDTH, HEIGHT, focal, focal, WIDTH / 2, HEIGHT / 2)
    noise, range_m = rng.uniform(0.1, 1.1 if views < 4 else 0.6), rng.uniform(4, DEPTH_RANGE_M[1])
    # Dark, shiny and thin parts give no depth.
    missing = np.append(
        rng.random(len(solids))
        < rng.uniform(0, 0.12) + rng.random() ** 2 * (np.median(solids[:, 4:7], axis=1) < 0.018),
        False,
    )
    owners, kept = np.append(owners, -1), np.zeros(KEPT_CELLS, np.bool_)
    points, whose = np.empty((views * WIDTH * HEIGHT, 3), np.float32), np.empty(views * WIDTH * HEIGHT, np.int8)
    count, holes, drift_m = 0, rng.uniform(1, 3), 0.005 + 0.035 * rng.random() ** 3
    for _ in range(views):
        depth, seen = cast(solids, pose := viewpoint(room, rng), lens)
        ripple, blotches = (_smooth(rng, cells) for cells in (int(rng.integers(30, 90)), 16))
        depth += ripple * noise * (NOISE_M + NOISE_PER_M2 * depth * depth)
        # Glass and glare leave clouds where there is nothing.
        depth *= np.where(blotches < -holes - 0.7, rng.uniform(0.6, 1.3) + 0.03 * ripple, 1)
        edges = np.abs(np.diff(depth, axis=1, append=depth[:, -1:])) > 0.08 * depth
        depth[missing[seen] | (blotches > holes) | (edges & (ripple > 0)) | (depth > range_m)] = 0
        pose[:3, 3] += rng.normal(0, drift_m, 3) * (1, 1, 0.5)
        count = _gather(depth, owners[seen], focal, pose, kept, points, whose, count)
    return Sighting(points[:count].astype(np.float16), whose[:count].copy(), room.objects)


def _smooth(rng: np.random.Generator, cells: int) -> NDArray:
    return cv2.resize(rng.standard_normal((cells * 3 // 4, cells), np.float32), (WIDTH, HEIGHT))


@njit(cache=True)
def _gather(
    depth: NDArray,
    owners: NDArray,
    focal: float,
    pose: Array,
    kept: NDArray,
    points: NDArray,
    whose: NDArray,
    count: int,
) -> int:
    """Add the first point in each small cube. Returns the new count."""
    for v in range(HEIGHT):
        for u in range(WIDTH):
            right, down = (u - WIDTH / 2) / focal, (v - HEIGHT / 2) / focal
            for axis in range(3):
                points[count, axis] = (pose[axis, 0] * right + pose[axis, 1] * down + pose[axis, 2]) * depth[
                    v, u
                ] + pose[axis, 3]
            x, y, z = points[count, 0] / KEPT_EVERY_M, points[count, 1] / KEPT_EVERY_M, points[count, 2] / KEPT_EVERY_M
            i, j, k = int(x + KEPT_CELLS[0] / 2), int(y + KEPT_CELLS[1] / 2), int(z)
            inside = 0 <= i < KEPT_CELLS[0] and 0 <= j < KEPT_CELLS[1] and 1 <= k < KEPT_CELLS[2]
            if depth[v, u] > DEPTH_RANGE_M[0] and inside and not kept[i, j, k]:
                kept[i, j, k], whose[count] = True, owners[v, u]
                count += 1
    return count
