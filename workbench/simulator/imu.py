"""The foot's and the camera's inertial sensors, with the faults of cheap real ones."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from device.geometry import GRAVITY_M_S2, Array
from firmware_bridge.readings import BodyImu, FootImu
from workbench.simulator.body import STEP_NS, STEP_S, Body, rotations

FULL_SCALE = np.repeat([16 * GRAVITY_M_S2, math.radians(2000)], 3)
BIAS_WALK_PER_ROOT_S = np.repeat([1e-3, 6e-5], 3)
STAMP_JITTER_NS = 250_000
LOST_SHARE = 0.001


def _felt(poses: Array) -> Array:
    """Specific force and angular rate in the moving axes, for every pose but the first and last."""
    force = (poses[2:, :3] - 2 * poses[1:-1, :3] + poses[:-2, :3]) / STEP_S**2 + (0, 0, GRAVITY_M_S2)
    axes = rotations(poses[1:-1, 3:])
    yaw_rate, pitch_rate, roll_rate = (poses[2:, 3:] - poses[:-2, 3:]).T / (2 * STEP_S)
    rate = axes[:, 2] * yaw_rate[:, None]
    rate[:, 0] += roll_rate
    rate[:, 1] += pitch_rate * np.cos(poses[1:-1, 5])
    rate[:, 2] -= pitch_rate * np.sin(poses[1:-1, 5])
    return np.hstack([(force[:, None] @ axes)[:, 0], rate])


class _Sensor:
    """One six-axis chip. `shock` is the share of a sudden change that it gets wrong, as it samples too slowly."""

    def __init__(self, rng: np.random.Generator, mounting: Array, every: int, scale_error: float, shock: float) -> None:
        self._rng, self._every, self._shock = rng, every, shock
        self._response = np.zeros((6, 6))
        for axes in (slice(0, 3), slice(3, 6)):
            skew = np.diag(1 + rng.normal(0, scale_error, 3)) + rng.normal(0, 0.003, (3, 3))
            self._response[axes, axes] = mounting @ skew
        self._response[:3, 3:] = rng.normal(0, 5e-5, (3, 3))  # a gyroscope feels acceleration a little
        self._bias = np.concatenate([rng.normal(0, 0.06, 3), rng.uniform(-1, 1, 3) * math.radians(1)])
        self._noise = np.repeat([rng.uniform(0.015, 0.045), rng.uniform(0.0015, 0.004)], 3)
        self._last = np.zeros((0, 6))

    def sample(self, steps: NDArray[np.int64], felt: Array) -> tuple[NDArray[np.int64], Array, Array]:
        rng = self._rng
        history = np.vstack([self._last if len(self._last) else felt[:1], felt])
        self._last = felt[-1:]
        self._bias += BIAS_WALK_PER_ROOT_S * math.sqrt(len(felt) * STEP_S) * rng.standard_normal(6)
        noise = self._noise + self._shock * np.abs(history[1:] - history[:-1]) * (1, 1, 1, 0.4, 0.4, 0.4)
        values = felt @ self._response + self._bias + noise * rng.standard_normal(felt.shape)
        kept = (steps % self._every == 0) & (rng.random(len(steps)) > LOST_SHARE)
        values = np.minimum(np.maximum(values[kept], -FULL_SCALE), FULL_SCALE)
        return steps[kept] * STEP_NS - rng.integers(0, 2 * STAMP_JITTER_NS, len(values)), values[:, :3], values[:, 3:]


class Imus:
    def __init__(self, body: Body, rng: np.random.Generator) -> None:
        self._body, self._next = body, 1
        self._foot = _Sensor(rng, Rotation.random(rng=rng).as_matrix(), every=1, scale_error=0.008, shock=0.12)
        every = int(rng.choice([1, 2]))
        self._camera = _Sensor(rng, body.carrier_from_camera, every, scale_error=0.004, shock=0.05)

    def readings(self, until_ns: int) -> list[FootImu | BodyImu]:
        """The samples since the last call. Call it at least once in five seconds."""
        first, end = self._next, min(until_ns // STEP_NS + 1, self._body.steps - 1)
        if end <= first:
            return []
        self._next = end
        steps, poses = np.arange(first, end), self._body.poses(first - 1, end + 1)
        foot = FootImu(*self._foot.sample(steps, _felt(poses[:, 6:12])))
        camera = BodyImu(*self._camera.sample(steps, _felt(poses[:, :6])))
        return [samples for samples in (foot, camera) if len(samples.times_ns)]
