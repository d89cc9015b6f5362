"""The height of the ground all round the camera in one frame. It follows ramps, and carries on level past a step."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array
from device.hazards.scan import BIN_CENTRES, RING_M, RINGS, SECTORS, Scan, height_noise_m

RISE_PER_RING_M = 0.016  # twice a 1:12 ramp's, so that the ground can turn from one slope to the next
UNSEEN_SLOPE, MOST_SLACK_M = 0.07, 0.04
NEIGHBOURS = 4


def ground_heights(scan: Scan, plane: Array, noise_per_m: float) -> Array:
    """For each of the scan's bins, the ground's z from the camera."""
    heights = BIN_CENTRES @ plane[:2] + plane[2]
    _follow(scan, noise_per_m, heights, np.zeros((3, SECTORS)), np.zeros(SECTORS, np.bool_))
    return heights


@njit(cache=True)
def _follow(scan: Scan, noise_per_m: float, heights: Array, scratch: Array, seen: NDArray[np.bool_]) -> None:
    """Bend `heights`, which start as a plane, onto the points, one ring after another."""
    lift, slack, last_slack = scratch[0], scratch[1], scratch[2]  # above the plane; how far it may have strayed unseen
    for ring in range(RINGS):
        first = ring * SECTORS
        for sector in range(SECTORS):
            start, stop = scan.starts[first + sector], scan.starts[first + sector + 1]
            seen[sector] = False
            if stop - start < 2:
                slack[sector] = min(slack[sector] + UNSEEN_SLOPE * RING_M, last_slack[sector])
                continue
            expected = heights[first + sector] + lift[sector]
            noise_m = height_noise_m(noise_per_m, ring * RING_M, expected)
            gate_m = 0.03 + min(1.5 * noise_m, 0.04) + slack[sector]
            inside, beside, total = 0, 0, 0.0
            for index in range(start, stop):
                miss = scan.heights[index] - expected
                if abs(miss) < gate_m:
                    inside += 1
                    total += miss
                elif abs(miss) < gate_m + 0.15:  # the face of a wall, a riser or the next tread
                    beside += 1
            if inside >= 2 and inside > 2 * beside:
                limit_m = RISE_PER_RING_M + slack[sector]
                lift[sector] += min(max(0.6 * total / inside, -limit_m), limit_m)
                seen[sector], slack[sector], last_slack[sector] = True, 0.0, MOST_SLACK_M
            elif beside > 2:
                slack[sector], last_slack[sector] = 0.0, 0.0
        for sector in range(SECTORS):
            # Ground that is hidden, or gives no return, goes the way of the ground beside it.
            total, count = 0.0, 0
            for step in range(0 if seen[sector] else 2 * NEIGHBOURS + 1):
                other = (sector + step + SECTORS - NEIGHBOURS) % SECTORS
                if seen[other]:
                    total += lift[other]
                    count += 1
            if count > 1:
                lift[sector] += min(max(total / count - lift[sector], -RISE_PER_RING_M), RISE_PER_RING_M)
                slack[sector] = min(slack[sector], 0.01)
            heights[first + sector] += lift[sector]
