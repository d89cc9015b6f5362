"""One press of the button in, one command out."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from device.voice.grammar import Grammar, Places
from device.voice.heard import LONGEST_PRESS_S, NOTHING, RATE_HZ, SHORTEST_PRESS_S, Heard
from device.voice.sphinx import Sphinx
from device.voice.vosk import Vosk
from device.voice.whisper_files import installed_whisper


def vosk_folder() -> Path:
    return Path(os.environ.get("HANDRAIL_VOSK") or Path.home() / ".local/share/handrail/vosk")


class Recogniser:
    """Pure: the same places and samples give the same answer, whatever was heard before."""

    def __init__(self, places: Places, use_vosk: bool = True, use_whisper: bool = True) -> None:
        """Each is used only if its model is installed, and Vosk only if it knows every place and command."""
        grammar = Grammar(places)
        vosk = Vosk(grammar, vosk_folder()) if use_vosk and vosk_folder().is_dir() else None
        if vosk and not vosk.unheard:
            self.listener: Vosk | Sphinx = vosk
        else:
            self.listener = Sphinx(grammar, installed_whisper() if use_whisper else None)
        # The first call compiles or loads the search, which the wearer must not wait for.
        self.hear((np.sin(np.arange(RATE_HZ // 2)) * np.hanning(RATE_HZ // 2) ** 8 * 1000).astype(np.int16))

    def hear(self, samples: NDArray[np.int16]) -> Heard:
        """Mono at 16 kHz."""
        if not SHORTEST_PRESS_S <= len(samples) / RATE_HZ <= LONGEST_PRESS_S:
            return NOTHING
        return self.listener.hear(samples)
