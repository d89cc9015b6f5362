"""Whisper base for English, a neural recogniser with an open vocabulary, as whisper_build.py leaves it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from device.voice.heard import RATE_HZ
from device.voice.tokens import END, PREVIOUS, PUNCTUATION, TRANSCRIBE, Row, Tokens
from firmware_bridge.errors import InputError

Floats = NDArray[np.float32]

ENCODER, DECODER, TOKENS = "encoder.onnx", "decoder.onnx", "pieces.txt"
LAYERS, HEADS, HEAD_SIZE, POSITIONS = 6, 8, 64, 1500
WINDOW, HOP, BANDS, PEAK = 400, 160, 80, 0.5
LONGEST_TEXT, LONGEST_PROMPT = 448, 220  # tokens
MOST_TOKENS_A_SECOND = 7  # past this it is repeating itself
MOST_AT_ONCE = 32  # beginnings, each of which takes a third of a megabyte to score
# It was trained on 30 s, padded with silence. A few frames stand for all of that, and so weigh more.
SILENCE_WHOLE, SILENCE_SAMPLED = 10, 48  # frames of 20 ms
EMPHASIS = 0.8  # the power of a frame's share that it weighs. At 1, an odd frame now and then drowns the speech
SMALL_TALK = "well i said that it was fine"


def _filters() -> NDArray[np.float64]:
    """Slaney's mel scale, which is linear up to 15 at 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE_HZ / 2000) / step, BANDS + 2)
    edges_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(step * (mels - 15)))
    triangles = (edges_hz[band : band + 3] for band in range(BANDS))
    bins_hz = np.fft.rfftfreq(WINDOW, 1 / RATE_HZ)
    return np.array([np.interp(bins_hz, edges, [0, 2 / (edges[2] - edges[0]), 0]) for edges in triangles])


FILTERS = _filters()


class Whisper:
    def __init__(self, folder: Path) -> None:
        self._folder, self._networks = folder, list[Any]()
        self.load()
        try:
            self.tokens = Tokens((folder / TOKENS).read_text().splitlines())
        except Exception as error:
            raise _damaged(folder) from error

    def unload(self) -> None:
        """The networks hold 65 MB. Listening loads them again."""
        self._networks = []

    @property
    def is_loaded(self) -> bool:
        return bool(self._networks)

    def load(self) -> None:
        if self.is_loaded:
            return
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the other cores are the engine's
        # An arena keeps the longest utterance's memory for ever.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        try:
            self._networks = [
                onnxruntime.InferenceSession(self._folder / name, options, ["CPUExecutionProvider"])
                for name in (ENCODER, DECODER)
            ]
        except Exception as error:  # onnxruntime's errors share no base class
            raise _damaged(self._folder) from error

    def listen(self, samples: NDArray[np.int16], before: str) -> "Listening":
        """`before` is taken for what was said just before, whose subject and style the model then expects.

        It writes punctuation only if that has some.
        """
        return self._listening(self._encoded(samples), before, len(samples) / RATE_HZ)

    def unheard(self, row: Row) -> float:
        """A sentence's log probability with only hiss to go by, which is how likely it is as English."""
        return self._listening(self._hiss, SMALL_TALK, 0).likelihoods([row])[0]

    @cached_property
    def _hiss(self) -> dict[str, Floats]:
        return self._encoded(np.random.default_rng(0).normal(0, 99, RATE_HZ).astype(np.int16))

    def _listening(self, sound: dict[str, Floats], before: str, length_s: float) -> "Listening":
        self.load()
        prompt = (PREVIOUS, *self.tokens.of(before)[-LONGEST_PROMPT:], *TRANSCRIBE)
        return Listening(self._networks[1], sound, prompt, length_s)

    def _encoded(self, samples: NDArray[np.int16]) -> dict[str, Floats]:
        self.load()
        encoder, bands = self._networks[0], _bands(samples)
        whole = min(len(bands) // 2 - 1, POSITIONS - SILENCE_SAMPLED)
        positions = np.r_[:whole, np.linspace(whole, POSITIONS - 1, SILENCE_SAMPLED).astype(int)]
        emphasis = np.zeros(len(positions), np.float32)
        emphasis[whole:] = EMPHASIS * np.log((POSITIONS - whole) / SILENCE_SAMPLED)
        inputs = {"bands": bands.T[None], "frames": np.minimum(positions, whole - 1), "positions": positions}
        names = (each.name for each in encoder.get_outputs())
        sound = dict(zip(names, encoder.run(None, inputs | {"emphasis": emphasis}), strict=True))
        return sound | {"emphasis": emphasis}


class Listening:
    """The tree of the beginnings of sentences that have been tried on one sound. Each token is worked out once."""

    def __init__(self, decoder: Any, sound: dict[str, Floats], prompt: Row, length_s: float) -> None:
        self.most_tokens = min(4 + round(MOST_TOKENS_A_SECOND * length_s), LONGEST_TEXT - len(prompt))
        self._decoder, self._sound, self._prompt = decoder, sound, prompt
        self._barred = [] if set(PUNCTUATION) & set(prompt) else PUNCTUATION
        self._lines: dict[Row, list[int]] = {(): []}  # for each beginning, where its tokens are in the past
        self._past = {
            f"past_{part}{layer}": np.empty(shape, np.float32)
            for layer in range(LAYERS)
            for part, shape in (("k", (HEADS, HEAD_SIZE, 0)), ("v", (HEADS, 0, HEAD_SIZE)))
        }

    def next_logs(self, rows: Sequence[Row]) -> Floats:
        """For each of these different beginnings, the log probability of every token coming next."""
        lines, known = self._lines, self._past["past_v0"].shape[1]
        asked = [self._prompt + row for row in rows]
        missing = {row[:length] for row in asked for length in range(len(row)) if row[:length] not in lines}
        new = sorted({*asked, *missing})
        mask = np.full((len(new), known + len(new)), -np.inf, np.float32)
        for at, row in enumerate(new):
            lines[row] = [*lines[row[:-1]], known + at]
            mask[at, lines[row]] = 0
        inputs = {
            "tokens": [row[-1] for row in new],
            "positions": [len(row) - 1 for row in new],
            "wanted": [lines[row][-1] - known for row in asked],
        }
        logits, *past = self._decoder.run(None, inputs | {"mask": mask} | self._sound | self._past)
        self._past = dict(zip(self._past, past, strict=True))
        logits[:, self._barred] = -np.inf
        logs = log_softmax(logits, axis=1)
        logs[[not row for row in rows], END] = -np.inf  # it is too ready to hear nothing
        return logs

    def likelihoods(self, rows: Sequence[Row]) -> list[float]:
        """The log probability of each, as the whole of what was said."""
        beginnings = list({row[:length]: None for row in rows for length in range(len(row) + 1)})
        steps = [[(row[:at], token) for at, token in enumerate((*row, END))] for row in rows]
        logs: dict[tuple[Row, int], np.float32] = {}
        for batch in (beginnings[at : at + MOST_AT_ONCE] for at in range(0, len(beginnings), MOST_AT_ONCE)):
            found = dict(zip(batch, self.next_logs(batch), strict=True))
            logs |= {(row, token): found[row][token] for row, token in chain(*steps) if row in found}
        return [float(sum(logs[step] for step in each)) for each in steps]


def _damaged(folder: Path) -> InputError:
    return InputError(f"the Whisper model in {folder} is damaged; delete it and fetch it again")


def _bands(samples: NDArray[np.int16]) -> Floats:
    level = np.pad(samples * (PEAK / max(np.abs(samples, dtype=float).max(), 1)), (0, HOP * 2 * (SILENCE_WHOLE + 4)))
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(level, (WINDOW // 2, 0), "reflect"), WINDOW)[::HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(WINDOW + 1)[:-1])) ** 2 @ FILTERS.T
    logs = np.log10(np.maximum(power, 1e-10))
    return (np.maximum(logs, logs.max() - 8) / 4 + 1).astype(np.float32)
