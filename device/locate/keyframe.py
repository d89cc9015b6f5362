"""Frames as keyframes, for a site's map and for the short map of a walk's last steps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from device.geometry import Transform
from device.locate.query import Query
from device.locate.regressor import quantize
from device.locate.sight import View
from device.locate.visual_map import Keyframes, Points

FEWEST_POINTS = 8


@dataclass(frozen=True, slots=True)
class Keyframe:
    site_from_camera: Transform
    view: View
    in_camera_mm: NDArray[np.int16]
    pixel_rad: NDArray[np.float16]
    descriptors: NDArray[np.int8]


def keyframe_of(query: Query, site_from_camera: Transform) -> Keyframe | None:
    """None when too few corners have depth."""
    x, y, pixel_rad, depth_m = query.corners.T
    in_camera_mm = np.rint(1000 * np.column_stack([x * depth_m, y * depth_m, depth_m]))
    kept = (depth_m > 0) & (np.abs(in_camera_mm).max(axis=1) < 2**15)
    if kept.sum() < FEWEST_POINTS:
        return None
    descriptors, _ = quantize(query.descriptors[kept])
    return Keyframe(
        site_from_camera,
        query.view,
        in_camera_mm[kept].astype(np.int16),
        pixel_rad[kept].astype(np.float16),
        descriptors,
    )


def stack(frames: Sequence[Keyframe]) -> tuple[Keyframes, Points]:
    keyframes = Keyframes(
        np.stack([frame.site_from_camera for frame in frames]),
        np.stack([frame.view.optics for frame in frames]),
        np.stack([frame.view.depth_mm for frame in frames]),
        np.stack([frame.view.grey for frame in frames]),
    )
    points = Points(
        np.cumsum([0, *(len(frame.pixel_rad) for frame in frames)]),
        np.concatenate([frame.in_camera_mm for frame in frames]),
        np.concatenate([frame.pixel_rad for frame in frames]),
        np.concatenate([frame.descriptors for frame in frames]),
    )
    return keyframes, points
