"""RootSIFT features, tuned for plain walls and carpets, and their matches."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from firmware_bridge.errors import InputError

MOST_FEATURES = 1200
LEAST_CONTRAST = 0.003  # a thirteenth of OpenCV's: a bare corridor has nothing stronger
RATIO = 0.85
FEWEST_MATCHES = 15


@dataclass(frozen=True, slots=True)
class Features:
    pixels: Array
    descriptors: NDArray[np.uint8]


def read_grey(image: Path) -> NDArray[np.uint8]:
    return read_image(image, cv2.IMREAD_GRAYSCALE)


def read_image(image: Path, mode: int = cv2.IMREAD_COLOR) -> NDArray[np.uint8]:
    """As stored, whatever EXIF says, because that is how poses and optics describe it."""
    data = np.fromfile(image, np.uint8)
    pixels = cv2.imdecode(data, mode | cv2.IMREAD_IGNORE_ORIENTATION) if len(data) else None
    if pixels is None:
        raise InputError(f"{image} is damaged or is not a JPEG or PNG; replace it")
    return np.asarray(pixels, np.uint8)


def find_features(image: Path) -> Features:
    sift = cv2.SIFT.create(MOST_FEATURES, 3, LEAST_CONTRAST, 12, 1.6, enable_precise_upscale=True)
    keypoints, histograms = sift.detectAndCompute(read_grey(image), None)
    if not keypoints:
        return Features(np.empty((0, 2)), np.empty((0, 128), np.uint8))
    roots = np.sqrt(histograms / np.maximum(histograms.sum(axis=1, keepdims=True), 1))
    return Features(np.array([point.pt for point in keypoints]), np.rint(512 * roots).clip(0, 255).astype(np.uint8))


def match(first: Features, second: Features) -> NDArray[np.uint32]:
    """Index pairs that are each other's best by a clear margin, and that fit one motion. None, if too few do."""
    none = np.empty((0, 2), np.uint32)
    if min(len(first.pixels), len(second.pixels)) < FEWEST_MATCHES:
        return none
    likeness = _unit(first.descriptors) @ _unit(second.descriptors).T
    ours, theirs = np.arange(len(likeness)), likeness.argmax(axis=1)
    best = likeness[ours, theirs]
    mutual = likeness.max(axis=0)[theirs] == best
    likeness[ours, theirs] = 0
    pairs = np.column_stack([ours, theirs])[mutual & (1 - best < RATIO**2 * (1 - likeness.max(axis=1)))]
    if len(pairs) < FEWEST_MATCHES:
        return none
    fits = cv2.findFundamentalMat(first.pixels[pairs[:, 0]], second.pixels[pairs[:, 1]], cv2.FM_RANSAC, 2, 0.999)[1]
    return none if fits is None or fits.sum() < FEWEST_MATCHES else pairs[fits.ravel() > 0].astype(np.uint32)


def _unit(descriptors: NDArray[np.uint8]) -> NDArray[np.float32]:
    rows = descriptors.astype(np.float32)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)
