"""One walk before it is mapped: its frames, and its odometry where it has any."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from calibration.mapping.work import Arrays
from calibration.sequence import Shot, read_sequence
from calibration.site_build.geometry import poses_of
from calibration.visual.build import sight_of
from device.geometry import Array, Transform, separation
from device.locate.locator import CORNERS
from device.locate.steps import Steps
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS


@dataclass(frozen=True, slots=True)
class Track:
    """A row for each of a walk's shots."""

    odom_from_camera: Array
    drifts: Array  # running totals of variance: in m², in rad², and in m² of height alone, which lifts add
    pieces: NDArray[np.intp]  # it goes up wherever nothing tells how the camera moved
    is_upright: bool = False  # odom has z up


@dataclass(frozen=True, slots=True)
class Walk:
    source: Path
    shots: list[Shot]  # each has colour and depth
    frames_total: int
    track: Track | None = None  # None until the images have been followed
    start_ns: int | None = None  # of a log
    names: list[tuple[int, str]] = field(default_factory=list)  # as they were spoken, with their stamps
    is_whole: bool = True
    is_fixed: bool = False  # its track holds given poses

    def time_of(self, t_ns: int) -> str:
        """As the technician can find it again: from the start of a log, or a sequence's own stamp."""
        if self.start_ns is None:
            return f"t = {t_ns / SECOND_NS:.1f}"
        minutes, seconds = divmod(max(0, round((t_ns - self.start_ns) / SECOND_NS)), 60)
        return f"{minutes}:{seconds:02}"


def sequence_walk(folder: Path) -> Walk:
    shots = read_sequence(folder)
    if not (whole := _with_both_images(shots)):
        raise InputError(f"no frame of {folder} has both colour and depth; list them with stamps within 20 ms")
    return Walk(folder, whole, len(shots))


def fixed_walk(shots: Sequence[Shot]) -> Walk | None:
    """Their poses must have z up."""
    if not (whole := _with_both_images(shots)):
        return None
    track = Track(poses_of(whole), np.zeros((len(whole), 3)), np.zeros(len(whole), np.intp), is_upright=True)
    return Walk(Path(), whole, len(shots), track, is_fixed=True)


def follow(walk: Walk, basis: NDArray[np.float32]) -> Arrays:
    """The fields of a track, from the images alone."""
    steps, pose, drift, piece, rows = Steps(basis), np.eye(4), np.zeros(3), -1, []
    for shot in tqdm(walk.shots, f"Following {walk.source.name}", unit="frame", disable=None, leave=False):
        if step := steps.update(sight_of(shot, CORNERS), shot.depth()):
            pose, drift = pose @ step.site_from_camera, drift + np.square([step.sigma_m, step.sigma_rad, 0])
        else:
            piece += 1
        rows.append((pose, drift, piece))
    poses, drifts, pieces = map(np.array, zip(*rows, strict=True))
    return {"odom_from_camera": poses, "drifts": drifts, "pieces": pieces}


def has_moved(before: Transform, after: Transform, spacing: tuple[float, float]) -> bool:
    metres, radians = separation(before, after)
    return metres > spacing[0] or radians > spacing[1]


def _with_both_images(shots: Sequence[Shot]) -> list[Shot]:
    return [shot for shot in shots if shot.colour_path and shot.depth_path]
