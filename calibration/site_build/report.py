"""What the last build of a site was made from, and how it went. The editor pins frames from it."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from calibration.sequence import Shot
from calibration.site_build.work import work_folder

FILE_NAME = "report.json"


class FrameReport(msgspec.Struct, frozen=True):
    name: str  # as a pin names it
    image: str  # an absolute path
    position: tuple[float, float, float]  # in the site's frame; in an upright one of its own if not placed
    forward: tuple[float, float, float]


class PieceReport(msgspec.Struct, frozen=True):
    """Frames whose poses are known in one frame."""

    name: str
    placed: bool  # it is part of the site
    frames: tuple[FrameReport, ...]


class Report(msgspec.Struct, frozen=True):
    sources: tuple[str, ...] = ()
    pieces: tuple[PieceReport, ...] = ()
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # each says what to redo; with none, the result is good enough
    anchors: tuple[str, ...] = ()  # what fixes the site's frame: edits made under another would be in the wrong place
    metres_per_unit: float | None = None
    update: bool = False
    format: int = 1


def piece_report(name: str, placed: bool, names: Sequence[str], shots: Sequence[Shot]) -> PieceReport:
    frames = (
        FrameReport(frame, str(shot.colour_path.absolute()), *map(tuple, pose[:3, [3, 2]].T.round(3).tolist()))
        for frame, shot in zip(names, shots, strict=True)
        if shot.colour_path and (pose := shot.world_from_camera) is not None
    )
    return PieceReport(name, placed, tuple(frames))


def read_report(site_folder: Path) -> Report | None:
    """None for a site that was built elsewhere."""
    try:
        return msgspec.json.decode((work_folder(site_folder) / FILE_NAME).read_bytes(), type=Report)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
