"""What is said along a route besides its instructions: turns and doors to come, and how far is left."""

import math

from device.cues.cue import Cue
from device.cues.phrasing import distance_words, side_of, turn_words
from device.cues.table import make_cue
from device.grid import Grid
from device.guide.doorways import doorway_along
from device.guide.pilot import Phase, Pilot
from device.guide.route import TURN_RAD, Corner, Route, bearing
from device.guide.wearer import Wearer

ANNOUNCE_M, TOO_LATE_M = 6.0, 3.5
JOINED_M = 4.0
DOOR_AFTER_TURN_M = 2.2
REASSURE_M = {"brief": math.inf, "normal": 15.0, "full": 10.0}


class Narration:
    def __init__(self, plan: Grid, pilot: Pilot) -> None:
        self._plan, self._pilot = plan, pilot
        self._spoke_at_m = -math.inf

    def update(self, wearer: Wearer, route: Route, is_the_last: bool) -> list[Cue]:
        corners, turn, pilot = route.corners(wearer.position), route.next_turn(wearer.position), self._pilot
        left_m = corners[-1].distance_m
        if pilot.phase is not Phase.WALKING or left_m > self._spoke_at_m + 2:
            self._spoke_at_m = left_m
        quiet_m = self._spoke_at_m - left_m
        is_news = pilot.announced is None or math.dist(turn.position, pilot.announced.position) > 3
        if turn.bend_rad and TOO_LATE_M < turn.distance_m <= ANNOUNCE_M and quiet_m > 1.0 and is_news:
            pilot.announced, self._spoke_at_m = turn, left_m
            return [self._announce(wearer.t_ns, turn, [one for one in corners if one.distance_m > turn.distance_m])]
        if is_the_last and quiet_m > REASSURE_M[pilot.settings.verbosity] and turn.distance_m > ANNOUNCE_M + 3:
            self._spoke_at_m = left_m
            return [make_cue("remaining", wearer.t_ns, distance=distance_words(left_m, pilot.settings))]
        return []

    def _announce(self, now_ns: int, turn: Corner, later: list[Corner]) -> Cue:
        settings, onward_rad = self._pilot.settings, bearing(turn.position, later[0].position)
        words = {
            "distance": distance_words(turn.distance_m, settings),
            "direction": turn_words(turn.bend_rad, settings),
        }
        if doorway_along(self._plan, turn.position, onward_rad, DOOR_AFTER_TURN_M) is not None:
            return make_cue("door_ahead", now_ns, side=side_of(turn.bend_rad), **words)
        second = next((one for one in later if abs(one.bend_rad) > TURN_RAD), None)
        if second and second.distance_m - turn.distance_m < JOINED_M:
            return make_cue("turns_ahead", now_ns, side=side_of(turn.bend_rad), then=side_of(second.bend_rad), **words)
        return make_cue("turn_ahead", now_ns, **words)
