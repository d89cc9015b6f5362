"""Finding the speech, and the noise behind it, in a press of the button."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

Bands = NDArray[np.float64]

SMOOTHING, MARGIN, LONGEST = 5, 20, 1000  # frames of 10 ms
QUIETEST_SHARE, LEAST_NOISE = 0.05, 8
STEADY = 0.3  # noise's own rise and fall, in log power
ABOVE_NOISE, BELOW_PEAK = 1.0, 7.0  # what counts as a sound, in log power


def speech_span(bands: Bands, longest: int = LONGEST) -> tuple[slice, Bands]:
    """The frames from the first sound to the last, and those with noise alone. No speech is no frames."""
    level = uniform_filter1d(bands.mean(1), SMOOTHING)
    quietest = np.sort(level)[: max(LEAST_NOISE, round(QUIETEST_SHARE * len(level)))]
    noise = bands[level <= max(quietest.mean() + STEADY, quietest[-1])]
    rise = uniform_filter1d(np.log(np.exp(bands - noise.mean(0)).mean(1)), SMOOTHING)
    loud = np.flatnonzero(rise > max(ABOVE_NOISE, rise.max() - BELOW_PEAK))
    if not len(loud) or loud[-1] - loud[0] > longest:
        return slice(0, 0), noise
    return slice(max(loud[0] - MARGIN, 0), loud[-1] + MARGIN), noise
