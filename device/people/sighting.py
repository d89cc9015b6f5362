"""One person in one picture: a skeleton in the `odom` frame, at the distance that depth gives."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from device.geometry import Array, Transform, apply, invert
from device.people.networks import Landmarks, Region
from device.people.skeleton import HEAD, HIPS, JOINTS, NECK, SHOULDERS, TORSO, TRUNK
from firmware_bridge.camera import DepthImage, Intrinsics

# The two landmarks whose middle is each joint. The head is the nose, which shows a nod.
PAIRS = np.array([(0, 0), (11, 12), (11, 24), *((at, at) for at in (11, 13, 15, 12, 14, 16, 23, 25, 27, 24, 26, 28))])
NEAREST_M, FURTHEST_M = 0.4, 7.5
SKIN_TO_MIDDLE_M = 0.1
SKIN_TO_JOINT_M = np.array([0, 0.06, 0.1, *[0.05, 0.04, 0.03] * 2, *[0.09, 0.05, 0.04] * 2])
GUESS_ERROR_M = np.array([0.05, 0.05, 0.05, *[0.05, 0.15, 0.22] * 4])
REACH_M = (-0.85, 0.4)  # before and behind the trunk; further back, a reading may be of the wall
FEWEST_READINGS = 30
_PATCH_M = 0.03 * np.array([across + 1j * down for across in (-1, 0, 1) for down in (-1, 0, 1)])
LIFE_SIZE = (0.5, 1.45)  # against an adult: anything else is a picture of someone, or is not where depth says
SMALL_TRUNK_M, LONGEST_LEGS = 0.33, 3.0  # from neck to hips; and in trunks
RELIEF = 0.7  # the network overstates how far limbs lie before and behind the hips
_OVER_THE_TRUNK = np.array(
    [(a * b, a * (1 - b), (1 - a) * b, (1 - a) * (1 - b)) for a in (0.2, 0.4, 0.6, 0.8) for b in (0.2, 0.5, 0.8)]
)


class Viewpoint(NamedTuple):
    intrinsics: Intrinsics
    odom_from_camera: Transform

    def rays(self, pixels: NDArray[np.complex128]) -> Array:
        """To a depth of 1, on the camera's axes."""
        points = np.stack([pixels.real, pixels.imag], axis=-1).reshape(-1, 1, 2)
        flat = cv2.undistortPoints(points, self.intrinsics.matrix, np.array(self.intrinsics.distortion))
        return np.column_stack([flat.reshape(-1, 2), np.ones(len(flat))])

    def pixels(self, in_odom: Array) -> NDArray[np.complex128]:
        """NaN for a point that is beside or behind the camera."""
        seen, optics = apply(invert(self.odom_from_camera), in_odom), self.intrinsics
        flat = cv2.projectPoints(seen, np.zeros(3), np.zeros(3), optics.matrix, np.array(optics.distortion))[0]
        return np.where(seen[:, 2] > 0.3 * np.linalg.norm(seen, axis=1), flat.reshape(-1, 2) @ (1, 1j), np.nan)

    def shows(self, pixels: NDArray[np.complex128]) -> NDArray[np.bool_]:
        across, down = pixels.real / self.intrinsics.width, pixels.imag / self.intrinsics.height
        return (across >= 0) & (across < 1) & (down >= 0) & (down < 1)


@dataclass(frozen=True, slots=True)
class Sighting:
    joints: Array
    region: Array  # the middle and top of the square round them, as two points
    from_camera: Array  # to their hips
    by_depth: bool  # otherwise the distance is judged from their size

    @property
    def position(self) -> Array:
        return self.joints[HIPS].mean(axis=0)

    @property
    def is_upright(self) -> bool:
        axis = self.region[1] - self.region[0]
        return bool(axis[2] > 0.8 * np.linalg.norm(axis))

    def is_aloft(self, floor_m: float) -> bool:
        """A small figure, too high for its legs to reach the floor."""
        trunk_m = math.dist(self.joints[NECK], hips := self.position)
        return self.by_depth and trunk_m < SMALL_TRUNK_M and bool(hips[2] - floor_m > LONGEST_LEGS * trunk_m)


def sighting_of(landmarks: Landmarks, viewpoint: Viewpoint, depth: DepthImage | None) -> Sighting | None:
    pixels, metres = landmarks.pixels[PAIRS].mean(axis=1), landmarks.metres[PAIRS].mean(axis=1)
    is_seen = (landmarks.visibility[PAIRS].min(axis=1) > 0.5) & viewpoint.shows(pixels)
    if not is_seen[SHOULDERS].any():
        return None
    is_seen[[NECK, TORSO, *TRUNK]] = True
    rays = viewpoint.rays(np.append(pixels, landmarks.region))
    rays, region_rays = rays[:-2], rays[-2:]
    depth_m = by_size_m = _spread(metres[is_seen]) / max(_spread(rays[is_seen]), 1e-6)
    readings_m = _readings(np.vstack([rays, _OVER_THE_TRUNK @ rays[TRUNK]]), by_size_m, depth)
    on_trunk_m = np.sort(readings_m[JOINTS:][readings_m[JOINTS:] > 0])
    if by_depth := len(on_trunk_m) >= FEWEST_READINGS:
        depth_m = on_trunk_m[2 * len(on_trunk_m) // 5] + SKIN_TO_MIDDLE_M
    if not (LIFE_SIZE[0] < depth_m / by_size_m < LIFE_SIZE[1] and NEAREST_M < depth_m < FURTHEST_M):
        return None
    # The network sees each part of the picture as if it lay straight ahead.
    guessed = RELIEF * (metres[:, 2] - metres[TRUNK, 2].mean()) * depth_m / by_size_m / np.linalg.norm(rays[TORSO])
    relief = _measured(guessed, readings_m[:JOINTS], depth_m) if by_depth else guessed
    relief[HEAD] = relief[NECK] + 0.4 * (guessed[HEAD] - guessed[NECK])  # the nose is put much too far out
    joints = apply(viewpoint.odom_from_camera, rays * np.maximum(depth_m + relief, 0.2)[:, None])
    joints[~is_seen] = np.nan
    from_camera = joints[HIPS].mean(axis=0) - viewpoint.odom_from_camera[:3, 3]
    return Sighting(joints, apply(viewpoint.odom_from_camera, region_rays * depth_m), from_camera, by_depth)


def is_same_body(one: Region, other: Region) -> bool:
    """By where the chest is, which is surer than the hips."""
    chests = [region.middle + 0.45 * region.up for region in (one, other)]
    smaller, larger = sorted((one.radius, other.radius))
    return abs(chests[0] - chests[1]) < 0.24 * smaller and larger < 1.6 * smaller


def _spread(points: Array) -> float:
    return float(np.sqrt(points[:, :2].var(axis=0).sum()))


def _readings(rays: Array, about_m: float, depth: DepthImage | None) -> Array:
    """A row of depths for each ray, from a patch as wide as a wrist; 0 for none."""
    if depth is None:
        return np.zeros((len(rays), len(_PATCH_M)))
    viewpoint = Viewpoint(depth.intrinsics, np.eye(4))
    pixels = viewpoint.pixels(rays)[:, None] + _PATCH_M * depth.intrinsics.fx / about_m + (0.5 + 0.5j)
    pixels = np.where(is_shown := viewpoint.shows(pixels), pixels, 0)
    return depth.millimetres[pixels.imag.astype(int), pixels.real.astype(int)] * is_shown / 1000


def _measured(guessed: Array, readings_m: Array, depth_m: float) -> Array:
    """How far each joint lies behind the trunk. The network hardly sees a knee or a hand that points at the camera."""
    offsets = readings_m - depth_m + SKIN_TO_JOINT_M[:, None]
    is_theirs = (readings_m > 0) & (offsets > REACH_M[0]) & (offsets < REACH_M[1])
    counts = is_theirs.sum(axis=1)
    measured = np.sort(np.where(is_theirs, offsets, REACH_M[1]))[np.arange(JOINTS), counts // 3]
    trust = GUESS_ERROR_M**2 / (GUESS_ERROR_M**2 + (0.03 + 0.0025 * depth_m**2) ** 2) * (counts >= 3)
    return guessed + trust * (measured - guessed)
