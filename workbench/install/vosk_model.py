"""Fetching Vosk's small English model, which its makers publish as one zip file."""

import hashlib
import os
import zlib
from http.client import HTTPException
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen
from zipfile import BadZipFile, ZipFile

from device.voice.grammar import Grammar
from device.voice.vosk import Vosk
from firmware_bridge.errors import InputError

STANDARD = "https://alphacephei.com/vosk/models/vosk-model-small-en-us-0.15.zip"
SHA256 = {STANDARD: "30f26242c4eb449f948e42cb302dd7a686cb29a3423a8367f99ff41780942498"}
LARGEST_BYTES = 500_000_000  # packed or not; a small model has about a tenth of this
PATIENCE_S = 30


def fetch_vosk(address: str, folder: Path) -> None:
    """Unless it is there. The folder appears only once the model has loaded, as a bad one would stop all hearing."""
    if folder.is_dir():
        return
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as staging:
            model = _unpack(_download(address), Path(staging, "model"))
            Vosk(Grammar([]), model)
            os.sync()
            model.rename(folder)
    except (OSError, ValueError, HTTPException, BadZipFile, zlib.error, InputError) as error:
        cause = str(error).partition(";")[0]
        raise InputError(f"Vosk's model could not be fetched from {address} ({cause})") from error


def _download(address: str) -> bytes:
    with urlopen(address, timeout=PATIENCE_S) as reply:
        content = reply.read(LARGEST_BYTES)
    if address in SHA256 and hashlib.sha256(content).hexdigest() != SHA256[address]:
        raise InputError("its checksum is wrong")
    return content


def _unpack(archive: bytes, folder: Path) -> Path:
    with ZipFile(BytesIO(archive)) as files:
        if sum(file.file_size for file in files.infolist()) > LARGEST_BYTES:
            raise InputError("it is too large to be a small model")
        files.extractall(folder)
    return next((graph.parents[1] for graph in folder.rglob("graph/Gr.fst")), folder)
