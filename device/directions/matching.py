"""Every way through the corridors that the directions could mean, each with its cost."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from device.directions.clues import NAMED, Clue, Turn
from device.directions.corridors import Corridors
from device.directions.fit import LOOSE, NO_FIT, SKIPPED, leg_cost, naming_cost
from device.directions.goals import Errand
from device.directions.sights import Sight, Stretch
from device.directions.way import Point, Side

WORST_FIT = 3.6
MARGIN = 1.0  # by which the best way must fit better than any that ends elsewhere
UNTOLD_BEND = 1.5  # following the corridor round where it leaves no choice
SHORTEST_SHARE = 0.75  # of a distance that is told, where the corridor ends before it
MOST_STATES = 300


@dataclass(frozen=True, slots=True)
class Leg:
    stretch: Stretch
    stop: Sight
    side: Side  # of the turn, or of the goal
    clues: tuple[Clue, ...]


@dataclass(frozen=True, slots=True)
class _State:
    stretch: Stretch = field(compare=False)
    corners: tuple[Point, ...]
    turn: int  # the next to be taken
    clues: tuple[Clue, ...]
    legs: tuple[Leg, ...] = field(compare=False, default=())


def matches(errand: Errand, start: Stretch, corridors: Corridors) -> list[tuple[float, tuple[Leg, ...]]]:
    """Empty if there are too many to try, since one that was left out could be the rival."""
    order, seen, found = count(), set[_State](), list[tuple[float, tuple[Leg, ...]]]()
    queue = [(0.0, next(order), _State(start, start.corners, 0, errand.directions.clues[0]))]
    while queue:
        cost, _, state = heapq.heappop(queue)
        if state in seen:
            continue
        if len(seen) == MOST_STATES:
            return []
        seen.add(state)
        found += [(cost + extra, (*state.legs, leg)) for extra, leg in _endings(errand, state)]
        for extra, after in _moves(errand, state, corridors):
            if cost + extra <= WORST_FIT + MARGIN:
                heapq.heappush(queue, (cost + extra, next(order), after))
    return found


def _endings(errand: Errand, state: _State) -> Iterator[tuple[float, Leg]]:
    turns, goal, clues = errand.directions.turns, errand.goal, state.clues
    told_first = len(clues) - len(errand.directions.clues[-1]) + errand.told_first
    extra = 0.0
    if state.turn == len(turns) - 1 and goal.noun in NAMED:  # "turn left into the library"
        after = errand.directions.clues[-1]
        if any(clue.joint == "new" for clue in after) or goal.side not in (None, turns[-1].side):
            return
        goal, clues, told_first, extra = replace(goal, side=turns[-1].side), clues + after, len(clues), SKIPPED
    elif state.turn < len(turns):
        return
    stretch = state.stretch
    if goal.noun == "distance" and (spot := stretch.spot(goal.distance_m)).along_m > SHORTEST_SHARE * goal.distance_m:
        yield leg_cost(clues, Clue("end", "at"), spot, stretch, told_first), Leg(stretch, spot, "ahead", clues)
    for sight in stretch.sights if goal.noun != "distance" else ():
        is_underfoot = sight.along_m < 0.5 and goal.noun not in NAMED
        # "The next door", with no side, is tried on each.
        sided = replace(goal, side=goal.side or sight.side) if goal.noun == "door" else goal
        if (naming := naming_cost(goal, sight, stretch)) < NO_FIT and not is_underfoot and not (extra and naming):
            cost = extra + naming + leg_cost(clues, sided, sight, stretch, told_first)
            yield cost, Leg(stretch, sight, sight.side, clues)


def _moves(errand: Errand, state: _State, corridors: Corridors) -> Iterator[tuple[float, _State]]:
    stretch, clues = state.stretch, state.clues

    def turned(
        stop: Sight, side: Side | None, used: tuple[Clue, ...], turn: int, left: tuple[Clue, ...]
    ) -> Iterator[_State]:
        for way, onward in stop.exits:
            if side in (way, None):
                ahead = corridors.stretch(stop.point, onward)
                yield _State(ahead, ahead.corners, turn, left, (*state.legs, Leg(stretch, stop, way, used)))

    if len(stretch.end.exits) == 1:
        for split in range(len(clues) + 1):
            cost = UNTOLD_BEND + leg_cost(clues[:split], Clue("end", "at"), stretch.end, stretch, split)
            yield from ((cost, after) for after in turned(stretch.end, None, clues[:split], state.turn, clues[split:]))
    if state.turn == len(errand.directions.turns):
        return
    turn, following = errand.directions.turns[state.turn], errand.directions.clues[state.turn + 1]
    if turn.doubt is not None:
        yield max(-turn.doubt, 0), replace(state, turn=state.turn + 1, clues=clues + following)
    ending = _turning(turn)
    for split, leaning in _splits(following):
        used = clues + following[:split]
        for stop in stretch.sights:
            if (naming := naming_cost(ending, stop, stretch)) < NO_FIT:
                cost = (
                    max(turn.doubt or 0, 0)
                    + leaning
                    + naming * turn.at_bend
                    + leg_cost(used, ending, stop, stretch, len(clues))
                )
                yield from ((cost, after) for after in turned(stop, turn.side, used, state.turn + 1, following[split:]))


def _turning(turn: Turn) -> Clue:
    return Clue("junction", "at", "corner" if turn.at_bend else "", side=turn.side, nth=turn.nth)


def _splits(following: tuple[Clue, ...]) -> Iterator[tuple[int, float]]:
    """How many of the clues after a turn describe that turn ("left at the end"), and how unlikely each count is."""
    leanings = [_leaning(clue) for clue in following]
    for split in range(len(following) + 1):
        backward = sum(back for back, _ in leanings[:split])
        if backward < NO_FIT:
            yield split, backward + (leanings[split][1] if split < len(following) else 0)


def _leaning(clue: Clue) -> tuple[float, float]:
    """The cost of taking a clue with the turn before it, and with what comes next."""
    if clue.joint == "new" or (clue.role in ("subject", "see") and clue.noun != "junction"):
        return NO_FIT, 0
    if clue.role in ("at", "after", "before", "near") or (clue.noun == "distance" and clue.variety == "soon"):
        return 0, SKIPPED if clue.joint == "none" and clue.noun != "distance" else LOOSE
    return (NO_FIT if clue.noun == "end" and clue.role == "to" else LOOSE), 0
