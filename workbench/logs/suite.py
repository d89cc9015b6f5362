"""Replaying one log as it is asked for, or a folder of them side by side."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from device.log.header import site_beside
from device.log.reader import Log, read_log
from device.log.topics import Item
from device.log.writer import LogWriter
from device.site.model import Site
from device.site.store import load_site
from firmware_bridge.errors import InputError
from workbench.logs.read_ahead import decoded, read_ahead
from workbench.logs.replay import Replay, Replayer
from workbench.logs.tampering import Tampering, tampered

MOST_LOGS = 10_000

loaded_site = lru_cache(1)(load_site)


@dataclass(frozen=True, slots=True)
class Trial:
    site: Path | None = None  # in place of the one that each log names
    part_s: tuple[float, float] = (0, math.inf)
    tamperings: tuple[Tampering, ...] = ()
    during_s: tuple[float, float] = (0, math.inf)
    wants_views: bool = False

    def site_folder(self, log: Log) -> Path | None:
        folder = self.site or log.header.site_folder(log.path)
        if folder and not self.site and not folder.exists():
            raise InputError(f"{log.path} was recorded in the site {folder}, which is not there; give it with --site")
        return folder

    def run(self, log: Log, site: Site | None, saved: Path | None = None) -> Replay:
        if saved is None:
            return self._replay(log, site, None)
        with TemporaryDirectory(dir=saved.parent) as staging:
            header = replace(log.header, site=site_beside(saved, self.site_folder(log)))
            with LogWriter(Path(staging, "log"), header) as writer:
                result = self._replay(log, site, writer.write)
            Path(staging, "log").replace(saved)
        return result

    def _replay(self, log: Log, site: Site | None, keep: Callable[[Item], None] | None) -> Replay:
        replayer = Replayer(log, site, self.part_s, keep, self.wants_views)
        result = replayer.run(read_ahead(map(decoded, tampered(log, self.tamperings, self.during_s))))
        if self.part_s[0] and not result.ticks:
            raise InputError(f"{log.path} ends before {self.part_s[0]:g} s; give an earlier --part")
        return result

    def attempt(self, path: Path) -> tuple[Path | None, Replay] | InputError:
        """With its site's folder. One bad log does not end a suite."""
        try:
            log = read_log(path)
            folder = self.site_folder(log)
            return folder and folder.resolve(), self.run(log, loaded_site(folder.resolve()) if folder else None)
        except InputError as error:
            return error


def logs_in(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".mcap" and path.is_file())
    if not 0 < len(paths) <= MOST_LOGS:
        raise InputError(f"{folder} holds {len(paths)} .mcap files; give a log, or a folder of 1 to {MOST_LOGS:,}")
    return paths


def run_suite(trial: Trial, paths: Sequence[Path], jobs: int) -> Iterator[tuple[Path | None, Replay] | InputError]:
    """In order."""
    if min(jobs, len(paths)) == 1:
        yield from map(trial.attempt, paths)
        return
    with ProcessPoolExecutor(min(jobs, len(paths)), get_context("spawn"), os.putenv, ("TQDM_DISABLE", "1")) as pool:
        yield from pool.map(trial.attempt, paths)
