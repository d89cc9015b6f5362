"""pins.json, beside site.toml: a site's floor plans, where frames were taken on them, and measured distances."""

from pathlib import Path
from typing import Annotated

import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.files import replace_file

FORMAT = 1
FILE_NAME = "pins.json"
LARGEST_FILE_BYTES = 1_000_000

Pixels = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]
Length = Annotated[float, msgspec.Meta(gt=0, le=2000)]


class PlanEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    file: Annotated[str, msgspec.Meta(pattern=r"^[^/\\]+$")]  # in the site's folder
    metres_per_pixel: Length | None = None  # GeoJSON needs none


class Pin(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Where the camera was, not what it looked at."""

    frame: str
    plan: str
    column: Pixels
    row: Pixels


class Distance(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """In a straight line, between the places where two frames were taken."""

    from_frame: str
    to_frame: str
    metres: Length


class Pinning(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    plans: tuple[PlanEntry, ...] = ()  # one for each floor, from the lowest
    pins: tuple[Pin, ...] = ()
    distances: tuple[Distance, ...] = ()
    films: tuple[str, ...] = ()  # a digest of each video of the last build, whose moments the pins and distances name
    anchors: tuple[str, ...] = ()  # what fixed that build's frame: edits made under another would be in the wrong place
    format: int = FORMAT


def read_pinning(site_folder: Path) -> Pinning:
    if not (path := site_folder / FILE_NAME).exists():
        return Pinning()
    if path.stat().st_size > LARGEST_FILE_BYTES:
        raise InputError(f"{path} is over {LARGEST_FILE_BYTES // 10**6} MB; a piece needs only 5 to 10 pins")
    try:
        table = msgspec.json.decode(path.read_text("utf-8-sig"), type=dict)
        if isinstance(version := table.get("format"), int) and version > FORMAT:
            raise InputError(f"{path} has format {version}, and this Handrail reads up to {FORMAT}; upgrade Handrail")
        return _checked(msgspec.convert(table, Pinning), path)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {error}; correct the file") from None


def write_pinning(site_folder: Path, pinning: Pinning) -> None:
    path = site_folder / FILE_NAME
    replace_file(path, msgspec.json.format(msgspec.json.encode(_checked(pinning, path))) + b"\n")


def _checked(pinning: Pinning, path: Path) -> Pinning:
    files = [plan.file for plan in pinning.plans]
    if len(set(files)) < len(files):
        raise InputError(f"{path} lists a plan twice; give each floor its own file")
    for pin in pinning.pins:
        if pin.plan not in files:
            raise InputError(f"{path}: the pin of {pin.frame!r} is on the plan {pin.plan!r}; use one of {files}")
    return pinning
