"""A visual map from a posed survey."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from tqdm import tqdm

from calibration.sequence import Shot
from calibration.visual.train import another_view, fit_head, learn_words
from device.geometry import Array, Transform, rigid
from device.locate.atlas import Atlas
from device.locate.backbone import Backbone
from device.locate.descriptors import HISTOGRAM_LENGTH, histograms, shorten
from device.locate.regressor import pool, quantize
from device.locate.sight import Sight, View, look, roll_of
from device.locate.visual_map import Keyframes, Points, VisualMap
from firmware_bridge.errors import InputError

KEYFRAME_SPACING_M = 0.1
KEYFRAME_SPACING_RAD = math.radians(5)
CORNERS = 700
FEWEST_POINTS = 8
DESCRIPTOR_LENGTH = 48
SAMPLE_FRAMES = 48  # from which the vocabulary and the descriptor basis are learnt
EXTRA_VIEWS = 2  # of each keyframe, for the regressor
WHITENING = 0.25


@dataclass(frozen=True, slots=True)
class _Keyframe:
    site_from_camera: Transform
    view: View
    in_camera_mm: NDArray[np.int16]
    pixel_rad: NDArray[np.float16]
    descriptors: NDArray[np.int8]


@dataclass(frozen=True, slots=True)
class _Example:
    """One view for the regressor to learn from."""

    pooled: NDArray[np.float32]
    site_from_camera: Transform
    optics: NDArray[np.float32]


def build_visual_map(shots: Sequence[Shot]) -> VisualMap:
    """The shots' poses must have z up. Those without colour, depth or a pose are passed over."""
    chosen = _spaced([(s, s.world_from_camera) for s in shots if s.colour_path and s.world_from_camera is not None])
    if not chosen:
        raise InputError("no frame has both a colour image and a pose; check that their time stamps agree")
    backbone, random = Backbone(), np.random.default_rng(0)
    words, basis = _learn_from_sample(chosen[:: math.ceil(len(chosen) / SAMPLE_FRAMES)], backbone)
    frames, examples = [], []
    for shot, pose in tqdm(chosen, "Learning the site's looks", unit="frame", disable=None, leave=False):
        sight, roll_rad = _look(shot), roll_of(pose[2, :3])
        if np.count_nonzero(sight.corners[:, 3]) < FEWEST_POINTS:
            continue
        frames.append(_keyframe(sight, pose, shorten(histograms(sight.levels, roll_rad), basis)))
        upright = backbone.upright(sight.pixels, roll_rad)
        examples.append(_Example(pool(backbone.features(upright), words), pose, sight.view.optics))
        lens = shot.camera.colour
        for _ in range(EXTRA_VIEWS):
            image, turn, zoom = another_view(upright, lens.fx * upright.shape[1] / lens.width, random)
            optics = sight.view.optics * np.array([zoom, zoom, 1, 1], np.float32)
            examples.append(_Example(pool(backbone.features(image), words), pose @ rigid(turn), optics))
    if not frames:
        raise InputError("no frame shows anything to locate by; survey with the lights on, and with depth")
    keyframes, points = _stack(frames, basis)
    atlas = Atlas(keyframes, points)
    overlaps = sparse.vstack([sparse.csr_array(_target(atlas.overlaps(e.site_from_camera, e.optics))) for e in examples])
    return VisualMap(keyframes, points, fit_head(words, np.stack([e.pooled for e in examples]), overlaps))


def _target(overlaps: Array) -> NDArray[np.float32]:
    return (overlaps[None] ** 2).astype(np.float32)


def _spaced(posed: list[tuple[Shot, Transform]]) -> list[tuple[Shot, Transform]]:
    """Without the shots that repeat an earlier one's viewpoint."""
    kept: list[tuple[Shot, Transform]] = []
    centres, headings = np.empty((2, len(posed), 3))
    for shot, pose in posed:
        near = np.linalg.norm(centres[: len(kept)] - pose[:3, 3], axis=1) < KEYFRAME_SPACING_M
        if not (headings[: len(kept)][near] @ pose[:3, 2] > math.cos(KEYFRAME_SPACING_RAD)).any():
            centres[len(kept)], headings[len(kept)] = pose[:3, 3], pose[:3, 2]
            kept.append((shot, pose))
    return kept


def _look(shot: Shot) -> Sight:
    colour, depth = shot.colour(), shot.depth()
    assert colour is not None
    try:
        return look(colour, depth, CORNERS)
    except InputError as error:
        raise InputError(f"{shot.colour_path}: {error}") from None


def _learn_from_sample(
    sample: list[tuple[Shot, Transform]], backbone: Backbone
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The regressor's words, and the principal axes of the site's gradient histograms."""
    features, rows = [], [np.full((1, HISTOGRAM_LENGTH), HISTOGRAM_LENGTH**-0.5, np.float32)]
    for shot, pose in sample:
        sight, roll_rad = _look(shot), roll_of(pose[2, :3])
        features.append(backbone.features(sight.pixels, roll_rad))
        rows.append(histograms(sight.levels, roll_rad))
    mean = np.concatenate(rows).mean(axis=0)
    centred = np.concatenate(rows) - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    basis = (axes / (variances.clip(0) + 1e-5) ** (WHITENING / 2))[:, -DESCRIPTOR_LENGTH:]
    return learn_words(features), np.vstack([basis, -mean @ basis]).astype(np.float32)


def _keyframe(sight: Sight, site_from_camera: Transform, descriptors: NDArray[np.float32]) -> _Keyframe:
    in_camera_mm = np.rint(1000 * sight.in_camera)
    kept = (in_camera_mm[:, 2] > 0) & (np.abs(in_camera_mm).max(axis=1) < 2**15)
    pixel_rad, descriptors = sight.corners[kept, 2].astype(np.float16), descriptors[kept]
    return _Keyframe(site_from_camera, sight.view, in_camera_mm[kept].astype(np.int16), pixel_rad, quantize(descriptors)[0])


def _stack(frames: list[_Keyframe], basis: NDArray[np.float32]) -> tuple[Keyframes, Points]:
    keyframes = Keyframes(
        np.stack([frame.site_from_camera for frame in frames]),
        np.stack([frame.view.optics for frame in frames]),
        np.stack([frame.view.depth_mm for frame in frames]),
        np.stack([frame.view.grey for frame in frames]),
    )
    points = Points(
        np.cumsum([0, *(len(frame.pixel_rad) for frame in frames)]),
        np.concatenate([frame.in_camera_mm for frame in frames]),
        np.concatenate([frame.pixel_rad for frame in frames]),
        np.concatenate([frame.descriptors for frame in frames]),
        basis,
    )
    return keyframes, points
