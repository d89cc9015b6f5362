"""A route as the wearer would hear it: the device's own guide leads a simulated walker over the plan."""

import cmath
import math
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from calibration.site_build.reach import Reach
from device.cues.cue import Cue
from device.cues.table import as_spoken
from device.fusion.belief import Belief
from device.geometry import rigid
from device.guide.floors import Flight
from device.guide.guide import Guide
from device.guide.route import towards
from device.guide.wearer import CAMERA_AHEAD_M
from device.odometry.motion import Motion
from device.settings import Settings
from device.site.description import Point
from device.site.model import CAMERA_HEIGHT_M, Place, Site
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS, TICK_NS
from workbench.report.transcript import vibration_name
from workbench.simulator.listener import Listener
from workbench.simulator.walker import Traits, Walker

LONGEST_NS, STUCK_NS, CROSSING_NS = 1800 * SECOND_NS, 40 * SECOND_NS, 8 * SECOND_NS
INSIDE_LIFT_M = 0.8
GIVING_UP = ("no_route", "only_stairs", "blocked", "hemmed_in")
STEADY = Traits(1.75, 0.9, 0.7, math.radians(70), math.radians(17), 1.0, 1.0, 0.0, heeds_notices=True)


@dataclass(slots=True)
class Preview:
    cues: list[Cue] = field(default_factory=list)  # without the steering taps
    paths: dict[str, list[Point]] = field(default_factory=lambda: defaultdict(list))  # by floor
    arrived: bool = False
    distance_m: float = 0.0


class _OnThePlan(Walker):
    """There is no building to bump into."""

    def __init__(self, position: complex, rng: np.random.Generator) -> None:
        super().__init__(STEADY, None, position, math.pi / 2, rng)  # type: ignore[arg-type]

    def _move(self, step: complex) -> None:
        self.position, self.distance_m = self.position + step, self.distance_m + abs(step)


def preview_route(site: Site, start: Place, goal: Place, avoid_stairs: bool) -> Preview:
    """The walker starts facing up the plan."""
    floor = next(floor for floor in site.floors if floor.name == start.floor)
    if (standing := Reach(floor).standing_place((start.x_m, start.y_m))) is None:
        raise InputError(f"{start.name!r} cannot be reached, so no route starts there; move it, or mark its door")
    return _Rehearsal(site, start.floor, complex(*standing), Settings(avoid_stairs=avoid_stairs)).walk_to(goal)


class _Rehearsal:
    def __init__(self, site: Site, floor: str, position: complex, settings: Settings) -> None:
        rng = np.random.default_rng(0)
        self._heights_m = {floor.name: floor.height_m for floor in site.floors}
        self._floor, self._settings, self._walker = floor, settings, _OnThePlan(position, rng)
        self._guide, self._listener = Guide(site, settings), Listener(self._walker, rng)
        self._now_ns, self._preview = 0, Preview()

    def walk_to(self, goal: Place) -> Preview:
        self._tell(self._guide.lead_to(0, goal))
        moved_ns = 0
        while self._guide.has_destination and self._now_ns < min(LONGEST_NS, moved_ns + STUCK_NS):
            kinds, here = self._tick(), self._walker.position
            path = self._preview.paths[self._floor]
            if not path or abs(here - complex(*path[-1])) > 0.2:
                moved_ns = self._now_ns
                path.append((here.real, here.imag))
            if kinds & {"at_lift", "at_stairs_up", "at_stairs_down"} and self._guide.flight:
                self._cross(self._guide.flight)
            if kinds.intersection(GIVING_UP):
                break
            self._preview.arrived = "arrived" in kinds
        self._preview.distance_m = self._walker.distance_m
        return self._preview

    def _cross(self, flight: Flight) -> None:
        """The guide gives no step here, so the walker is simply put down at the other end, facing out."""
        if flight.start.kind == "lift":
            door, wait = complex(*flight.start.towards_m), complex(*flight.start.wait_m)
            self._now_ns += CROSSING_NS
            self._walker.position = door + cmath.rect(INSIDE_LIFT_M, cmath.phase(door - wait))
            self._tick()
        self._now_ns += CROSSING_NS
        self._floor, self._walker.position = flight.end.floor, complex(*flight.end.wait_m)
        self._walker.heading_rad = cmath.phase(self._walker.position - complex(*flight.end.towards_m))

    def _tick(self) -> set[str]:
        self._now_ns += TICK_NS
        walker = self._walker
        camera = np.array([walker.position.real, walker.position.imag]) + CAMERA_AHEAD_M * towards(walker.heading_rad)
        pose, raised = (
            rigid(np.eye(3), (*camera, CAMERA_HEIGHT_M)),
            rigid(np.eye(3), (0, 0, self._heights_m[self._floor])),
        )
        motion = Motion(self._now_ns, pose, walker.heading_rad, walker.speed_m_s, 0, 0)
        self._guide.locate(motion, Belief(raised, 0.05, 0.01, True))
        self._tell(cues := self._guide.update(motion))
        self._listener.advance(self._now_ns)
        walker.advance(TICK_NS / SECOND_NS)
        return {cue.kind for cue in cues}

    def _tell(self, cues: list[Cue]) -> None:
        for cue in (as_spoken(cue, self._settings.verbosity) for cue in cues):
            self._listener.offer(cue)
            if cue.text or (cue.vibration and not vibration_name(cue).startswith("bear")):
                self._preview.cues.append(cue)
