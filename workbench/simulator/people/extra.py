"""What every simulated person has: a build, clothes, a place and an action. Positions are x + iy."""

import cmath
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from device.geometry import Array, wrap_angle
from device.people.skeleton import Action
from workbench.people.figure import Build, Pose, joints_of, placed
from workbench.people.postures import at_rest
from workbench.simulator.people.looks import Looks, solids

RADIUS_M = 0.22
TURNING_RAD_S = 3.5


class Presence(NamedTuple):
    """Someone to keep clear of, or to greet."""

    position: complex
    velocity: complex


class Extra(ABC):
    def __init__(self, position: complex, heading_rad: float, rng: Generator) -> None:
        self.position, self.velocity, self.heading_rad = position, 0j, heading_rad
        self.action: Action = "standing"
        self._rng, self._style = rng, int(rng.integers(2**32))
        self._build = replace(Build.drawn(rng), size=rng.uniform(0.9, 1.08), face_m=0.1, head_m=rng.uniform(0.19, 0.22))
        self._looks = Looks.drawn(rng)

    @abstractmethod
    def advance(self, now_s: float, step_s: float, wearer: Presence, others: list["Extra"]) -> None:
        """Only when the wearer is on their floor."""

    @abstractmethod
    def _act(self, pose: Pose, t_s: Array, style: Generator) -> None:
        """`style` gives the same draws every time."""

    def solids(self, now_s: float) -> NDArray[np.float32]:
        t_s, style = np.array([now_s]), np.random.default_rng(self._style)
        self._act(pose := at_rest(t_s, style), t_s, style)
        where = np.array([self.position]), np.array([self.heading_rad])
        joints, skull = (
            placed(joints_of(pose, one), *where)[0] for one in (self._build, replace(self._build, face_m=0))
        )
        nose = joints[0] - skull[0]
        return solids(joints, nose / (np.linalg.norm(nose) + 1e-9), self._looks)

    def _turn_to(self, way: complex, step_s: float) -> None:
        most_rad = TURNING_RAD_S * step_s
        self.heading_rad += min(max(wrap_angle(cmath.phase(way) - self.heading_rad), -most_rad), most_rad)
