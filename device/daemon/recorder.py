"""The process that writes logs, so that a slow or full disk holds nothing else up."""

import re
import shutil
import time
import wave
from contextlib import suppress
from pathlib import Path

from device.cues.cue import Cue
from device.daemon.kept import recalled
from device.daemon.post import OPENING_S, Device, Post
from device.dialogue.messages import Kept
from device.dialogue.upkeep import FULL_DISK_BYTES
from device.log.header import LogHeader, site_beside
from device.log.writer import LogWriter
from device.surveying.recorder import SurveyRecorder
from firmware_bridge.audio import MICROPHONE_RATE_HZ, Sound
from firmware_bridge.readings import SwitchedOn

# Numbered, since a device without a network does not know the date.
OURS = re.compile(r"(\d{6,})(-marked)?(\.mcap|-\d+\.wav)")
FILES_IN_THE_LIMIT = 5
RETRY_S = 3.0
LONGEST_LOG_S = 900.0  # a log's index is held in memory until it is closed


def run_recorder(post: Post) -> None:
    device, retry_s, site_changes = post.device, 0.0, post.board.site_changes
    is_survey = device.config.recording.survey
    recorder = SurveyRecorder(device.state.folder, device.config.wearer) if is_survey else Recorder(device)
    while post.carry_on(OPENING_S) and post.board.site_changes == site_changes:  # a log has one site
        items = [item for batch in post.receive() for item in batch]
        if time.monotonic() < retry_s:
            recorder.skip(items)
            continue
        try:
            recorder.write(items)
            if items or not post.status.failed_ns:
                post.worked()
        except OSError as error:
            post.failed(error)
            recorder.close()
            retry_s = time.monotonic() + RETRY_S
    with suppress(OSError):
        recorder.write([item for batch in post.receive() for item in batch])
    recorder.close()


class Recorder:
    """Starts a log at each start of the engine and when one is full or long. The oldest go first, marked ones last."""

    def __init__(self, device: Device) -> None:
        self._device, self._folder = device, device.state.logs
        self._limit_bytes = device.config.recording.limit_mb * 1_000_000
        self._log: LogWriter | None = None
        self._path, self._sound_bytes, self._ends_s = Path(), 0, 0.0
        self._kept = recalled(device)[0]

    def write(self, items: list) -> None:
        if shutil.disk_usage(self._device.state.folder).free < FULL_DISK_BYTES:  # the engine tells the wearer
            self.close()
            self.skip(items)
            return
        for item in items:
            if isinstance(item, Kept):  # for the next log's header
                self._kept = item
                continue
            if isinstance(item, SwitchedOn):
                self.close()
            log = self._log = self._log or self._begin()
            if isinstance(item, Sound):
                self._write_sound(item)
            elif isinstance(item, tuple):
                log.write_pose("estimate", *item)
            else:
                log.write(item)
            if isinstance(item, Cue) and item.kind == "marked":
                self._path = self._path.replace(self._path.with_name(f"{_number(self._path):06}-marked.mcap"))
        is_full = self._log and self._log.size_bytes + self._sound_bytes > self._limit_bytes // FILES_IN_THE_LIMIT
        if is_full or time.monotonic() > self._ends_s:
            self.close()

    def skip(self, items: list) -> None:
        self._kept = next((item for item in reversed(items) if isinstance(item, Kept)), self._kept)

    def close(self) -> None:
        log, self._log = self._log, None
        if log:
            with suppress(OSError):  # what was written before still replays
                log.close()

    def _begin(self) -> LogWriter:
        self._folder.mkdir(exist_ok=True)
        ours = [path for path in self._folder.iterdir() if OURS.fullmatch(path.name)]
        self._path, self._sound_bytes = self._folder / f"{max(map(_number, ours), default=0) + 1:06}.mcap", 0
        self._make_room(ours)
        self._ends_s = time.monotonic() + LONGEST_LOG_S
        config, site = self._device.config, site_beside(self._path, self._device.site_folder)
        settings, saved = self._kept.settings, self._kept.saved_places
        header = LogHeader(settings, site, images=config.recording.images, saved_places=saved)
        return LogWriter(self._path, header, durable=True)

    def _make_room(self, ours: list[Path]) -> None:
        """For one more whole file, and for the chunk by which it may overrun."""
        marked = {_number(path) for path in ours if "marked" in path.name}
        room_bytes = self._limit_bytes * (1 - 1.5 / FILES_IN_THE_LIMIT)
        for path in sorted(ours, key=lambda path: (_number(path) in marked, _number(path)), reverse=True):
            if (room_bytes := room_bytes - path.stat().st_size) < 0:
                path.unlink()

    def _write_sound(self, sound: Sound) -> None:
        with wave.open(str(self._folder / f"{_number(self._path):06}-{sound.t_ns}.wav"), "wb") as file:
            file.setparams((1, 2, MICROPHONE_RATE_HZ, 0, "NONE", ""))
            file.writeframes(sound.samples.astype("<i2").tobytes())
        self._sound_bytes += sound.samples.nbytes


def _number(path: Path) -> int:
    return int(path.stem.partition("-")[0])
