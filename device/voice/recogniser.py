"""One press of the button in, one command out."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from device.voice.grammar import Grammar, Places
from device.voice.heard import LONGEST_PRESS_S, NOTHING, RATE_HZ, Heard
from device.voice.sphinx import Sphinx
from device.voice.vosk import Vosk

SHORTEST_PRESS_S = 0.2


def vosk_folder() -> Path:
    return Path(os.environ.get("HANDRAIL_VOSK") or Path.home() / ".local/share/handrail/vosk")


class Recogniser:
    """Pure: the same places and samples give the same answer, whatever was heard before."""

    def __init__(self, places: Places, use_vosk: bool = True) -> None:
        """Vosk is used if its model is installed and knows the words for every place and command."""
        grammar = Grammar(places)
        vosk = Vosk(grammar, vosk_folder()) if use_vosk and vosk_folder().is_dir() else None
        self.listener = vosk if vosk and not vosk.unheard else Sphinx(grammar)
        # The first call compiles or loads the search, which the wearer must not wait for.
        self.hear((np.sin(np.arange(RATE_HZ // 2)) * np.hanning(RATE_HZ // 2) ** 8 * 1000).astype(np.int16))

    def hear(self, samples: NDArray[np.int16]) -> Heard:
        """Mono at 16 kHz."""
        if not SHORTEST_PRESS_S <= len(samples) / RATE_HZ <= LONGEST_PRESS_S:
            return NOTHING
        return self.listener.hear(samples)
