"""Synthetic speakers, named like `flite:slt`, `espeak-ng:en-us` or `piper:PATH_ON_THE_HUB`."""

import hashlib
import shutil
import subprocess
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from numpy.typing import NDArray

from device.output.voice import REPOSITORY, Voice
from firmware_bridge.errors import InputError
from workbench.hearing.sound_file import read_sound


def spoken(speaker: str, text: str, cache: Path) -> NDArray[np.int16]:
    """At 16 kHz. Piper never says a thing the same way twice, so only the cache makes a score repeatable."""
    path = cache / f"{hashlib.sha256(repr((speaker, text)).encode()).hexdigest()[:24]}.wav"
    if not path.exists():
        with TemporaryDirectory(dir=cache) as staging:
            _synthesise(speaker, text, unfinished := Path(staging, path.name))
            unfinished.replace(path)
    return read_sound(path)


def _synthesise(speaker: str, text: str, path: Path) -> None:
    program, voice = speaker.split(":")
    if program == "piper":
        soundfile.write(path, _piper(voice).speak(text), _piper(voice).rate_hz)
    elif not shutil.which(program):
        raise InputError(f"{program} is not installed; run `packages/install packages/hearing-test.txt`")
    elif program == "flite":
        subprocess.run([program, "-voice", voice, "-t", text, "-o", path], check=True)
    else:
        subprocess.run([program, "-v", voice, "-w", path, "--", text], check=True)


@lru_cache(1)
def _piper(model: str) -> Voice:
    from huggingface_hub import hf_hub_download

    files = [hf_hub_download(REPOSITORY, f"{model}{ending}") for ending in (".onnx", ".onnx.json")]
    return Voice(Path(files[0]).parent)
