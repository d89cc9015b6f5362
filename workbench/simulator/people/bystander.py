"""Someone who stays by a wall or at a chair, does one thing after another, and may greet the wearer."""

import cmath

import numpy as np
from numpy.random import Generator

from device.geometry import Array
from device.people.skeleton import Action
from workbench.people import postures
from workbench.people.figure import Pose
from workbench.people.gestures import GESTURES
from workbench.people.postures import ramp
from workbench.simulator.people.extra import Extra, Presence

# How often each is chosen.
ON_FOOT: dict[Action, float] = {
    "other": 3,
    "waving": 3,
    "pointing": 2,
    "offering_hand": 2,
    "bending": 2,
    "nodding": 1,
    "shaking_head": 1,
    "falling": 0.3,
}
SEATED: dict[Action, float] = {"other": 2, "waving": 2, "pointing": 1, "standing_up": 3}
GREETINGS = ("waving", "offering_hand", "nodding", "shaking_head")
GREETS_WITHIN_M = 7.0
EASES_S, FALLS_S, GETS_UP_S = 0.5, 0.9, 4.0


class Bystander(Extra):
    def __init__(self, position: complex, facing: complex, has_chair: bool, rng: Generator) -> None:
        super().__init__(position, cmath.phase(facing), rng)
        self._facing, self._has_chair, self._is_seated = facing, has_chair, has_chair
        self._began_s, self._ends_s, self._manner = 0.0, rng.uniform(0, 5), 0
        self.action = "sitting" if has_chair else "standing"

    def advance(self, now_s: float, step_s: float, wearer: Presence, others: list[Extra]) -> None:
        if now_s >= self._ends_s:
            self._begin(now_s)
        is_greeting = self.action in GREETINGS and abs(wearer.position - self.position) < GREETS_WITHIN_M
        if is_greeting and not self._has_chair:
            self._facing = wearer.position - self.position
        self._turn_to(self._facing, step_s)

    def _begin(self, now_s: float) -> None:
        rng, last = self._rng, self.action
        self._is_seated = last == "sitting_down" or (self._is_seated and last != "standing_up")
        if last == "falling":
            self.action, lasts_s = "standing_up", GETS_UP_S
            self._began_s, self._ends_s = now_s, now_s + lasts_s
            return
        if last not in ("standing", "sitting"):
            self.action, lasts_s = "sitting" if self._is_seated else "standing", rng.uniform(3, 8)
        elif self._has_chair and not self._is_seated:
            self.action, lasts_s = "sitting_down", rng.uniform(1.5, 2.3)
        else:
            choices = SEATED if self._is_seated else ON_FOOT
            shares = np.array([*choices.values()])
            self.action = [*choices][rng.choice(len(choices), p=shares / shares.sum())]
            lasts_s = rng.uniform(1.5, 2.3) if self.action in ("standing_up", "falling") else rng.uniform(2.5, 5)
        self._began_s, self._ends_s, self._manner = now_s, now_s + lasts_s, int(rng.integers(2**32))

    def _act(self, pose: Pose, t_s: Array, style: Generator) -> None:
        manner, began_s, ends_s = np.random.default_rng(self._manner), self._began_s, self._ends_s
        done, held = (
            ramp(t_s, began_s, ends_s),
            ramp(t_s, began_s, began_s + EASES_S) * ramp(t_s, ends_s, ends_s - EASES_S),
        )
        if self._has_chair:
            seated = {"sitting_down": done, "standing_up": 1 - done}.get(
                self.action, np.full(1, float(self._is_seated))
            )
            postures.sit(pose, seated, style)
        elif self.action == "falling":
            postures.fall(pose, ramp(t_s, began_s, began_s + FALLS_S), manner)
        elif self.action == "standing_up":
            postures.fall(pose, 1 - done, manner)
        elif self.action == "bending":
            postures.stoop(pose, held, manner)
        if gestures := GESTURES.get(self.action):
            gestures[manner.integers(len(gestures))](pose, t_s, held, manner)
