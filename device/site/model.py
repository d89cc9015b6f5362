"""A mapped building. Its frame has z up, in metres."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array, Transform
from device.grid import Grid
from device.locate.visual_map import VisualMap
from device.objects.kinds import Object
from device.rooms.head import RoomHead

CAMERA_HEIGHT_M = 1.4  # usually, above the floor


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or how an accent is encoded, and so sound the same."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


@dataclass(frozen=True, slots=True)
class Floor:
    name: str
    height_m: float
    grid: Grid
    objects: tuple[Object, ...] = ()  # those that the survey was sure of


def floor_under(floors: Sequence[Floor], camera_z_m: float) -> Floor:
    return min(floors, key=lambda floor: abs(floor.height_m + CAMERA_HEIGHT_M - camera_z_m))


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    floor: str
    x_m: float
    y_m: float
    aliases: tuple[str, ...] = ()
    kind: str = ""  # such as "toilet", for asking for the nearest
    description: str = ""

    @property
    def key(self) -> str:
        return name_key(self.name)


@dataclass(frozen=True, slots=True)
class Landing:
    """Where a staircase or a lift meets a floor. Landings of one name are joined."""

    name: str
    kind: Literal["stairs", "lift"]
    floor: str
    wait_m: tuple[float, float]
    towards_m: tuple[float, float]  # the first step, or the lift's door
    steps_up: int = 0  # to the next landing above
    description: str = ""
    down_m: tuple[float, float] | None = None  # the first step down, where that is not at towards_m


@dataclass(frozen=True, slots=True)
class Room:
    name: str
    floor: str
    corners_m: tuple[tuple[float, float], ...]  # in order, either way round
    kind: str = ""


@dataclass(frozen=True, slots=True)
class Door:
    """From jamb to jamb. The floor's grid is open there, even if the survey found the door shut."""

    floor: str
    from_m: tuple[float, float]
    to_m: tuple[float, float]


@dataclass(frozen=True, slots=True)
class Voxels:
    """The occupied cubes; cube (i, j, k) has its lowest corner at (i, j, k) * size_m."""

    size_m: float
    indices: NDArray[np.int32]

    def centres(self) -> Array:
        return (self.indices + 0.5) * self.size_m


@dataclass(frozen=True, slots=True)
class Site:
    name: str
    floors: tuple[Floor, ...]  # empty when the survey saw no floor: such a site locates, and cannot guide
    places: tuple[Place, ...]
    voxels: Voxels
    visual: VisualMap | None  # None where it was built from room-labelled video alone
    source_from_site: Transform  # into the frame of the poses that built it
    frames_used: int
    frames_total: int
    landings: tuple[Landing, ...] = ()
    rooms: tuple[Room, ...] = ()
    doors: tuple[Door, ...] = ()  # like glass, they come from site.toml alone, and a build's are not stored
    scaled: bool = True  # without one its lengths are not metres
    room_head: RoomHead | None = None

    def __post_init__(self) -> None:
        if self.floors and not self.scaled:
            raise ValueError("a site without a scale must have no floors, so that it cannot guide")
