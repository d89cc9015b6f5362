"""Hearing a command while the button is still held, once the wearer seems to have finished."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from device.voice.cepstra import log_bands
from device.voice.heard import NOTHING, RATE_HZ, SHORTEST_PRESS_S, Heard
from device.voice.speech import speech_span

Samples = NDArray[np.int16]

DRIFT = 3  # frames by which the ends of the same speech may move, as the noise becomes better known


class Early:
    def __init__(self, hear: Callable[[Samples], Heard]) -> None:
        self._hear = hear
        self._samples, self._span, self._heard = np.empty(0, np.int16), slice(0, 0), NOTHING

    def so_far(self, samples: Samples) -> None:
        """The press from its beginning until now."""
        span, has_ended = _speech_in(samples)
        if has_ended and not self._is_heard(samples, span):
            self._samples, self._span, self._heard = samples, span, self._hear(samples)

    def hear(self, samples: Samples) -> Heard:
        """The whole press. It is heard afresh if anything more was said, and then forgotten."""
        heard = self._heard if self._is_heard(samples, _speech_in(samples)[0]) else self._hear(samples)
        self._samples = np.empty(0, np.int16)
        return heard

    def _is_heard(self, samples: Samples, span: slice) -> bool:
        is_same_press = len(self._samples) > 0 and np.array_equal(samples[: len(self._samples)], self._samples)
        return is_same_press and max(abs(span.start - self._span.start), abs(span.stop - self._span.stop)) <= DRIFT


def _speech_in(samples: Samples) -> tuple[slice, bool]:
    """Its frames, and whether the whole margin of quiet after it has passed."""
    if len(samples) < SHORTEST_PRESS_S * RATE_HZ:
        return slice(0, 0), False
    span, _ = speech_span(bands := log_bands(samples))
    return span, 0 < span.stop <= len(bands)
