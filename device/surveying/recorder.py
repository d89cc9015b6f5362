"""Survey logs: one for each walk, in a folder of their own, where nothing is split or deleted to make room."""

import re
from contextlib import suppress
from pathlib import Path

from device.cues.cue import Cue
from device.log.header import LogHeader
from device.log.topics import Item
from device.log.writer import LogWriter
from device.settings import Settings

FOLDER, LAST = "surveys", ".last-survey"
NUMBERED = re.compile(r"walk-(\d+)\.mcap")


class SurveyRecorder:
    """It is sent nothing between walks, so any item begins a log: a walk goes on in a new one after a failure."""

    def __init__(self, state: Path, settings: Settings) -> None:
        self._folder, self._header = state / FOLDER, LogHeader(settings, survey=True)
        self._log: LogWriter | None = None

    def write(self, items: list) -> None:
        for item in (item for item in items if isinstance(item, Item)):
            kind = item.kind if isinstance(item, Cue) else ""
            if kind == "survey_started":
                self.close()
            self._log = self._log or self._begin()
            self._log.write(item)
            if kind == "survey_ended":
                self.close()

    def skip(self, items: list) -> None:
        """Nothing need be remembered of what cannot be written."""

    def close(self) -> None:
        log, self._log = self._log, None
        if log:
            with suppress(OSError):  # what was written before still maps
                log.close()

    def _begin(self) -> LogWriter:
        self._folder.mkdir(exist_ok=True)
        # A name is not used again after the walks are deleted, or copying it off would overwrite the earlier one.
        last = self._folder.with_name(LAST)
        names = [path.name for path in self._folder.iterdir()] + ([last.readlink().name] if last.is_symlink() else [])
        numbers = [int(match[1]) for name in names if (match := NUMBERED.fullmatch(name))]
        path = self._folder / f"walk-{max(numbers, default=0) + 1:03}.mcap"
        log = LogWriter(path, self._header, durable=True)
        last.unlink(missing_ok=True)
        last.symlink_to(Path(FOLDER, path.name))
        return log
