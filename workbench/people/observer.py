"""A performance as some sensor would report it: from any side, at any rate, noisy, in part, and perhaps on the move."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from device.geometry import Array
from device.people.skeleton import ELBOWS, FEET, HANDS, HEAD, HIPS, JOINTS, KNEES, MIRRORED, OF_THE_HEAD, TRUNK, Action
from workbench.people.figure import Build, placed
from workbench.people.gestures import GESTURES
from workbench.people.performance import perform
from workbench.people.postures import ramp, wander

LIMBS = [[middle, end] for middle, end in zip(ELBOWS + KNEES, HANDS + FEET, strict=True)]
LOOSENESS = np.array([0.5, 0.4, 0.4, *[0.5, 1, 1.4] * 4])[:, None]  # of each joint, against the sensor's noise


class Recording(NamedTuple):
    t_s: Array
    joints: Array
    is_anchored: bool


def record(action: Action, rng: Generator) -> Recording:
    """Half are like the device's own view: a few frames in a frame of reference that stays put."""
    is_live, build = rng.random() < 0.5, Build.drawn(rng)
    span_s = rng.uniform(0.9, 2.7) if is_live else np.exp(rng.uniform(np.log(1.1), np.log(5.5)))
    rate_hz = rng.uniform(3, 5.5) if is_live else rng.uniform(5, 20)
    count = max(round(span_s * rate_hz) + 1, 4)
    t_s = np.cumsum(rng.choice([1, 2, 3], count, p=(0.86, 0.11, 0.03)), dtype=float)
    t_s = (t_s - t_s[0]) * span_s / (t_s[-1] - t_s[0])
    noise_m = np.exp(rng.uniform(np.log(0.002), np.log(0.018 if action in OF_THE_HEAD else 0.04)))
    if action in OF_THE_HEAD:  # or there is nothing to see
        build = replace(build, face_m=rng.uniform(0.08, 0.11))
    facing_rad = rng.normal(np.pi, 0.5) if rng.random() < 0.5 else rng.uniform(0, 2 * np.pi)
    joints = placed(perform(action, t_s, build, rng), np.full(count, rng.uniform(1.5, 5)), np.full(count, facing_rad))
    joints = misjudged(t_s, joints, noise_m, rng)
    if rng.random() < 0.5:
        joints = joints[:, MIRRORED] * (1, -1, 1)
    _hide(joints, action, rng)
    is_anchored = is_live and rng.random() < 0.85
    joints = _from_camera(t_s, joints, not is_anchored and rng.random() < 0.3, rng)
    # Some people are very slow, and some recordings' clocks are wrong.
    return Recording(t_s * (1 if is_live or rng.random() < 0.5 else rng.uniform(0.8, 2.4)), joints, is_anchored)


def misjudged(t_s: Array, joints: Array, noise_m: float, rng: Generator) -> Array:
    """With the errors of a sensor that looks along x, where it is least sure."""
    count, along_x = len(t_s), np.array([rng.uniform(1, 3), 1, 1])
    errors = rng.normal(0, noise_m, joints.shape) + noise_m * 0.7 * wander(t_s, rng, 3 * JOINTS).reshape(joints.shape)
    is_low = joints[:, HEAD, 2] < 0.8 * joints[:, HEAD, 2].max()
    errors[is_low] += rng.normal(
        0, rng.choice([0, 0.02, 0.05, 0.1]), errors[is_low].shape
    )  # a folded body hides itself
    joints = joints + (errors + rng.normal(0, 0.02, (JOINTS, 3))) * LOOSENESS * along_x
    hips = joints[:, HIPS].mean(axis=1, keepdims=True)
    if rng.random() < 0.5:  # one picture flattens a body, and misjudges its legs
        joints = hips + (joints - hips) * (rng.uniform(0.5, 1.2), 1, 1)
        joints[:, KNEES + FEET] += (joints[:, KNEES + FEET] - hips) * rng.uniform(-0.33, 0.1)
        joints[:, ELBOWS + HANDS + KNEES + FEET, 0] += rng.normal(0, 0.07, 8)
    if rng.random() < 0.2:  # from the side, a trunk is taken to face the sensor more than it does
        trunk, turn = joints[:, TRUNK].reshape(count, 2, 2, 3), rng.normal(0, 0.06) + 0.04 * wander(t_s, rng, 1, 0.6)
        trunk[..., 1] += turn[..., None] * (1, -1)
        joints[:, TRUNK] = trunk.reshape(count, 4, 3)
    for limb in LIMBS:
        if rng.random() < 0.2:  # lost for a moment, and put somewhere else
            start = rng.integers(count)
            spell = slice(start, start + 1 + rng.integers(count // 5 + 1))
            joints[spell, limb] += rng.normal(0, rng.choice([0.05, 0.12]), 3) * np.array([[1], [2]]) + rng.normal(
                0, 0.03, (2, 3)
            )
    if rng.random() < 0.1:
        joints[rng.integers(count), HEAD] += rng.normal(0, 0.05, 3)
    if rng.random() < 0.08:
        swapped = rng.random(count) < 0.2
        joints[swapped] = joints[swapped][:, MIRRORED]
    if rng.random() < 0.4:  # one picture tells distance poorly
        joints[..., 0] += rng.uniform(0, 0.09) * (rng.normal(0, 1, (count, 1)) + wander(t_s, rng, 1))
    return joints


def _hide(joints: Array, action: Action, rng: Generator) -> None:
    """What the edge of the picture, or furniture, cuts off; but never all that shows the action."""
    count = len(joints)
    when = slice(None) if rng.random() < 0.6 else np.roll(np.arange(count) < rng.integers(count), rng.integers(count))
    if (cut := rng.random()) < 0.08:
        joints[when, FEET[0]] = joints[when, FEET[1]] = np.nan
    elif cut < 0.2 and action != "sitting":
        for joint in KNEES + FEET:
            joints[when, joint] = np.nan
    elif cut < 0.24 and action not in OF_THE_HEAD:
        joints[when, HEAD] = np.nan
    if rng.random() < 0.15:  # seen from behind, or from the side
        unseen = FEET + KNEES * (action != "sitting") + (ELBOWS + 2 * HANDS) * (action not in GESTURES)
        for joint in rng.choice(unseen, 4):
            joints[rng.random(count) < rng.uniform(0.2, 1.6), joint] = np.nan
    if rng.random() < 0.3:
        for elbow, hand in LIMBS[rng.integers(2) : 2]:
            is_down = joints[:, hand, 2] < joints[:, elbow, 2] - 0.12
            joints[is_down, hand] = np.nan
            joints[is_down & (rng.random() < 0.4), elbow] = np.nan


def _from_camera(t_s: Array, joints: Array, is_carried: bool, rng: Generator) -> Array:
    """A camera is never quite level, and one that is carried walks, turns and sways."""
    angles = np.tile(rng.normal(0, (0.03, rng.choice([0.05, 0.12, 0.3]), 0)), (len(t_s), 1))
    if is_carried:
        walked_m = np.cumsum(np.diff(t_s, prepend=0) * ramp(t_s, -1, rng.uniform(0, 1))) * rng.uniform(0.2, 1.3)
        joints = joints - np.outer(walked_m, (1, rng.normal(0, 0.4), 0))[:, None] + (walked_m[-1] / 2, 0, 0)
        angles += wander(t_s, rng, 3, 1.0) * (0.015, 0.012, 0.02) + np.outer(t_s, (0, 0, rng.normal(0, 0.1)))
    return (joints - (0, 0, 1.2)) @ Rotation.from_rotvec(angles).as_matrix()
