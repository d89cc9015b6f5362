"""Live foot tracking: samples in, strides out."""

import math

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from device.track import estimate, inertial
from device.track.floor import Floor
from device.track.samples import TIME, SampleQueue
from device.track.stride import FootState, Stride
from device.track.uncertainty import gap_covariance, stride_covariance
from firmware_bridge.readings import SECOND_NS, FootImu

SHORTEST_STRIDE_M = 0.04  # a smaller move, with a smaller turn, is fidgeting: it joins the next stride
SMALLEST_TURN_RAD = 0.1
LOST_AFTER_S = 3.0  # without a stride or a still moment
LONGEST_GUESS_S = 2.5  # through a shorter gap, a walker is taken to have kept going


class FootTracker:
    """Takes samples in batches of any size; what it reports does not depend on how they were batched."""

    def __init__(self) -> None:
        self._queue = SampleQueue()
        self._foot = estimate.new_foot()
        self._floor = Floor()
        self._origin = np.zeros(3)  # of the filter's position
        self._last: Stride | None = None
        self._trail = np.empty((0, 3, 4))
        self._first_row = 0

    def update(self, samples: FootImu) -> list[Stride]:
        """The strides that these samples complete."""
        if not len(samples.times_ns):
            return []
        self._queue.add(samples)
        return self._advance(self._queue.ready, flush=False)

    def finish(self) -> list[Stride]:
        """At the end of a recording, use the last few samples, which were waiting for later ones."""
        return self._advance(len(self._queue.rows), flush=True)

    @property
    def state(self) -> FootState | None:
        """About 40 ms behind the newest sample, and more while the sensor clips. None until the foot first rests."""
        foot, queue = self._foot, self._queue
        if not foot["started"]:
            return None
        return FootState(
            queue.stamp_ns(queue.rows[queue.next - 1, TIME]),
            self._origin + foot["mean"][:3],
            float(foot["yaw_rad"]),
            bool(foot["aligned"] and foot["airborne_s"] == 0),
            bool(foot["aligned"] and foot["restless_s"] <= LOST_AFTER_S),
        )

    @property
    def moving_s(self) -> float:
        """For how long, in all, the sensor has not been still. On a foot, swings take up most of that."""
        return float(self._foot["total_moving_s"])

    @property
    def trail(self) -> tuple[NDArray[np.int64], Array]:
        """The time and pose (the top three rows of world_from_sensor) of each sample that the latest call used."""
        used = slice(self._first_row, self._queue.next)
        return self._queue.stamps_ns(self._queue.rows[used, TIME]), self._trail[used]

    def _advance(self, ready: int, flush: bool) -> list[Stride]:
        queue, strides, ended = self._queue, [], True
        self._first_row, self._trail = queue.next, np.empty((len(queue.rows), 3, 4))
        while ended:
            start = queue.next
            queue.next, ended = inertial.advance(self._foot, queue.rows, start, ready, flush, self._trail)
            self._trail[start : queue.next, :, 3] += self._origin
            if ended and (stride := self._end_stride()):
                strides.append(stride)
        return strides

    def _end_stride(self) -> Stride | None:
        foot, stamp_ns = self._foot, self._queue.stamp_ns
        moved = foot["mean"][:3] - foot["since_flat_m"]
        turn_rad = float(foot["flat_yaw_rad"] - foot["told_yaw_rad"])
        end_ns = stamp_ns(foot["landed_at_s"])
        start_ns = min(stamp_ns(foot["lifted_at_s"]), end_ns - 1)
        swing_s = (end_ns - start_ns) / SECOND_NS
        if foot["interrupted"]:
            moved, covariance = self._guess(start_ns, end_ns), gap_covariance(swing_s)
        elif math.hypot(*moved) < SHORTEST_STRIDE_M and abs(turn_rad) < SMALLEST_TURN_RAD:
            foot["striding"] = foot["landed"] = False
            return None
        else:
            moved[2], rise_deviation_m = self._floor.rise(moved, foot["flat_attitude"])
            up, bias = foot["flat_attitude"][2], slice(estimate.GYRO_BIAS, estimate.ACCEL_BIAS)
            covariance = stride_covariance(
                math.hypot(moved[0], moved[1]),
                turn_rad,
                rise_deviation_m,
                drift_m=0.1 * math.sqrt(foot["landing_variance"]) * swing_s,
                turn_variance=foot["turn_variance"],
                bias_turn_rad=math.sqrt(up @ foot["covariance"][bias, bias] @ up) * (swing_s + 0.4),
            )
        self._origin = self._origin + moved
        misfit = float(foot["misfit"])
        estimate.begin_stride(foot)
        told_ns = stamp_ns(self._queue.rows[self._queue.next - 1, TIME])
        self._last = Stride(start_ns, end_ns, self._origin.copy(), moved, turn_rad, covariance, told_ns, misfit)
        return self._last

    def _guess(self, start_ns: int, end_ns: int) -> Array:
        """The displacement through a gap: as many repeats of the last stride as fit, if the wearer was walking."""
        last = self._last
        if last is None or not 0 <= start_ns - last.end_ns < SECOND_NS:
            return np.zeros(3)
        if end_ns - start_ns > LONGEST_GUESS_S * SECOND_NS:
            return np.zeros(3)
        return last.displacement * round((end_ns - last.end_ns) / (start_ns - last.start_ns))
