"""Someone on their way from place to place, at the pace of the UCY street recordings (Lerner et al. 2007)."""

import cmath
import math

import numpy as np
from numpy.random import Generator

from device.geometry import Array
from workbench.people import postures
from workbench.people.figure import Pose
from workbench.simulator.people.extra import RADIUS_M, Extra, Presence
from workbench.simulator.people.floor_plan import FloorPlan

PACE_M_S, PACE_SPREAD_M_S, PACE_WANDER_M_S = 1.24, 0.26, 0.11
RUNNER_SHARE, DISTRACTED_SHARE = 0.05, 0.3
LOOKS_AHEAD_S, DISTRACTED_LOOKS_AHEAD_S = 3.0, 0.7  # for the wearer; they know how other people behave
PASSES_AT_M, TOUCHING_M = 0.8, 0.47
SETTLES_S, MOST_M_S2 = 0.45, 2.5
AIMS_AHEAD = 10  # points of the route


class Passer(Extra):
    def __init__(self, plan: FloorPlan, position: complex, rng: Generator) -> None:
        super().__init__(position, rng.uniform(0, math.tau), rng)
        self._plan, self._is_runner = plan, rng.random() < RUNNER_SHARE
        self._pace_m_s = rng.uniform(2.3, 2.8) if self._is_runner else max(rng.normal(PACE_M_S, PACE_SPREAD_M_S), 0.6)
        self._looks_ahead_s = DISTRACTED_LOOKS_AHEAD_S if rng.random() < DISTRACTED_SHARE else LOOKS_AHEAD_S
        self._route = np.empty(0, complex)
        self._steps = self._haste = self._rests_until_s = self._moved_s = 0.0

    def advance(self, now_s: float, step_s: float, wearer: Presence, others: list[Extra]) -> None:
        wanted = self._wanted(now_s, step_s)
        swerve = self._swerve(wearer, wanted, self._looks_ahead_s)
        swerve += sum(self._swerve(Presence(one.position, one.velocity), wanted, LOOKS_AHEAD_S) for one in others)
        if (room_m := self._plan.room_at(self.position)) < 0.4:
            swerve += 6 * (0.4 - room_m) * self._plan.away_from_walls(self.position)
        wanted = (wanted + swerve) / max(abs(wanted + swerve) / max(abs(wanted), 0.5), 1)
        change = (wanted - self.velocity) / SETTLES_S
        self.velocity += change / max(abs(change) / MOST_M_S2, 1) * step_s
        for position in (wearer.position, *(one.position for one in others)):
            if 0 < abs(apart := position - self.position) < TOUCHING_M:  # they brush past, and not through
                self.velocity -= apart * max((self.velocity / apart).real, 0)
        if self._plan.room_at(self.position + self.velocity * step_s) < min(RADIUS_M, room_m):
            self.velocity = 0j
        self.position += self.velocity * step_s
        speed = abs(self.velocity)
        self._steps += float(postures.steps_per_s(np.array(speed))) * step_s * (1 + 0.2 * self._is_runner)
        self.action = "running" if speed > postures.RUNNING_M_S else "walking" if speed > 0.2 else "standing"
        if speed > 0.2:
            self._moved_s = now_s
            self._turn_to(self.velocity, step_s)

    def _wanted(self, now_s: float, step_s: float) -> complex:
        rng = self._rng
        if now_s < self._rests_until_s:
            self._moved_s = now_s
            return 0j
        if not len(self._route) or now_s - self._moved_s > 2:  # whoever is stuck gives way and goes elsewhere
            self._route = self._plan.route(self.position, rng.choice(self._plan.goals), rng.uniform(0.5, 1.0))
            self._moved_s = now_s
            return 0j
        self._route = self._route[np.abs(self._route[: 2 * AIMS_AHEAD] - self.position).argmin() :]
        if len(self._route) < AIMS_AHEAD // 2:
            self._route, self._rests_until_s = self._route[:0], now_s + rng.uniform(0, 5)
            return 0j
        self._haste += -self._haste * step_s / 3 + rng.normal(0, PACE_WANDER_M_S * math.sqrt(2 * step_s / 3))
        aim = self._route[:AIMS_AHEAD][-1] - self.position
        return cmath.rect(self._pace_m_s + self._haste, cmath.phase(aim))

    def _swerve(self, other: Presence, wanted: complex, looks_ahead_s: float) -> complex:
        """Away from where the two would be nearest; to the right if that is dead on."""
        apart, closing = other.position - self.position, wanted - other.velocity
        if abs(apart) > 6 or abs(closing) < 0.1 or (apart * wanted.conjugate()).real < 0:
            return 0j
        in_s = (apart / closing).real
        miss = apart - closing * in_s + 0.03j * closing / abs(closing)
        if not 0 < in_s < looks_ahead_s or abs(miss) > PASSES_AT_M:
            return 0j
        return -miss / abs(miss) * (PASSES_AT_M - abs(miss)) * 2 / (in_s + 0.4)

    def _act(self, pose: Pose, t_s: Array, style: Generator) -> None:
        gait = postures.run if self.action == "running" else postures.stride
        gait(pose, np.array([self._steps]), np.array([abs(self.velocity)]), style)
