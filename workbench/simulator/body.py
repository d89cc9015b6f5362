"""A walking body: smooth, physically consistent poses of the camera and the foot, from where the walker says it is."""

import cmath
import math

import numpy as np
from numpy.typing import ArrayLike

from device.geometry import BODY_FROM_OPTICAL, Array, Transform, rigid, wrap_angle
from device.settings import Mount
from firmware_bridge.readings import SECOND_NS
from workbench.simulator.gait import HEEL_STRIKE, Gait, Pose

STEP_NS = 5_000_000
STEP_S = STEP_NS / SECOND_NS
KEPT_STEPS = 1000
WIDEST_GLANCE_RAD = math.radians(35)


def rotations(yaw_pitch_roll: Array) -> Array:
    """A rotation matrix for each row of angles."""
    (cy, cp, cr), (sy, sp, sr) = np.cos(yaw_pitch_roll.T), np.sin(yaw_pitch_roll.T)
    ahead, left = cy * sp, sy * sp
    rows = [cy * cp, ahead * sr - sy * cr, ahead * cr + sy * sr, sy * cp, left * sr + cy * cr, left * cr - cy * sr]
    return np.array([*rows, -sp, cp * sr, cp * cr]).T.reshape(-1, 3, 3)


class _Lag:
    """Three lags in a row, so that even a dead stop has a continuous acceleration."""

    def __init__(self, value: complex, lag_s: float) -> None:
        self._gain = 1 - math.exp(-3 * STEP_S / lag_s)
        self._first = self._second = self.value = value
        self.rate: complex = 0.0

    def towards(self, target: complex) -> complex:
        self._first += self._gain * (target - self._first)
        self._second += self._gain * (self._first - self._second)
        self.rate = self._gain * (self._second - self.value) / STEP_S
        self.value += self.rate * STEP_S
        return self.value


class Body:
    """Poses are worked out every 5 ms and trail the walker by about 0.15 s. The camera is 0.1 m ahead of the spine."""

    def __init__(self, rng: np.random.Generator, mount: Mount, position: ArrayLike, heading_rad: float) -> None:
        x, y, ground_m = np.asarray(position, float).tolist()
        self._rng, self._on_head = rng, mount == "head"
        self.camera_height_m = rng.uniform(1.55, 1.7) if self._on_head else rng.uniform(1.25, 1.45)
        yaw_error, roll_error = rng.uniform(-1, 1, 2) * math.radians(3)
        mounting = np.array([[yaw_error, math.radians(rng.uniform(10, 20)), roll_error]])
        self.carrier_from_camera = rotations(mounting)[0] @ BODY_FROM_OPTICAL
        self._style = rng.uniform(0.7, 1.3, 5).tolist()
        self._breath_rad = rng.uniform(0, math.tau)
        self._asked = (0, complex(x, y), ground_m, heading_rad)
        self._place, self._ground, self._heading = (
            _Lag(complex(x, y), 0.15),
            _Lag(ground_m, 0.2),
            _Lag(heading_rad, 0.15),
        )
        self._lifted_m, self._lift = 0.0, _Lag(0, 0.5)
        self._vigour, self._glance = _Lag(0, 0.45), _Lag(0, 0.4)
        self._gaze, self._next_glance_s = 0j, rng.uniform(0.5, 3)
        self._cycle = 0.0
        self._gait = Gait(rng, complex(x, y), ground_m, heading_rad)
        self._poses: list[tuple[float, ...]] = []
        self.steps = 0  # how many poses have been worked out; the nth is at n * STEP_NS
        self._advance(*self._asked[1:])

    @property
    def heading_rad(self) -> float:
        """The way that the hips face at the latest `follow`."""
        return self._heading.value.real

    def follow(self, t_ns: int, position: ArrayLike, heading_rad: float, lifted_m: float = 0.0) -> None:
        """The walker is here now, and came in a straight line since the last call. A lift raises them further."""
        x, y, ground_m = np.asarray(position, float).tolist()
        then_ns, place, then_m, then_rad = self._asked
        if t_ns <= then_ns:
            return
        moved, turn_rad = complex(x, y) - place, wrap_angle(heading_rad - then_rad)
        while (self.steps - 1) * STEP_NS < t_ns:
            share = (self.steps * STEP_NS - then_ns) / (t_ns - then_ns)
            self._lift.towards(self._lifted_m + share * (lifted_m - self._lifted_m))
            self._advance(place + share * moved, then_m + share * (ground_m - then_m), then_rad + share * turn_rad)
        self._asked, self._lifted_m = (t_ns, complex(x, y), ground_m, then_rad + turn_rad), lifted_m
        if len(self._poses) > 2 * KEPT_STEPS:
            del self._poses[:KEPT_STEPS]

    def poses(self, first: int, end: int) -> Array:
        """For each step, the pose of the chest or head, that of the foot, and the height that lifts have added."""
        dropped = self.steps - len(self._poses)
        if first < dropped or end > self.steps:
            raise ValueError("a body knows only its last five seconds, up to the latest `follow`")
        return np.array(self._poses[first - dropped : end - dropped])

    def world_from_camera(self, t_ns: int) -> Transform:
        pose = self._pose_at(t_ns)
        return rigid(rotations(pose[None, 3:6])[0] @ self.carrier_from_camera, pose[:3])

    def lifted_m(self, t_ns: int) -> float:
        return float(self._pose_at(t_ns)[12])

    def _pose_at(self, t_ns: int) -> Array:
        step, rest_ns = divmod(max(t_ns, 0), STEP_NS)
        around = self.poses(step, step + 1 + bool(rest_ns))
        return around[0] + rest_ns / STEP_NS * (around[-1] - around[0])

    def _advance(self, place: complex, ground_m: float, heading_rad: float) -> None:
        place, ground_m = self._place.towards(place), self._ground.towards(ground_m).real
        heading_rad, turn_rad_s = self._heading.towards(heading_rad).real, self._heading.rate.real
        foot = self._gait.advance(STEP_S, place, self._place.rate, ground_m, heading_rad, turn_rad_s)
        lifted_m = self._lift.value.real
        carrier = self._carrier(place, ground_m + lifted_m, heading_rad, turn_rad_s)
        self._poses.append((*carrier, *foot[:2], foot[2] + lifted_m, *foot[3:], lifted_m))
        self.steps += 1

    def _carrier(self, place: complex, ground_m: float, heading_rad: float, turn_rad_s: float) -> Pose:
        """The chest or head: it bobs with each step, and sways and twists with each stride."""
        time_s = self.steps * STEP_S
        pace = min(abs(self._place.rate), 1.5)
        vigour = self._vigour.towards(0.3 + 0.6 * pace if self._gait.phase > 0 else 0).real
        # The torso's rhythm locks on to the foot's softly, so that it never starts or stops with a jerk.
        lead = math.remainder(self._gait.phase - self._cycle, 1)
        self._cycle += STEP_S * (0.8 + 0.4 * math.sin(math.tau * lead) * min(2 * vigour, 1))
        angle = math.tau * (self._cycle - HEEL_STRIKE)
        bob, sway, twist, nod, lean = (style * vigour for style in self._style)
        breath = math.sin(1.5 * time_s + self._breath_rad)
        yaw = heading_rad + twist * (0.02 if self._on_head else 0.055) * math.cos(angle)
        pitch = nod * 0.018 * math.sin(2 * angle + 0.6) + 0.025 * vigour + 0.004 * breath
        roll = lean * 0.025 * math.sin(angle)
        if self._on_head:
            glance = self._look(time_s, turn_rad_s)
            yaw, pitch = yaw + glance.real, pitch + glance.imag
        jolt = max(math.cos(2 * angle - 0.5), 0.0) ** 8  # each heel strike, through the spine
        offset = complex(0.008 * bob * math.sin(2 * angle) + 0.003 * breath, -0.028 * sway * math.sin(angle))
        place += offset * cmath.rect(1, heading_rad) + cmath.rect(0.1, yaw)
        height_m = ground_m + self.camera_height_m - bob * (0.019 * math.cos(2 * angle) + 0.0012 * jolt)
        return place.real, place.imag, height_m, yaw, pitch, roll

    def _look(self, time_s: float, turn_rad_s: float) -> complex:
        """The head's yaw and pitch on the body: it turns to sounds, comes back, and leads a turn."""
        if time_s >= self._next_glance_s:
            self._next_glance_s = time_s + self._rng.uniform(1, 4)
            self._gaze = complex(self._rng.normal(0, self._rng.choice([0.08, 0.4])), self._rng.normal(0, 0.06))
        yaw = min(max(self._gaze.real + 0.3 * turn_rad_s, -WIDEST_GLANCE_RAD), WIDEST_GLANCE_RAD)
        return self._glance.towards(complex(yaw, self._gaze.imag))
