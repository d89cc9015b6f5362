"""The other people on each floor: placing, moving and drawing them, and counting who touches the walker."""

import cmath
import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from device.cues.cue import Cue
from device.cues.words import words
from device.geometry import Transform
from device.people.company import CONCERNS_M
from workbench.simulator.building import Building
from workbench.simulator.core import STOREY_M
from workbench.simulator.ground_truth import WALKER_RADIUS_M, GroundTruth
from workbench.simulator.people.bystander import Bystander
from workbench.simulator.people.extra import RADIUS_M, Extra, Presence
from workbench.simulator.people.floor_plan import FloorPlan
from workbench.simulator.people.passer import Passer
from workbench.simulator.walker import Walker

PASSER_SHARE, SEATED_SHARE = 0.55, 0.15
APART_M, DRAWN_WITHIN_M = 1.0, 14.0
CLEAR_OF_WALKER_M = 2.5  # at the start
IN_THE_WAY_M = (3.5, 0.75)  # ahead and aside
SAME_TOUCH_S, WALKING_INTO_M_S = 5.0, 0.2
TOLD_OF_WITHIN_M, TOLD_LATE_S = 8.5, 2.0
NEAR_MISS_M, MEETS_WITHIN_S = 1.0, 4.0


class Crowd:
    def __init__(
        self, building: Building, truths: Sequence[GroundTruth], walker: Walker, count: int, rng: Generator
    ) -> None:
        """`count` on each floor, where they stay."""
        self._walker, self._plans = walker, [*map(FloorPlan, building.storeys, truths)] if count else []
        self._floors = [_peopled(plan, count, walker.position, rng) for plan in self._plans]
        self._now_s, self._was_at = 0.0, walker.position
        self._touched_s: dict[Extra, float] = {}
        self._acted_s: dict[tuple[Extra, str], float] = {}
        self.walked_into = self.bumped_by = 0

    @property
    def people(self) -> list[Extra]:
        return self._floors[self._walker.floor] if self._floors else []

    @property
    def plan(self) -> FloorPlan:
        return self._plans[self._walker.floor]

    def advance(self, step_s: float) -> None:
        self._now_s += step_s
        wearer, self._was_at = (
            Presence(self._walker.position, (self._walker.position - self._was_at) / step_s),
            self._walker.position,
        )
        for person in self.people:
            others = [one for one in self.people if one is not person and abs(one.position - person.position) < 5]
            person.advance(self._now_s, step_s, wearer, others)
            self._acted_s[person, person.action] = self._now_s
            if 0 < abs(apart := person.position - wearer.position) < RADIUS_M + WALKER_RADIUS_M:
                self._touch(person, (wearer.velocity * apart.conjugate()).real / abs(apart))

    def solids(self, world_from_camera: Transform) -> NDArray[np.float32]:
        """Of those whom the camera may see."""
        eye, way = complex(*world_from_camera[:2, 3]), complex(*world_from_camera[:2, 2])
        shown = [np.empty((0, 16), np.float32)]
        for person in self.people:
            apart = person.position - eye
            if 0 < abs(apart) < DRAWN_WITHIN_M and (abs(apart) < 1.5 or abs(cmath.phase(apart / way)) < 1.15):
                sides = (person.position + side * apart / abs(apart) for side in (0, 0.3j, -0.3j))
                if any(self.plan.is_in_sight(eye, side) for side in sides):
                    shown.append(person.solids(self._now_s))
        solids = np.vstack(shown)
        solids[:, 2] += self._walker.floor * STOREY_M
        return solids

    def explains(self, cue: Cue) -> bool:
        """Whether someone bears it out: by doing what it says, or by standing where it has an obstacle."""
        walker = self._walker
        way = cmath.rect(1, walker.heading_rad)
        offsets = {one: (one.position - walker.position) / way for one in self.people}
        ahead = {one: offset for one, offset in offsets.items() if offset.real > 0 and abs(offset) < TOLD_OF_WITHIN_M}
        match cue.kind:
            case "person_stop":
                return any(_meets(offset, walker.speed_m_s - one.velocity / way) for one, offset in ahead.items())
            case "person_doing":
                action = next(action for action in CONCERNS_M if cue.text.endswith(words(f"is_{action}")))
                return any(self._now_s - self._acted_s.get((one, action), -math.inf) < TOLD_LATE_S for one in ahead)
            case "person_in_way":
                return any(self.plan.is_in_sight(walker.position, one.position) for one in ahead)
        is_there = any(one.real < IN_THE_WAY_M[0] and abs(one.imag) < IN_THE_WAY_M[1] for one in ahead.values())
        return is_there and cue.kind.startswith(("body", "head", "ground", "floor_unseen", "detour"))

    def _touch(self, person: Extra, towards_m_s: float) -> None:
        if self._now_s - self._touched_s.get(person, -math.inf) > SAME_TOUCH_S:
            self.walked_into += towards_m_s > WALKING_INTO_M_S
            self.bumped_by += towards_m_s <= WALKING_INTO_M_S
        self._touched_s[person] = self._now_s


def _meets(apart: complex, closing: complex) -> bool:
    in_s = min(max((apart / closing).real, 0), MEETS_WITHIN_S) if closing else 0
    return abs(apart - closing * in_s) < NEAR_MISS_M


def _peopled(plan: FloorPlan, count: int, start: complex, rng: Generator) -> list[Extra]:
    people: list[Extra] = []
    while len(people) < count:
        person: Extra
        if (kind := rng.random()) < PASSER_SHARE:
            person = Passer(plan, complex(rng.choice(plan.goals)), rng.spawn(1)[0])
        elif kind < PASSER_SHARE + SEATED_SHARE and plan.seats:
            person = Bystander(*plan.seats[rng.integers(len(plan.seats))], True, rng.spawn(1)[0])
        else:
            position = plan.somewhere_to_stand(rng)
            facing = plan.away_from_walls(position) * cmath.rect(1, rng.uniform(-1.5, 1.5))
            person = Bystander(position, facing, False, rng.spawn(1)[0])
        if abs(person.position - start) > CLEAR_OF_WALKER_M and all(
            abs(person.position - one.position) > APART_M for one in people
        ):
            people.append(person)
    return people
