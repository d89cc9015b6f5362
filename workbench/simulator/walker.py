"""A blind walker's legs and habits. They know only what they are told and what they bump into."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.simulator.ground_truth import WALKER_RADIUS_M, GroundTruth
from workbench.simulator.shapes import Thing

BEARING_RAD_S = math.radians(45)
LOOKING_RAD_S = math.radians(35)
SPEEDING_M_S2, BRAKING_M_S2 = 1.5, 2.5
SHUFFLE_M_S = 0.4
SMALL_STEP_M, SIDE_STEP_M = 0.35, 0.2
FOOT_AHEAD_M, FOOT_ASIDE_M = 0.3, 0.15  # how far from under the body a foot lands
SAME_BUMP_S = 10.0


@dataclass(frozen=True, slots=True)
class Traits:
    height_m: float
    pace_m_s: float
    reaction_s: float
    turning_rad_s: float
    over_turn_rad: float
    tap_gain: float  # how much of the taught angle a tap really gives
    step_gain: float  # the same, for a small step
    veer_rad_m: float
    heeds_notices: bool  # slows down for a warning that is not a stop

    @staticmethod
    def drawn(rng: np.random.Generator) -> "Traits":
        return Traits(
            height_m=rng.uniform(1.65, 1.85),
            pace_m_s=rng.uniform(0.5, 1.3),
            reaction_s=rng.uniform(0.5, 1.0),
            turning_rad_s=math.radians(rng.uniform(55, 90)),
            over_turn_rad=math.radians(rng.normal(17, 4)),
            tap_gain=rng.uniform(0.75, 1.35),
            veer_rad_m=math.radians(rng.normal(0, 1.5)),
            step_gain=rng.uniform(0.8, 1.2),
            heeds_notices=rng.random() < 0.5,
        )


@dataclass(frozen=True, slots=True)
class Bump:
    t_s: float
    position: complex
    thing: Thing


class Walker:
    """Positions are x + iy. The methods that take no time step are decisions, which the legs then carry out."""

    def __init__(
        self, traits: Traits, truth: GroundTruth, position: complex, heading_rad: float, rng: np.random.Generator
    ) -> None:
        self.traits, self._truth, self._rng = traits, truth, rng
        self.position, self.heading_rad, self.speed_m_s = position, heading_rad, 0.0
        self.distance_m, self.has_fallen = 0.0, False
        self.floor, self.climbed_m, self.is_going_up = 0, 0.0, False
        self.moves: Iterator[None] | None = None  # on stairs or in a lift, these take the place of every decision
        self.bumps: list[Bump] = []
        self._now_s = self._wary_until_s = self._paused_until_s = 0.0
        self._to_walk_m, self._is_slow = 0.0, False
        self._to_turn_rad = self._turning_rad_s = 0.0
        self._is_pivoting = False
        self._shuffles: list[tuple[float, complex]] = []  # until when, and which way
        self._touched_s: dict[int, float] = {}

    def arrive_on(self, floor: int, truth: GroundTruth) -> None:
        self.floor, self._truth = floor, truth

    def stop(self) -> None:
        self._to_walk_m = self._to_turn_rad = 0.0
        self._shuffles = []

    def walk(self, slowly: bool) -> None:
        self._to_walk_m, self._is_slow = math.inf, slowly

    def slow_down(self) -> None:
        self._is_slow = True

    def be_wary(self) -> None:
        self._wary_until_s = self._now_s + 3 * self.traits.heeds_notices

    def take_steps(self, count: int, leftwards: int) -> None:
        """Forward, or to the side: 1 for left and -1 for right."""
        scale = count * self._rng.normal(self.traits.step_gain, 0.15)
        if leftwards:
            way = cmath.rect(1, self.heading_rad + leftwards * math.pi / 2 + self._rng.normal(0, 0.15))
            self._shuffles = [(self._now_s + SIDE_STEP_M * scale / SHUFFLE_M_S, way)]
            self.heading_rad += self._rng.normal(0, math.radians(3))
        else:
            self._to_walk_m, self._is_slow = SMALL_STEP_M * scale, True

    def turn(self, angle_rad: float) -> None:
        over_rad = math.copysign(self.traits.over_turn_rad, angle_rad) + self._rng.normal(0, math.radians(6))
        self._swing(angle_rad + over_rad, self.traits.turning_rad_s * self._rng.normal(1, 0.08), pivoting=True)

    def end_turn(self) -> None:
        if self._is_pivoting:
            self._to_turn_rad = 0.0

    def bear(self, angle_rad: float) -> None:
        self._swing(angle_rad * self.traits.tap_gain * self._rng.normal(1, 0.25), BEARING_RAD_S, pivoting=False)

    def look_around(self) -> None:
        self._swing(self._rng.choice([-1, 1]) * 2 * math.tau, LOOKING_RAD_S, pivoting=False)

    def advance(self, step_s: float) -> None:
        self._now_s += step_s
        for _ in self.moves or ():
            return
        self.moves = None
        swing_rad = math.copysign(min(abs(self._to_turn_rad), self._turning_rad_s * step_s), self._to_turn_rad)
        self.heading_rad, self._to_turn_rad = self.heading_rad + swing_rad, self._to_turn_rad - swing_rad
        self._shuffles = [move for move in self._shuffles if move[0] > self._now_s]
        if self._shuffles:
            self._move(self._shuffles[0][1] * SHUFFLE_M_S * step_s)
            return
        if self.speed_m_s > 0 and self._rng.random() < step_s / 40:
            self._paused_until_s = self._now_s + self._rng.uniform(1, 4)
        change = np.clip(self._wanted_m_s() - self.speed_m_s, -BRAKING_M_S2 * step_s, SPEEDING_M_S2 * step_s)
        self.speed_m_s += float(change)
        if (stride_m := self.speed_m_s * step_s) > 0:
            self.heading_rad += self.traits.veer_rad_m * stride_m + self._rng.normal(
                0, math.radians(2.5) * math.sqrt(stride_m)
            )
            self._to_walk_m -= stride_m
            self._move(cmath.rect(stride_m, self.heading_rad))

    def _swing(self, angle_rad: float, rate_rad_s: float, pivoting: bool) -> None:
        self._to_turn_rad, self._turning_rad_s, self._is_pivoting = angle_rad, rate_rad_s, pivoting

    def _wanted_m_s(self) -> float:
        if self._to_walk_m <= self.speed_m_s**2 / (2 * BRAKING_M_S2) or self._now_s < self._paused_until_s:
            return 0.0
        pace = self.traits.pace_m_s
        if self._is_pivoting and self._to_turn_rad:
            return 0.45 * pace
        return min(pace, max(0.45, 0.55 * pace)) if self._is_slow or self._now_s < self._wary_until_s else pace

    def _move(self, step: complex) -> None:
        target, truth = self.position + step, self._truth
        offsets = truth.solids.offsets(np.array([target.real, target.imag]))
        closing = (offsets * step.conjugate()).real < 0
        hits = np.flatnonzero((np.abs(offsets) < WALKER_RADIUS_M) & closing & (truth.bottoms_m < self.traits.height_m))
        if len(hits):
            self._bump(truth.owners[hits[0]], offsets[hits[0]] / abs(offsets[hits[0]]))
            return
        self.position, self.distance_m = target, self.distance_m + abs(step)
        reaching = target + cmath.rect(FOOT_AHEAD_M * (self.speed_m_s > 0), self.heading_rad)
        for point, margin_m in ((target, FOOT_ASIDE_M), (reaching, 0.0)):
            self.has_fallen |= bool(np.abs(truth.drops.offsets(np.array([point.real, point.imag]))).min() <= margin_m)

    def _bump(self, thing: Thing, away: complex) -> None:
        """Stop dead, step back, and feel a little way along it. Groping round one thing is one collision."""
        if self._now_s - self._touched_s.get(id(thing), -math.inf) > SAME_BUMP_S:
            self.bumps.append(Bump(self._now_s, self.position, thing))
        self._touched_s[id(thing)], self.speed_m_s = self._now_s, 0.0
        along = (cmath.rect(1, self.heading_rad + self._rng.normal(0, 0.1)) / away).imag
        moves = [(0.7, 0j), (1.1, away), (1.1 + self._rng.uniform(0.5, 1.5), away * math.copysign(1, along) * 1j)]
        self._shuffles = [(self._now_s + until_s, way) for until_s, way in moves]
