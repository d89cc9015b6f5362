"""The frames that the map is made from, each reduced to its features, its look as a place, and the floor in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from calibration.mapping.walk import Track, Walk, has_moved
from calibration.mapping.work import Arrays, remembered
from calibration.sequence import Shot
from calibration.visual.build import learn_basis, sight_of
from calibration.visual.train import learn_words
from device.geometry import Array
from device.locate.backbone import Backbone
from device.locate.descriptors import histograms, unit_rows
from device.locate.keyframe import Keyframe, keyframe_of
from device.locate.locator import CORNERS
from device.locate.query import Query, describe
from device.locate.regressor import pool, quantize
from device.locate.sight import View, roll_of
from device.odometry.level import find_up, floor_point, refine_up
from device.odometry.surfels import NORMAL, Surfels, surfels_of

SPACING = (0.12, math.radians(6))
SAMPLE_FRAMES = 32
PLACE_LENGTH = 512  # comparing every still with every other then costs next to nothing
BLOCK = 200  # stills that are stored together


@dataclass(frozen=True, slots=True)
class Vocabulary:
    basis: NDArray[np.float32]
    words: NDArray[np.float32]


def learn_vocabulary(walks: Sequence[Walk]) -> Arrays:
    shots, backbone = [shot for walk in walks for shot in walk.shots], Backbone()
    sights = [sight_of(shot, CORNERS) for shot in shots[:: math.ceil(len(shots) / SAMPLE_FRAMES)]]
    basis = learn_basis(histograms(sight.levels, 0.0) for sight in sights)
    return {"basis": basis, "words": learn_words([backbone.features(sight.pixels) for sight in sights])}


class Stills:
    """Of all the walks, numbered in order. Each array has a row for each; NaN stands for what is not known."""

    def __init__(self, walks: Sequence[Walk], tracks: Sequence[Track], vocabulary: Vocabulary, cache: Path) -> None:
        chosen = [(number, row) for number, track in enumerate(tracks) for row in _spaced(track)]
        self.walks, self.rows = np.array(chosen, np.intp).T
        self.shots = [walks[walk].shots[row] for walk, row in chosen]
        self.fixed = np.array([walks[walk].is_fixed for walk in self.walks])
        self.odom_from_camera = np.array([tracks[walk].odom_from_camera[row] for walk, row in chosen])
        self.drifts = np.array([tracks[walk].drifts[row] for walk, row in chosen])
        pieces = [(walk, tracks[walk].pieces[row]) for walk, row in chosen]
        self.pieces = np.unique(pieces, axis=0, return_inverse=True)[1].ravel()
        upright = np.array([tracks[walk].is_upright for walk in self.walks])
        self.ups = np.where(upright[:, None], self.odom_from_camera[:, 2, :3], np.nan)
        self._blocks = []
        with tqdm(desc="Finding features", total=len(chosen), unit="frame", disable=None, leave=False) as progress:
            for start in range(0, len(chosen), BLOCK):
                work = partial(_looks, self.shots[start : start + BLOCK], self.ups[start : start + BLOCK], vocabulary)
                self._blocks.append(remembered(cache / f"stills-{start}.npz", work))
                progress.update(len(self._blocks[-1]["place"]))
        self.places, self.floor_normals, self.floor_points, self.walls = (
            np.concatenate([block[name] for block in self._blocks]) for name in ("place", "normal", "point", "walls")
        )
        self.query, self.keyframe = lru_cache(32)(self._query), lru_cache(32)(self._keyframe)
        self.surfels = lru_cache(8)(self._surfels)

    def __len__(self) -> int:
        return len(self.shots)

    def view(self, still: int) -> View:
        block, row = self._blocks[still // BLOCK], still % BLOCK
        return View(block["optics"][row], block["depth_mm"][row], block["grey"][row])

    def _query(self, still: int) -> Query:
        block, row, up = self._blocks[still // BLOCK], still % BLOCK, self.ups[still]
        own = slice(*block["starts"][row : row + 2])
        corners, descriptors = block["corners"][own].astype(float), unit_rows(block["descriptors"][own])
        return Query(corners, descriptors, self.view(still), None if np.isnan(up[0]) else up)

    def _keyframe(self, still: int) -> Keyframe | None:
        return keyframe_of(self.query(still), np.eye(4))

    def _surfels(self, still: int) -> Surfels:
        return _surfels_of(self.shots[still])


def _spaced(track: Track) -> list[int]:
    """Both ends of each piece, and between them a frame whenever the camera has moved."""
    rows, poses, pieces = [0], track.odom_from_camera, np.append(track.pieces, -1)
    for row in range(1, len(poses)):
        if pieces[row - 1] != pieces[row + 1] or has_moved(poses[rows[-1]], poses[row], SPACING):
            rows.append(row)
    return rows


def _surfels_of(shot: Shot) -> Surfels:
    depth = shot.depth()
    assert depth is not None
    return surfels_of(depth)


def _looks(shots: Sequence[Shot], ups: Array, vocabulary: Vocabulary) -> Arrays:
    backbone, queries, pooled, surfaces = Backbone(), [], [], []
    for shot, up in zip(shots, ups, strict=True):
        sight, roll_rad = sight_of(shot, CORNERS), 0.0 if np.isnan(up[0]) else roll_of(up)
        queries.append(describe(sight, roll_rad, vocabulary.basis))
        pooled.append(pool(backbone.features(sight.pixels, roll_rad), vocabulary.words))
        surfaces.append(_surfaces(_surfels_of(shot), up))
    shortening = np.random.default_rng(0).standard_normal((len(pooled[0]), PLACE_LENGTH), np.float32)
    return {
        "starts": np.cumsum([0, *(len(query.corners) for query in queries)]),
        "corners": np.concatenate([query.corners for query in queries], dtype=np.float32),
        "descriptors": quantize(np.concatenate([query.descriptors for query in queries]))[0],
        "place": unit_rows(np.array(pooled) @ shortening),
        **{name: np.stack([getattr(q.view, name) for q in queries]) for name in ("optics", "depth_mm", "grey")},
        **dict(zip(("normal", "point", "walls"), map(np.array, zip(*surfaces, strict=True)), strict=True)),
    }


def _surfaces(seen: Surfels, up: Array) -> tuple[Array, Array, Array]:
    """The normal of the level surfaces, a point of the floor, and the normals of a few other patches."""
    normal = find_up(seen) if np.isnan(up[0]) else refine_up(seen, up)
    point = None if normal is None else floor_point(seen, normal if np.isnan(up[0]) else up, None)
    unknown, few = np.full(3, np.nan), np.zeros((24, 3))
    if len(seen.rows):
        few = seen.rows[np.linspace(0, len(seen.rows) - 1, len(few)).astype(int), NORMAL]
    return unknown if normal is None else normal, unknown if point is None else point, few
