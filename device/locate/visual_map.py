"""What a site looks like: keyframes, their 3D points and small views, and the regressor. Arrays only."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.errors import InputError


@dataclass(frozen=True, slots=True)
class Keyframes:
    """A row for each keyframe. Its view is a small undistorted image, for the depth and appearance tests."""

    site_from_camera: NDArray[np.float64]
    optics: NDArray[np.float32]  # fx, fy, cx, cy of the view
    depth_mm: NDArray[np.uint16]
    grey: NDArray[np.uint8]


@dataclass(frozen=True, slots=True)
class Points:
    """A row for each local feature; keyframe k owns rows starts[k] to starts[k + 1]."""

    starts: NDArray[np.int64]
    in_camera_mm: NDArray[np.int16]  # in the optical frame of its keyframe
    pixel_rad: NDArray[np.float16]  # the angle of one pixel at the scale where it was found
    descriptors: NDArray[np.int8]
    basis: NDArray[np.float32]  # shortens a gradient histogram to a descriptor; the last row is an offset


@dataclass(frozen=True, slots=True)
class Regressor:
    """The site's pose head: a vocabulary that pools the backbone's features, and an int8 output for each keyframe."""

    words: NDArray[np.float32]
    weights: NDArray[np.int8]
    scales: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class VisualMap:
    keyframes: Keyframes
    points: Points
    regressor: Regressor

    @property
    def keyframe_count(self) -> int:
        return len(self.keyframes.site_from_camera)


def save_visual_map(visual: VisualMap, folder: Path) -> None:
    """Write keyframes.npz, points.npz and regressor.npz."""
    for part in fields(visual):
        arrays = getattr(visual, part.name)
        np.savez_compressed(folder / f"{part.name}.npz", **{f.name: getattr(arrays, f.name) for f in fields(arrays)})


def load_visual_map(folder: Path) -> VisualMap:
    return VisualMap(*(_load(folder / f"{part.name}.npz", part.type) for part in fields(VisualMap)))


def _load(path: Path, kind: Any) -> Any:
    try:
        with np.load(path) as arrays:
            return kind(**arrays)
    except (BadZipFile, EOFError, FileNotFoundError, TypeError, ValueError):
        raise InputError(f"{path} is missing or damaged; copy the site again, or rebuild it") from None
