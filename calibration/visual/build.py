"""A visual map from a posed survey."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from tqdm import tqdm

from calibration.sequence import Shot
from calibration.visual.chance import least_evidence
from calibration.visual.train import another_view, fit_head, learn_words
from device.geometry import Array, Transform, rigid
from device.locate.atlas import Atlas
from device.locate.backbone import Backbone
from device.locate.descriptors import DESCRIPTOR_LENGTH, HISTOGRAM_LENGTH, histograms
from device.locate.keyframe import keyframe_of, stack
from device.locate.query import describe
from device.locate.regressor import keyframe_scores, pool
from device.locate.sight import Sight, look, roll_of
from device.locate.visual_map import VisualMap
from firmware_bridge.errors import InputError

KEYFRAME_SPACING_M = 0.15
KEYFRAME_SPACING_RAD = math.radians(7)
CORNERS = 1000
SAMPLE_FRAMES = 48  # from which the vocabulary and the descriptor basis are learnt
EXTRA_VIEWS = 2  # of each keyframe, for the regressor
WHITENING = 0.25


@dataclass(frozen=True, slots=True)
class _Example:
    """One view for the regressor to learn from."""

    pooled: NDArray[np.float32]
    site_from_camera: Transform
    optics: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class _Sampled:
    """One of the frames that are kept whole, for what is learnt of the site as a whole."""

    sight: Sight
    pose: Transform
    roll_rad: float
    features: NDArray[np.float32]


def build_visual_map(shots: Sequence[Shot]) -> VisualMap:
    """The shots' poses must have z up. Those without colour, depth or a pose are passed over."""
    chosen = _spaced([(s, s.world_from_camera) for s in shots if s.colour_path and s.world_from_camera is not None])
    if not chosen:
        raise InputError("no frame has both a colour image and a pose; check that their time stamps agree")
    backbone, random = Backbone(), np.random.default_rng(0)
    sample = [_sampled(shot, pose, backbone) for shot, pose in chosen[:: math.ceil(len(chosen) / SAMPLE_FRAMES)]]
    words = learn_words([frame.features for frame in sample])
    basis = learn_basis(histograms(frame.sight.levels, frame.roll_rad) for frame in sample)
    frames, examples = [], []
    for shot, pose in tqdm(chosen, "Learning the site's looks", unit="frame", disable=None, leave=False):
        sight, roll_rad = sight_of(shot), roll_of(pose[2, :3])
        if (keyframe := keyframe_of(describe(sight, roll_rad, basis), pose)) is None:
            continue
        frames.append(keyframe)
        upright = backbone.upright(sight.pixels, roll_rad)
        examples.append(_Example(pool(backbone.features(upright), words), pose, sight.view.optics))
        lens = shot.camera.colour
        for _ in range(EXTRA_VIEWS):
            image, turn, zoom = another_view(upright, lens.fx * upright.shape[1] / lens.width, random)
            optics = sight.view.optics * np.array([zoom, zoom, 1, 1], np.float32)
            examples.append(_Example(pool(backbone.features(image), words), pose @ rigid(turn), optics))
    if not frames:
        raise InputError("no frame shows anything to locate by; survey with the lights on, and with depth")
    keyframes, points = stack(frames)
    atlas = Atlas(keyframes, points)
    overlaps = sparse.vstack(
        [sparse.csr_array(_target(atlas.overlaps(e.site_from_camera, e.optics))) for e in examples]
    )
    head = fit_head(words, np.stack([e.pooled for e in examples]), overlaps)
    trials = (
        (describe(s.sight, s.roll_rad, basis, s.pose[2, :3]), keyframe_scores(head, s.features), s.pose) for s in sample
    )
    return VisualMap(keyframes, points, head, basis, least_evidence(atlas, trials))


def _target(overlaps: Array) -> NDArray[np.float32]:
    """Squared, so that the head prefers the keyframes that share most of a view."""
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


def sight_of(shot: Shot, corners: int = CORNERS) -> Sight:
    colour, depth = shot.colour(), shot.depth()
    assert colour is not None
    try:
        return look(colour, depth, corners)
    except InputError as error:
        raise InputError(f"{shot.colour_path}: {error}") from None


def _sampled(shot: Shot, site_from_camera: Transform, backbone: Backbone) -> _Sampled:
    sight, roll_rad = sight_of(shot), roll_of(site_from_camera[2, :3])
    return _Sampled(sight, site_from_camera, roll_rad, backbone.features(sight.pixels, roll_rad))


def learn_basis(sample: Iterable[NDArray[np.float32]]) -> NDArray[np.float32]:
    """The principal axes of the site's gradient histograms, partly whitened."""
    flat = np.full((1, HISTOGRAM_LENGTH), HISTOGRAM_LENGTH**-0.5, np.float32)  # a blank sample still has a mean
    rows = np.concatenate([flat, *sample])
    mean = rows.mean(axis=0)
    variances, axes = np.linalg.eigh((rows - mean).T @ (rows - mean) / len(rows))
    basis = (axes / (variances.clip(0) + 1e-5) ** (WHITENING / 2))[:, -DESCRIPTOR_LENGTH:]
    return np.vstack([basis, -mean @ basis]).astype(np.float32)
