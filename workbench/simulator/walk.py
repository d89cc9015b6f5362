"""One guided walk: a walker, their sensors and the engine, in a closed loop."""

import cmath
import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from device.cues.cue import Cue
from device.geometry import about_z, invert, rigid
from device.runner import InlineRunner
from device.settings import Mount, Settings
from device.site.model import Site
from firmware_bridge.readings import SECOND_NS, TICK_NS, GoTo, Reading, Tick
from workbench.simulator.body import Body
from workbench.simulator.building import Building
from workbench.simulator.camera import Camera
from workbench.simulator.changes import NEEDED_CLEARANCE_M, some_days_later
from workbench.simulator.core import STOREY_M
from workbench.simulator.ground_truth import GroundTruth
from workbench.simulator.listener import Listener
from workbench.simulator.outcome import Moment, Outcome
from workbench.simulator.passage import Passage
from workbench.simulator.people.crowd import Crowd
from workbench.simulator.people.witness import Witness
from workbench.simulator.renderer import Renderer
from workbench.simulator.rig import Rig
from workbench.simulator.scoring import is_false_alert
from workbench.simulator.shortest import shortest_walk_m
from workbench.simulator.textures import Picture
from workbench.simulator.walker import Traits, Walker

ASKS_AT_NS = SECOND_NS
SHORTEST_WALK_M = 12.0
FAULT_LASTS_NS = 15 * SECOND_NS


@dataclass(frozen=True, slots=True)
class Conditions:
    mount: Mount = "chest"
    hazard_alerts: bool = True
    fault: str = ""
    people: int = 0  # on each floor
    start: tuple[complex, float] | None = None  # a position and a heading, in place of those that are drawn


class Walk:
    """The building's seed and the walk's number decide everything: the day's changes, the walker, start and goal."""

    def __init__(
        self, surveyed: Building, photographs: list[Picture], site: Site, number: int, conditions: Conditions
    ) -> None:
        self._rng, walker_rng, sensor_rng = np.random.default_rng([surveyed.seed, 2, number]).spawn(3)
        self.building = building = some_days_later(surveyed, self._rng)
        self._truths, self._fault, self._site = [*map(GroundTruth, building.storeys)], conditions.fault, site
        floor, goal_floor = self._rng.integers(len(self._truths), size=2).tolist()
        self.truth, rooms = self._truths[floor], building.storeys[goal_floor].open_rooms
        self._room = rooms[self._rng.integers(len(rooms))]
        start, heading_rad = self._somewhere_far_from(complex(*self._room.spot)), self._rng.uniform(0, math.tau)
        start, heading_rad = conditions.start or (start, heading_rad)
        traits = Traits.drawn(self._rng)
        self.walker = Walker(traits, self.truth, start, heading_rad, walker_rng)
        self.walker.floor, self.walker.climbed_m = floor, floor * STOREY_M
        self._passage = Passage(self.walker, building.core, self._truths, TICK_NS / SECOND_NS)
        self._listener = Listener(self.walker, walker_rng, self._passage)
        self._body = Body(sensor_rng, conditions.mount, (start.real, start.imag, floor * STOREY_M), heading_rad)
        self._renderer = Renderer(building, photographs)
        self.rig = Rig(self._body, Camera(self._renderer, sensor_rng), sensor_rng)
        self.crowd = Crowd(building, self._truths, self.walker, conditions.people, self._rng.spawn(1)[0])
        self._renderer.people, self._witness = self.crowd.solids, Witness(self.crowd)
        self.settings = Settings(mount=conditions.mount, hazard_alerts=conditions.hazard_alerts)
        self.runner = InlineRunner(site, self.settings)
        ends = (floor, (start.real, start.imag)), (goal_floor, self._room.spot)
        shortest_m = shortest_walk_m(self._truths, building.core, *ends)
        self.outcome = Outcome(number, self._room.name, complex(*self._room.spot), goal_floor, traits, shortest_m)
        # Time enough to walk the route four times over, for detours, line-ups and looking around.
        self._limit_ns = round((120 + 30 * abs(goal_floor - floor) + 4 * shortest_m / traits.pace_m_s) * SECOND_NS)

    def run(self, record: Callable[[Reading | Cue | Moment], None]) -> Outcome:
        outcome, walker = self.outcome, self.walker
        for now_ns in range(TICK_NS, self._limit_ns, TICK_NS):
            self._break_things(now_ns)
            walker.advance(TICK_NS / SECOND_NS)
            self.crowd.advance(TICK_NS / SECOND_NS)
            self._follow(now_ns)
            asks = [GoTo(now_ns, self._room.name)] if now_ns == ASKS_AT_NS else []
            for reading in (*self.rig.readings(now_ns), *asks, Tick(now_ns)):
                record(reading)
                began = time.process_time()
                cues = self.runner.feed(reading)
                outcome.engine_cpu_s += time.process_time() - began
                for cue in cues:
                    record(cue)
                    self._listener.offer(cue)
                    outcome.cues.append(cue)
                    if is_false_alert(cue, walker, self.truth) and not self.crowd.explains(cue):
                        outcome.false_alerts.append(cue)
            self._listener.advance(now_ns)
            if now_ns % (4 * TICK_NS) == 0:
                outcome.moments.append(self._moment(now_ns))
                record(outcome.moments[-1])
                self._witness.watch(now_ns, self.rig.world_from_camera(now_ns), self.runner.engine)
            if walker.has_fallen or (self._listener.believes_arrived and walker.speed_m_s == 0):
                break
        outcome.end, outcome.distance_m, outcome.bumps = walker.position, walker.distance_m, walker.bumps
        outcome.fell, outcome.told_arrived = walker.has_fallen, self._listener.believes_arrived
        outcome.walked_into, outcome.bumped_by = self.crowd.walked_into, self.crowd.bumped_by
        outcome.spells = self._witness.spells
        return outcome

    def _moment(self, now_ns: int) -> Moment:
        site_from_camera = invert(self._site.source_from_site) @ self.rig.world_from_camera(now_ns)
        floor, here, engine = self.walker.floor, self.walker.position, self.runner.engine
        storey = self.building.storeys[floor]
        rooms = (room.name for room in storey.open_rooms if room.rect.contains(here.real, here.imag))
        return Moment(now_ns, site_from_camera, engine.estimate, floor, next(rooms, ""), engine.room)

    def _follow(self, now_ns: int) -> None:
        walker = self.walker
        self.truth, self._renderer.lift_open_share = self._truths[walker.floor], self._passage.lift_open_share
        unmoved = invert(self.rig.world_from_start) @ (walker.position.real, walker.position.imag, walker.climbed_m, 1)
        carried_rad = cmath.phase(complex(*self.rig.world_from_start[:2, 0]))
        self._body.follow(now_ns, unmoved[:3], walker.heading_rad - carried_rad, self._passage.lifted_m)

    def _break_things(self, now_ns: int) -> None:
        outcome, walker = self.outcome, self.walker
        is_due = walker.distance_m > outcome.shortest_m / 2 and not (self._fault == "moved" and walker.moves)
        if outcome.fault_ns is None and self._fault and is_due:
            outcome.fault_ns, self.rig.fault = now_ns, self._fault
            if self._fault == "moved":
                before, turn_rad = walker.position, self._rng.uniform(0, math.tau)
                walker.position = self._somewhere_far_from(before)
                walker.heading_rad += turn_rad
                walker.stop()  # nobody walks while being carried
                walker.speed_m_s = 0.0
                shift = walker.position - before * cmath.rect(1, turn_rad)
                self.rig.world_from_start = rigid(about_z(turn_rad), (shift.real, shift.imag, 0))
        elif outcome.fault_ns is not None and now_ns - outcome.fault_ns > FAULT_LASTS_NS:
            self.rig.fault = ""

    def _somewhere_far_from(self, point: complex) -> complex:
        truth = self.truth
        is_reachable = truth.reachable(self._room.spot, NEEDED_CLEARANCE_M)  # every floor has a room at this spot
        spots = truth.grid.centre(np.argwhere(is_reachable & (truth.clearance_m > 0.6)))
        while True:
            spot = spots[self._rng.integers(len(spots))]
            if abs(complex(*spot) - point) > SHORTEST_WALK_M and np.abs(truth.drops.offsets(spot)).min() > 1.5:
                return complex(*spot)
