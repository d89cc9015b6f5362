"""One person doing one action for a few seconds, with a drawn build, style and speed."""

import numpy as np
from numpy.random import Generator

from device.geometry import Array
from device.people.skeleton import Action
from workbench.people import postures
from workbench.people.figure import Build, Pose, joints_of, placed
from workbench.people.gestures import GESTURES, WHILE_WALKING
from workbench.people.postures import ramp, wander

ON_THE_MOVE = {"waving": 0.12, "pointing": 0.02, "offering_hand": 0.02}  # the share of each


def perform(action: Action, t_s: Array, build: Build, rng: Generator) -> Array:
    """The joints at each moment, from 0 s on. They start at the origin, facing +x."""
    pose, span_s, speed_m_s = postures.at_rest(t_s, rng), t_s[-1], np.zeros_like(t_s)
    turning = rng.choice([0.02, 0.1, 0.3])
    match action:
        case "standing" if rng.random() < 0.25:  # has just stopped
            speed_m_s = rng.uniform(0.3, 1.3) * (1 - ramp(t_s, -0.5, rng.uniform(0.05, 0.3) * span_s))
        case "sitting":
            postures.sit(pose, np.ones_like(t_s), rng)
        case "walking":
            speed_m_s, turning = _walking_speed(t_s, rng), rng.choice([0.05, 0.3, 0.9])
            if rng.random() < 0.25:
                WHILE_WALKING[rng.integers(len(WHILE_WALKING))](pose, t_s, _held(t_s, rng), rng)
        case "running":
            speed_m_s += rng.uniform(postures.RUNNING_M_S, 4.5) * (rng.random() < 0.8)
            postures.run(pose, rng.uniform(2.4, 3.2) * t_s + rng.uniform(0, 2), speed_m_s, rng)
        case "sitting_down":
            postures.sit(pose, _change(t_s, rng, 0.8, 2.5), rng)
        case "standing_up":
            postures.sit(pose, 1 - _change(t_s, rng, 0.7, 2.2), rng)
        case "bending":
            postures.stoop(pose, _held(t_s, rng) if rng.random() < 0.55 else _down_and_up(t_s, rng), rng)
            turning = rng.choice([0.05, 0.2, 0.7])
            if rng.random() < 0.3:  # steps up to the thing
                speed_m_s = rng.uniform(0.2, 0.8) * (1 - ramp(t_s, 0, 0.35 * span_s))
        case "falling":
            share = _change(t_s, rng, 0.5, 1.3)
            postures.fall(pose, share, rng)
            speed_m_s = rng.choice([0, 1.0]) * (1 - share)
        case _ if action in GESTURES:
            speed_m_s = _gesture(action, pose, t_s, rng)
    gaps_s = np.diff(t_s, prepend=0)
    if action != "running" and speed_m_s.any():
        steps = np.cumsum(postures.steps_per_s(speed_m_s) * gaps_s) * rng.uniform(0.85, 1.2) + rng.uniform(0, 2)
        postures.stride(pose, steps, speed_m_s, rng)
    heading_rad = turning * wander(t_s, rng, 1, 0.12)[:, 0]
    position = np.cumsum(build.size * speed_m_s * gaps_s * np.exp(1j * heading_rad))
    return placed(joints_of(pose, build), position, heading_rad)


def _gesture(action: Action, pose: Pose, t_s: Array, rng: Generator) -> Array:
    """Standing, seated or on the move. Gives the speed."""
    stance, speed_m_s = rng.random(), np.zeros_like(t_s)
    if stance < 0.15:
        postures.sit(pose, np.ones_like(t_s), rng)
    elif stance < 0.15 + ON_THE_MOVE.get(action, 0):
        speed_m_s = _walking_speed(t_s, rng)
    GESTURES[action][rng.integers(len(GESTURES[action]))](pose, t_s, _held(t_s, rng), rng)
    return speed_m_s


def _walking_speed(t_s: Array, rng: Generator) -> Array:
    speed_m_s = 0.2 + 1.6 * rng.random() ** 1.3 * (1 + 0.1 * wander(t_s, rng, 1)[:, 0])
    if (way := rng.random()) < 0.3:
        start_s = rng.uniform(-0.1, 0.4) * t_s[-1]
        return speed_m_s * ramp(t_s, start_s - 0.3, start_s + 0.5)
    if way < 0.55:
        end_s = rng.uniform(0.65, 1.1) * t_s[-1]
        return speed_m_s * (1 - ramp(t_s, end_s - 0.6, end_s + 0.3))
    return speed_m_s


def _change(t_s: Array, rng: Generator, quickest_s: float, slowest_s: float) -> Array:
    """From 0 to 1, nearly all of it within the time seen."""
    takes_s = min(rng.uniform(quickest_s, slowest_s), 1.2 * t_s[-1])
    start_s = rng.uniform(-0.2 * takes_s, t_s[-1] - 0.8 * takes_s)
    return ramp(t_s, start_s, start_s + takes_s)


def _down_and_up(t_s: Array, rng: Generator) -> Array:
    start, lowest, end = rng.uniform((-0.1, 0.4, 0.8), (0.25, 0.65, 1.15)) * t_s[-1]
    return ramp(t_s, start, lowest) * (1 - ramp(t_s, lowest, end))


def _held(t_s: Array, rng: Generator) -> Array:
    """Up to 1, where it may have been already, and perhaps back to 0."""
    span_s = t_s[-1]
    takes_s = min(rng.uniform(0.35, 1.2), 0.45 * span_s)
    start_s = -takes_s if rng.random() < 0.25 else rng.uniform(-0.1, 0.35) * span_s
    share = ramp(t_s, start_s, start_s + takes_s)
    if rng.random() < 0.35:
        end_s = rng.uniform(max(start_s + takes_s + 0.15 * span_s, 0.55 * span_s), span_s)
        share *= 1 - ramp(t_s, end_s, end_s + takes_s)
    return share
