"""Generated depth walks through scenes of boxes, for the tests and the benchmark of hazard detection.

The floor is at z = 0, and the walker goes along +x towards x = 0. The poses that come out are in another frame,
turned and moved at random, and they jitter and drift.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from device.geometry import BODY_FROM_OPTICAL, Array, Transform, about_z, pixel_rays, rigid
from firmware_bridge.camera import DepthImage, Intrinsics
from firmware_bridge.readings import SECOND_NS

FAR = 30.0
Span = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Box:
    x: Span
    y: Span
    z: Span
    slope: float = 0.0  # it rises this much for each metre of x past 0, which makes a ramp
    until_s: float = math.inf
    from_s: float = -math.inf


@dataclass(frozen=True, slots=True)
class Rig:
    width: int = 320
    height: int = 240
    across_deg: float = 80.0
    above_floor_m: float = 1.35
    pitch_down_deg: float = 12.0
    roll_deg: float = 0.0
    distortion: tuple[float, ...] = (0.0,) * 5
    range_m: float = 6.0
    noise_per_m: float = 0.003  # the standard deviation of depth, over depth squared
    noise_grain_px: int = 4
    jitter_m: float = 0.007
    tilt_error_deg: float = 0.3
    drift: float = 0.0  # as a share of the distance walked
    rate_hz: float = 10.0

    @property
    def intrinsics(self) -> Intrinsics:
        focal = self.width / 2 / math.tan(math.radians(self.across_deg / 2))
        centre = (self.width - 1) / 2, (self.height - 1) / 2
        return Intrinsics(self.width, self.height, focal, focal, *centre, self.distortion)


@dataclass(frozen=True, slots=True)
class Sight:
    """What a fault may use and spoil: the depth in metres, each pixel's true point, and the depth in a mirror floor."""

    depth_m: Array
    points: Array
    mirrored_m: Callable[[], Array]
    t_s: float
    rng: np.random.Generator

    @property
    def on_floor(self) -> NDArray[np.bool_]:
        return (np.abs(self.points[..., 2]) < 0.002) & (self.depth_m > 0)


@dataclass(frozen=True, slots=True)
class Step:
    t_ns: int
    depth: DepthImage
    odom_from_camera: Transform
    place: Array  # the truth: x, y and the floor's z
    heading_rad: float  # of the scene's +x, in odom


Stance = tuple[float, float, float, float]  # x, y, the floor's z, and the camera's yaw in degrees
Fault = Callable[[Sight], None]


def approach(rig: Rig, start_m: float = 4.5, stop_m: float = 0.5, yaw_deg: float = 0.0) -> list[Stance]:
    """At a metre a second, from `start_m` before x = 0 to `stop_m` before it."""
    return [(x, 0.0, 0.0, yaw_deg) for x in np.arange(-start_m, -stop_m + 1e-6, 1 / rig.rate_hz).tolist()]


def walk(
    boxes: Sequence[Box], rig: Rig, stances: Sequence[Stance], seed: int = 0, fault: Fault | None = None
) -> Iterator[Step]:
    rng = np.random.default_rng(seed)
    heading_rad, phase = rng.uniform(-math.pi, math.pi, 2)
    odom_from_scene, drift = rigid(about_z(heading_rad), rng.uniform(-50, 50, 3)), rng.normal(size=3) * (1, 1, 0.3)
    walked_m = 0.0
    for number, (x, y, floor_z, yaw_deg) in enumerate(stances):
        t_s = number / rig.rate_hz
        walked_m += math.dist((x, y), stances[max(number - 1, 0)][:2])
        sway, bob = math.sin(phase + 5.5 * walked_m), math.cos(2 * phase + 11 * walked_m)
        eye = np.array([x, y + 0.02 * sway, floor_z + rig.above_floor_m + 0.02 * bob])
        angles = yaw_deg + 3 * sway, rig.pitch_down_deg + 1.5 * bob, rig.roll_deg - 2 * sway
        turn = Rotation.from_euler("ZYX", angles, degrees=True).as_matrix() @ BODY_FROM_OPTICAL
        present = [box for box in boxes if box.from_s <= t_s < box.until_s]
        depth = _sense(present, rig, rigid(turn, eye), t_s, rng, fault)
        wobble = Rotation.from_rotvec(rng.normal(0, rig.tilt_error_deg, 3), degrees=True).as_matrix()
        error_m = rng.normal(0, rig.jitter_m, 3) + rig.drift * walked_m * drift / np.linalg.norm(drift)
        pose = odom_from_scene @ rigid(wobble @ turn, eye + error_m)
        yield Step(round(t_s * SECOND_NS), depth, pose, np.array([x, y, floor_z]), heading_rad)


def _sense(
    boxes: list[Box], rig: Rig, scene_from_camera: Transform, t_s: float, rng: np.random.Generator, fault: Fault | None
) -> DepthImage:
    eye, rays = scene_from_camera[:3, 3].copy(), pixel_rays(rig.intrinsics) @ scene_from_camera[:3, :3].T
    depth_m = _depth_of(boxes, eye, rays)
    if fault:
        standing, flip = [box for box in boxes if box.z[1] > 0], np.array([1.0, 1.0, -1.0])
        points = eye + rays * depth_m[..., None]
        fault(Sight(depth_m, points, lambda: _depth_of(standing, eye * flip, rays * flip), t_s, rng))
    grains = rng.standard_normal((rig.height // rig.noise_grain_px, rig.width // rig.noise_grain_px), np.float32)
    noise = cv2.resize(grains, (rig.width, rig.height))
    noisy_m = depth_m + noise / noise.std() * (0.002 + rig.noise_per_m * depth_m**2)
    returned = (depth_m > 0.3) & (depth_m < rig.range_m) & (rng.random(depth_m.shape, np.float32) > 0.02)
    return DepthImage(rig.intrinsics, np.where(returned, noisy_m * 1000, 0).clip(0, 65535).astype(np.uint16))


def _depth_of(boxes: list[Box], eye: Array, rays: Array) -> Array:
    depth_m = np.zeros(rays.shape[:2])
    _trace(np.array([(*box.x, *box.y, *box.z, box.slope) for box in boxes], float).reshape(-1, 7), eye, rays, depth_m)
    return depth_m


@njit(cache=True)
def _trace(boxes: Array, eye: Array, rays: Array, depth_m: Array) -> None:
    for row in range(rays.shape[0]):
        for column in range(rays.shape[1]):
            x, y, z = rays[row, column, 0], rays[row, column, 1], rays[row, column, 2]
            per_x, per_y, per_level_z, nearest = 1 / (x + 1e-12), 1 / (y + 1e-12), 1 / (z + 1e-12), np.inf
            for index in range(len(boxes)):
                slope = boxes[index, 6]
                per_z, eye_z = 1 / (z - slope * x + 1e-12) if slope else per_level_z, eye[2] - slope * eye[0]
                x0, x1 = (boxes[index, 0] - eye[0]) * per_x, (boxes[index, 1] - eye[0]) * per_x
                y0, y1 = (boxes[index, 2] - eye[1]) * per_y, (boxes[index, 3] - eye[1]) * per_y
                z0, z1 = (boxes[index, 4] - eye_z) * per_z, (boxes[index, 5] - eye_z) * per_z
                near, far = max(min(x0, x1), min(y0, y1), min(z0, z1)), min(max(x0, x1), max(y0, y1), max(z0, z1))
                if 0 < near <= far:
                    nearest = min(nearest, near)
            depth_m[row, column] = nearest if nearest < np.inf else 0.0
