"""The posed walks and places of the last build, kept so that part of a site can be surveyed again."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np

from calibration.mapping.resurvey import share_walked
from calibration.sequence import SequenceCamera, Shot
from calibration.site_build.geometry import poses_of
from calibration.site_build.places import Mark
from device.geometry import invert
from device.site.model import Site
from firmware_bridge.errors import InputError
from firmware_bridge.files import replace_file

FORMAT = 1
FILE_NAME = "walks.json"
REMEDY = "build from all of the site's walks, without --update"
SAME_SHOT_M, LEAST_SAME_SHARE = 0.01, 0.1


@dataclass(frozen=True, slots=True)
class Build:
    """In the site's source frame."""

    walks: list[list[Shot]] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    @property
    def shots(self) -> list[Shot]:
        return [shot for walk in self.walks for shot in walk]


class _Shot(msgspec.Struct, frozen=True, array_like=True):
    t_ns: int
    camera: int
    colour: str | None  # from the work folder
    depth: str | None
    pose: tuple[tuple[float, float, float, float], ...]


class _Mark(msgspec.Struct, frozen=True):
    name: str
    position: tuple[float, float, float]
    aliases: tuple[str, ...]
    kind: str
    description: str


class _Kept(msgspec.Struct, frozen=True):
    format: int
    cameras: list[SequenceCamera]
    builds: list[tuple[list[list[_Shot]], list[_Mark]]]


def keep(last: Build, before: Build, work: Path) -> None:
    """`before` is what an update began with, so that the same one can be run again."""
    cameras = list(dict.fromkeys(shot.camera for shot in last.shots + before.shots))

    def name(path: Path | None) -> str | None:
        return os.path.relpath(path.resolve(), work.resolve()) if path else None

    def entry(shot: Shot) -> _Shot:
        pose = np.asarray(shot.world_from_camera).tolist()
        return _Shot(shot.t_ns, cameras.index(shot.camera), name(shot.colour_path), name(shot.depth_path), pose)

    builds = [
        (
            [list(map(entry, walk)) for walk in build.walks],
            [_Mark(one.name, one.position.tolist(), one.aliases, one.kind, one.description) for one in build.marks],
        )
        for build in (last, before)
    ]
    replace_file(work / FILE_NAME, msgspec.json.encode(_Kept(FORMAT, cameras, builds)))


def to_update(work: Path, site: Site, given: Iterable[Shot]) -> Build:
    """What the given shots are to be added to. It is empty unless this site was mapped here."""
    last, before = _read(work / FILE_NAME) if (work / FILE_NAME).is_file() else (Build(), Build())
    if not (last.walks and site.visual):
        return Build()
    # The site's keyframes are some of these very shots, unless it has been built from other sources since.
    poses = invert(site.source_from_site) @ poses_of(last.shots + before.shots)
    if share_walked(site.visual, poses, SAME_SHOT_M) < LEAST_SAME_SHARE:
        return Build()
    files = {shot.colour_path.resolve() for shot in given if shot.colour_path}
    base = before if before.walks and _files(last.shots) - _files(before.shots) <= files else last
    walks = [own for walk in base.walks if (own := [shot for shot in walk if shot.colour_path not in files])]
    for path in (path for walk in walks for shot in walk for path in (shot.colour_path, shot.depth_path) if path):
        if not path.is_file():
            raise InputError(f"{path}, of an earlier walk, is missing; restore it, or {REMEDY}")
    return Build(walks, base.marks)


def _files(shots: Sequence[Shot]) -> set[Path]:
    return {shot.colour_path for shot in shots if shot.colour_path}


def _read(path: Path) -> tuple[Build, Build]:
    def shot(one: _Shot) -> Shot:
        colour, depth = ((path.parent / name).resolve() if name else None for name in (one.colour, one.depth))
        return Shot(one.t_ns, kept.cameras[one.camera], colour, depth, np.array(one.pose).reshape(4, 4))

    def mark(one: _Mark) -> Mark:
        return Mark(str(path), one.name, np.array(one.position), one.aliases, one.kind, one.description)

    try:
        kept = msgspec.json.decode(path.read_bytes(), type=_Kept)
        if kept.format > FORMAT:
            raise InputError(f"{path} has format {kept.format}, and this Handrail reads up to {FORMAT}; upgrade it")
        last, before = (
            Build([list(map(shot, walk)) for walk in walks], list(map(mark, marks))) for walks, marks in kept.builds
        )
    except (IndexError, ValueError, msgspec.MsgspecError):
        raise InputError(f"{path} is damaged; {REMEDY}") from None
    return last, before
