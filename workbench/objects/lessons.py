"""Batches for training: sightings turned, stretched, tilted and spoilt afresh, with what each cell should vote."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from device.geometry import about_z
from device.objects.kinds import KINDS, Object
from device.objects.lattice import VOTER_M, VOXEL_M, Level, in_reach, levels_over, voxels_under
from device.objects.votes import CENTRE, NOTHING, TAKEN, vote_for
from workbench.objects.rooms import Furnisher
from workbench.objects.sightings import Sighting, sighted

POOL, FRESH_EACH_BATCH, SIGHTINGS_EACH_BATCH = 1500, 2, 5
APART_M = 16.0  # between the sightings of a batch, which share one lattice
OWNED_SHARE = 0.35  # of a cell's points, for it to be an object's
FEWEST_POINTS = 25  # a smaller glimpse of an object teaches nothing


@dataclass(frozen=True, slots=True)
class Lesson:
    """The three arrays have a row for each voting cell."""

    levels: list[Level]
    kinds: NDArray[np.int64]
    votes: NDArray[np.float32]
    weights: NDArray[np.float32]


def lessons(seed: int) -> Iterator[Lesson]:
    rng = np.random.default_rng(seed)
    furnisher, pool = Furnisher(rng, kept_out=False), deque[Sighting](maxlen=POOL)
    while True:
        pool.extend(sighted(furnisher.room(), rng) for _ in range(FRESH_EACH_BATCH))
        older = rng.integers(len(pool), size=SIGHTINGS_EACH_BATCH - FRESH_EACH_BATCH)
        yield lesson_of([pool[n] for n in (*range(-FRESH_EACH_BATCH, 0), *older)], rng)


def lesson_of(sightings: list[Sighting], rng: np.random.Generator) -> Lesson:
    clouds, owned, objects = [], [], list[Object]()
    for n, sighting in enumerate(sightings):
        points, owners, boxes = _varied(sighting, n * APART_M, rng)
        clouds.append(points)
        owned.append(np.where(owners < 0, 0, owners.astype(int) + len(objects) + 1))
        objects += boxes
    levels, owners = levels_over(voxels_under(np.concatenate(clouds))), np.concatenate(owned)
    voters, choices = len(levels[1].cells), len(objects) + 1
    cells = (levels[1].slots >> 3)[levels[0].slots >> 3]
    counts = np.bincount(cells * choices + owners, minlength=voters * choices).reshape(voters, choices)
    glimpsed = counts.sum(axis=0) < FEWEST_POINTS
    counts[:, 0] = counts[:, 0] * OWNED_SHARE / (1 - OWNED_SHARE)
    owner = counts.argmax(axis=1)
    # A bin has few cells and a bed many, and each is one object.
    weights = np.where(glimpsed, 0, np.sqrt(24 / np.maximum(np.bincount(owner, minlength=choices), 4)))
    weights[0] = 0.4
    votes = np.array([np.zeros(TAKEN + 1), *map(vote_for, objects)], np.float32)[owner]
    votes[:, CENTRE] -= (levels[1].cells[:, :2] + 0.5) * VOTER_M
    kinds = np.array([NOTHING, *(KINDS.index(one.kind) for one in objects)])
    return Lesson(levels, kinds[owner], votes, weights[owner].astype(np.float32))


def _varied(sighting: Sighting, along_m: float, rng: np.random.Generator) -> tuple[NDArray, NDArray, list[Object]]:
    turn = rng.uniform(0, math.tau) if rng.random() < 0.75 else rng.integers(4) * math.pi / 2 + rng.normal(0, 0.03)
    wide, tall, mirror = rng.uniform(0.92, 1.1), rng.uniform(0.95, 1.06), rng.choice([-1, 1])
    change = about_z(turn) * (wide, wide * mirror, tall)
    change[2, :2] = rng.normal(0, 0.008, 2)  # a floor that was not quite levelled
    shift = np.array([along_m + rng.random(), rng.random(), rng.normal(0, 0.02)])
    points = sighting.points.astype(np.float32)
    # Nothing real is quite straight.
    waves = np.sin(points @ rng.normal(0, 4, (3, 3)).astype(np.float32)) * np.float32(rng.uniform(0, 0.35 * VOXEL_M))
    points = points @ change.T.astype(np.float32) + shift.astype(np.float32) + waves
    kept = in_reach(points) & (rng.random(len(points), np.float32) < rng.uniform(0.5, 1.5))
    boxes = []
    for one in sighting.objects:
        x, y, lift = (change[:, :2] @ one.position + shift).tolist()
        sized = replace(
            one, width_m=one.width_m * wide, depth_m=one.depth_m * wide, height_m=one.height_m * tall + lift
        )
        seat_m = one.seat_m and one.seat_m * tall + lift
        boxes.append(replace(sized, x_m=x, y_m=y, facing_rad=turn + mirror * one.facing_rad, seat_m=seat_m))
    return points.compress(kept, axis=0), sighting.owners[kept], boxes
