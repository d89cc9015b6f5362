"""Training a site's pose head in closed form: ridge regression from pooled features to overlap with each keyframe."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from device.geometry import Array
from device.locate.descriptors import unit_rows
from device.locate.regressor import quantize
from device.locate.visual_map import Regressor

WORDS = 32
RIDGE = 3.0
TURN_RAD = math.radians(12)
ZOOM = 1.7


def learn_words(features: Sequence[NDArray[np.float32]]) -> NDArray[np.float32]:
    """The k-means centres of the backbone's features."""
    rows = unit_rows(np.concatenate([image.reshape(-1, image.shape[-1]) for image in features]))
    words = rows[np.random.default_rng(0).choice(len(rows), WORDS, replace=False)]
    for _ in range(12):
        members = np.eye(WORDS, dtype=np.float32)[np.argmax(rows @ words.T - (words**2).sum(axis=1) / 2, axis=1)]
        words = (members.T @ rows + words) / (members.sum(axis=0)[:, None] + 1)
    return words


def fit_head(words: NDArray[np.float32], pooled: NDArray[np.float32], overlaps: sparse.sparray) -> Regressor:
    """`pooled` has a row for each training view, and `overlaps` says how much it shares with each keyframe."""
    if len(pooled) < pooled.shape[1]:  # the same weights, from the smaller of the two systems
        weights = overlaps.T @ _ridge_solve(pooled @ pooled.T, pooled)
    else:
        weights = _ridge_solve(pooled.T @ pooled, (overlaps.T @ pooled).T).T
    # Unit rows make a place that was passed once score as high as one where the surveyor lingered.
    return Regressor(words, *quantize(unit_rows(weights)))


def _ridge_solve(gram: NDArray[np.float32], right: NDArray[np.float32]) -> NDArray[np.float32]:
    return linalg.cho_solve(linalg.cho_factor(gram + RIDGE * np.eye(len(gram), dtype=np.float32)), right)


def another_view(
    pixels: NDArray[np.uint8], focal_px: float, random: np.random.Generator
) -> tuple[NDArray[np.uint8], Array, float]:
    """The image as a turned camera with a longer lens would take it in other light; that turn; and the zoom."""
    height, width = pixels.shape[:2]
    zoom = ZOOM ** random.random()
    camera_from_view = np.asarray(cv2.Rodrigues(random.uniform(-1, 1, 3) * (0.6, 1.0, 0.5) * TURN_RAD)[0], float)
    lens = np.array([[focal_px, 0, width / 2], [0, focal_px, height / 2], [0, 0, 1]])
    warp = lens @ np.diag([zoom, zoom, 1]) @ camera_from_view.T @ np.linalg.inv(lens)
    image = cv2.warpPerspective(pixels, warp, (width, height), borderMode=cv2.BORDER_REFLECT)
    image = cv2.blur(image, (int(random.integers(1, 5)), int(random.integers(1, 3))))
    curve = 255 * np.linspace(0, 1, 256) ** math.exp(random.normal(0, 0.25))
    shade = cv2.resize(random.uniform(0.6, 1.1, (3, 3, 1)).astype(np.float32).repeat(3, axis=2), (width, height))
    return (
        np.asarray(cv2.convertScaleAbs(cv2.LUT(image, curve.astype(np.float32)) * shade), np.uint8),
        camera_from_view,
        zoom,
    )
