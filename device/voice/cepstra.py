"""The features that PocketSphinx's English model was trained on (its feat.params), made here so that noise shows."""

import numpy as np
from numpy.typing import NDArray

from device.voice.heard import RATE_HZ

WINDOW, HOP, TRANSFORM = 410, 160, 512  # samples
BANDS, CEPSTRA, LIFTER = 25, 13, 22
LOWEST_HZ, HIGHEST_HZ = 130, 6800
EMPHASIS = 0.97
PEAK, HISS = 30_000, 30


def _filters() -> NDArray[np.float64]:
    bin_hz = RATE_HZ / TRANSFORM
    mels = np.linspace(np.log1p(LOWEST_HZ / 700), np.log1p(HIGHEST_HZ / 700), BANDS + 2)
    edges_hz = np.round(700 * np.expm1(mels) / bin_hz) * bin_hz
    bins_hz = np.arange(TRANSFORM // 2 + 1) * bin_hz
    triangles = (edges_hz[band : band + 3] for band in range(BANDS))
    return np.array([np.interp(bins_hz, edges, [0, 2 / (edges[2] - edges[0]), 0]) for edges in triangles])


def _cosines() -> NDArray[np.float64]:
    orders = np.arange(CEPSTRA)[:, None]
    cosines = np.sqrt(np.where(orders, 2, 1) / BANDS) * np.cos(np.pi / BANDS * orders * (np.arange(BANDS) + 0.5))
    return cosines * (1 + LIFTER / 2 * np.sin(np.pi * orders / LIFTER))


FILTERS = _filters()
CEPSTRA_FROM_BANDS = _cosines()
BANDS_FROM_CEPSTRA = np.linalg.pinv(CEPSTRA_FROM_BANDS)


def log_bands(samples: NDArray[np.int16]) -> NDArray[np.float64]:
    """The logarithm of the power in each mel band, for each 10 ms."""
    # A faint hiss stands in for digital silence, and for the bands that a low sampling rate leaves empty.
    level = samples * (PEAK / max(np.abs(samples, dtype=float).max(), 1))
    level += np.random.default_rng(0).normal(0, HISS, len(samples))
    emphasised = level[1:] - EMPHASIS * level[:-1]
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, WINDOW)[::HOP] * np.hamming(WINDOW)
    return np.log(np.abs(np.fft.rfft(frames, TRANSFORM)) ** 2 @ FILTERS.T)
