"""The work folder: each costly stage's arrays under a name that stands for its inputs, so that a build can resume."""

import hashlib
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

FORMAT = 2  # part of every name: raise it when a stage's output changes
Arrays = dict[str, Any]


def fingerprint(files: Iterable[Path], *more: object) -> str:
    """It changes when any of the files is replaced or edited."""
    facts = [(path.name, status.st_size, status.st_mtime_ns) for path in files for status in [path.stat()]]
    return hashlib.sha256(repr((FORMAT, facts, more)).encode()).hexdigest()[:16]


def remembered(path: Path, compute: Callable[[], Arrays]) -> Arrays:
    with suppress(BadZipFile, EOFError, FileNotFoundError, ValueError, zlib.error), path.open("rb") as file:
        return dict(np.load(file))
    arrays, unfinished = compute(), path.with_suffix(".unfinished")
    path.parent.mkdir(parents=True, exist_ok=True)
    with unfinished.open("wb") as file:
        np.savez(file, **arrays)
    unfinished.replace(path)
    return arrays
