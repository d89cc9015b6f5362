"""Replacing a stored file. It lives here so that every layer can use it, and the installer with nothing installed."""

import os
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    """A power cut, a full disk or a second writer leaves one whole file: the old or a new one."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.unfinished")
    try:
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
