"""Each frame's verdict on each voxel, and the evidence that the verdicts add up to."""

import numpy as np
from numpy.typing import NDArray

from device.hazards.floor_map import CELLS
from device.hazards.ground import Ground
from device.hazards.kernel import kernel
from device.hazards.odometer import DRIFTED_AFTER_M, FRAME_S, Moment
from device.hazards.scan import bin_at
from device.hazards.view import View, may_see, project

LAYERS = 62  # a column's layers are the bits of one signed integer
CONFIRM_S, MOST_EVIDENCE_S = 0.28, 0.55
BLANK_RATE = 0.7  # how fast no reading at all wears a voxel away, against a reading from behind it
LEAST_AREA_M2 = 2e-4  # of surface in a voxel, in one frame
NEAREST_READING_M = 0.6  # nearer than this, a depth camera may give no reading of what is there
TAP_M = 0.025
HIDDEN, BORNE_OUT, SEEN_THROUGH, NO_READING, OUT_OF_VIEW = range(5)
UNSEEN, GOING, PRESENT, CONFIRMED = range(4)


@kernel
def review(voxels: NDArray, view: View, standing: NDArray, ground: Ground, layers: NDArray) -> None:
    """Give each voxel this frame's verdict, and note the verdicts in `layers`."""
    rows, columns = view.depth_m.shape
    lowest_m = highest_m = ground.heights[0]
    for ground_m in ground.heights:
        lowest_m, highest_m = min(lowest_m, ground_m), max(highest_m, ground_m)
    for index in range(len(voxels)):
        voxel = voxels[index]
        voxel.verdict = BORNE_OUT if voxel.area_m2 >= LEAST_AREA_M2 else OUT_OF_VIEW
        if voxel.verdict == BORNE_OUT:
            layers[voxel.key >> 6, PRESENT] |= 1 << (voxel.key & 63)
            continue
        x, y = voxel.x - view.position[0], voxel.y - view.position[1]
        number, row, column, depth_m = -1, 0, 0, -1.0
        if may_see(view, x, y, voxel.height_m + lowest_m, highest_m - lowest_m):
            number = bin_at(x, y)
        if number >= 0:
            row, column, depth_m = project(view, x, y, voxel.height_m + ground.heights[number])
        if depth_m > 0:
            # A few taps round the voxel, since noise and the pose's jitter move a thin thing off its own pixel.
            tap = max(1, int(TAP_M * view.lens.fx / depth_m + 0.5))
            tolerance_m = 0.035 + 1.5 * ground.noise_per_m * depth_m**2
            agreeing, nearer, farther = 0, 0, 0
            for down in (0, -1, 1):
                if agreeing >= 2:  # as it mostly is after the middle row
                    break
                for across in range(-1, 2):
                    at = min(max(row + down * tap, 0), rows - 1), min(max(column + across * tap, 0), columns - 1)
                    reading_m = view.depth_m[at]
                    agrees = standing[at] & (abs(reading_m - depth_m) <= tolerance_m)
                    agreeing += agrees
                    nearer += (reading_m > 0) & (reading_m < depth_m - tolerance_m)
                    farther += (reading_m >= depth_m - tolerance_m) & (not agrees)
            if agreeing >= 2:
                voxel.verdict = BORNE_OUT
            elif agreeing or nearer > 2:
                voxel.verdict = HIDDEN
            elif farther:
                voxel.verdict = SEEN_THROUGH
            elif depth_m > NEAREST_READING_M:
                voxel.verdict = NO_READING
        if voxel.verdict == OUT_OF_VIEW:
            layers[voxel.key >> 6, UNSEEN] |= 1 << (voxel.key & 63)
        elif voxel.verdict == BORNE_OUT:
            layers[voxel.key >> 6, PRESENT] |= 1 << (voxel.key & 63)
        elif voxel.verdict != HIDDEN and voxel.confirmed:
            for i in range(-1, 2):
                for j in range(-1, 2):
                    layers[(voxel.key >> 6) + i * CELLS + j, GOING] |= 1 << (voxel.key & 63)


@kernel
def _leaves_with_the_rest(layers: NDArray[np.int64], key: int) -> bool:
    """Whether an unseen voxel is joined, up or down, to a part that is going, like the legs of someone who leaves."""
    unseen, present = 0, 0
    for i in range(-1, 2):
        for j in range(-1, 2):
            unseen |= layers[(key >> 6) + i * CELLS + j, UNSEEN]
            present |= layers[(key >> 6) + i * CELLS + j, PRESENT]
    for step in range(-1, 2, 2):
        layer, going = key & 63, 0
        while 0 < layer < LAYERS and unseen >> (layer - 1 + (step > 0)) & 3:
            layer += step
        for further in range(max(layer - 3, 0), min(layer + 4, LAYERS)):
            going += (layers[key >> 6, GOING] >> further & 1) - 9 * (present >> further & 1)
        if going >= 3:
            return True
    return False


@kernel
def score(voxels: NDArray, layers: NDArray[np.int64], blank_rate: float, now: Moment) -> None:
    """Add up the verdicts, and note in `layers` which voxels are confirmed."""
    gain_s, loss_s = min(now.step_s, FRAME_S), min(now.step_s, 2 * FRAME_S)
    for index in range(len(voxels)):
        voxel = voxels[index]
        column, bit, verdict = voxel.key >> 6, 1 << (voxel.key & 63), voxel.verdict
        if verdict == OUT_OF_VIEW and blank_rate and layers[column, GOING] and _leaves_with_the_rest(layers, voxel.key):
            verdict = SEEN_THROUGH
        if verdict == BORNE_OUT:
            voxel.evidence_s = min(voxel.evidence_s + gain_s, MOST_EVIDENCE_S)
            voxel.confirmed |= voxel.evidence_s >= CONFIRM_S
            voxel.seen_s, voxel.seen_walked_m = now.time_s, now.walked_m
        elif verdict == SEEN_THROUGH and now.walked_m - voxel.seen_walked_m > DRIFTED_AFTER_M:
            voxel.evidence_s = 0.0
        elif verdict == SEEN_THROUGH or not voxel.confirmed:
            voxel.evidence_s -= loss_s
        elif verdict == NO_READING:
            voxel.evidence_s -= loss_s * blank_rate
        if voxel.evidence_s < 1e-3:
            voxel.evidence_s, voxel.confirmed = 0.0, False
        if voxel.confirmed:
            layers[column, CONFIRMED] |= bit
