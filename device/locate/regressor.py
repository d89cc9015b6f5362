"""The pose head: pooled backbone features in, a few weighted poses out."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array, rigid
from device.locate.descriptors import unit_rows
from device.locate.messages import Guess
from device.locate.visual_map import Regressor

HYPOTHESES = 5
SAME_PLACE_M = 1.5
SAME_HEADING_COSINE = 0.8
TEMPERATURE = 0.03
ELSEWHERE_SCORE = 0.18  # "none of these" competes with the hypotheses at this score
SIGMA_M, SIGMA_RAD = 1.0, 0.35  # of a hypothesis that names the right place


def pool(features: NDArray[np.float32], words: NDArray[np.float32]) -> NDArray[np.float32]:
    """VLAD: for each word, the direction in which the features nearest to it differ from it."""
    rows = unit_rows(features.reshape(-1, features.shape[-1]))
    nearest = np.argmax(rows @ words.T - (words**2).sum(axis=1) / 2, axis=1)
    members = np.eye(len(words), dtype=np.float32)[nearest]
    return unit_rows(unit_rows(members.T @ rows - members.sum(axis=0)[:, None] * words).ravel())


def quantize(rows: NDArray[np.floating]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers, and the scale that restores each row."""
    scales = (np.abs(rows).max(axis=-1) / 127 + 1e-12).astype(np.float32)
    return np.rint(rows / scales[..., None]).astype(np.int8, order="C"), scales


def keyframe_scores(regressor: Regressor, features: NDArray[np.float32]) -> Array:
    """For each keyframe, the head's estimate of how much of its view the image shares."""
    pooled, scale = quantize(pool(features, regressor.words))
    return _multiply(regressor.weights, pooled) * regressor.scales * scale


def hypotheses(scores: Array, site_from_keyframes: Array) -> tuple[Guess, ...]:
    """The peaks of the scores, each a blend of the keyframes around it. What their weights lack of 1 is doubt."""
    best = np.argsort(-scores, kind="stable")[: 10 * HYPOTHESES]
    poses, odds = site_from_keyframes[best], np.exp((scores[best] - ELSEWHERE_SCORE) / TEMPERATURE)
    peaks: list[tuple[Array, float]] = []
    while len(poses) and len(peaks) < HYPOTHESES:
        near = np.linalg.norm(poses[:, :3, 3] - poses[0, :3, 3], axis=1) < SAME_PLACE_M
        near &= poses[:, :3, 2] @ poses[0, :3, 2] > SAME_HEADING_COSINE
        peaks.append((rigid(poses[0, :3, :3], np.average(poses[near, :3, 3], axis=0, weights=odds[near])), odds[0]))
        poses, odds = poses[~near], odds[~near]
    total = 1 + sum(peak for _, peak in peaks)
    return tuple(Guess(pose, SIGMA_M, SIGMA_RAD, float(peak / total)) for pose, peak in peaks)


@njit(cache=True, nogil=True)
def _multiply(weights: NDArray[np.int8], pooled: NDArray[np.int8]) -> Array:
    products = np.empty(len(weights))
    for row in range(len(weights)):
        total = np.int32(0)
        for k in range(len(pooled)):
            total = np.int32(total + np.int32(weights[row, k]) * np.int32(pooled[k]))
        products[row] = total
    return products
