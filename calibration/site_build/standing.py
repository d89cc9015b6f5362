"""A piece stood upright, in metres or in a guess at them."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np

from calibration.sequence import Shot
from calibration.site_build.level import carried_height, upright_near
from calibration.site_build.piece import Piece
from calibration.site_build.views import view_of
from calibration.video.depth import STORED_UNITS
from calibration.video.path import climbs, up_of
from device.geometry import Array, Transform, rigid
from firmware_bridge.readings import SECOND_NS

USUAL_CARRIED_M = 1.4
USUAL_DISTANCE_M = 2.5  # of what is in view indoors
HEIGHT_VIEWS = 60
OWN_AXIS_DEG, OWN_AXIS_M = 4.0, 0.3
SAG_REACH_M = 8.0
NEAREST_FRAME_S = 0.5
MOMENT = re.compile(r"(?:(?P<film>.+)@)?(?:(?P<minutes>\d+):)?(?P<seconds>\d+(?:\.\d*)?)")


@dataclass(frozen=True, slots=True)
class Standing:
    piece: Piece
    upright_from_piece: Array  # a rotation
    carried: float | None  # the camera's height above the floor in the piece's units, if a floor was seen

    @property
    def guessed_metres_per_unit(self) -> float:
        return USUAL_CARRIED_M / self.carried if self.carried else _roomy_scale(self.piece)

    def similarity(self, metres_per_unit: float) -> Transform:
        return rigid(metres_per_unit * self.upright_from_piece)

    def centres(self, metres_per_unit: float) -> Array:
        return self.piece.poses[:, :3, 3] @ self.upright_from_piece.T * metres_per_unit

    def frame_named(self, name: str) -> int | None:
        """By its whole name, its file's, or a time in its video such as walk.mp4@1:05.5."""
        names = self.piece.names
        if name in names:
            return names.index(name)
        if len(same := [n for n, own in enumerate(names) if PurePosixPath(own).name == PurePosixPath(name).name]) == 1:
            return same[0]
        moment = MOMENT.fullmatch(name)
        if (
            self.piece.imported
            or not moment
            or (moment["film"] and not self.piece.name.startswith(f"{moment['film']} from "))
        ):
            return None
        t_s = 60 * float(moment["minutes"] or 0) + float(moment["seconds"])
        apart_s = np.abs([shot.t_ns / SECOND_NS - t_s for shot in self.piece.shots])
        return int(apart_s.argmin()) if apart_s.min() <= NEAREST_FRAME_S else None


def stand(piece: Piece) -> Standing:
    """The piece must have its depth."""
    up, scale = up_of(piece.poses), _roomy_scale(piece)
    sample = piece.shots[:: len(piece.shots) // HEIGHT_VIEWS + 1]
    carried = carried_height((view_of(moved(shot, rigid(scale * np.eye(3)))) for shot in sample), up)
    # The owner's frame is kept if it is level enough, over the whole walk.
    span_m = scale * np.ptp(piece.poses[:, :3, 3], axis=0).max()
    slack_deg = min(OWN_AXIS_DEG, math.degrees(math.atan2(OWN_AXIS_M, span_m))) * piece.imported
    return Standing(piece, upright_near(up, slack_deg), carried and carried / scale)


def moved(shot: Shot, similarity: Transform) -> Shot:
    """With its depth in the new units."""
    assert shot.world_from_camera is not None
    scale, pose = float(np.linalg.norm(similarity[:3, 0])), similarity @ shot.world_from_camera
    camera = replace(shot.camera, depth_units_per_m=shot.camera.depth_units_per_m / scale)
    return replace(shot, camera=camera, world_from_camera=rigid(pose[:3, :3] / scale, pose[:3, 3]))


def sag(centres_m: Array) -> Array:
    """How far a reconstruction has drifted up or down at each frame: all of its height that no stairs explain."""
    climbed_m = np.cumsum(np.diff(centres_m[:, 2], prepend=centres_m[0, 2]) * climbs(centres_m))
    every = len(centres_m) // 300 + 1
    flat = centres_m @ (1, 1j, 0)
    weights = np.exp(-0.5 * (np.abs(flat[:, None] - flat[::every]) / SAG_REACH_M) ** 2) + 1e-12
    return weights @ (centres_m[:, 2] - climbed_m)[::every] / weights.sum(axis=1)


def _roomy_scale(piece: Piece) -> float:
    return USUAL_DISTANCE_M * piece.shots[0].camera.depth_units_per_m / STORED_UNITS
