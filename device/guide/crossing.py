"""Talking the wearer through stairs or a lift. They go by their cane and the rail: the guide gives no step here."""

import math

import numpy as np

from device.cues.cue import Cue
from device.cues.phrasing import distance_words
from device.cues.table import make_cue
from device.guide.floors import Flight
from device.guide.pilot import Pilot
from device.guide.route import Route
from device.guide.wearer import Wearer
from device.guide.whereabouts import Whereabouts
from device.odometry.motion import Motion
from firmware_bridge.readings import SECOND_NS

WALKED_OFF_M = 4.5
OUT_OF_THE_CAR_M, OFF_THE_STAIRS_M, HEIGHT_ERROR_M = 1.8, 0.85, 0.5
INSIDE_M = 0.4
LONGEST_LANDING_M = 3.5
LOST_NS = 30 * SECOND_NS


class Crossing:
    def __init__(self, flight: Flight, pilot: Pilot, motion: Motion) -> None:
        self._flight, self._pilot, self._began = flight, pilot, motion
        self._in_the_car: Motion | None = None
        self._way_in = Route(np.array([flight.start.wait_m, flight.start.towards_m]))
        self._floor, self._is_inside = flight.start.floor, False
        self._known_ns = motion.t_ns
        self.is_over = self.is_abandoned = self._is_lost = False

    @property
    def is_on_stairs(self) -> bool:
        return self._flight.start.kind == "stairs" and not self._is_lost

    @property
    def is_under_way(self) -> bool:
        return not (self._is_lost or self.is_abandoned)

    def begin(self, wearer: Wearer) -> list[Cue]:
        """The wearer stands at the landing and faces it."""
        flight, start = self._flight, self._flight.start
        distance = distance_words(math.dist(wearer.position, start.towards_m), self._pilot.settings)
        if start.kind == "lift":
            cues = [make_cue("at_lift", wearer.t_ns, distance=distance, floor=flight.end.floor)]
        else:
            cues = [make_cue("at_stairs_down" if flight.is_down else "at_stairs_up", wearer.t_ns, distance=distance)]
            cues += [make_cue("step_count", wearer.t_ns, count=flight.steps, floor=flight.end.floor)] * (
                flight.steps > 0
            )
        return cues + [make_cue("about", wearer.t_ns, words=start.description)] * bool(start.description)

    def update(self, motion: Motion, here: Whereabouts, level_m: float) -> list[Cue]:
        """`level_m` is how far they have walked since the last step up or down."""
        now_ns, start, end, wearer = motion.t_ns, self._flight.start, self._flight.end, here.wearer
        if motion.riding and start.kind == "lift":
            self._in_the_car = motion
        if wearer is None or here.floor is None:
            self.is_over = self._has_left(motion, level_m)
            here.was_on_steps &= not self.is_over
            if self.is_over or now_ns - self._known_ns < LOST_NS:
                return []
            self._known_ns, self._is_lost = now_ns, True
            return [make_cue("between_floors", now_ns)]
        self._known_ns, self._is_lost = now_ns, False
        is_near = math.dist(wearer.position, start.towards_m) < WALKED_OFF_M
        is_past_the_door = self._way_in.leg_left_m(wearer.position) < -INSIDE_M
        if start.kind == "lift" and is_near and is_past_the_door and not self._is_inside:
            self._is_inside = True
            return [make_cue("in_lift", now_ns, floor=end.floor)]
        if not here.is_on_the_floor or motion.riding:
            return []
        self.is_over = here.floor.name == end.floor or self.is_abandoned or not is_near
        if here.floor.name == self._floor:
            return []
        self._floor = here.floor.name
        return self._pilot.say(make_cue("on_floor", now_ns, floor=self._floor))

    def _has_left(self, motion: Motion, level_m: float) -> bool:
        """By odometry alone, since a landing may have nothing to know it by."""
        if self._in_the_car:
            return math.dist(motion.position[:2], self._in_the_car.position[:2]) > OUT_OF_THE_CAR_M
        if level_m > LONGEST_LANDING_M and math.dist(motion.position[:2], self._began.position[:2]) > WALKED_OFF_M:
            return True
        risen_m = motion.position[2] - self._began.position[2]
        return abs(risen_m - self._flight.rise_m) < HEIGHT_ERROR_M and level_m > OFF_THE_STAIRS_M
