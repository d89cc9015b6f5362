"""Mapping a sensor's clock to the host's, through drift and an uneven delay."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.readings import SECOND_NS

BLOCK_NS = SECOND_NS // 5
BLOCKS = 100  # 20 s: long enough to average, short enough to follow a resonator as it warms
FEWEST_BLOCKS = 4
WIDEST_DRIFT = 0.06  # an IMU's own oscillator is a few percent off; a board's resonator, half a percent
EASING_NS = SECOND_NS // 2


class ClockMap:
    """A sample can arrive late but never early, so the map is the line under all of (sensor time, arrival time).

    That is the fit of Moon, Skelly and Towsley (1999). Stamps ease towards it, since a jump would be integrated as
    motion. They always increase, and they include the shortest delay of the link, a millisecond or two.
    """

    def __init__(self) -> None:
        self._stamp_ns = 0
        self.restart()

    def restart(self) -> None:
        """The sensor's clock has begun again, or samples went uncounted."""
        self._promptest: deque[tuple[int, int]] = deque(maxlen=BLOCKS)  # of each block
        self._rate = 1.0
        self._anchor = (0, 0)
        self._sensor_ns = self._block_ns = 0

    def stamp(self, sensor_ns: NDArray[np.int64], arrived_ns: int) -> NDArray[np.int64]:
        """Host times for increasing sensor times, all of which had arrived by `arrived_ns`."""
        newest = int(sensor_ns[-1])
        if not self._promptest:
            self._sensor_ns = int(sensor_ns[0]) - 1
            self._stamp_ns = max(self._stamp_ns, arrived_ns - (newest - self._sensor_ns))
        self._observe((newest, arrived_ns))
        elapsed = newest - self._sensor_ns
        coasted = self._stamp_ns + round(elapsed * self._rate)
        eased = coasted - round(self._delay((newest, coasted)) * min(1, elapsed / EASING_NS))
        span = max(min(eased, arrived_ns) - self._stamp_ns, (elapsed + 1) // 2)
        stamps = self._stamp_ns + np.ceil((sensor_ns - self._sensor_ns) * (span / elapsed)).astype(np.int64)
        self._sensor_ns, self._stamp_ns = newest, int(stamps[-1])
        return stamps

    def _delay(self, point: tuple[int, int]) -> float:
        return point[1] - self._anchor[1] - (point[0] - self._anchor[0]) * self._rate

    def _observe(self, point: tuple[int, int]) -> None:
        if not self._promptest:
            self._anchor = point
        if not self._promptest or point[0] - self._block_ns >= BLOCK_NS:
            if len(self._promptest) >= FEWEST_BLOCKS:
                self._fit()
            self._promptest.append(point)
            self._block_ns = point[0]
        elif self._delay(point) < self._delay(self._promptest[-1]):
            self._promptest[-1] = point
        if self._delay(point) < 0:
            self._anchor = point

    def _fit(self) -> None:
        """The edge of the lower convex hull that spans the middle of the window."""
        hull: list[tuple[int, int]] = []
        for point in self._promptest:
            while len(hull) > 1 and _slope(hull[-2], hull[-1]) >= _slope(hull[-1], point):
                hull.pop()
            hull.append(point)
        middle = (hull[0][0] + hull[-1][0]) // 2
        after = next(index for index, point in enumerate(hull) if point[0] > middle)
        self._rate = min(max(_slope(hull[after - 1], hull[after]), 1 - WIDEST_DRIFT), 1 + WIDEST_DRIFT)
        self._anchor = min(hull, key=self._delay)


def _slope(first: tuple[int, int], second: tuple[int, int]) -> float:
    return (second[1] - first[1]) / (second[0] - first[0])
