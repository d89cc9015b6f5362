"""Text to speech, with Piper. Only `fetch_voice` uses the network."""

import hashlib
import json
import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from device.download import download
from firmware_bridge.errors import InputError

Samples = NDArray[np.float32]

REPOSITORY = "rhasspy/piper-voices"
MODEL = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
LONGEST_TEXT = 1000
REMEMBERED_PHRASES = 128
SILENT = 0.01  # of full scale
MARGIN_S = 0.03


def voice_folder() -> Path:
    return Path(os.environ.get("HANDRAIL_VOICE") or Path.home() / ".local/share/handrail/voice")


def fetch_voice(folder: Path | None = None) -> Path:
    """Download the standard voice (64 MB), unless the folder already holds one."""
    folder = folder or voice_folder()
    if not _model_in(folder):
        download("the voice", REPOSITORY, (MODEL, f"{MODEL}.json"), folder)
    return folder


class Voice:
    """The Piper voice in `folder`. Phrases that were rendered ahead into `cache` are spoken without loading it."""

    def __init__(self, folder: Path | None = None, cache: Path | None = None) -> None:
        folder = folder or voice_folder()
        if (model := _model_in(folder)) is None:
            raise InputError(f"{folder} holds no voice; run `make setup`, or add a Piper voice's .onnx and .onnx.json")
        self._model, self._cache, self._piper = model, cache, None
        try:
            self._config = json.loads(Path(f"{model}.json").read_bytes())
            self.rate_hz = int(self._config["audio"]["sample_rate"])
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{model}.json is not a Piper voice's settings; delete it and fetch it again") from None
        self._remembered = lru_cache(REMEMBERED_PHRASES)(self._samples)

    def speak(self, text: str) -> Samples:
        """Mono samples from -1 to 1 at `rate_hz`, without the silence around them. They are shared: do not write."""
        return self._remembered(text)

    def stored(self, text: str) -> Samples | None:
        """The phrase if it was rendered ahead. This never loads the model."""
        try:
            return np.load(path) if (path := self._path(text)) else None
        except (OSError, EOFError, ValueError):  # absent, or torn by a power cut
            return None

    def render_ahead(self, texts: Iterable[str]) -> None:
        """Store phrases in the cache folder, or in memory where there is none."""
        for text in texts:
            samples = self.speak(text)
            if (path := self._path(text)) and self.stored(text) is None:
                path.parent.mkdir(parents=True, exist_ok=True)
                np.save(unfinished := path.with_suffix(".part.npy"), samples)
                unfinished.replace(path)

    def make_compact(self) -> None:
        """Store a copy in the cache folder that takes 30 MB less to load. It is used from then on."""
        from device.output.compact_voice import write_compact

        if (compact := self._compact_path()) and not compact.is_file():
            self.load()  # to refuse one that is damaged
            compact.parent.mkdir(parents=True, exist_ok=True)
            write_compact(self._model, compact)

    def load(self) -> Any:
        """Load the model now, so that the first new phrase does not wait for it."""
        if self._piper is None:
            import onnxruntime
            from piper import PiperConfig, PiperVoice

            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            # The other cores are the engine's, and an arena would keep the longest sentence's memory for ever.
            options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
            # Optimising the graph takes longer than a phrase, which is all that the voice is usually loaded for.
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.enable_mem_pattern = False
            model = compact if (compact := self._compact_path()) and compact.is_file() else self._model
            try:
                session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            except Exception as error:  # onnxruntime's errors share no base class
                raise InputError(f"{model} is damaged; delete it and fetch it again") from error
            self._piper = PiperVoice(session=session, config=PiperConfig.from_dict(self._config))  # type: ignore[assignment]
        return self._piper

    def _samples(self, text: str) -> Samples:
        if (samples := self.stored(text)) is None:
            samples = self._synthesised(text)
        samples.flags.writeable = False
        return samples

    def _synthesised(self, text: str) -> Samples:
        # Piper would read [[ ]] in a place's name as phonemes.
        words = text[:LONGEST_TEXT].replace("[", " ").replace("]", " ").strip()
        sentences = [chunk.audio_float_array for chunk in self.load().synthesize(words)] if words else []
        samples = np.concatenate([np.empty(0, np.float32), *sentences], dtype=np.float32)
        loud, margin = np.flatnonzero(np.abs(samples) > SILENT), round(MARGIN_S * self.rate_hz)
        return samples[max(loud[0] - margin, 0) : loud[-1] + margin] if len(loud) else samples[:0]

    def _compact_path(self) -> Path | None:
        """A voice that is replaced, even under the same name, does not find the old one's."""
        return self._cache and self._cache / f"{self._model.stem}.{int(self._model.stat().st_mtime)}.onnx"

    def _path(self, text: str) -> Path | None:
        return (
            self._cache and self._cache / f"{hashlib.sha256(repr((self._model.name, text)).encode()).hexdigest()}.npy"
        )


def _model_in(folder: Path) -> Path | None:
    return next((model for model in sorted(folder.glob("*.onnx")) if Path(f"{model}.json").is_file()), None)
