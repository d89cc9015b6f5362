"""What each cell says of the object that it is part of, and how their votes become boxes.

Angles are voted as vectors, so that they can be averaged: the front once round, the long side twice round, and the
sides four times round. A square table then has sides though it has no long one, and a chair a front as well.
"""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array, wrap_angle
from device.objects.kinds import KINDS, SEATS, Object

NOTHING = len(KINDS)
CENTRE, SIZE, HEIGHT, LONG_SIDE, SIDES, FRONT, SEAT = slice(0, 2), 2, 3, slice(4, 6), slice(6, 8), slice(8, 10), 10
TAKEN, QUALITY = 11, 12  # logits; the quality is how good the cell expects its own box to be
KIND = slice(13, 14 + len(KINDS))
OUTPUTS = 24  # a multiple of eight multiplies faster

LEAST_BELIEF, LEAST_SCORE = 0.2, 0.05
FRONT_AGREED = 0.6
TAKEN_FROM = 0.3  # it is worse to be led to a lap than past a free chair
MOST_SHARED = 0.3  # of the smaller footprint, between two of a kind
MOST_ALIKE = 0.5  # of both footprints, between two kinds


def vote_for(thing: Object) -> Array:
    """What its cells should say, but for the centre, which is given here from the origin."""
    vote, facing = np.zeros(TAKEN + 1), cmath.exp(1j * thing.facing_rad)
    vote[CENTRE], vote[SEAT], vote[TAKEN] = thing.position, thing.seat_m, thing.taken
    vote[SIZE], vote[HEIGHT] = math.log(thing.width_m * thing.depth_m) / 2, math.log(thing.height_m)
    long_side = math.log(thing.depth_m / thing.width_m) / 2 * facing**2
    for where, vector in ((LONG_SIDE, long_side), (SIDES, facing**4), (FRONT, facing * thing.front_known)):
        vote[where] = vector.real, vector.imag
    return vote


def elected(voters_m: Array, votes: NDArray[np.floating]) -> list[Object]:
    """The objects that cells at these places vote for, surest first."""
    beliefs = np.exp(votes[:, KIND] - votes[:, KIND].max(axis=1, keepdims=True))
    beliefs /= beliefs.sum(axis=1, keepdims=True)
    voting = 1 - beliefs[:, NOTHING] > LEAST_BELIEF
    votes, beliefs = votes[voting].astype(float), beliefs[voting]
    votes[:, CENTRE] += voters_m[voting]
    votes[:, [TAKEN, QUALITY]] = (1 + np.tanh(votes[:, [TAKEN, QUALITY]] / 2)) / 2
    strengths = beliefs[:, :NOTHING].max(axis=1) * votes[:, QUALITY]
    left, found = np.ones(len(votes), bool), []
    for seed in np.argsort(-strengths, kind="stable"):
        if not left[seed] or strengths[seed] < LEAST_SCORE:
            continue
        kind, centre = beliefs[seed, :NOTHING].argmax(), votes[seed, CENTRE]
        reach_m, able = 0.08 + 0.42 * math.exp(votes[seed, SIZE]), np.flatnonzero(left & (beliefs[:, kind] > 0.1))
        members = np.array([seed])
        for _ in range(2):
            near = able[np.linalg.norm(votes[able, CENTRE] - centre, axis=1) < reach_m]
            members = np.union1d(near, [seed])
            weights = beliefs[members, kind] * votes[members, QUALITY] ** 3 + 1e-9
            centre = weights @ votes[members, CENTRE] / weights.sum()
        left[members] = False
        mean, belief = (weights @ values[members] / weights.sum() for values in (votes, beliefs))
        kind = belief[:NOTHING].argmax()
        support = beliefs[members, kind].sum() / math.exp(mean[SIZE] + mean[HEIGHT])  # for each square metre of it
        found.append(_box(KINDS[kind], mean, belief[kind] * math.sqrt(mean[QUALITY]) * support / (support + 8)))
    return distinct(found)


def distinct(found: list[Object]) -> list[Object]:
    kept: list[Object] = []
    for one in sorted(found, key=lambda one: -one.score):
        if one.score >= LEAST_SCORE and not any(_same(one, other) for other in kept):
            kept.append(one)
    return kept


def _same(one: Object, other: Object) -> bool:
    shared_m2, areas = one.shared_m2(other), (one.width_m * one.depth_m, other.width_m * other.depth_m)
    return shared_m2 > (MOST_SHARED * min(areas) if one.kind == other.kind else MOST_ALIKE * (sum(areas) - shared_m2))


def _box(kind: str, vote: Array, score: float) -> Object:
    long_side, sides, front = (complex(*vote[where]) for where in (LONG_SIDE, SIDES, FRONT))
    side_rad = cmath.phase(sides + 12 * long_side**2 + 2 * front**4) / 4
    facing_rad = side_rad + round((cmath.phase(front) - side_rad) / (math.pi / 2)) * math.pi / 2
    stretch, seat = (long_side * cmath.exp(-2j * facing_rad)).real, kind in SEATS
    x_m, y_m = vote[CENTRE].tolist()
    return Object(
        kind,
        x_m,
        y_m,
        width_m=math.exp(vote[SIZE] - stretch),
        depth_m=math.exp(vote[SIZE] + stretch),
        height_m=math.exp(vote[HEIGHT]),
        facing_rad=wrap_angle(facing_rad),
        seat_m=float(vote[SEAT]) if seat else 0.0,
        taken=bool(seat and vote[TAKEN] > TAKEN_FROM),
        front_known=abs(front) > FRONT_AGREED,
        score=float(score),
    )
