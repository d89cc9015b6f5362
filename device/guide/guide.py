"""The guide: takes a destination, and leads the wearer there whenever their position is sure."""

import math
from collections.abc import Sequence

import numpy as np

from device.cues.cue import Cue
from device.cues.phrasing import distance_words, place_words
from device.cues.table import make_cue
from device.fusion.belief import Belief
from device.geometry import Array, wrap_angle
from device.grid import Grid
from device.guide.crossing import LONGEST_LANDING_M, LOST_NS, Crossing
from device.guide.finding import Finding
from device.guide.floors import Flight, way_between
from device.guide.journey import Journey
from device.guide.patience import Patience
from device.guide.pilot import Pilot
from device.guide.route import bearing
from device.guide.trail import Trail, WayBack
from device.guide.wearer import Habits, Wearer, wearer_in
from device.guide.whereabouts import Whereabouts
from device.odometry.motion import Motion
from device.settings import Settings
from device.site.model import Place, Site, name_key

BESIDE_M = 0.55  # a place that is further than this from where the route ends is pointed out


class Guide:
    def __init__(self, site: Site | None, settings: Settings) -> None:
        self._site, self._habits, self._trail = site, Habits(), Trail()
        self._pilot = Pilot(self._habits, settings)
        self.whereabouts = Whereabouts(site)
        self.destination: Place | None = None
        self.is_paused = False
        self.flight: Flight | None = None  # the stairs or lift that the wearer is being led to, or is on
        self._via: list[Array] = []
        self._facing: Array | None = None
        self._stage: Journey | Finding | None = None
        self._crossing: Crossing | None = None  # it outlasts a change of destination half way
        self._remind_ns = 0
        self._way_back: WayBack | None = None
        self._live: Grid | None = None

    @property
    def has_destination(self) -> bool:
        return self.destination is not None

    @property
    def is_on_stairs(self) -> bool:
        """By intent."""
        return self._crossing is not None and self._crossing.is_on_stairs

    @property
    def is_crossing(self) -> bool:
        """Going by cane and rail, through stairs or a lift."""
        return self._crossing is not None and self._crossing.is_under_way and not self.is_paused

    @property
    def slope(self) -> float:
        return self._trail.slope

    @property
    def is_retracing(self) -> bool:
        return self._way_back is not None

    @property
    def remaining_m(self) -> float | None:
        """To the destination, or to `flight` where there is one."""
        return self._stage.remaining_m if isinstance(self._stage, Journey) else None

    def is_steering(self, now_ns: int) -> bool:
        """Whether the guide is itself keeping the wearer clear of obstacles."""
        return isinstance(self._stage, Journey) and self._stage.route is not None and self._pilot.is_in_control(now_ns)

    def adopt(self, settings: Settings) -> None:
        if settings.avoid_stairs != self._pilot.settings.avoid_stairs and self.flight:
            self._stage = None
        self._pilot.settings = settings

    def go_to(self, now_ns: int, name: str) -> list[Cue]:
        if self._site is None or not self._site.floors:
            return [make_cue("no_site", now_ns)]
        place = next((place for place in self._site.places if place.key == name_key(name)), None)
        return self.lead_to(now_ns, place) if place else [make_cue("no_such_place", now_ns, place=name)]

    def lead_to(self, now_ns: int, place: Place, via: Sequence[Array] = (), facing: Array | None = None) -> list[Cue]:
        """`via` are points on the wearer's floor, which the route makes for in turn. They end turned to `facing`."""
        return self._set_out(make_cue("destination", now_ns, place=place.name), place, via, facing)

    def go_back(self, now_ns: int) -> list[Cue]:
        """To where the wearer last set out: by the site if it knew the spot, and else along their own trail."""
        if origin := self._trail.origin:
            return self.lead_to(now_ns, origin)
        if (way := self._trail.way_back()) is None:
            return [make_cue("no_way_back", now_ns)]
        distance = distance_words(way.length_m, self._pilot.settings)
        cues = self._set_out(make_cue("going_back", now_ns, distance=distance), way.end, ())
        self._way_back = way
        return cues

    def cancel(self, now_ns: int) -> list[Cue]:
        return self._end(make_cue("cancelled", now_ns))

    def pause(self, now_ns: int) -> list[Cue]:
        self.is_paused = self.has_destination
        return self._break_off(now_ns) + self._pilot.say(make_cue("paused" if self.is_paused else "not_going", now_ns))

    def resume(self, now_ns: int) -> list[Cue]:
        if self.destination is None:
            return [make_cue("not_going", now_ns)]
        self.is_paused = False
        return self._break_off(now_ns) + self._pilot.say(make_cue("destination", now_ns, place=self.destination.name))

    def cost_m(self, place: Place) -> float:
        """The walk to a place, with stairs and lifts at their penalty. It is infinite where no way is known."""
        return way_between(self.whereabouts, place, self._pilot.settings.avoid_stairs)[0]

    def overhear(self, cue: Cue) -> None:
        """Another stage has stopped the wearer, or taken their ear or the motors for a moment."""
        self._pilot.overhear(cue)

    def swerve(self, wearer: Wearer, angle_rad: float) -> list[Cue]:
        return self._pilot.swerve(wearer, angle_rad)

    def observe(self, live: Grid, motion: Motion) -> None:
        self._live = live
        if self._way_back:
            self._way_back.terrain.observe(live, np.eye(4), wearer_in(motion).position)
        elif self.destination:
            self.whereabouts.observe(live, motion)

    def locate(self, motion: Motion, belief: Belief | None) -> None:
        self.whereabouts.update(motion, belief)
        self._habits.watch(wearer_in(motion))
        self._trail.extend(motion, self.whereabouts)

    def update(self, motion: Motion, may_lead: bool = True) -> list[Cue]:
        in_odom = wearer_in(motion)
        place = None if self.is_paused else self.destination
        if crossing := self._crossing:
            cues = crossing.update(motion, self.whereabouts, self._trail.level_m)
            self._crossing = None if crossing.is_over else crossing
            return cues if place else []
        if place is None:
            return []
        if not may_lead:
            cues = self._pilot.settle(in_odom)
        elif motion.riding or self._is_on_steps():
            cues = self._hold_on_steps(motion.t_ns)
        elif self._way_back:
            cues = self._retrace(motion, self._way_back)
        elif self.whereabouts.wearer:
            cues = self._lead(motion, self.whereabouts.wearer, place)
        else:
            cues = self._find(in_odom)
        if any(cue.kind in ("turn", "turn_now") for cue in cues):
            self._habits.asked_to_turn(in_odom)
        return cues

    def _lead(self, motion: Motion, wearer: Wearer, place: Place) -> list[Cue]:
        stage, here = self._stage, self.whereabouts
        if isinstance(stage, Finding) and stage.has_set_moving:
            self._stage = None
            return self._pilot.stop(wearer.t_ns)
        if not isinstance(stage, Journey) or stage.terrain is not here.terrain:
            return self._begin(wearer, place)
        cues = stage.update(wearer)
        if not stage.arrived:
            return cues
        if self.flight:
            self._stage, self._crossing = None, Crossing(self.flight, self._pilot, motion)
            return self._crossing.begin(wearer)
        cues = self._end(make_cue("arrived", wearer.t_ns, place=place.name))
        if math.dist(wearer.position, goal := np.array([place.x_m, place.y_m])) > BESIDE_M:
            angle_rad = wrap_angle(bearing(wearer.position, goal) - wearer.heading_rad)
            cues.append(make_cue("beside", wearer.t_ns, lies=place_words(angle_rad, self._pilot.settings)))
        return cues + [make_cue("about", wearer.t_ns, words=place.description)] * bool(place.description)

    def _begin(self, wearer: Wearer, place: Place) -> list[Cue]:
        """The part of the way that lies on this floor."""
        here, avoids_stairs = self.whereabouts, self._pilot.settings.avoid_stairs
        assert here.floor
        assert here.terrain
        cues, self.flight = self._pilot.stop_if_moving(wearer.t_ns), None
        patience = Patience(here, self._pilot)
        if place.floor == here.floor.name:
            self._stage = Journey(place, here.terrain, self._pilot, self._via, self._facing, patience)
            return cues
        if (flight := way_between(here, place, avoids_stairs)[1]) is None:
            by_stairs = avoids_stairs and way_between(here, place, False)[1]
            return cues + self._end(make_cue("only_stairs" if by_stairs else "no_route", wearer.t_ns, place=place.name))
        start, self.flight = flight.start, flight
        landing = Place(start.name, start.floor, *start.wait_m)
        self._stage = Journey(landing, here.terrain, self._pilot, [], np.array(start.towards_m), patience)
        return cues + self._pilot.say(make_cue("by_way_of", wearer.t_ns, landing=start.name, floor=flight.end.floor))

    def _is_on_steps(self) -> bool:
        here, trail = self.whereabouts, self._trail
        if here.was_on_steps:
            return here.wearer is not None or trail.level_m < LONGEST_LANDING_M
        return trail.is_climbing and not here.is_on_the_floor

    def _hold_on_steps(self, now_ns: int) -> list[Cue]:
        """Nobody is asked to turn or to step on a flight of stairs, or in a moving lift."""
        cues = self._break_off(now_ns)
        if now_ns < self._remind_ns:
            return cues
        self._remind_ns = now_ns + LOST_NS
        return cues + self._pilot.say(make_cue("between_floors", now_ns))

    def _retrace(self, motion: Motion, way: WayBack) -> list[Cue]:
        if not way.holds(motion):
            return self._end(make_cue("way_back_lost", motion.t_ns))
        if not isinstance(self._stage, Journey):
            self._stage = Journey(way.end, way.terrain, self._pilot, [])
        cues = self._stage.update(wearer_in(motion))
        return self._end(make_cue("back", motion.t_ns)) if self._stage.arrived else cues

    def _find(self, in_odom: Wearer) -> list[Cue]:
        if isinstance(self._stage, Finding):
            return self._stage.update(in_odom, self._live)
        was_led, self._stage = self._stage is not None, Finding(self._pilot, in_odom.t_ns)
        self.whereabouts.forget_sightings()  # they may have been put in the wrong place
        return self._pilot.say(make_cue("position_lost", in_odom.t_ns)) if was_led else []

    def _set_out(self, said: Cue, place: Place, via: Sequence[Array], facing: Array | None = None) -> list[Cue]:
        cues = self._end(said)
        self.destination, self._via, self._facing = place, list(via), facing
        self.whereabouts.forget_sightings()
        self._trail.restart()
        return cues

    def _end(self, said: Cue) -> list[Cue]:
        self.destination = self.flight = self._way_back = None
        self.is_paused = False
        if self._crossing:
            self._crossing.is_abandoned = True
        return self._break_off(said.t_ns) + self._pilot.say(said)

    def _break_off(self, now_ns: int) -> list[Cue]:
        """Nobody is left walking on an instruction that no longer holds."""
        is_looking_round, self._stage = isinstance(self._stage, Finding) and self._stage.is_turning, None
        return self._pilot.stop(now_ns) if is_looking_round else self._pilot.stop_if_moving(now_ns)
