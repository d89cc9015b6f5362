"""Colour frames whose poses are known in one frame, of any scale and with any way up."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration.sequence import SequenceCamera, Shot
from calibration.site_build.places import Mark
from device.geometry import Array, Transform
from firmware_bridge.camera import Intrinsics


@dataclass(frozen=True, slots=True)
class Piece:
    name: str
    names: list[str]  # of its frames, as pins name them
    shots: list[Shot]  # in the order walked; their depth, once it is estimated, is in the piece's own units
    metres_per_unit: float | None = None
    imported: bool = True  # its owner knows its frame, and wants positions in it
    marks: tuple[Mark, ...] = ()
    in_plan_pixels: bool = False  # x is the row of a plan, and y the column

    @property
    def poses(self) -> Array:
        return np.array([shot.world_from_camera for shot in self.shots])


@dataclass(frozen=True, slots=True)
class Pieces:
    """What came of one source."""

    pieces: list[Piece]
    frames_total: int
    problems: list[str]


def colour_shot(t_ns: int, lens: Intrinsics, image: Path, pose: Transform) -> Shot:
    return Shot(t_ns, SequenceCamera(lens, lens, 1000), image, None, pose)
