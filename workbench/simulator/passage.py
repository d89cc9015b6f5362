"""A walker on the stairs or in the lift, where they go by cane and rail and bump into nothing.

They find either only from close by, and facing it: getting them there is the guide's work.
"""

import cmath
import math
from collections.abc import Iterator
from itertools import pairwise

from device.geometry import wrap_angle
from workbench.simulator.core import STOREY_M, Core, Lift
from workbench.simulator.ground_truth import GroundTruth
from workbench.simulator.walker import Walker

FOUND_WITHIN_M, FOUND_WITHIN_RAD = 2.2, math.radians(45)
FEELING_M_S, CLIMBING_M_S = 0.5, 0.42
LIFT_M_S, LIFT_M_S2, DOOR_S, CALL_S = 1.0, 0.7, 1.5, 4.0
STEPS_OFF = 3

Moves = Iterator[None]  # one for each tick


class Passage:
    def __init__(self, walker: Walker, core: Core | None, truths: list[GroundTruth], tick_s: float) -> None:
        self._walker, self._core, self._truths, self._tick_s = walker, core, truths, tick_s
        self.wanted_floor: int | None = None  # as last named to the walker
        self.lifted_m = 0.0  # by all the rides so far
        self.lift_open_share = 0.0

    def take_stairs(self, way: int) -> None:
        """Up for 1, and down for -1."""
        if not self._core or not 0 <= self._walker.floor + way < len(self._truths):
            return
        stairs = self._core.stairs
        if self._finds(stairs.first_step_up if way > 0 else stairs.first_step_down):
            self._walker.moves = self._climb(stairs.way_up()[::way], way)

    def take_lift(self) -> None:
        if self._core and self._core.lift and self._finds(self._core.lift.door):
            self._walker.moves = self._ride(self._core.lift)

    def _finds(self, point: tuple[float, float]) -> bool:
        seen = (complex(*point) - self._walker.position) * cmath.rect(1, -self._walker.heading_rad)
        return not self._walker.moves and abs(seen) < FOUND_WITHIN_M and abs(cmath.phase(seen)) < FOUND_WITHIN_RAD

    def _climb(self, line: list[tuple[float, float, float]], way: int) -> Moves:
        yield from self._go(complex(*line[0][:2]), FEELING_M_S)
        self._walker.is_going_up = way > 0
        for (*_, from_m), (x, y, to_m) in pairwise(line):
            yield from self._go(complex(x, y), CLIMBING_M_S, to_m - from_m)
        self._walker.is_going_up = False
        self._step_off(self._walker.floor + way)

    def _ride(self, lift: Lift) -> Moves:
        walker = self._walker
        yield from self._go(complex(*lift.inside(-0.65)), FEELING_M_S)
        yield from self._wait(CALL_S)
        yield from self._slide_door(1)
        yield from self._go(complex(*lift.inside(0.95)), FEELING_M_S)
        yield from self._face(complex(*lift.door))
        yield from self._wait(2.0)
        floor = self.wanted_floor if self.wanted_floor is not None else walker.floor
        yield from self._slide_door(0)
        yield from self._move_car((floor - walker.floor) * STOREY_M)
        walker.arrive_on(floor, self._truths[floor])
        yield from self._wait(1.0)
        yield from self._slide_door(1)
        yield from self._go(complex(*lift.inside(-0.45)), FEELING_M_S)
        self.lift_open_share = 0.0
        self._step_off(floor)

    def _step_off(self, floor: int) -> None:
        self._walker.arrive_on(floor, self._truths[floor])
        self._walker.stop()
        self._walker.take_steps(STEPS_OFF, 0)

    def _move_car(self, rise_m: float) -> Moves:
        left_m, speed = abs(rise_m), 0.0
        while left_m > 0:
            speed = min(speed + LIFT_M_S2 * self._tick_s, LIFT_M_S, math.sqrt(2 * LIFT_M_S2 * left_m))
            step_m = min(speed * self._tick_s, left_m)
            left_m, self.lifted_m = left_m - step_m, self.lifted_m + math.copysign(step_m, rise_m)
            yield

    def _slide_door(self, share: float) -> Moves:
        while gap := share - self.lift_open_share:
            self.lift_open_share = share - math.copysign(max(abs(gap) - self._tick_s / DOOR_S, 0), gap)
            yield

    def _wait(self, seconds: float) -> Moves:
        self._walker.speed_m_s = 0.0
        yield from (None for _ in range(round(seconds / self._tick_s)))

    def _face(self, point: complex, within_rad: float = 0.01) -> Moves:
        while abs(self._veer_towards(point)) > within_rad:
            self._walker.speed_m_s = 0.0
            yield

    def _go(self, point: complex, speed_m_s: float, rise_m: float = 0.0) -> Moves:
        walker = self._walker
        if abs(point - walker.position) > 0.3:
            yield from self._face(point, 0.5)
        ticks = math.ceil(abs(point - walker.position) / speed_m_s / self._tick_s)
        step, beyond = (point - walker.position) / max(ticks, 1), 2 * point - walker.position
        for _ in range(ticks):
            self._veer_towards(beyond)
            walker.position, walker.speed_m_s = walker.position + step, speed_m_s
            walker.climbed_m, walker.distance_m = walker.climbed_m + rise_m / ticks, walker.distance_m + abs(step)
            yield

    def _veer_towards(self, point: complex) -> float:
        """One tick of turning. Gives the angle that is left."""
        walker = self._walker
        left_rad = wrap_angle(cmath.phase(point - walker.position) - walker.heading_rad)
        turn_rad = math.copysign(min(abs(left_rad), walker.traits.turning_rad_s * self._tick_s), left_rad)
        walker.heading_rad += turn_rad
        return left_rad - turn_rad
