"""The height of the ground all round the camera in one frame. It follows ramps, and carries on level past a step."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from device.hazards.kernel import kernel
from device.hazards.scan import BIN_CENTRES, RING_M, RINGS, SECTORS, Scan, height_noise_m

RISE_PER_RING_M = 0.016  # twice a 1:12 ramp's, so that the ground can turn from one slope to the next
UNSEEN_SLOPE, MOST_SLACK_M = 0.07, 0.04
STEP_M, NEIGHBOURS = 0.15, 4


class Ground(NamedTuple):
    """Both arrays have an entry for each of the scan's bins."""

    heights: Array  # z, from the camera
    faces: NDArray[np.bool_]  # an upright face is here, whose foot must not pass for floor
    noise_per_m: float


def ground_of(scan: Scan, plane: Array, noise_per_m: float) -> Ground:
    ground = Ground(BIN_CENTRES @ plane[:2] + plane[2], np.zeros(RINGS * SECTORS, np.bool_), float(noise_per_m))
    _follow(scan, ground, np.zeros((8, SECTORS)), np.zeros(SECTORS, np.bool_))
    return ground


@kernel
def _follow(scan: Scan, ground: Ground, scratch: Array, seen: NDArray[np.bool_]) -> None:
    """Bend the heights, which start as a plane, onto the points, one ring after another."""
    heights, faces, noise_per_m = ground
    lift, slack, most_slack = scratch[0], scratch[1], scratch[2]  # above the plane; how far it may have strayed unseen
    inside, above, below, total = scratch[3], scratch[4], scratch[5], scratch[6]  # a ring's points, about the ground
    settled = scratch[7]  # the lift, a few rings back
    for ring in range(RINGS):
        first = ring * SECTORS
        for sector in range(SECTORS):
            expected = heights[first + sector] + lift[sector]
            gate_m = 0.03 + min(1.5 * height_noise_m(noise_per_m, ring * RING_M, expected), 0.035) + slack[sector]
            within, over, under, misses = 0, 0, 0, 0.0
            for index in range(scan.starts[first + sector], scan.starts[first + sector + 1]):
                miss = scan.heights[index] - expected
                within += abs(miss) < gate_m
                misses += miss * (abs(miss) < gate_m)
                over += (gate_m <= miss) & (miss < gate_m + STEP_M)
                under += (gate_m <= -miss) & (-miss < gate_m + STEP_M)
            inside[sector], above[sector], below[sector], total[sector] = within, over, under, misses
        for sector in range(SECTORS):
            beside = above[sector] + below[sector]  # the face of a wall, a riser or the next tread
            seen[sector] = inside[sector] >= 2 and inside[sector] > 2 * beside
            faces[first + sector] = above[sector] > 0.7 * inside[sector]
            if seen[sector]:
                # A bin has few points, and noise alone can lift a lower step's into the gate; five bins are surer.
                margin = 0.0
                for other in range(sector - 2, sector + 3):
                    margin += inside[other % SECTORS] - 2 * below[other % SECTORS]
                seen[sector] = margin > 0
            if seen[sector]:
                limit_m = RISE_PER_RING_M + slack[sector]
                settled[sector] += 0.4 * (lift[sector] - settled[sector])
                lift[sector] += min(max(0.6 * total[sector] / inside[sector], -limit_m), limit_m)
                slack[sector], most_slack[sector] = 0.0, MOST_SLACK_M
            elif beside > 1:
                if most_slack[sector] > 0:  # noise rounds an edge off, and the last rings followed it over
                    lift[sector] = settled[sector]
                slack[sector], most_slack[sector] = 0.0, 0.0
            else:
                slack[sector] = min(slack[sector] + UNSEEN_SLOPE * RING_M, most_slack[sector])
        for sector in range(SECTORS):
            # Ground that is hidden, or gives no return, goes the way of the ground beside it.
            lifts, count = 0.0, 0
            if most_slack[sector] > 0 or inside[sector] + above[sector] + below[sector] > 0:
                for other in range(sector - NEIGHBOURS, sector + (-NEIGHBOURS if seen[sector] else NEIGHBOURS + 1)):
                    lifts += lift[other % SECTORS] * seen[other % SECTORS]
                    count += seen[other % SECTORS]
            if count > 1:
                lift[sector] += min(max(lifts / count - lift[sector], -RISE_PER_RING_M), RISE_PER_RING_M)
                slack[sector], settled[sector] = min(slack[sector], 0.01), lift[sector]
            heights[first + sector] += lift[sector]
