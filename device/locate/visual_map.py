"""What a site looks like: keyframes, their 3D points and small views, and the regressor. Arrays only."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from device.locate.tuned import Tuned, load_tuned
from firmware_bridge.errors import InputError

FILE_NAME = "visual.npz"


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
    basis: NDArray[np.float32]  # shortens a gradient histogram to a descriptor; the last row is an offset
    least_evidence: float  # what a fix needs here; more where places look alike
    tuned: Tuned | None = None

    @property
    def keyframe_count(self) -> int:
        return len(self.keyframes.site_from_camera)


def save_visual_map(visual: VisualMap, folder: Path) -> None:
    arrays: dict[str, Any] = {"basis": visual.basis, "least_evidence": visual.least_evidence}
    for part in (visual.keyframes, visual.points, visual.regressor):
        arrays |= {field.name: getattr(part, field.name) for field in fields(part)}
    np.savez_compressed(folder / FILE_NAME, **arrays)


def load_visual_map(folder: Path) -> VisualMap:
    with opened(folder) as arrays:
        keyframes, points, regressor = (part_of(kind, arrays) for kind in (Keyframes, Points, Regressor))
        least_evidence = float(arrays["least_evidence"])
        return VisualMap(keyframes, points, regressor, arrays["basis"], least_evidence, load_tuned(folder))


@contextmanager
def opened(folder: Path) -> Iterator[Any]:
    try:
        with np.load(folder / FILE_NAME) as arrays:
            yield arrays
    except (BadZipFile, EOFError, FileNotFoundError, KeyError, ValueError, zlib.error):
        raise InputError(f"{folder / FILE_NAME} is missing or damaged; copy the site again, or rebuild it") from None


def part_of(kind: Any, arrays: Any) -> Any:
    return kind(*(arrays[field.name] for field in fields(kind)))
