"""What the arms and head do, by a `share` from 0 to 1, in a style drawn from `rng`.

Hands are placed forward, outward and up from their own shoulder, in arm's lengths.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from device.geometry import Array
from device.people.skeleton import Action
from workbench.people.figure import Pose
from workbench.people.postures import blend, ramp, wander

Gesture = Callable[[Pose, Array, Array, Generator], None]


def wave(pose: Pose, t_s: Array, share: Array, rng: Generator) -> None:
    style, beat = rng.random(), _beat(t_s, rng, 0.8, 2.6)
    if style < 0.6:  # the forearm swings about the elbow
        lift, ahead = rng.uniform(0.7, 2.0), rng.uniform(0, 0.9)
        elbow = 0.48 * np.array([np.sin(lift) * np.sin(ahead), np.sin(lift) * np.cos(ahead), -np.cos(lift)])
        swing = rng.uniform(0.0, 0.55) + rng.uniform(0.2, 0.75) * beat
        hand = elbow + 0.52 * np.column_stack([np.full_like(swing, rng.uniform(0, 0.4)), np.sin(swing), np.cos(swing)])
        bend = elbow - (0, 0, 0.3)
    else:  # the whole arm swings about the shoulder
        width = rng.uniform(0.2, 1.0)
        swing = rng.uniform(-0.3, 0.3) + width + width * _beat(t_s, rng, 0.4, 1.6)
        hand = np.column_stack([np.full_like(swing, rng.uniform(0, 0.5)), np.sin(swing), np.cos(swing)])
        hand, bend = hand * rng.uniform(0.7, 0.98), np.array([0, 1, -0.6])
    for side in (0, 1) if rng.random() < (0.1 if style < 0.6 else 0.5) else (rng.integers(2),):
        _reach(pose, side, hand, bend, share, rng.uniform((0.1, 0.1, 0), (0.5, 0.6, 0.1)))


def point(pose: Pose, t_s: Array, share: Array, rng: Generator) -> None:
    around, up = rng.uniform(-0.4, 1.7), rng.uniform(-0.15, 0.5)
    hand = rng.uniform(0.92, 1) * np.array([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])
    side = rng.integers(2)
    _reach(pose, side, hand + 0.015 * wander(t_s, rng, 3), (0, 0.4, -1), share)
    pose.turn += (1 - 2 * side) * around * rng.uniform(0, 0.7) * share


def offer_hand(pose: Pose, t_s: Array, share: Array, rng: Generator) -> None:
    hand = rng.uniform((0.62, -0.3, -0.6), (0.85, 0.05, -0.33)) + np.outer(_beat(t_s, rng, 1.5, 3), (0, 0, 0.02))
    _reach(pose, int(rng.random() < 0.85), hand, (-0.2, 0.3, -1), share)
    pose.lean += rng.uniform(0, 0.18) * share


def nod(pose: Pose, t_s: Array, share: Array, rng: Generator) -> None:
    pose.nod += rng.uniform(0.22, 0.38) * (0.5 + _beat(t_s, rng, 1, 2.4)) * share


def shake_head(pose: Pose, t_s: Array, share: Array, rng: Generator) -> None:
    pose.turn += rng.uniform(0.35, 0.7) * _beat(t_s, rng, 1, 2.4) * share


def _hand_to_head(pose: Pose, t_s: Array, share: Array, rng: Generator) -> None:
    """Drinking, telephoning, scratching. Sensors take a bottle for the hand, which then seems to rise past the face."""
    mouth, ear, crown, bottle = (0.27, -0.2, 0.22), (0.1, -0.02, 0.28), (0.05, -0.1, 0.55), (0.35, -0.1, 0.5)
    hand = rng.normal((mouth, ear, ear, crown, bottle)[rng.integers(5)], 0.08) + 0.025 * wander(t_s, rng, 3, 0.5)
    bend = (rng.uniform(0, 1), rng.uniform(0.1, 1.4), rng.uniform(-1, -0.1))
    _reach(pose, rng.integers(2), hand, bend, share, rng.uniform((0.2, 0, 0), (0.55, 0.65, 0.1)))
    pose.nod += rng.uniform(-0.5, 0.2) * share


def _look_at_hand(pose: Pose, t_s: Array, share: Array, rng: Generator) -> None:
    """At a watch or a phone."""
    side, hand = rng.integers(2), rng.normal((0.45, -0.25, -0.12), (0.09, 0.14, 0.14))
    _reach(pose, side, hand, (0.2, 1, rng.uniform(-1, 0.2)), share)
    if rng.random() < 0.35:
        _reach(pose, 1 - side, hand + 0.05 * wander(t_s, rng, 3), (0, 0.6, -1), share)
    pose.nod += rng.uniform(0.1, 0.7) * share
    pose.lean += rng.uniform(0, 0.12) * share


def _clap(pose: Pose, t_s: Array, share: Array, rng: Generator) -> None:
    apart = rng.uniform(0.08, 0.45) * (1 + _beat(t_s, rng, 0.7, 3))
    hand = rng.normal((0.55, -0.27, -0.18), (0.1, 0.02, 0.15)) + np.outer(apart, (0, 1, 0))
    for side in (0, 1):
        _reach(pose, side, hand, (0, 0.6, -1), share)


def _talk(pose: Pose, t_s: Array, share: Array, rng: Generator) -> None:
    for side in range(rng.integers(2), 2):
        hand = rng.normal((0.38, 0.05, -0.45), 0.08) + rng.uniform(0.05, 0.14) * wander(t_s, rng, 3, 0.8)
        _reach(pose, side, hand, (-0.4, 0.4, -1), share)


def _thrust(pose: Pose, t_s: Array, share: Array, rng: Generator) -> None:
    """Throwing, pushing, pulling or hammering."""
    start, end = rng.normal((0.15, 0.1, 0.1), (0.1, 0.1, 0.3)), rng.normal((0.85, -0.1, -0.2), (0.05, 0.1, 0.2))
    hand = start + np.outer((1 + _beat(t_s, rng, 0.5, 1.5)) / 2, end - start)
    for side in (0, 1) if rng.random() < 0.3 else (rng.integers(2),):
        _reach(pose, side, hand, (0, 0.6, -1), share)


def _throw(pose: Pose, t_s: Array, share: Array, rng: Generator) -> None:
    """Back over the shoulder, then forward and down."""
    swing = rng.uniform(-0.5, 0.1) + rng.uniform(2, 3) * ramp(
        t_s, *np.cumsum(rng.uniform((0.35, 0.15), (0.55, 0.3))) * t_s[-1]
    )
    hand = np.column_stack([np.sin(swing), rng.uniform(0, 0.3) - 0.1 * swing, np.cos(swing)])
    _reach(pose, rng.integers(2), hand * (0.6 + 0.12 * swing[:, None]), (0.5, 0.7, -0.6), share)


def _kick(pose: Pose, t_s: Array, share: Array, rng: Generator) -> None:
    swing = share * np.maximum(_beat(t_s, rng, 0.4, 0.7), 0)
    pose.feet[:, 0] += np.outer(swing, rng.uniform((0, 0, 0.25), (0.7, 0.5, 0.7)))
    pose.lean -= 0.2 * swing


GESTURES: dict[Action, tuple[Gesture, ...]] = {
    "waving": (wave,),
    "pointing": (point,),
    "offering_hand": (offer_hand,),
    "nodding": (nod,),
    "shaking_head": (shake_head,),
    "other": (*[_hand_to_head] * 5, *[_look_at_hand] * 2, _clap, _talk, _thrust, _throw, _kick),
}
WHILE_WALKING = (_hand_to_head, _look_at_hand, _talk)


def _beat(t_s: Array, rng: Generator, slowest_hz: float, fastest_hz: float) -> Array:
    return np.sin(2 * np.pi * rng.uniform(slowest_hz, fastest_hz) * t_s + rng.uniform(0, 7))


def _reach(
    pose: Pose, side: int | np.integer, hand: Array, bend: ArrayLike, share: Array, bow: ArrayLike = (0.25, 0.05, 0)
) -> None:
    """The hand travels on an arc that bows away from the body."""
    blend(pose.hands[:, side], hand, share)
    pose.hands[:, side] += np.outer(np.sin(np.pi * share), np.asarray(bow))
    blend(pose.elbows[:, side], bend, share)
