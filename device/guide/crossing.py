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
from firmware_bridge.readings import SECOND_NS

WALKED_OFF_M = 4.5
INSIDE_M = 0.4
LOST_NS = 30 * SECOND_NS


class Crossing:
    def __init__(self, flight: Flight, pilot: Pilot, now_ns: int) -> None:
        self._flight, self._pilot = flight, pilot
        self._way_in = Route(np.array([flight.start.wait_m, flight.start.towards_m]))
        self._floor, self._is_inside = flight.start.floor, False
        self._known_ns = now_ns
        self.is_over = self.is_abandoned = self._is_lost = False

    @property
    def is_on_stairs(self) -> bool:
        return self._flight.start.kind == "stairs" and not self._is_lost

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

    def update(self, now_ns: int, here: Whereabouts) -> list[Cue]:
        start, end, wearer = self._flight.start, self._flight.end, here.wearer
        if wearer is None or here.floor is None:
            if now_ns - self._known_ns < LOST_NS:
                return []
            self._known_ns, self._is_lost = now_ns, True
            return [make_cue("between_floors", now_ns)]
        self._known_ns, self._is_lost = now_ns, False
        is_near = math.dist(wearer.position, start.towards_m) < WALKED_OFF_M
        is_past_the_door = self._way_in.leg_left_m(wearer.position) < -INSIDE_M
        if start.kind == "lift" and is_near and is_past_the_door and not self._is_inside:
            self._is_inside = True
            return [make_cue("in_lift", now_ns, floor=end.floor)]
        if not here.is_on_the_floor:
            return []
        self.is_over = here.floor.name == end.floor or self.is_abandoned or not is_near
        if here.floor.name == self._floor:
            return []
        self._floor = here.floor.name
        return self._pilot.say(make_cue("on_floor", now_ns, floor=self._floor))
