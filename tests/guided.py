"""The guide and the simulated walker in a loop, with the position and the view given rather than seen."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from device.cues.table import as_spoken
from device.fusion.belief import Belief
from device.geometry import rigid
from device.grid import Grid
from device.guide.guide import Guide
from device.guide.route import towards
from device.guide.wearer import CAMERA_AHEAD_M
from device.odometry.motion import Motion
from device.settings import Settings
from device.site.model import Floor, Place
from workbench.simulator.ground_truth import GroundTruth
from workbench.simulator.listener import Listener
from workbench.simulator.passage import Passage
from workbench.simulator.walker import Traits, Walker

TICK_NS = 50_000_000
STOREY_M = 3.2


def site_of(building, floors=("ground",), landings=()):
    """Every floor has the same plan. The places are on the last."""
    grid = GroundTruth(building).grid
    return SimpleNamespace(
        floors=[Floor(name, index * STOREY_M, grid) for index, name in enumerate(floors)],
        places=[Place(room.name, floors[-1], *room.spot) for room in building.open_rooms],
        landings=landings,
    )


class Guided:
    def __init__(self, building, site, start, seed=0, settings=Settings()):  # noqa: B008
        rng, self.building, self.settings = np.random.default_rng(seed), building, settings
        self.truth = GroundTruth(building)
        self.walker = Walker(Traits.drawn(rng), self.truth, start, rng.uniform(0, 6.28), rng)
        self.truths = [self.truth, *map(GroundTruth, building.upper)]
        self.passage = Passage(self.walker, building.core, self.truths, 0.05)
        self.listener, self.guide, self.cues = Listener(self.walker, rng, self.passage), Guide(site, settings), []
        self.t_ns, self.height_m, self.is_sure, self.drift_m2 = 0, 0.0, site is not None, 0.0

    def add(self, *things):
        self.truth.__init__(replace(self.building, movables=(*self.building.movables, *things)))
        return self

    def ask(self, request, *arguments):
        return self._tell(getattr(self.guide, request)(self.t_ns, *arguments))

    def run(self, seconds, until=()):
        """The kinds of the cues that were given meanwhile."""
        given, walker = [], self.walker
        for _ in range(round(seconds * 20)):
            self.t_ns += TICK_NS
            here = np.array([walker.position.real, walker.position.imag])
            grid, eye_m = self.truths[walker.floor].grid, self.height_m + walker.climbed_m + self.passage.lifted_m + 1.4
            camera = rigid(np.eye(3), (*(here + CAMERA_AHEAD_M * towards(walker.heading_rad)), eye_m))
            motion = Motion(self.t_ns, camera, walker.heading_rad, walker.speed_m_s, self.drift_m2, 0)
            self.guide.locate(motion, Belief(np.eye(4), 0.05, 0.01, self.is_sure))
            if self.t_ns % (5 * TICK_NS) == 0:
                i, j = np.maximum(grid.index(here) - 70, 0)
                view = Grid(np.array([i, j]) * 0.05, 0.05, grid.cells[i : i + 140, j : j + 140].copy())
                self.guide.observe(view, motion)
            given += self._tell(self.guide.update(motion))
            self.listener.advance(self.t_ns)
            walker.advance(0.05)
            if until and not set(until).isdisjoint(given):
                break
        return given

    def said(self, kind):
        return [cue.text for cue in self.cues if cue.kind == kind]

    def _tell(self, cues):
        for cue in cues:
            self.cues.append(as_spoken(cue, self.settings.verbosity))
            self.listener.offer(self.cues[-1])
        return [cue.kind for cue in cues]
