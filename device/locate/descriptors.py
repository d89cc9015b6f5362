"""Histograms of gradients around each corner, in the manner of RootSIFT but turned upright by gravity.

A wearer's camera knows which way is up, and a patch that need not guess its own direction is far more telling.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.locate.corners import Level

SAMPLES = 16  # across and down a patch
SPACING_PX = 1.25
DIRECTIONS = 8
HISTOGRAM_LENGTH = 4 * 4 * DIRECTIONS
DESCRIPTOR_LENGTH = 32


def _pooling() -> NDArray[np.float32]:
    """Each sample's share in each of the 4 x 4 cells."""
    along = np.arange(SAMPLES) - (SAMPLES - 1) / 2
    centres = (np.arange(4) - 1.5) * SAMPLES / 4.4
    shares = (
        np.maximum(0, 1 - abs(along[:, None] - centres) / (SAMPLES / 4))
        * np.exp(-((along / SAMPLES) ** 2) * 2)[:, None]
    )
    return np.kron(shares, shares).astype(np.float32)


_POOLING = _pooling()


def histograms(levels: list[Level], roll_rad: float) -> NDArray[np.float32]:
    """A unit row for each corner. `roll_rad` is how far clockwise the scene appears turned in the image."""
    cos, sin = SPACING_PX * math.cos(roll_rad), SPACING_PX * math.sin(roll_rad)
    pooled = np.concatenate(
        [
            _directed_gradients(level.grey, level.corners, cos, sin).reshape(-1, SAMPLES**2) @ _POOLING
            for level in levels
        ]
    ).reshape(-1, HISTOGRAM_LENGTH)
    return np.sqrt(pooled / (pooled.sum(axis=1, keepdims=True) + np.float32(1e-6)))


def shorten(rows: NDArray[np.float32], basis: NDArray[np.float32]) -> NDArray[np.float32]:
    """Histograms as a site's unit descriptors."""
    return unit_rows(rows @ basis[:-1] + basis[-1])


def unit_rows(rows: NDArray[np.number]) -> NDArray[np.float32]:
    values = np.asarray(rows, np.float32)
    return values / (np.sqrt(np.einsum("...i,...i", values, values))[..., None] + np.float32(1e-9))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _directed_gradients(
    grey: NDArray[np.uint8], corners: NDArray[np.float32], cos: float, sin: float
) -> NDArray[np.float32]:
    """For each corner, direction and sample, the part of the gradient that runs that way."""
    parts = np.empty((len(corners), DIRECTIONS, SAMPLES * SAMPLES), np.float32)
    side = SAMPLES + 2
    patch = np.empty((side, side), np.float32)
    across, down = np.empty(SAMPLES * SAMPLES, np.float32), np.empty(SAMPLES * SAMPLES, np.float32)
    last_x, last_y, middle, zero = grey.shape[1] - 1.001, grey.shape[0] - 1.001, (side - 1) / 2, np.float32(0)
    for n in range(len(corners)):
        for i in range(side):
            for j in range(side):
                x = min(max(corners[n, 0] + cos * (j - middle) - sin * (i - middle), 0.0), last_x)
                y = min(max(corners[n, 1] + sin * (j - middle) + cos * (i - middle), 0.0), last_y)
                left, top = np.uint32(x), np.uint32(y)
                right, bottom = left + np.uint32(1), top + np.uint32(1)
                upper = grey[top, left] * (right - x) + grey[top, right] * (x - left)
                lower = grey[bottom, left] * (right - x) + grey[bottom, right] * (x - left)
                patch[i, j] = upper + (lower - upper) * (y - top)
        for i in range(SAMPLES):
            for j in range(SAMPLES):
                across[i * SAMPLES + j] = patch[i + 1, j + 2] - patch[i + 1, j]
                down[i * SAMPLES + j] = patch[i + 2, j + 1] - patch[i, j + 1]
        # A gradient is the sum of one part along an axis and one along a diagonal, so no angle is computed.
        for k in range(SAMPLES * SAMPLES):
            dx, dy = across[k], down[k]
            parts[n, 0, k], parts[n, 1, k] = max(dx - abs(dy), zero), max(-dx - abs(dy), zero)
            parts[n, 2, k], parts[n, 3, k] = max(dy - abs(dx), zero), max(-dy - abs(dx), zero)
        for k in range(SAMPLES * SAMPLES):
            dx, dy = across[k] * np.float32(1.4142), down[k] * np.float32(1.4142)
            parts[n, 4, k], parts[n, 5, k] = max(min(dx, dy), zero), max(min(dx, -dy), zero)
            parts[n, 6, k], parts[n, 7, k] = max(min(-dx, dy), zero), max(min(-dx, -dy), zero)
    return parts
