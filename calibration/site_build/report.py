"""What the last build of a site was made from, and how it went. The editor pins frames from it."""

from pathlib import Path

import msgspec

from calibration.site_build.work import work_folder

FILE_NAME = "report.json"


class FrameReport(msgspec.Struct, frozen=True):
    name: str  # as a pin names it
    image: str  # an absolute path
    position: tuple[float, float, float]  # in the site's frame, or in its piece's own if that is not placed


class PieceReport(msgspec.Struct, frozen=True):
    """Frames whose poses are known in one frame."""

    name: str
    placed: bool  # it is part of the site
    frames: tuple[FrameReport, ...]


class Report(msgspec.Struct, frozen=True):
    sources: tuple[str, ...]
    pieces: tuple[PieceReport, ...] = ()
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # each says what to redo; with none, the result is good enough
    anchor: str = ""  # names what fixes the site's frame: edits made under another would be in the wrong place
    metres_per_unit: float | None = None
    format: int = 1


def read_report(site_folder: Path) -> Report | None:
    """None for a site that was built elsewhere."""
    try:
        return msgspec.json.decode((work_folder(site_folder) / FILE_NAME).read_bytes(), type=Report)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
