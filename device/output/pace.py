"""Speeding speech up or slowing it down at the same pitch, so that one rendering of a phrase serves every rate."""

import numpy as np

from device.output.voice import Samples

HOP_S = 0.012
SEARCH_S = 0.007  # each way: together, a period of the deepest voice


def paced(samples: Samples, rate_hz: int, speed: float) -> Samples:
    """Overlap-add by waveform similarity: each piece is taken from where it best continues the last."""
    if speed == 1:
        return samples
    hop, search, length = round(HOP_S * rate_hz), round(SEARCH_S * rate_hz), round(len(samples) / speed)
    source = np.pad(samples, (search, 5 * hop + search))
    fade = np.linspace(0, 1, hop, dtype=np.float32)
    pieces, follows = np.empty((-(-length // hop), hop), np.float32), search
    for index, piece in enumerate(pieces):
        earliest, natural = round(index * hop * speed), source[follows : follows + hop]
        best = earliest + int(np.correlate(source[earliest : earliest + 2 * search + hop], natural).argmax())
        piece[:], follows = natural + fade * (source[best : best + hop] - natural), best + hop
    return pieces.ravel()[:length]
