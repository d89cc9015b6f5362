"""The guide: takes a destination, and leads the wearer there whenever their position is sure."""

import math

import numpy as np

from device.cues.cue import Cue
from device.cues.table import make_cue, speaking_ns, stops_the_wearer
from device.fusion.belief import Belief
from device.geometry import Array, Transform, apply, yaw_of
from device.grid import Grid
from device.guide.finding import Finding
from device.guide.journey import Journey
from device.guide.pilot import Phase, Pilot
from device.guide.route import towards
from device.guide.terrain import Terrain
from device.guide.wearer import Habits, Wearer
from device.odometry.motion import Motion
from device.site.model import Floor, Site, name_key

CAMERA_AHEAD_M = 0.1  # of the spine, on either mount
CAMERA_HEIGHT_M = 1.4


class Guide:
    def __init__(self, site: Site | None) -> None:
        self._site = site
        self._habits = Habits()
        self._pilot = Pilot(self._habits)
        self._journey: Journey | None = None
        self._finding: Finding | None = None
        self._live: Grid | None = None
        self._floor: Floor | None = None
        self.terrain: Terrain | None = None
        self._site_from_odom: Transform | None = None  # only while the position is sure

    @property
    def is_steering(self) -> bool:
        """Whether the guide is itself keeping the wearer clear of obstacles."""
        return self._journey is not None and self._journey.route is not None and self._finding is None

    @property
    def has_destination(self) -> bool:
        return self._journey is not None

    def go_to(self, now_ns: int, name: str) -> list[Cue]:
        if self._site is None or not self._site.floors:
            return [make_cue("no_site", now_ns)]
        place = next((place for place in self._site.places if name_key(place.name) == name_key(name)), None)
        if place is None:
            return [make_cue("no_such_place", now_ns, place=name)]
        cues = self._pilot.stop(now_ns) if self._journey and self._pilot.phase is Phase.WALKING else []
        cues.append(make_cue("destination", now_ns, place=place.name))
        self._pilot = Pilot(self._habits)
        self._pilot.hold(now_ns + sum(map(speaking_ns, cues)))
        self._journey, self._finding, self._floor = Journey(place, self._pilot, self._habits), None, None
        return cues

    def cancel(self, now_ns: int) -> list[Cue]:
        self._journey = self._finding = None
        return [make_cue("cancelled", now_ns)]

    def overhear(self, cue: Cue) -> None:
        """Another stage has stopped the wearer, or taken the motors for a moment."""
        if stops_the_wearer(cue):
            self._pilot.halted(cue)
        self._pilot.yield_motors(cue)

    def observe(self, live: Grid, motion: Motion) -> None:
        self._live = live
        if self._journey and self.terrain and self._site_from_odom is not None:
            self.terrain.observe(live, self._site_from_odom, _wearer(motion, self._site_from_odom).position)

    def locate(self, motion: Motion, belief: Belief | None) -> None:
        self._site_from_odom = belief.site_from_odom if belief and belief.sure else None
        if self._site_from_odom is None or self._site is None or not self._site.floors:
            return
        height_m = apply(self._site_from_odom, motion.position)[2] - CAMERA_HEIGHT_M
        floor = min(self._site.floors, key=lambda floor: abs(floor.height_m - height_m))
        if floor is not self._floor:
            self._floor, self.terrain = floor, Terrain(floor.grid)

    def on_plan(self, motion: Motion) -> Wearer | None:
        return None if self._site_from_odom is None or self.terrain is None else _wearer(motion, self._site_from_odom)

    def expects(self, point_in_odom: Array) -> bool:
        """Whether the site has something solid here."""
        if self._site_from_odom is None or self.terrain is None:
            return False
        return self.terrain.is_mapped(apply(self._site_from_odom, np.array([*point_in_odom[:2], 0.0])))

    def update(self, motion: Motion) -> list[Cue]:
        in_odom, on_plan = _wearer(motion, np.eye(4)), self.on_plan(motion)
        self._habits.watch(in_odom)
        if (journey := self._journey) is None:
            return []
        if on_plan is None or self.terrain is None or self._floor is None:
            return self._find(in_odom, journey)
        if self._finding:
            turning, self._finding = self._finding.is_turning, None
            if turning:
                return self._pilot.stop(motion.t_ns)
        if journey.place.floor != self._floor.name:
            self._journey = None
            return [make_cue("no_route", motion.t_ns, place=journey.place.name)]
        cues = journey.update(on_plan, self.terrain)
        if any(cue.kind == "turn" for cue in cues):
            self._habits.asked_to_turn(in_odom)
        if journey.arrived:
            self._journey = None
        return cues

    def _find(self, in_odom: Wearer, journey: Journey) -> list[Cue]:
        if self._finding is None:
            self._finding = Finding(self._pilot, in_odom.t_ns)
            if journey.route is not None:
                journey.route, self._floor = None, None  # what was seen may have been put in the wrong place
                cue = make_cue("position_lost", in_odom.t_ns)
                self._pilot.halted(cue)
                return [cue]
        return self._finding.update(in_odom, self._live)


def _wearer(motion: Motion, plan_from_odom: Transform) -> Wearer:
    heading_rad = math.remainder(motion.heading_rad + yaw_of(plan_from_odom), math.tau)
    position = apply(plan_from_odom, motion.position)[:2] - CAMERA_AHEAD_M * towards(heading_rad)
    return Wearer(motion.t_ns, position, heading_rad, motion.speed_m_s, motion.heading_sigma_rad)
