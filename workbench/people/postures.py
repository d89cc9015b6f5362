"""What the trunk and legs do. Each function changes a pose by a `share` from 0 to 1, in a style drawn from `rng`."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from device.geometry import Array
from workbench.people.figure import ANKLE_M, HIP_M, SIDES, Pose

RUNNING_M_S = 2.1
# Where idle hands are, and the way that the elbows point: folded, behind, on the hips, holding a phone or a box.
BUSY_HANDS = (
    ((0.27, -0.45, -0.35), (0.3, 0.6, -1)),
    ((-0.25, -0.2, -0.8), (-1, 0.6, 0)),
    ((0.05, 0.03, -0.68), (-0.4, 1, 0)),
    ((0.45, -0.2, -0.35), (-0.3, 0.4, -1)),
    ((0.5, 0.05, -0.55), (-0.6, 0.4, -1)),
)


def ramp(t_s: Array, start_s: float, end_s: float) -> Array:
    """From 0 to 1, smoothly."""
    share = ((t_s - start_s) / (end_s - start_s)).clip(0, 1)
    return share * share * (3 - 2 * share)


def wander(t_s: Array, rng: Generator, columns: int, hertz: float = 0.3) -> Array:
    """Smooth noise with a deviation of 1: moments x columns."""
    rates, phases = rng.uniform(0.3, 1.7, (2, columns)) * hertz * 2 * np.pi, rng.uniform(0, 7, (2, columns))
    return np.sin(t_s[:, None, None] * rates + phases).sum(axis=1)


def blend(values: Array, target: ArrayLike, share: Array) -> None:
    values += (np.asarray(target) - values) * share.reshape(-1, *[1] * (values.ndim - 1))


def at_rest(t_s: Array, rng: Generator) -> Pose:
    sway, count = wander(t_s, rng, 13, 0.2) * rng.uniform(0.2, 1.3), len(t_s)
    lean, roll, twist, nod, turn = (rng.normal(0, (0.06, 0.025, 0.08, 0.15, 0.25)) + sway[:, :5] * 0.025).T
    hands, elbows = np.array([0.08, 0.1, -0.96]), np.array([-1, 0.4, 0])
    if rng.random() < 0.3:
        hands, elbows = np.array(BUSY_HANDS[rng.integers(len(BUSY_HANDS))])
    hands = hands + rng.normal(0, 0.06, (2, 3)) + 0.02 * sway[:, 5:11].reshape(-1, 2, 3)
    pelvis = np.column_stack([0.015 * sway[:, 11:], np.full(count, HIP_M - 0.01 * rng.random())])
    feet = np.column_stack([rng.normal(0, 0.05, 2), SIDES * rng.uniform(0.06, 0.2), [ANKLE_M] * 2])
    elbows = np.tile(elbows + rng.normal(0, 0.15, (2, 3)), (count, 1, 1))
    return Pose(pelvis, lean, roll, twist, nod, turn, np.zeros(count), hands, elbows, np.tile(feet, (count, 1, 1)))


def steps_per_s(speed_m_s: Array) -> Array:
    return np.minimum(1.62 * np.abs(speed_m_s) ** 0.42, 3.0)


def stride(pose: Pose, steps: Array, speed_m_s: Array, rng: Generator) -> None:
    """Walking, `steps` into the walk."""
    phase = np.pi * steps[:, None] + np.array([0, np.pi])
    step_m = (speed_m_s / np.maximum(steps_per_s(speed_m_s), 0.5) * rng.uniform(0.7, 1.2)).clip(-0.85, 0.85)[:, None]
    pose.feet[..., 0] += 0.5 * step_m * np.cos(phase)
    pose.feet[..., 2] += rng.uniform(0.1, 0.3) * np.abs(step_m) * np.maximum(-np.sin(phase), 0)
    pose.pelvis[:, 2] -= 0.12 * (step_m[:, 0] * np.cos(phase[:, 0])) ** 2
    pose.pelvis[:, 1] += 0.04 * step_m[:, 0] * np.sin(phase[:, 0])
    pose.twist += 0.12 * step_m[:, 0] * np.cos(phase[:, 0])
    is_hanging = pose.hands[..., 2] < -0.8
    swing = rng.uniform(0.1, 0.8, 2) * np.sign(step_m) * np.sqrt(0.6 * np.abs(step_m)) * np.cos(phase) * is_hanging
    pose.hands[..., 0] -= swing
    pose.hands[..., 2] += 0.5 * swing**2


def run(pose: Pose, steps: Array, speed_m_s: Array, rng: Generator) -> None:
    """At no speed, it is jogging on the spot."""
    phase = np.pi * steps[:, None] + np.array([0, np.pi])
    pose.feet[..., 0] += speed_m_s[:, None] * (rng.uniform(0.1, 0.15) * np.cos(phase) - 0.03)
    pose.feet[..., 2] += rng.uniform(0.06, 0.45) * np.maximum(0.2 - np.sin(phase), 0)
    pose.pelvis[:, 2] += rng.uniform(0.02, 0.05) * np.cos(2 * phase[:, 0]) - 0.03
    pose.lean += rng.uniform(0, 0.25)
    swing = -np.cos(phase)[..., None] * np.array([0.3, -0.08, 0.15]) * rng.uniform(0.4, 1.3)
    pose.hands[:], pose.elbows[:] = rng.normal((0.32, 0, -0.48), 0.08) + swing, (-1, 0.3, -0.6)


def sit(pose: Pose, share: Array, rng: Generator) -> None:
    """On a seat behind the feet, leaning forward on the way."""
    back_m, seat_m = rng.uniform(0.25, 0.55), rng.uniform(0.38, 0.63)
    blend(pose.pelvis, (-back_m, 0, seat_m), share)
    pose.lean += rng.uniform(0.15, 0.9) * np.sin(np.pi * share) + rng.uniform(-0.35, 0.25) * share
    pose.feet[..., 0] += share[:, None] ** 3 * rng.normal(0, 0.1, 2)
    if rng.random() < 0.85:
        blend(pose.hands, rng.normal((0.42, 0, -0.65), (0.15, 0.12, 0.12), (2, 3)), share)


def stoop(pose: Pose, share: Array, rng: Generator) -> None:
    """From a bow with straight legs to a squat with a hand on the floor."""
    squat = rng.uniform(0.2, 1) if rng.random() < 0.55 else rng.uniform(0, 0.08)
    lean = rng.uniform(0.6, 1.5) if squat > 0.2 else rng.uniform(0.4, 1.85)
    pose.roll += rng.normal(0, 0.25) * squat * share
    pose.lean += lean * share
    pose.nod += rng.uniform(-0.4, 0.5) * share
    pose.pelvis += np.outer(share, [-rng.uniform(0.03, 0.18) * lean, 0, -0.58 * squat - 0.015])
    pose.feet[:, 0, 0] += rng.uniform(0, 0.35) * squat * share
    if squat > 0.2 or rng.random() < 0.5:
        blend(pose.hands, rng.normal((0.15, -0.05, -0.9), 0.15, (2, 3)), share)
    else:  # the arms stay by the thighs
        blend(pose.hands, rng.normal((-0.7 * np.sin(lean), 0.08, -0.9 * np.cos(0.7 * lean)), 0.08, (2, 3)), share)


def fall(pose: Pose, share: Array, rng: Generator) -> None:
    """In any direction, stiffly or crumpling, to lie on the floor."""
    crumple, pose.topple_rad = rng.random(), rng.uniform(0, 2 * np.pi)
    pose.topple += rng.uniform(1.4, 1.6) * share**1.5
    pose.pelvis[:, 2] -= crumple * (0.35 * np.sin(np.pi * share) + 0.2 * share)
    pose.lean += crumple * (0.6 * np.sin(np.pi * share) + 0.1 * share)
    blend(pose.hands, rng.normal((0.35, 0.35, -0.2), 0.35, (2, 3)), share)
