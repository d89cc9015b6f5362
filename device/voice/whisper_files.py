"""Where Whisper is installed. Only `fetch_whisper` uses the network."""

import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from device.download import download
from device.voice.whisper import TOKENS, Whisper

REPOSITORY, REVISION = "openai/whisper-base.en", "911407f4214e0e1d82085af863093ec0b66f9cd6"
PUBLISHED = ("model.safetensors", "tokenizer.json")


def whisper_folder() -> Path:
    return Path(os.environ.get("HANDRAIL_WHISPER") or Path.home() / ".local/share/handrail/whisper")


def has_whisper() -> bool:
    return (whisper_folder() / TOKENS).is_file()


def installed_whisper() -> Whisper | None:
    """Commands and dictation in one process share it."""
    return _loaded(whisper_folder()) if has_whisper() else None


_loaded = cache(Whisper)


def fetch_whisper() -> None:
    """Download the published model (290 MB), unless it has been put in the folder, and keep a compact form of it."""
    if has_whisper():
        return
    from device.voice.whisper_build import build

    folder = whisper_folder()
    weights, tokenizer = (folder / name for name in PUBLISHED)
    if not (weights.is_file() and tokenizer.is_file()):
        download("Whisper", REPOSITORY, PUBLISHED, folder, REVISION)
    with TemporaryDirectory(dir=folder) as staging:
        build(weights, tokenizer, Path(staging))
        for file in sorted(Path(staging).iterdir(), key=lambda file: file.name == TOKENS):  # that marks it as whole
            file.chmod(0o644)  # onnx writes weights for their owner alone, and the daemon is another user
            file.replace(folder / file.name)
    weights.unlink()
    tokenizer.unlink()
