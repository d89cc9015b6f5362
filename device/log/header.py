"""What a log says about itself, in an MCAP metadata record before its first message."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from device.settings import Settings
from device.site.model import Place
from firmware_bridge.errors import InputError

FORMAT = 1
RECORD_NAME = "handrail"


@dataclass(frozen=True, slots=True)
class LogHeader:
    settings: Settings = field(default_factory=Settings)
    site: str | None = None  # relative to the log's folder, so that the two can be moved together
    simulated: bool = False
    images: bool = True  # False when the camera's frames were left out, as they are on a device by default
    saved_places: tuple[Place, ...] = ()  # like the settings, as they were when the log began
    survey: bool = False  # a walk in survey mode, which begins at a press and not with the engine
    format: int = FORMAT

    def site_folder(self, log: Path) -> Path | None:
        return None if self.site is None else log.resolve().parent / self.site


def site_beside(log: Path, site: Path | None) -> str | None:
    """The `site` for the header of a log that will be written at `log`."""
    return Path(os.path.relpath(site.resolve(), log.resolve().parent)).as_posix() if site else None


def header_record(header: LogHeader) -> dict[str, str]:
    return {key: msgspec.json.encode(value).decode() for key, value in msgspec.to_builtins(header).items()}


def parse_header(record: dict[str, str], path: Path) -> LogHeader:
    try:
        if (version := int(record["format"])) > FORMAT:
            raise InputError(f"{path} has format {version}, and this Handrail reads up to {FORMAT}; upgrade Handrail")
        values = {key: msgspec.json.decode(text) for key, text in record.items()}
        # Settings come and go between versions, and an old log must still open.
        settings = dict(values["settings"])
        values["settings"] = {key: settings[key] for key in Settings.__struct_fields__ if key in settings}
        return msgspec.convert(values, LogHeader)
    except (KeyError, TypeError, ValueError, msgspec.MsgspecError) as error:
        raise InputError(f"{path} has a damaged header ({error}); copy the log again") from None
