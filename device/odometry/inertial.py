"""The body IMU's latest samples, and their integration."""

import math

import numba
import numpy as np
from numpy.typing import NDArray

from device.geometry import GRAVITY_M_S2, Array
from firmware_bridge.readings import BodyImu

KEPT_NS = 2_200_000_000
LONGEST_GAP_NS = 120_000_000  # that is bridged
FULL_SCALE = np.repeat([400.0, 70.0], 3)  # beyond any real chip, in m/s² and rad/s


class Samples:
    """Specific force and angular rate, a row for each time."""

    def __init__(self) -> None:
        self.times_ns: NDArray[np.int64] = np.zeros(0, np.int64)
        self.values: Array = np.zeros((0, 6))

    def add(self, samples: BodyImu) -> None:
        values = np.concatenate([samples.accel_m_s2, samples.gyro_rad_s], axis=1)
        sound = (np.abs(values) < FULL_SCALE).all(axis=1)
        if len(self.times_ns):
            sound &= samples.times_ns > self.times_ns[-1]
        if sound.any():
            times_ns = samples.times_ns[sound]
            first = self.times_ns.searchsorted(times_ns[0] - KEPT_NS)
            self.times_ns = np.concatenate([self.times_ns[first:], times_ns])
            self.values = np.concatenate([self.values[first:], values[sound]])

    def between(self, start_ns: int, end_ns: int) -> Array:
        return self.values[self.times_ns.searchsorted(start_ns) : self.times_ns.searchsorted(end_ns, "right")]

    def cover(self, start_ns: int, end_ns: int) -> bool:
        return len(self.times_ns) > 0 and _longest_gap_ns(self.times_ns, start_ns, end_ns) <= LONGEST_GAP_NS


@numba.njit(cache=True)
def _longest_gap_ns(times_ns: NDArray[np.int64], start_ns: int, end_ns: int) -> int:
    longest, last = 0, start_ns - LONGEST_GAP_NS // 2
    for t_ns in times_ns:
        if last < t_ns and last < end_ns:
            longest, last = max(longest, t_ns - last), t_ns
    return max(longest, end_ns - last)


@numba.njit(cache=True)
def integrate(
    times_ns: NDArray[np.int64],
    values: Array,
    start_ns: int,
    end_ns: int,
    state: Array,
    rotation: Array,
    jacobian: Array,
) -> None:
    """Move position, velocity and `rotation` on, in place, and each column of their error's `jacobian` with them.

    `state` and the jacobian's rows begin: position, velocity, turn, accelerometer bias, gyroscope bias.
    """
    felt, force, now_ns = np.zeros(6), np.zeros(3), start_ns
    for index in range(len(times_ns) + 1):
        before, after = max(index - 1, 0), min(index, len(times_ns) - 1)
        until_ns = end_ns if index == len(times_ns) else min(times_ns[index], end_ns)
        if until_ns <= now_ns:
            continue
        step_s = (until_ns - now_ns) * 1e-9
        share = ((until_ns + now_ns) // 2 - times_ns[before]) / max(times_ns[after] - times_ns[before], 1)
        now_ns = until_ns
        for axis in range(6):
            felt[axis] = values[before, axis] + share * (values[after, axis] - values[before, axis]) - state[9 + axis]
        _turn(rotation, felt[3] * step_s / 2, felt[4] * step_s / 2, felt[5] * step_s / 2)
        for axis in range(3):
            force[axis] = rotation[axis, 0] * felt[0] + rotation[axis, 1] * felt[1] + rotation[axis, 2] * felt[2]
            change = (force[axis] - GRAVITY_M_S2 * (axis == 2)) * step_s
            state[axis] += (state[3 + axis] + change / 2) * step_s
            state[3 + axis] += change
        for column in range(min(jacobian.shape[1], 15)):
            for axis in range(3):
                second, third = (axis + 1) % 3, (axis + 2) % 3
                tipped = jacobian[6 + second, column] * force[third] - jacobian[6 + third, column] * force[second]
                jacobian[axis, column] += jacobian[3 + axis, column] * step_s
                jacobian[3 + axis, column] += tipped * step_s
                if column >= 9:
                    jacobian[column // 3 * 3 - 6 + axis, column] -= rotation[axis, column % 3] * step_s
        _turn(rotation, felt[3] * step_s / 2, felt[4] * step_s / 2, felt[5] * step_s / 2)


@numba.njit(cache=True)
def _turn(rotation: Array, x: float, y: float, z: float) -> None:
    """Turn by a rotation vector in the moving axes."""
    angle = math.sqrt(x * x + y * y + z * z) + 1e-20
    x, y, z, cos, sin = x / angle, y / angle, z / angle, math.cos(angle), math.sin(angle)
    for row in range(3):
        a, b, c = rotation[row, 0], rotation[row, 1], rotation[row, 2]
        along = (a * x + b * y + c * z) * (1 - cos)
        rotation[row, 0] = a * cos + (b * z - c * y) * sin + x * along
        rotation[row, 1] = b * cos + (c * x - a * z) * sin + y * along
        rotation[row, 2] = c * cos + (a * y - b * x) * sin + z * along
