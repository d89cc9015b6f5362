"""Slow work that the dialogue hands out, and the late reports that come back. Reports are logged like readings."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from device.directions.way import Point, Refusal, Way
from device.geometry import Transform
from device.objects.kinds import Object
from device.settings import Settings
from device.signs.sign import Sign
from device.site.model import Place
from firmware_bridge.readings import CameraFrame


@dataclass(frozen=True, slots=True)
class Kept:
    """What must outlast a restart. It is handed out whenever it changes."""

    settings: Settings
    saved_places: tuple[Place, ...] = ()


@dataclass(frozen=True, slots=True)
class ReadSigns:
    t_ns: int
    frame: CameraFrame
    odom_from_camera: Transform


@dataclass(frozen=True, slots=True)
class Follow:
    t_ns: int
    text: str
    floor: str
    position: Point
    heading_rad: float
    others: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class FindObjects:
    t_ns: int
    points: NDArray[np.float32]  # the live map: x and y in odom, and the height above the ground


@dataclass(frozen=True, slots=True)
class ObjectsFound:
    t_ns: int  # of the errand
    objects: tuple[Object, ...]


@dataclass(frozen=True, slots=True)
class SignsRead:
    t_ns: int  # of the errand
    signs: tuple[Sign, ...]


@dataclass(frozen=True, slots=True)
class Dictated:
    t_ns: int
    text: str
    others: tuple[str, ...] = ()  # that may have been said instead


@dataclass(frozen=True, slots=True)
class Followed:
    t_ns: int  # of the errand
    way: Way | None = None
    refusal: Refusal | None = None


@dataclass(frozen=True, slots=True)
class Undone:
    t_ns: int
    reason: Literal["sign_missing", "dictation_missing", "not_kept", "kept_unreadable"]  # its row in the cue table


Errand = Kept | ReadSigns | Follow | FindObjects
Report = SignsRead | Dictated | Followed | ObjectsFound | Undone
