"""Live foot tracking with zero-velocity updates."""

import math

import numba
import numpy as np
from numpy.typing import NDArray

from device.track.stride import FootState, Stride
from firmware_bridge.readings import FootImu

G = 9.80665
Array = NDArray[np.float64]


@numba.njit(cache=True)
def _rotation(v: Array) -> Array:
    a = math.sqrt(v @ v) + 1e-12
    k = np.array([[0.0, -v[2], v[1]], [v[2], 0.0, -v[0]], [-v[1], v[0], 0.0]]) / a
    return np.eye(3) + math.sin(a) * k + (1 - math.cos(a)) * k @ k


@numba.njit(cache=True)
def _run(t: Array, acc: Array, gyr: Array, s: Array, r: Array, x: Array, p: Array, rows: Array) -> None:
    for i in range(len(t)):
        dt = min(max(t[i] - s[0], 0.0), 0.05)
        s[0] = t[i]
        a, w = acc[i] * s[4], gyr[i] - x[6:9]
        an, wn = math.sqrt(a @ a), math.sqrt(w @ w)
        if s[1] == 0:
            if an < 5:
                continue
            s[1] = 1
            r[:] = _rotation(np.array([a[1], -a[0], 0.0]) / (math.hypot(a[0], a[1]) + 1e-12) * math.acos(a[2] / an))
        half = _rotation(w * dt / 2)
        f = r @ half @ a
        r[:] = r @ half @ half
        s[6] += (r[2] @ w) * dt
        x[:3] += x[3:6] * dt
        x[3:6] += (f - np.array([0, 0, G])) * dt
        step = np.eye(9)
        for k in range(3):
            step[k, 3 + k] = dt
        step[3, 7], step[3, 8], step[4, 6] = f[2] * dt, -f[1] * dt, -f[2] * dt
        step[4, 8], step[5, 6], step[5, 7] = f[0] * dt, f[1] * dt, -f[0] * dt
        p[:] = step @ p @ step.T
        for k in range(3):
            p[3 + k, 3 + k] += (0.03**2 + (0.01 * (an - G)) ** 2) * dt
            p[6 + k, 6 + k] += 0.002**2 * dt
        motion = wn**2 + (0.5 * (an - G)) ** 2
        s[2] += (min(motion, 6.0) - s[2]) * min(1.0, dt / 0.02)
        s[3] += dt
        rest = s[2] < min(0.4 + 2 * max(0.0, s[3] - 0.6), 2.5)
        s[5] = s[5] + dt if wn < 0.06 else 0.0
        if s[5] > 0.3:
            s[7] = min(s[7] + dt, 5.0)
            x[6:9] += w * dt / (s[7] + 1e-9)
            s[4] *= 1 + (G / an - 1) * dt / (s[7] + 1e-9)
        if rest:
            s[3] = 0.0
            for k in range(3):
                gain = p[:, 3 + k] / (p[3 + k, 3 + k] + (0.01**2 + 0.1**2 * s[2]) * 0.005 / (dt + 1e-6))
                error = -gain * x[3 + k]
                p -= np.outer(gain, p[3 + k].copy())
                x[:6] += error[:6]
                error[8] = 0.0
                r[:] = _rotation(error[6:9].copy()) @ r
        rows[i, :3], rows[i, 3], rows[i, 4] = x[:3], s[6], s[3]


class FootTracker:
    def __init__(self) -> None:
        self._scalars, self._rotation, self._x = np.array([0, 0, 0, 0, 1.0, 0, 0, 0]), np.eye(3), np.zeros(9)
        self._covariance = np.diag([0, 0, 0, 0.01, 0.01, 0.01, 0.01, 0.01, 0])
        self._last = np.zeros(4)
        self._lifted_ns: int | None = None
        self._landed_ns: int | None = None
        self.state: FootState | None = None
        self.rows = np.zeros((0, 5))

    def update(self, samples: FootImu) -> list[Stride]:
        rows = self.rows = np.zeros((len(samples.times_ns), 5))
        accel, gyro = np.ascontiguousarray(samples.accel_m_s2), np.ascontiguousarray(samples.gyro_rad_s)
        _run(samples.times_ns / 1e9, accel, gyro, self._scalars, self._rotation, self._x, self._covariance, rows)
        strides = []
        for t_ns, row in zip(samples.times_ns.tolist(), rows, strict=True):
            if row[4] > 0.15 and self._lifted_ns is None:
                self._lifted_ns = t_ns - 150_000_000
            if self._lifted_ns is not None and self._landed_ns is None and row[4] == 0:
                self._landed_ns = t_ns
            if self._lifted_ns is not None and self._landed_ns is not None and t_ns - self._landed_ns >= 100_000_000:
                moved, self._last = row[:4] - self._last, row[:4].copy()
                covariance = np.diag([0.02, 0.02, 0.02, 0.005]) ** 2
                strides.append(Stride(self._lifted_ns, self._landed_ns, row[:3], moved[:3], moved[3], covariance))
                self._lifted_ns = self._landed_ns = None
        self.state = FootState(samples.t_ns, rows[-1, :3], float(rows[-1, 3]), bool(rows[-1, 4] == 0))
        return strides
