"""The folder beside a site in which a build keeps each finished step, so that it can be resumed."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from firmware_bridge.errors import InputError

VERSION = 1  # of what the steps keep; raising it redoes them
MARKER = ".handrail-work"
DONE = ".done"


def work_folder(site_folder: Path) -> Path:
    """Beside the site and not in it, because frames show people and a site is handed out."""
    site_folder = site_folder.resolve()
    return site_folder.with_name(f"{site_folder.name}.work")


def fingerprint(files: Iterable[Path]) -> list[tuple[str, int, int]]:
    return [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]


class Work:
    def __init__(self, site_folder: Path) -> None:
        self.folder, self._used = work_folder(site_folder), set[Path]()
        if self.folder.exists() and not (self.folder / MARKER).exists() and any(self.folder.iterdir()):
            raise InputError(f"the build needs the folder {self.folder}, which holds other files; move it")
        if not os.access(next(path for path in (self.folder, *self.folder.parents) if path.exists()), os.W_OK):
            raise InputError(f"the build needs the folder {self.folder}, and may not write there; build elsewhere")

    def path(self, name: str) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / MARKER).touch()
        return self.folder / name

    def step(self, name: str, inputs: object, fill: Callable[[Path], None]) -> Path:
        """The folder that `fill` has filled from these inputs, now or earlier. It may find its own unfinished files."""
        folder = self.path(f"step-{name}-{hashlib.sha256(repr((VERSION, inputs)).encode()).hexdigest()[:16]}")
        self._used.add(folder)
        if not (folder / DONE).exists():
            folder.mkdir(exist_ok=True)
            fill(folder)
            (folder / DONE).touch()
        return folder

    def tidy(self, also: str) -> None:
        """Remove the steps that this build had no use for, and one that only an interrupted build would need."""
        for folder in set(self.folder.glob("step-*")) - self._used | set(self.folder.glob(f"step-{also}-*")):
            shutil.rmtree(folder)
