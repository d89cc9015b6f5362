"""The posed walks of the last build, kept in the work folder so that part of a site can be surveyed again."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from calibration.sequence import SequenceCamera, Shot
from firmware_bridge.errors import InputError

FORMAT = 1
FILE_NAME = "walks.json"


class _Shot(msgspec.Struct, frozen=True, array_like=True):
    t_ns: int
    camera: int
    colour: str | None  # from the work folder
    depth: str | None
    pose: tuple[tuple[float, float, float, float], ...]


class _Kept(msgspec.Struct, frozen=True):
    format: int
    cameras: list[SequenceCamera]
    walks: list[list[_Shot]]


def keep_walks(walks: Sequence[Sequence[Shot]], work: Path) -> None:
    cameras = list(dict.fromkeys(shot.camera for walk in walks for shot in walk))

    def entry(shot: Shot) -> _Shot:
        files = (
            path and os.path.relpath(path.resolve(), work.resolve()) for path in (shot.colour_path, shot.depth_path)
        )
        pose = np.asarray(shot.world_from_camera).tolist()
        return _Shot(shot.t_ns, cameras.index(shot.camera), next(files), next(files), pose)

    unfinished = work / f"{FILE_NAME}.unfinished"
    unfinished.write_bytes(msgspec.json.encode(_Kept(FORMAT, cameras, [list(map(entry, walk)) for walk in walks])))
    unfinished.replace(work / FILE_NAME)


def kept_walks(work: Path) -> list[list[Shot]]:
    """Empty when nothing has been mapped here."""
    if not (path := work / FILE_NAME).is_file():
        return []
    remedy = "build from all of the site's walks, without --update"

    def image(name: str | None) -> Path | None:
        if name and not (work / name).is_file():
            raise InputError(f"{(work / name).resolve()}, of an earlier walk, is missing; restore it, or {remedy}")
        return (work / name).resolve() if name else None

    def shot(one: _Shot) -> Shot:
        pose = np.array(one.pose).reshape(4, 4)
        return Shot(one.t_ns, kept.cameras[one.camera], image(one.colour), image(one.depth), pose)

    try:
        kept = msgspec.json.decode(path.read_bytes(), type=_Kept)
        if kept.format > FORMAT:
            raise InputError(f"{path} has format {kept.format}, and this Handrail reads up to {FORMAT}; upgrade it")
        return [list(map(shot, walk)) for walk in kept.walks]
    except (IndexError, ValueError, msgspec.MsgspecError):
        raise InputError(f"{path} is damaged; {remedy}") from None
