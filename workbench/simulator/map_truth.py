"""How a mapped site lies on the true building, kept beside the site for scoring. No engine reads it.

A map that is 1% too large is 0.2 m out at each end of a floor, and that misleads nobody: the doors, the route and the
wearer are all out together. So a position is scored against the map near it, and the map against the building.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from device.geometry import Array, rigid
from firmware_bridge.errors import InputError
from firmware_bridge.files import replace_file
from workbench.simulator.outcome import Moment, Outcome

FORMAT = 1
FILE_NAME = "simulated-truth.json"
NEAREST_FRAMES = 40  # so many that one frame's own error is not excused


class _Stored(msgspec.Struct, frozen=True):
    format: int
    frames: list[tuple[float, float, float, float, float, float]]


@dataclass(frozen=True, slots=True)
class MapTruth:
    """For each frame of the survey, where the camera was and where the map has it, both in the site's frame."""

    true_m: Array
    mapped_m: Array

    @property
    def error_rms_m(self) -> float:
        return float(np.sqrt(((self.mapped_m - self.true_m) ** 2).sum(axis=1).mean()))

    def offset_m(self, point: Array) -> Array:
        """How far out the map is around a true point."""
        near = np.argsort(((self.true_m - point) ** 2).sum(axis=1), kind="stable")[:NEAREST_FRAMES]
        return (self.mapped_m[near] - self.true_m[near]).mean(axis=0)

    def on_map(self, moment: Moment) -> Moment:
        """With the true pose moved to where the map has that spot."""
        shift = rigid(np.eye(3), self.offset_m(moment.site_from_camera[:3, 3]))
        return replace(moment, site_from_camera=shift @ moment.site_from_camera)

    def scored(self, outcome: Outcome) -> Outcome:
        """Arrivals, collisions and falls stay as they were in the building."""
        return replace(outcome, moments=[*map(self.on_map, outcome.moments)])

    def save(self, site_folder: Path) -> None:
        frames = np.hstack([self.true_m, self.mapped_m]).round(4).tolist()
        replace_file(site_folder / FILE_NAME, msgspec.json.encode(_Stored(FORMAT, frames)))

    @classmethod
    def beside(cls, site_folder: Path) -> Self | None:
        """None for a site whose survey was given its poses."""
        if not (path := site_folder / FILE_NAME).is_file():
            return None
        try:
            stored = msgspec.json.decode(path.read_bytes(), type=_Stored)
        except (ValueError, msgspec.MsgspecError):
            stored = None
        if not (stored and stored.format == FORMAT and stored.frames):
            raise InputError(f"{path} is damaged or of another version; survey again, without --site")
        return cls(*np.hsplit(np.array(stored.frames), 2))
