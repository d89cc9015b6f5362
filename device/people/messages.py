"""The question that the engine puts to the slow people stage, and the answer that comes back late."""

from dataclasses import dataclass

from device.geometry import Transform
from device.people.person import Person
from firmware_bridge.readings import CameraFrame


@dataclass(frozen=True, slots=True)
class PeopleSeen:
    """All that the stage knows, which goes back to it with the next frame. It holds no pixels."""

    t_ns: int = 0  # the frame's
    people: tuple[Person, ...] = ()
    numbered: int = 0
    searches: int = 0
    searched_ns: int = 0
    spare_passes: float = 0.0


@dataclass(frozen=True, slots=True)
class PeopleRequest:
    frame: CameraFrame
    odom_from_camera: Transform
    before: PeopleSeen
    is_anchored: bool = True  # false when the camera moves in a way that its pose does not tell
