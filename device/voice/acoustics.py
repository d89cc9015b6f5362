"""Moving PocketSphinx's acoustic model, which was trained on quiet speech, to the noise of one utterance.

This is vector Taylor series compensation (Acero and others, 2000): in each band, the power of speech and noise add.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from device.voice.cepstra import BANDS, BANDS_FROM_CEPSTRA, CEPSTRA, CEPSTRA_FROM_BANDS
from device.voice.model_files import SHAPE, SPARE_PHONE, read_gaussians

Array = NDArray[np.float64]

NOISE_SPREAD = (1, 2, 4)  # of each stream's variance, where frames are independent
LEAST_VARIANCE, UNTRAINED_VARIANCE = 0.5, 1000.0
WORST_MISFIT = 14.0  # in log density: one odd frame must not decide a word

NOISE_DOUBT = 2.5  # on its variance: it is measured only in the quietest frames, and it wanders
COLOUR_STEPS, COLOUR_STRIDE, COLOUR_DAMPING = 5, 10, 0.1
_SLOPES_FROM_SHARES = (CEPSTRA_FROM_BANDS[:, None] * BANDS_FROM_CEPSTRA.T).reshape(-1, BANDS).T


class Acoustics:
    def __init__(self) -> None:
        self._means, self._variances = read_gaussians("means"), read_gaussians("variances")
        self._variances[self._variances.min(-1) < LEAST_VARIANCE] = UNTRAINED_VARIANCE
        self._few_means, self._few_variances = (
            array[:, 0].reshape(-1, CEPSTRA)[::COLOUR_STRIDE] for array in (self._means, self._variances)
        )

    def densities(self, cepstra: Array, noise: Array) -> Iterator[NDArray[np.float32]]:
        """For each stream, every Gaussian's density at every frame, as a share of that frame's highest."""
        padded = np.pad(cepstra, ((3, 3), (0, 0)), "edge")
        slopes = padded[4:] - padded[:-4]
        means, variances = self.adapted(cepstra, noise)
        for stream, frames in enumerate((cepstra - cepstra.mean(0), slopes[1:-1], slopes[2:] - slopes[:-2])):
            gaussians = (array[:, stream].reshape(-1, CEPSTRA) for array in (means, variances))
            yield _densities(frames, *gaussians).reshape(len(frames), SHAPE[0], -1)

    def adapted(self, cepstra: Array, noise: Array) -> tuple[Array, Array]:
        """The model as it would be, had it been trained on this microphone among frames like `noise`."""
        noise_mean, noise_variance = noise.mean(0), noise.var(0) * NOISE_DOUBT + LEAST_VARIANCE
        colour = self._colour(cepstra, noise_mean, noise_variance)
        means, variances = np.empty(SHAPE), np.empty(SHAPE)
        means[:, 0], variances[:, 0], slopes = _in_noise(
            self._means[:, 0] + colour, self._variances[:, 0], noise_mean, noise_variance
        )
        means[:, 0] -= cepstra.mean(0)
        # The other streams' Gaussians are not paired with the first's, so they take the whole phone's slopes.
        slope, square = slopes.mean(1).mT, (slopes**2).mean(1).mT
        leak = ((np.eye(CEPSTRA) - slopes) ** 2).mean(1) @ noise_variance
        for stream in (1, 2):
            mean, variance = self._means[:, stream], self._variances[:, stream]
            means[:, stream] = mean @ slope
            variances[:, stream] = variance @ square + mean**2 @ (square - slope**2)
            variances[:, stream] += NOISE_SPREAD[stream] * leak[:, None]
        # The noise itself is the best model of a pause, and takes the place of a phone that no word uses.
        means[SPARE_PHONE], variances[SPARE_PHONE] = 0, np.outer(NOISE_SPREAD, noise_variance)[:, None]
        means[SPARE_PHONE, 0] = noise_mean - cepstra.mean(0)
        return means, variances

    def _colour(self, cepstra: Array, noise_mean: Array, noise_variance: Array) -> Array:
        """What the voice and the microphone add to every frame of speech, by expectation and maximisation."""
        colour = cepstra.mean(0)
        for _ in range(COLOUR_STEPS):
            means, variances, slopes = _in_noise(
                self._few_means + colour, self._few_variances, noise_mean, noise_variance
            )
            shares = _densities(cepstra, means, variances)
            shares /= shares.sum(1, keepdims=True)
            counts = shares.sum(0)[:, None]
            weighted = (slopes / variances[..., None]).reshape(-1, CEPSTRA).T
            stiffness = weighted @ (slopes * counts[..., None]).reshape(-1, CEPSTRA) + COLOUR_DAMPING * np.eye(CEPSTRA)
            colour += np.linalg.solve(stiffness, weighted @ (shares.T @ cepstra - counts * means).ravel())
        return colour


def _in_noise(means: Array, variances: Array, noise_mean: Array, noise_variance: Array) -> tuple[Array, Array, Array]:
    """Gaussians of speech with noise added, and how much each one's mean still follows the speech."""
    lift = np.log1p(np.exp((noise_mean - means) @ BANDS_FROM_CEPSTRA.T))
    slopes = (np.exp(-lift) @ _SLOPES_FROM_SHARES).reshape(*means.shape, CEPSTRA)
    spread = np.einsum("...ij,...j->...i", slopes**2, variances) + (np.eye(CEPSTRA) - slopes) ** 2 @ noise_variance
    return means + lift @ CEPSTRA_FROM_BANDS.T, spread, slopes


def _densities(frames: Array, means: Array, variances: Array) -> NDArray[np.float32]:
    terms = np.column_stack([frames**2, frames, np.ones(len(frames))])
    constant = (means**2 / variances + np.log(variances)).sum(1)
    factors = np.column_stack([1 / variances, -2 * means / variances, constant]) / -2
    logs = terms.astype(np.float32) @ factors.astype(np.float32).T
    logs -= logs.max(1, keepdims=True)
    return np.exp(np.maximum(logs, -WORST_MISFIT, out=logs), out=logs)
