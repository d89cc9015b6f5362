"""The rooms of a recorded walk, by images alone: as the device would say them, and with hindsight."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from device.rooms.classifier import RoomClassifier
from device.rooms.head import RoomHead
from device.rooms.smoothing import RoomFilter, likeliest_rooms


@dataclass(frozen=True, slots=True)
class Named:
    """A name for each frame, which is empty outside the known rooms."""

    live: list[str]
    hindsight: list[str]


def name_rooms(head: RoomHead, images: Iterable[NDArray[np.uint8]]) -> Named:
    classifier, rooms, live = RoomClassifier(head), RoomFilter(len(head.names)), []
    if not (frames := [classifier.chances(image) for image in images]):
        return Named([], [])
    for chances in frames:
        rooms.add(chances)
        live.append(rooms.room)
    return Named(_names(live, head), _names(likeliest_rooms(np.array(frames)), head))


def _names(rooms: Sequence[int | None], head: RoomHead) -> list[str]:
    return ["" if room is None else head.names[room] for room in rooms]
