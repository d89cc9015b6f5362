"""The hazard path: from each depth image, and what the site records, to a warning."""

from functools import partial

import numpy as np
from msgspec.structs import replace

from device.cues.cue import Cue
from device.geometry import Array, Transform, apply
from device.grid import Grid
from device.guide.guide import Guide
from device.guide.mapped_hazards import has_drop_in_sight, is_mapped_floor, rules_out_drops, with_mapped
from device.guide.passing import Passing
from device.guide.traces import Traces
from device.guide.warnings import Situation, Warnings, way_round
from device.hazards.detector import HazardDetector
from device.hazards.hazard import Hazard
from device.objects.known import hazard_name
from device.odometry.motion import Motion
from device.people.company import Company
from device.settings import Settings
from firmware_bridge.camera import DepthImage
from firmware_bridge.readings import SECOND_NS

STOPPING_RANGE_M = 4.0  # a shorter warning range delays notices, and never a stop
LONGEST_DESCENT_M = 0.5  # that is counted on, since the flight may end
LATE_FRAME_NS = 3 * SECOND_NS // 20
PASSABLE_STOPS = ("head_stop", "body_stop", "ground_stop")


class Lookout:
    def __init__(self, settings: Settings, guide: Guide) -> None:
        self._guide, self._range_m, self._warnings = guide, settings.warning_range_m, Warnings()
        self._way = replace(settings, warning_range_m=STOPPING_RANGE_M)
        self.detector = HazardDetector(self._way)
        self.company = Company()
        self._passing = Passing(guide, self.company)
        self._seen_ns = self._carries = 0
        self._is_on_stairs, self._floor = False, guide.whereabouts.floor

    def see(self, t_ns: int, depth: DepthImage, odom_from_camera: Transform, now: Motion, is_blind: bool) -> list[Cue]:
        self._seen_ns = now.t_ns
        here = self._guide.whereabouts
        if self._has_left_mapped_stairs() or here.carries != self._carries:  # what it remembers is of another place
            self.detector, self._carries = HazardDetector(self._way), here.carries
            here.traces = Traces()
            here.forget_sightings()
        wearer = here.on_plan(now)
        is_mapped = bool(wearer and here.floor and rules_out_drops(here.floor.grid, wearer))
        self.detector.update(t_ns, depth, odom_from_camera, is_mapped)
        cues = self._warn(now)
        if not is_blind and not self._guide.is_on_stairs:
            known_m = self.detector.floor_known_m(now.position, now.heading_rad)
            cues += self._warnings.watch_floor(now, known_m, partial(self._is_mapped_floor, now))
        self._guide.observe(self._plan(t_ns, depth, odom_from_camera), now)
        return cues

    def tick(self, now: Motion) -> list[Cue]:
        """The wearer walks on towards what was last seen, whether or not frames come."""
        cues = self._warn(now) if now.t_ns - self._seen_ns > LATE_FRAME_NS else []
        cues += self.company.warnings(now, may_stop=not self._guide.is_on_stairs)
        here, company = self._guide.whereabouts, self.company
        here.is_among_people, here.is_someone_passing = company.is_busy(now.t_ns), company.is_anyone_passing(now)
        here.people = [person.at(now.t_ns).position for person in company.around(now.t_ns)]
        return cues or self._passing.update(now)

    def hazards(self, motion: Motion, heading_rad: float) -> list[Hazard]:
        """Seen or mapped, in any direction of the `odom` frame."""
        seen, here = self.detector.hazards(motion.position, heading_rad), self._guide.whereabouts
        if (wearer := here.on_plan(motion)) is None or here.floor is None:
            return seen
        turned_rad = wearer.heading_rad + heading_rad - motion.heading_rad
        return with_mapped(seen, here.floor.grid, wearer.position, turned_rad, self._way)

    def _has_left_mapped_stairs(self) -> bool:
        """Over a flight the floor's level can slip by a step. The flight may be forgotten only if the site has it."""
        here, was_on_stairs, self._is_on_stairs = self._guide.whereabouts, self._is_on_stairs, self._guide.is_on_stairs
        if self._is_on_stairs:
            return False
        left, self._floor = self._floor, here.floor
        if not (was_on_stairs and here.floor and here.wearer and here.floor is not left):
            return False
        return here.is_on_the_floor and has_drop_in_sight(here.floor.grid, here.wearer.position)

    def _plan(self, t_ns: int, depth: DepthImage, odom_from_camera: Transform) -> Grid:
        """What routes are planned on. Warnings never go by it."""
        here, detector, floor_from_camera = self._guide.whereabouts, self.detector, odom_from_camera.copy()
        if detector.camera_above_floor_m is None:
            return detector.ground_plan()
        floor_from_camera[2, 3] = detector.camera_above_floor_m
        self.company.floor_m = odom_from_camera[2, 3] - detector.camera_above_floor_m
        here.traces.see(t_ns, detector.surroundings, depth, floor_from_camera)
        return here.traces.swept(odom_from_camera[:2, 3]) if here.is_among_people else detector.ground_plan()

    def _warn(self, motion: Motion) -> list[Cue]:
        guide = self._guide
        situation = Situation(
            self._range_m,
            guide.is_steering(motion.t_ns),
            guide.is_on_stairs,
            guide.whereabouts.expects,
            self._felt_for(),
            self._name_of,
        )
        hazards = self.hazards(motion, motion.heading_rad)
        if hazards and (slope := guide.slope) < 0:
            hazards = [hazard for hazard in hazards if not self._is_passed_under(hazard, slope)]
        cues = self._warnings.update(motion, hazards, situation)
        if guide.remaining_m is None and not guide.is_crossing and any(cue.kind in PASSABLE_STOPS for cue in cues):
            cues += way_round(motion, self.detector.ground_plan(), partial(self.hazards, motion))
        return cues

    def _name_of(self, hazard: Hazard, point: Array) -> str:
        here = self._guide.whereabouts
        if here.floor is None or here.site_from_odom is None or here.is_between_floors:
            return ""
        on_site = apply(here.site_from_odom, np.append(point, 0))
        return hazard_name(here.floor.objects, hazard.kind, on_site, hazard.top_m)

    def _felt_for(self) -> tuple[str, ...]:
        """From below, the last tread cannot be told from a low obstacle."""
        if not self._guide.is_crossing:
            return ()
        return ("body", "stairs_up", "ground") if self._guide.slope > 0 else ("body", "stairs_up")

    def _is_passed_under(self, hazard: Hazard, slope: float) -> bool:
        """On the way down, the ceiling below and the flight above are at the level of the head, but not when met."""
        sunk_m = min(-slope * hazard.distance_m, LONGEST_DESCENT_M)
        return hazard.kind == "stairs_up" or (hazard.kind == "head" and hazard.bottom_m + sunk_m > self._way.headroom_m)

    def _is_mapped_floor(self, motion: Motion) -> bool:
        here = self._guide.whereabouts
        if (wearer := here.on_plan(motion)) is None or here.floor is None:
            return False
        return self._guide.is_steering(motion.t_ns) or is_mapped_floor(here.floor.grid, wearer, STOPPING_RANGE_M)
