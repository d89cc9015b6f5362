"""What kind of thing each SOURCE is, and the pieces that come of those without a depth camera."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum
from pathlib import Path

from calibration import tum
from calibration.imports import colmap, navip, plan, scan
from calibration.sequence import listing
from calibration.site_build.build import read_walks
from calibration.site_build.piece import Piece, Pieces
from calibration.site_build.work import Work
from calibration.video import frames
from calibration.video.depth import with_depth
from calibration.video.film import film_of_sequence, film_of_video, frame_name, name_of
from firmware_bridge.errors import InputError


class Kind(Enum):
    POSED_DEPTH = "a posed sequence with depth"
    DEPTH = "a sequence with depth and no poses"
    LOG = "a survey log"
    POSED_COLOUR = "a posed sequence without depth"
    COLOUR = "a sequence of colour alone"
    VIDEO = "a video"
    COLMAP = "a COLMAP model"
    NAVIP = "a NaVIP pose list"
    SCAN = "a scan"
    PLAN = "a floor plan"
    PINS = "a list of pins"


WITH_DEPTH = (Kind.POSED_DEPTH, Kind.DEPTH, Kind.LOG)
WITHOUT_DEPTH = (Kind.POSED_COLOUR, Kind.COLOUR, Kind.VIDEO, Kind.COLMAP, Kind.NAVIP)
BY_SUFFIX = {
    ".mcap": Kind.LOG,
    ".txt": Kind.NAVIP,
    **dict.fromkeys(frames.SUFFIXES, Kind.VIDEO),
    **dict.fromkeys(scan.SUFFIXES, Kind.SCAN),
}

Sources = dict[Path, Kind]


def kind_of(source: Path) -> Kind:
    if source.is_dir():
        return _kind_of_folder(source)
    if not source.is_file():
        raise InputError(f"{source} does not exist; check the path")
    if source.name.lower().startswith(Path(navip.PINS_NAME).stem):
        return Kind.PINS
    if kind := Kind.PLAN if plan.is_plan(source) else BY_SUFFIX.get(source.suffix.lower()):
        return kind
    raise InputError(f"{source} is of no kind that a site is built from; see `handrail site build --help`")


def of_kind(sources: Sources, *kinds: Kind) -> list[Path]:
    return [source for source, kind in sources.items() if kind in kinds]


def read_pieces(sources: Sources, metres_per_unit: float | None, work: Work) -> Pieces:
    """With their depth. `metres_per_unit` is for imported models."""
    filmed = [name_of(source) for source in of_kind(sources, Kind.VIDEO, Kind.COLOUR, Kind.POSED_COLOUR)]
    if twice := [name for name in filmed if filmed.count(name) > 1]:
        raise InputError(f"two sources are called {twice[0]}, so pins could not tell their frames apart; rename one")
    found = list(_found(sources, metres_per_unit, work))
    problems = [problem for one in found for problem in one.problems]
    if not (pieces := [with_depth(piece, work) for one in found for piece in one.pieces]):
        raise InputError(problems[0].removesuffix("."))
    return Pieces(pieces, sum(one.frames_total for one in found), problems)


def _kind_of_folder(folder: Path) -> Kind:
    if (folder / "rgb.txt").exists() or (folder / "depth.txt").exists():
        has_depth = any(listing(folder / "depth.txt"))
        if (trajectory := folder / "groundtruth.txt").exists() and any(tum.rows(trajectory)):
            return Kind.POSED_DEPTH if has_depth else Kind.POSED_COLOUR
        if has_depth or not colmap.models_in(folder):
            return Kind.DEPTH if has_depth else Kind.COLOUR
    if colmap.models_in(folder):
        return Kind.COLMAP
    if navip.list_in(folder):
        return Kind.NAVIP
    raise InputError(f"{folder} holds no rgb.txt, COLMAP model or NaVIP pose list; for videos or logs, name the files")


def _found(sources: Sources, metres_per_unit: float | None, work: Work) -> Iterator[Pieces]:
    if posed := of_kind(sources, Kind.POSED_COLOUR):
        yield _posed_colour(posed)
    for source in of_kind(sources, Kind.COLMAP, Kind.NAVIP):
        if sources[source] is Kind.COLMAP:
            found = colmap.read_colmap(source, work)
        else:
            found = navip.read_navip(navip.list_in(source) or source, work)
        yield replace(found, pieces=[replace(piece, metres_per_unit=metres_per_unit) for piece in found.pieces])
    for source in of_kind(sources, Kind.VIDEO, Kind.COLOUR):
        from calibration.video.reconstruct import reconstruct  # pycolmap is an extra

        yield reconstruct((film_of_video if source.is_file() else film_of_sequence)(source, work), work)


def _posed_colour(sources: Sequence[Path]) -> Pieces:
    """They share one frame, in metres."""
    given = read_walks(sources)
    walks = list(zip(sources, given.walks, strict=True))
    names = [frame_name(source, shot.colour_path) for source, walk in walks for shot in walk if shot.colour_path]
    shots = [shot for walk in given.walks for shot in walk]
    piece = Piece(", ".join(name_of(source) for source in sources), names, shots, 1.0, marks=tuple(given.marks))
    return Pieces([piece], given.frames_total, [])
