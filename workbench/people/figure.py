"""A jointed figure: its build, the controls that pose it, and the joints that follow.

The controls are for a figure 1.7 m tall that faces +x, with a row for each moment.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from device.geometry import Array
from device.people.skeleton import ELBOWS, FEET, HANDS, HEAD, HIPS, JOINTS, KNEES, NECK, SHOULDERS, TORSO

HIP_M, ANKLE_M = 0.9, 0.07
SIDES = np.array([1.0, -1.0])
_OUTWARD = np.array([[1.0, 1.0, 1.0], [1.0, -1.0, 1.0]])


@dataclass(frozen=True, slots=True)
class Build:
    """Bodies differ, and so do the points on them that sensors call joints."""

    size: float
    trunk_m: float
    shoulder_m: float  # out from the middle
    hip_m: float
    neck_m: float  # above the shoulders
    head_m: float
    face_m: float  # how far the head's joint lies before its axis: 0 for the skull's middle, 0.1 for the nose
    upper_arm_m: float
    forearm_m: float
    thigh_share: float

    @staticmethod
    def drawn(rng: Generator) -> "Build":
        least = (0.82, 0.40, 0.13, 0.07, 0.0, 0.17, 0.0, 0.24, 0.25, 0.48)
        most = (1.14, 0.54, 0.20, 0.13, 0.1, 0.28, 0.11, 0.31, 0.35, 0.57)
        return Build(*rng.uniform(least, most))


@dataclass(slots=True)
class Pose:
    pelvis: Array
    lean: Array  # of the trunk, forwards, in radians as are the next five
    roll: Array
    twist: Array
    nod: Array
    turn: Array
    topple: Array  # of the whole figure about its feet, towards `topple_rad`
    hands: Array  # moments x 2 x 3: forward, outward and up from each shoulder, in arm's lengths
    elbows: Array  # the way that each points, on the same axes
    feet: Array  # moments x 2 x 3
    topple_rad: float = 0.0


def joints_of(pose: Pose, build: Build) -> Array:
    """Moments x 15 x 3, with the floor at z = 0."""
    joints = np.empty((len(pose.lean), JOINTS, 3))
    up = _direction(pose.lean, pose.roll)
    left = np.stack([-np.sin(pose.twist), np.cos(pose.twist), np.sin(pose.roll)], axis=1)
    chest = pose.pelvis + build.trunk_m * up
    joints[:, NECK], joints[:, TORSO] = chest + build.neck_m * up, (pose.pelvis + chest) / 2
    pitch, yaw = pose.lean + pose.nod, pose.twist + pose.turn
    facing = np.stack([np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), -np.sin(pitch)], axis=1)
    joints[:, HEAD] = chest + build.head_m * _direction(pose.lean + pose.nod / 2, pose.roll) + build.face_m * facing

    joints[:, SHOULDERS] = shoulders = chest[:, None] + build.shoulder_m * SIDES[:, None] * left[:, None]
    reach = pose.hands * _OUTWARD * (build.upper_arm_m + build.forearm_m)
    arms = _limbs(shoulders, shoulders + reach, pose.elbows * _OUTWARD, build.upper_arm_m, build.forearm_m)
    joints[:, HIPS] = hips = pose.pelvis[:, None] + np.outer(SIDES, [0, build.hip_m, 0])
    leg_m, knees_point = HIP_M - ANKLE_M + 0.005, np.array([1.0, 0.2, 0.3]) * _OUTWARD
    legs = _limbs(hips, pose.feet, knees_point, leg_m * build.thigh_share, leg_m * (1 - build.thigh_share))
    joints[:, ELBOWS], joints[:, HANDS], joints[:, KNEES], joints[:, FEET] = *arms, *legs
    return build.size * (_toppled(joints, pose) if pose.topple.any() else joints)


def placed(joints: Array, position: np.ndarray, heading_rad: Array) -> Array:
    """Turned and moved, for each moment. Positions on the floor are complex numbers."""
    flat = (joints[..., 0] + 1j * joints[..., 1]) * np.exp(1j * heading_rad)[:, None] + position[:, None]
    return np.stack([flat.real, flat.imag, joints[..., 2]], axis=-1)


def _direction(lean: Array, roll: Array) -> Array:
    return np.stack([np.sin(lean) * np.cos(roll), -np.sin(roll), np.cos(lean) * np.cos(roll)], axis=1)


def _limbs(roots: Array, targets: Array, bends: Array, upper_m: float, lower_m: float) -> tuple[Array, Array]:
    """The middle and end joints of two-boned limbs that reach for their targets."""
    along = targets - roots
    reach_m = np.sqrt((along * along).sum(axis=-1, keepdims=True)) + 1e-9
    along, reach_m = along / reach_m, reach_m.clip(abs(upper_m - lower_m) + 0.02, upper_m + lower_m - 1e-4)
    across = bends - along * (bends * along).sum(axis=-1, keepdims=True)
    across /= np.sqrt((across * across).sum(axis=-1, keepdims=True)) + 1e-9
    foot_m = (reach_m**2 + upper_m**2 - lower_m**2) / (2 * reach_m)
    return roots + along * foot_m + across * np.sqrt(upper_m**2 - foot_m**2), roots + along * reach_m


def _toppled(joints: Array, pose: Pose) -> Array:
    towards = np.exp(1j * pose.topple_rad)
    flat = (joints[..., 0] + 1j * joints[..., 1]) / towards
    upright = (flat.real + 1j * joints[..., 2]) * np.exp(-1j * pose.topple)[:, None]
    flat = (upright.real + 1j * flat.imag) * towards
    return np.stack([flat.real, flat.imag, np.maximum(upright.imag, ANKLE_M)], axis=-1)
