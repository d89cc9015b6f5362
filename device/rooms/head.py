"""What the rooms of a site look like, where it was built from room-labelled video. Arrays only."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from device.locate.visual_map import Regressor

FILE_NAME = "rooms.npz"


@dataclass(frozen=True, slots=True)
class RoomHead:
    """The regressor has an output for each frame. Room k's begin at starts[k], and those of no room at starts[-1]."""

    names: tuple[str, ...]
    starts: NDArray[np.int64]
    regressor: Regressor
    elsewhere_score: float  # what a place that was never filmed may score here by chance


def save_room_head(head: RoomHead, folder: Path) -> None:
    np.savez_compressed(
        folder / FILE_NAME,
        names=head.names,
        starts=head.starts,
        elsewhere_score=head.elsewhere_score,
        **asdict(head.regressor),
    )


def load_room_head(folder: Path) -> RoomHead:
    with np.load(folder / FILE_NAME) as arrays:
        regressor = Regressor(arrays["words"], arrays["weights"], arrays["scales"])
        return RoomHead(tuple(arrays["names"].tolist()), arrays["starts"], regressor, float(arrays["elsewhere_score"]))
