"""A wall that the walker is trailing is no hazard, even where their way brushes it. What juts from it is.

Points are rows of distance, left and height, along the way.
"""

from statistics import median

import numpy as np

from device.geometry import Array
from device.hazards.kernel import kernel

WALL_WITHIN_M, BRUSH_M = 0.4, 0.17  # outside and inside the way's edge
SLICE_M, SLICES, FEWEST_SLICES = 0.1, 50, 10
STEEPEST, ROUGHNESS_M, SHOULDER_M = 0.12, 0.07, 0.08
END_M, BESIDE_M = 0.3, 0.7


def without_trailed_walls(points: Array, beside: Array, half_width_m: float) -> Array:
    inner_m = np.full((2, SLICES), np.inf)
    _innermost(beside, half_width_m - BRUSH_M, inner_m)
    for side, slices in zip((1, -1), inner_m.tolist(), strict=True):
        face = [((index + 0.5) * SLICE_M, aside_m) for index, aside_m in enumerate(slices) if aside_m < np.inf]
        if len(face) < FEWEST_SLICES:
            continue
        slope = median(
            (far[1] - near[1]) / (far[0] - near[0]) for near, far in zip(face, face[len(face) // 2 :], strict=False)
        )
        offset_m = median(aside_m - slope * ahead_m for ahead_m, aside_m in face)
        on_line = [ahead_m for ahead_m, aside_m in face if abs(aside_m - slope * ahead_m - offset_m) < ROUGHNESS_M]
        if abs(slope) <= STEEPEST and offset_m >= half_width_m - SHOULDER_M and len(on_line) >= FEWEST_SLICES:
            surface_m = np.maximum(offset_m + slope * points[:, 0] - ROUGHNESS_M, half_width_m - BRUSH_M)
            # A wall that begins further on has an end, which can be walked into.
            from_m = 0.0 if on_line[0] < BESIDE_M else on_line[0] + END_M
            points = points[(side * points[:, 1] <= surface_m) | (points[:, 0] < from_m)]
    return points


@kernel
def _innermost(points: Array, outside_m: float, inner_m: Array) -> None:
    """For each side and each slice of the way, how near its middle the points outside `outside_m` come."""
    for index in range(len(points)):
        side, place, aside_m = int(points[index, 1] < 0), int(points[index, 0] / SLICE_M), abs(points[index, 1])
        if place < SLICES and aside_m > outside_m:
            inner_m[side, place] = min(inner_m[side, place], aside_m)
