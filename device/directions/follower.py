"""Directions in, and out either the one way that they mean or the reason why there is none."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from device.directions.corridors import Corridors, Start
from device.directions.fit import LEVEL_M
from device.directions.goals import Errand, errand_of
from device.directions.matching import MARGIN, WORST_FIT, Leg, matches
from device.directions.parser import parse
from device.directions.way import Point, Refusal, Step, Way
from device.directions.words import Names, tokens_of
from device.geometry import Array
from device.grid import Cell
from device.guide.terrain import Terrain
from device.site.model import Floor, Place, Site

LONGEST_TEXT, MOST_TURNS, MOST_CLUES = 1000, 12, 30
SAME_END_M = 2.0
FROM_DROP_M, STANDING_ROOM_M, SHIFT_M = 1.2, 0.4, 1.5


@dataclass(frozen=True, slots=True)
class _Match:
    cost: float
    start: Start
    legs: tuple[Leg, ...]
    places: tuple[Place, ...]  # that the goal may be

    @property
    def end(self) -> Point:
        return (self.places[0].x_m, self.places[0].y_m) if self.places else self.legs[-1].stop.point


class Follower:
    def __init__(self, site: Site, floor: Floor) -> None:
        places = [place for place in site.places if place.floor == floor.name]
        self._corridors = Corridors(floor, places, [at for at in site.landings if at.floor == floor.name])
        self._names, self._terrain = Names(site.places), Terrain(floor.grid)
        self._drops = floor.grid.centre(np.argwhere(floor.grid.cells == Cell.DROP))

    def follow(self, text: str, position: Array, heading_rad: float, others: Sequence[str] = ()) -> Way | Refusal:
        """`others` may have been said instead. They count only if `text` fits nothing, and if they agree."""
        found = self._follow(text, position, heading_rad)
        if isinstance(found, Way) or found.reason not in ("not_understood", "fits_nothing"):
            return found
        ways = [way for other in others if isinstance(way := self._follow(other, position, heading_rad), Way)]
        return ways[0] if ways and all(math.dist(way.end, ways[0].end) <= SAME_END_M for way in ways) else found

    def _follow(self, text: str, position: Array, heading_rad: float) -> Way | Refusal:
        directions = parse(tokens_of(text, self._names)) if len(text) <= LONGEST_TEXT else None
        if directions is None or len(directions.turns) > MOST_TURNS or sum(map(len, directions.clues)) > MOST_CLUES:
            return Refusal("not_understood")
        if (errand := errand_of(directions)) is None:
            return Refusal("not_understood")
        goal = errand.goal
        named = next(iter(goal.places)) if len(goal.places) == 1 else None
        starts = [
            at
            for at in self._corridors.starts(position, heading_rad)
            if not directions.leaves or directions.leaves.intersection(at.room)
        ]
        found = sorted(self._matches(errand, starts), key=lambda m: m.cost)
        if (goal.noun == "place" and not goal.places) or not found or found[0].cost > WORST_FIT:
            return Refusal("fits_nothing", named)
        best, *rivals = (match for match in found if match.cost < found[0].cost + MARGIN)
        if any(match.legs[-1].stop.is_unseen for match in (best, *rivals)):
            return Refusal("uncounted_doors")
        if len(best.places) > 1 or any(math.dist(match.end, best.end) > SAME_END_M for match in rivals):
            return Refusal("fits_several", named)
        end = best.end if best.places else self._standing_spot(best.end)
        if end is None:
            return Refusal("fits_nothing")
        steps = tuple(_steps(best, directions.turns_around))
        return Way(steps, end, tuple(leg.stop.point for leg in best.legs[:-1]), next(iter(best.places), None))

    def _matches(self, errand: Errand, starts: list[Start]) -> Iterator[_Match]:
        for start in starts:
            stretch = start.behind if errand.directions.turns_around else start.ahead
            for cost, legs in matches(errand, stretch, self._corridors):
                there = legs[-1].stop.places
                named = tuple(place for place in there if place in errand.goal.places)
                # A door that is not named leads to its room's place only if there is just one.
                yield _Match(cost, start, legs, named or (there if len(there) == 1 else ()))

    def _standing_spot(self, point: Point) -> Point | None:
        """The nearest with room to stand, well back from any drop."""
        shifts = np.arange(-SHIFT_M, SHIFT_M + 0.01, 0.1)
        spots = np.array(point) + np.stack(np.meshgrid(shifts, shifts), axis=-1).reshape(-1, 2)
        spots = spots[self._terrain.clearance_at(spots) > STANDING_ROOM_M]
        drops = self._drops[np.hypot(*(self._drops - point).T) < 2 * SHIFT_M + FROM_DROP_M]
        for x, y in sorted(spots.tolist(), key=lambda spot: math.dist(spot, point)):
            if (np.hypot(*(drops - (x, y)).T) > FROM_DROP_M).all():
                return x, y
        return None


def _steps(match: _Match, turns_around: bool) -> Iterator[Step]:
    if match.start.door_m is not None:
        yield Step("leave", match.start.door_m, "ahead", "door", match.start.room[0].name if match.start.room else "")
    elif turns_around:
        yield Step("turn", 0.0, "behind", "spot")
    for leg in match.legs:
        stop, told = leg.stop, {place for clue in leg.clues for place in clue.places}
        before = [sight for sight in leg.stretch.sights if sight.along_m < stop.along_m]
        for sight in (sight for sight in before if sight.along_m > LEVEL_M):
            if places := [place for place in sight.places if place in told]:
                yield Step("pass", sight.along_m, sight.side, "place", places[0].name)
            elif sight.kind in ("stairs", "lift") and stop.along_m - sight.along_m > SAME_END_M:
                yield Step("pass", sight.along_m, sight.side, sight.kind)
        step = Step("turn", stop.along_m, leg.side, "end" if stop.is_last else stop.kind)
        if leg is match.legs[-1]:
            is_room = bool(match.places) and stop.kind == "door"
            step = replace(step, action="arrive", at="place" if is_room else stop.kind)
            yield replace(step, name=match.places[0].name if match.places else "")
        elif stop.along_m == 0:
            yield replace(step, at="spot")
        else:
            yield replace(step, nth=0 if stop.is_last else 1 + sum(at.opens(leg.side) for at in before if at.exits))
