"""Moonshine tiny, a neural recogniser with an open vocabulary. Only `fetch_moonshine` uses the network."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from device.download import download
from device.voice.heard import RATE_HZ
from device.voice.names import Words
from firmware_bridge.errors import InputError

Floats = NDArray[np.float32]

REPOSITORY, REVISION = "onnx-community/moonshine-tiny-ONNX", "a6da1241cd305dcd64eab1edbd615f2bb9aabb95"
FILES = ("onnx/encoder_model_quantized.onnx", "onnx/decoder_model_merged_quantized.onnx", "tokenizer.json")
UNKNOWN, START, END = range(3)  # tokens
SPACE = "\N{LOWER ONE EIGHTH BLOCK}"
MOST_TOKENS_A_SECOND = 7  # past this it is repeating itself
PEAK = 0.5


def moonshine_folder() -> Path:
    return Path(os.environ.get("HANDRAIL_MOONSHINE") or Path.home() / ".local/share/handrail/moonshine")


def has_moonshine(folder: Path) -> bool:
    return all((folder / Path(name).name).is_file() for name in FILES)


def fetch_moonshine(folder: Path | None = None) -> Path:
    """Download the model (32 MB), unless the folder already holds it."""
    folder = folder or moonshine_folder()
    if not has_moonshine(folder):
        download("Moonshine", REPOSITORY, FILES, folder, REVISION)
    return folder


class Listening(NamedTuple):
    transcript: str
    likelihoods: Callable[[Sequence[Words]], list[float]]  # the log probability of each sentence, as the whole of it


class _Pieces(msgspec.Struct):
    vocab: dict[str, int]


class _Tokenizer(msgspec.Struct):
    model: _Pieces


class Moonshine:
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the other cores are the engine's
        # An arena keeps the longest utterance's memory for ever.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        *networks, tokenizer = (folder / Path(name).name for name in FILES)
        try:
            self._encoder, self._decoder = (
                onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"]) for path in networks
            )
            self._tokens = msgspec.json.decode(tokenizer.read_bytes(), type=_Tokenizer).model.vocab
        except Exception as error:  # onnxruntime's errors share no base class
            raise InputError(f"the Moonshine model in {folder} is damaged; delete it and fetch it again") from error
        self._pieces = {token: piece for piece, token in self._tokens.items() if not piece.startswith("<")}
        self._endings = [END, *(self._tokens[mark] for mark in ".?!")]
        self._no_past = {
            each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32)
            for each in self._decoder.get_inputs()
            if each.name.startswith("past")
        }

    def listen(self, samples: NDArray[np.int16]) -> Listening:
        """Trim the pause before the speech first: with a long one, the model hears nothing.

        The transcript takes the likeliest token at each step. It is never empty, even for noise.
        """
        level = samples.astype(np.float32)
        (encoded,) = self._encoder.run(None, {"input_values": level[None] * (PEAK / max(np.abs(level).max(), 1))})
        logits, first = self._decode([[START]], encoded, self._no_past)
        logits[0, 0, END] = -np.inf
        of_sound = {name: value for name, value in first.items() if "encoder" in name}
        tokens, past = [int(logits.argmax())], first
        while tokens[-1] != END and len(tokens) < 3 + MOST_TOKENS_A_SECOND * len(samples) / RATE_HZ:
            logits, past = self._decode([tokens[-1:]], encoded, past | of_sound)
            tokens.append(int(logits.argmax()))
        transcript = "".join(self._pieces.get(token, "") for token in tokens).replace(SPACE, " ").strip()
        return Listening(transcript, partial(self._likelihoods, encoded, self._no_past | of_sound))

    def _likelihoods(self, encoded: Floats, past: dict[str, Floats], sentences: Sequence[Words]) -> list[float]:
        rows = [[token for word in _written(words) for token in self._tokens_of(word)] for words in sentences]
        padded = [[START, *row, *[END] * (max(map(len, rows)) - len(row))] for row in rows]
        batch = {name: value.repeat(len(rows), 0) for name, value in past.items()}
        likelihoods = []
        for row, logits in zip(rows, self._decode(padded, encoded.repeat(len(rows), 0), batch)[0], strict=True):
            logits[0, END] = -np.inf
            logs = log_softmax(logits[: len(row) + 1], axis=1)
            likelihoods.append(
                float(logs[np.arange(len(row)), row].sum() + np.logaddexp.reduce(logs[-1, self._endings]))
            )
        return likelihoods

    def _decode(
        self, tokens: list[list[int]], encoded: Floats, past: dict[str, Floats]
    ) -> tuple[Floats, dict[str, Floats]]:
        inputs = {
            "input_ids": tokens,
            "encoder_hidden_states": encoded,
            "use_cache_branch": [past is not self._no_past],
        }
        logits, *present = self._decoder.run(None, inputs | past)
        return logits, dict(zip(self._no_past, present, strict=True))

    def _tokens_of(self, word: str) -> list[int]:
        """Byte-pair encoding. In this vocabulary, the pair that merges first has the lowest token."""
        pieces = list(SPACE + word)
        while merges := [
            (self._tokens[a + b], at) for at, (a, b) in enumerate(pairwise(pieces)) if a + b in self._tokens
        ]:
            at = min(merges)[1]
            pieces[at : at + 2] = [pieces[at] + pieces[at + 1]]
        return [self._tokens.get(piece, UNKNOWN) for piece in pieces]


def _written(words: Words) -> list[str]:
    return [word.capitalize() if not at or word.partition("'")[0] == "i" else word for at, word in enumerate(words)]
