"""Fitting a plane to the nearest floor, from where it was a frame ago."""

import math

from device.geometry import Array
from device.hazards.kernel import kernel

FEWEST_PATCHES = 8
JITTER_M, INLIER_M, OTHER_LEVEL_M = 0.09, 0.04, 0.25
SPAN_M, LEAST_SPAN_M, STEEPEST = 1.3, 0.4, 0.14
SLOPE_KEPT, SLOPE_STIFFNESS_M2 = 0.6, 0.02


@kernel
def fit_plane(patches: Array, plane: Array, misses: Array) -> float:
    """Move `plane` onto the flat patches near it and return their depth noise, or leave it and return -1."""
    near, stop, reach_m = 0, 0, math.inf
    while stop < len(patches) and patches[stop, 3] <= reach_m:
        misses[stop] = patches[stop, 2] - plane[0] * patches[stop, 0] - plane[1] * patches[stop, 1] - plane[2]
        if abs(misses[stop]) < JITTER_M:
            near += 1
            reach_m = patches[stop, 3] + SPAN_M if near == FEWEST_PATCHES // 2 else reach_m
        stop += 1
    offset_m = _nearest_offset_m(misses, stop)
    count, rivals, first_m, last_m, best_share = 0, 0, 0.0, 0.0, 0.0
    x = y = z = xx = xy = yy = xz = yz = noise = 0.0
    for index in range(stop):
        if abs(misses[index] - offset_m) >= INLIER_M:
            rivals += abs(misses[index] - offset_m) < OTHER_LEVEL_M
            continue
        at_x, at_y, at_z, last_m = patches[index, 0], patches[index, 1], patches[index, 2], patches[index, 3]
        count, x, y, z = count + 1, x + at_x, y + at_y, z + at_z
        xx, xy, yy, xz, yz = xx + at_x * at_x, xy + at_x * at_y, yy + at_y * at_y, xz + at_x * at_z, yz + at_y * at_z
        noise += patches[index, 4] / (math.sqrt(last_m * last_m + at_z * at_z) * -at_z)
        first_m = last_m if count <= 3 else first_m
        best_share = max(best_share, count / (count + rivals)) if count >= FEWEST_PATCHES else 0.0
    x, y, z = x / count, y / count, z / count
    if best_share < 0.2 or abs(z - plane[0] * x - plane[1] * y - plane[2]) > JITTER_M:
        return -1.0  # too few, or only the noisiest patches of the next step up or down
    slope_x, slope_y = SLOPE_KEPT * plane[0], SLOPE_KEPT * plane[1]
    if last_m - first_m >= LEAST_SPAN_M:  # a narrow strip of floor shows its noise, not its slope
        xx, yy = xx / count - x * x + SLOPE_STIFFNESS_M2, yy / count - y * y + SLOPE_STIFFNESS_M2
        xz, yz = xz / count - x * z + SLOPE_STIFFNESS_M2 * slope_x, yz / count - y * z + SLOPE_STIFFNESS_M2 * slope_y
        xy = xy / count - x * y
        slope_x, slope_y = (yy * xz - xy * yz) / (xx * yy - xy * xy), (xx * yz - xy * xz) / (xx * yy - xy * xy)
    eased = STEEPEST / max(math.sqrt(slope_x * slope_x + slope_y * slope_y), STEEPEST)
    plane[0], plane[1], plane[2] = eased * slope_x, eased * slope_y, z - eased * (slope_x * x + slope_y * y)
    return noise / count


@kernel
def _nearest_offset_m(misses: Array, stop: int) -> float:
    """How far the pose's jitter has moved the floor: the miss that the nearest patches agree on best."""
    end, taken = 0, 0
    while end < stop and taken < 3 * FEWEST_PATCHES:
        taken += abs(misses[end]) < JITTER_M
        end += 1
    offset_m, least_cost = 0.0, math.inf
    for candidate in range(end):
        if abs(misses[candidate]) < JITTER_M:
            cost = 0.0
            for other in range(end):
                cost += min(abs(misses[other] - misses[candidate]), INLIER_M) * (abs(misses[other]) < JITTER_M)
            if cost < least_cost:
                offset_m, least_cost = misses[candidate], cost
    return offset_m
