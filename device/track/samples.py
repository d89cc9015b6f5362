"""The samples that wait for the filter: junk dropped, and peaks that the sensor clipped put back."""

import math

import numba
import numpy as np
from numpy.typing import NDArray

from device.geometry import GRAVITY_M_S2, Array
from firmware_bridge.readings import SECOND_NS, FootImu

# A row: seconds since the first sample, accelerometer, gyroscope, and the noise that clipping adds to each of the six.
TIME, ACCEL, GYRO, ACCEL_DOUBT, GYRO_DOUBT, ROW_LENGTH = 0, 1, 4, 7, 10, 13

MAX_ACCEL_M_S2 = 250 * GRAVITY_M_S2  # past these a sample is junk
MAX_RATE_RAD_S = math.radians(8000)
CLOCK_RESET_S = 1.0  # a stamp this much older than the last means that the clock began again
HISTORY_S = 0.5
LONGEST_CLIP_S = 0.4
LOWEST_ACCEL_RANGE_M_S2 = 1.5 * GRAVITY_M_S2
LOWEST_GYRO_RANGE_RAD_S = math.radians(230)
HIDDEN_CLIP_NOISE_RAD = 0.06  # per root second


class SampleQueue:
    """`rows[next:ready]` wait to be used. Earlier rows are history, and later ones may still be repaired."""

    def __init__(self) -> None:
        self.rows = np.empty((0, ROW_LENGTH))
        self.next = self.ready = 0
        self._origin_ns: int | None = None
        self._peaks = np.zeros(6)

    def add(self, samples: FootImu) -> None:
        if self._origin_ns is None:
            self._origin_ns = int(samples.times_ns[0])
        old = _first_needed(self.rows, self.next)
        kept = len(self.rows) - old
        rows = np.zeros((kept + len(samples.times_ns), ROW_LENGTH))
        rows[:kept] = self.rows[old:]
        rows[kept:, TIME] = (samples.times_ns - self._origin_ns) / SECOND_NS
        rows[kept:, ACCEL:GYRO] = samples.accel_m_s2
        rows[kept:, GYRO:ACCEL_DOUBT] = samples.gyro_rad_s
        count, self.ready = _admit(rows, kept, self._peaks)
        self.rows, self.next = rows[:count], self.next - old

    def stamp_ns(self, time_s: float) -> int:
        return (self._origin_ns or 0) + round(time_s * SECOND_NS)

    def stamps_ns(self, times_s: Array) -> NDArray[np.int64]:
        return (self._origin_ns or 0) + np.rint(times_s * SECOND_NS).astype(np.int64)


@numba.njit(cache=True)
def _first_needed(rows: Array, next_row: int) -> int:
    first = max(next_row - 1, 0)
    while first > 0 and 0 <= rows[next_row - 1, TIME] - rows[first, TIME] < HISTORY_S:
        first -= 1
    return max(first - 3, 0)


@numba.njit(cache=True)
def _admit(rows: Array, count: int, peaks: Array) -> tuple[int, int]:
    """Move the good rows from `count` on up to join those before. Gives how many there are, and how many are final."""
    for source in range(count, len(rows)):
        good = count == 0 or not 0 <= rows[count - 1, TIME] - rows[source, TIME] < CLOCK_RESET_S
        for axis in range(3):
            good &= abs(rows[source, ACCEL + axis]) < MAX_ACCEL_M_S2 and abs(rows[source, GYRO + axis]) < MAX_RATE_RAD_S
        if not good:
            continue
        for column in range(ACCEL_DOUBT):
            rows[count, column] = rows[source, column]
        for column in range(ACCEL, ACCEL_DOUBT):
            size = abs(rows[count, column])
            peak = peaks[column - ACCEL] = max(peaks[column - ACCEL], size)
            if column >= GYRO and _near_gyro_range(size, peak):
                rows[count, column + 6] = HIDDEN_CLIP_NOISE_RAD**2
            last = count - 2
            if last > 0 and abs(rows[last, column]) >= 0.999 * peak > abs(rows[last + 1, column]):
                first = _start_of_plateau(rows, last, column)
                if 2 <= first < last:
                    _restore_peak(rows, first, last, column)
        count += 1
    ready = max(count - 2, 0)
    for column in range(ACCEL, ACCEL_DOUBT):
        ready = min(ready, _start_of_plateau(rows, max(count - 2, 0), column)) if count else 0
    return count, ready


@numba.njit(cache=True)
def _near_gyro_range(rate: float, peak: float) -> bool:
    """Sensors that filter after they saturate show no plateau, only rates that never get far past a usual range."""
    full_scale = math.radians(250)
    while peak > 1.15 * full_scale:
        full_scale *= 2
    return rate > 0.96 * full_scale


@numba.njit(cache=True)
def _start_of_plateau(rows: Array, last: int, column: int) -> int:
    """Where the run of equal, high values that ends at `last` begins: at `last`, if there is none or it is stuck."""
    level, first = rows[last, column], last
    if abs(level) < (LOWEST_GYRO_RANGE_RAD_S if column >= GYRO else LOWEST_ACCEL_RANGE_M_S2):
        return last
    while first > 0 and abs(rows[first - 1, column] - level) < 1e-4 * abs(level):
        first -= 1
        if not 0 < rows[last, TIME] - rows[first, TIME] < LONGEST_CLIP_S:
            return last
    return first


@numba.njit(cache=True)
def _restore_peak(rows: Array, first: int, last: int, column: int) -> None:
    """Put a parabola on a plateau, higher the longer it is and the steeper its sides, and say how doubtful that is.

    The power law was fitted to real walks that were clipped afterwards; its error is about half of what it adds.
    """
    level = rows[first, column]
    rise = fall = 0.0
    for step in range(2):
        before, after = first - step, last + step
        lead_s, lag_s = rows[before, TIME] - rows[before - 1, TIME], rows[after + 1, TIME] - rows[after, TIME]
        if min(lead_s, lag_s) <= 0 or max(lead_s, lag_s) > LONGEST_CLIP_S:
            return
        rise = max(rise, (rows[before, column] - rows[before - 1, column]) / level / lead_s)
        fall = max(fall, (rows[after, column] - rows[after + 1, column]) / level / lag_s)
    start_s = (rows[first - 1, TIME] + rows[first, TIME]) / 2
    span_s = (rows[last, TIME] + rows[last + 1, TIME]) / 2 - start_s
    mean_excess = level * 0.1 * (span_s * math.sqrt(rise * fall)) ** 0.7
    for row in range(first, last + 1):
        share = (rows[row, TIME] - start_s) / span_s
        excess = 6 * share * (1 - share) * mean_excess
        rows[row, column] += excess
        rows[row, column + 6] = (0.5 * excess) ** 2 * span_s
