"""Scoring the actions: what people in view really did, beside what the engine made of it."""

import cmath
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from device.engine import Engine
from device.geometry import Transform, apply, invert
from device.people.skeleton import Action
from firmware_bridge.readings import SECOND_NS
from workbench.simulator.people.crowd import Crowd
from workbench.simulator.people.extra import Extra

IN_VIEW_M, IN_VIEW_RAD = (1.0, 6.0), math.radians(36)
SHORTEST_NS = 3 * SECOND_NS // 2  # of one action in view, for it to count
LATE_NS = SECOND_NS // 2  # an answer may come this long after its end
SAME_PERSON_M, HIDDEN_BEHIND_M = 0.8, 0.35


@dataclass(slots=True)
class Spell:
    """One person doing one thing, in view throughout."""

    action: Action
    began_ns: int
    ended_ns: int
    answers: list[tuple[int, Action]] = field(default_factory=list)

    @property
    def answer(self) -> Action | None:
        """The commonest from its middle on."""
        late = Counter(action for t_ns, action in self.answers if 2 * t_ns >= self.began_ns + self.ended_ns + LATE_NS)
        return late.most_common(1)[0][0] if late else None


class Witness:
    def __init__(self, crowd: Crowd) -> None:
        self._crowd, self._spells = crowd, dict[Extra, list[Spell]]()
        self._watched_ns = 0

    @property
    def spells(self) -> list[Spell]:
        return [one for spells in self._spells.values() for one in spells if one.ended_ns - one.began_ns >= SHORTEST_NS]

    def watch(self, now_ns: int, world_from_camera: Transform, engine: Engine) -> None:
        believed, places = engine.company.around(now_ns), []
        if believed and engine.motion:
            world_from_odom = world_from_camera @ invert(engine.motion.odom_from_camera)
            in_odom = (one.sightings[-1].position + one.shift_by(now_ns) for one in believed)
            places = [complex(*apply(world_from_odom, position)[:2]) for position in in_odom]
        for person in self._crowd.people:
            spells = self._spells.setdefault(person, [])
            if self._is_in_view(person, world_from_camera):
                if not (spells and spells[-1].ended_ns == self._watched_ns and spells[-1].action == person.action):
                    spells.append(Spell(person.action, now_ns, now_ns))
                spells[-1].ended_ns = now_ns
            apart_m = [abs(place - person.position) for place in places]
            if (
                apart_m
                and min(apart_m) < SAME_PERSON_M
                and (answer := believed[apart_m.index(min(apart_m))].doing(now_ns))
            ):
                for spell in spells[-3:]:
                    if now_ns - spell.ended_ns <= LATE_NS:
                        spell.answers.append((now_ns, answer))
        self._watched_ns = now_ns

    def _is_in_view(self, person: Extra, world_from_camera: Transform) -> bool:
        eye, way = complex(*world_from_camera[:2, 3]), complex(*world_from_camera[:2, 2])
        apart = person.position - eye
        if not (IN_VIEW_M[0] <= abs(apart) <= IN_VIEW_M[1] and abs(cmath.phase(apart / way)) < IN_VIEW_RAD):
            return False
        others = ((one.position - eye) / apart for one in self._crowd.people if one is not person)
        is_hidden = any(0 < one.real < 1 and abs(one.imag * apart) < HIDDEN_BEHIND_M for one in others)
        return not is_hidden and self._crowd.plan.is_in_sight(eye, person.position)


def action_scores(spells: Sequence[Spell]) -> dict[str, float | None]:
    noticed = [spell for spell in spells if spell.answer]
    return {
        "action_completeness": len(noticed) / len(spells) if spells else None,
        "action_accuracy": sum(spell.answer == spell.action for spell in noticed) / len(noticed) if noticed else None,
    }
