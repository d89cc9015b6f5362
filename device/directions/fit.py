"""How well the clues to one leg fit its ending at a given sight. A cost of 0 is a perfect fit."""

import math
from collections.abc import Sequence

from device.directions.clues import NAMED, Clue
from device.directions.sights import Sight, Stretch

NO_FIT = math.inf
LEVEL_M = 1.2  # things this close along a corridor are side by side
BESIDE_M = 3.0
SKIPPED = 1.2  # for each likely turning or door that is walked past unmentioned
WRONG_SIDE = 1.0
MISCOUNTED = 2.5  # where a name or a landmark says which one is meant all the same
LOOSE = 0.4  # a fair but unusual use of a word


def naming_cost(clue: Clue, sight: Sight, stretch: Stretch) -> float:
    """Whether the clue can mean this sight."""
    side_cost = 0 if sight.opens(clue.side) or "ahead" in (clue.side, sight.side) else WRONG_SIDE
    if clue.noun in NAMED:
        return side_cost if clue.places.intersection(sight.places) or clue.noun == sight.kind != "place" else NO_FIT
    if clue.noun in ("door", "it"):
        may_be = not (sight.is_unseen and clue.variety == "open")
        return 0 if sight.kind == "door" and sight.opens(clue.side) and may_be else NO_FIT
    if clue.noun == "end":
        return NO_FIT if not sight.is_last else 1.5 if clue.variety == "dead" and sight.exits else 0
    if sight.kind != "junction" or not sight.opens(clue.side):
        return NO_FIT
    has_stairs = any(other.kind == "stairs" and _gap_m(other, sight) < BESIDE_M for other in stretch.sights)
    ways = len(sight.exits) + (not sight.is_last)
    usual = {"tee": sight.is_last and ways > 1, "cross": ways + has_stairs > 2, "corner": ways == 1, "": ways > 1}
    return 0 if usual[clue.variety] else LOOSE if not clue.variety else 3 * LOOSE


def leg_cost(clues: Sequence[Clue], ending: Clue, stop: Sight, stretch: Stretch, told_first: int) -> float:
    """`ending` describes the turning or the goal, and the first `told_first` clues were told before it."""
    leg, cost = _Leg(ending, stop, stretch), 0.0
    for index, clue in enumerate(clues):
        if clue.noun == "door" or (clue.noun == "place" and not clue.places):
            leg.is_adrift = True
        elif clue.noun not in ("distance", "it"):
            is_final = not any(_leads_on(clue, later) for later in clues[index + 1 : told_first])
            cost += leg.place(clue, is_final, index < told_first)
    distances = [clue for clue in clues if clue.noun == "distance"]
    cost += _distance_cost(distances, leg.marks_m, stop.along_m) * (0.5 if leg.is_pinned else 1)
    return cost + (leg.count_cost() if ending.nth else leg.skipping_cost(distances))


class _Leg:
    def __init__(self, ending: Clue, stop: Sight, stretch: Stretch) -> None:
        self._ending, self._stop, self._stretch = ending, stop, stretch
        self.marks_m = [0.0]  # where the things that are passed stand
        self._count_costs = [0.0]  # of counting "the second" from each of those
        self.is_pinned = ending.noun in ("place", "end")  # something other than its order says which stop is meant
        self.is_adrift = False  # the last thing passed is not on the plan

    def place(self, clue: Clue, is_final: bool, is_told_first: bool) -> float:
        """Take the clue to mean the sight that suits it best."""
        ending, stop, stretch = self._ending, self._stop, self._stretch
        fits = {
            sight: naming
            + _standing_cost(clue, sight, stop, is_final, ending)
            + _count_cost(clue, sight, stretch, self.marks_m[-1])
            for sight in stretch.sights
            if (naming := naming_cost(clue, sight, stretch)) < NO_FIT
        }
        if not fits:
            return NO_FIT
        sight = min(fits, key=fits.__getitem__)
        if clue.role == "before":
            self.is_pinned = True
            return fits[sight] + SKIPPED * len(_rivals(ending, stretch, stop.along_m, sight.along_m - LEVEL_M))
        if clue.role not in ("pass", "after") and _gap_m(sight, stop) < BESIDE_M:
            self.is_pinned |= clue.noun != "junction" or not ending.nth
        elif sight.along_m < stop.along_m + LEVEL_M:
            # "Past the kitchen, second left" counts from the kitchen; "skip the first, take the second" does not.
            is_natural = ending.nth == 1 or (clue.noun != "junction" and is_told_first)
            self.marks_m.append(sight.along_m)
            self._count_costs.append(0.0 if is_natural else SKIPPED)
            self._count_costs[0], self.is_adrift = LOOSE * is_natural, False
        return fits[sight]

    def count_cost(self) -> float:
        ending, stop_m = self._ending, self._stop.along_m
        if ending.nth < 0:
            return _miscount(-ending.nth, _rivals(ending, self._stretch, stop_m, NO_FIT))
        if self.is_adrift and ending.nth == 1:
            return 0
        costs = (
            extra + _miscount(ending.nth, _rivals(ending, self._stretch, from_m, stop_m))
            for from_m, extra in zip(self.marks_m, self._count_costs, strict=True)
        )
        return min(*costs, MISCOUNTED if self.is_pinned else NO_FIT)

    def skipping_cost(self, distances: list[Clue]) -> float:
        """A plain "turn left" means the next left, but a plain "it is on the left" means any door."""
        if self.is_pinned or self.is_adrift or (self._ending.noun in ("door", "it") and len(self.marks_m) == 1):
            return 0
        skipped = _rivals(self._ending, self._stretch, max(self.marks_m), self._stop.along_m)
        return len(skipped) * (LOOSE / 2 if any(clue.variety == "distance" for clue in distances) else SKIPPED)


def _leads_on(clue: Clue, later: Clue) -> bool:
    """Whether the way is told to go on beyond `clue`."""
    if later.noun == "distance":
        return (later.role, later.joint, later.variety) == ("to", "new", "distance") and clue.noun != "end"
    return later.role not in ("near", "before")


def _gap_m(one: Sight, other: Sight) -> float:
    return abs(one.along_m - other.along_m)


def _standing_cost(clue: Clue, sight: Sight, stop: Sight, is_final: bool, ending: Clue) -> float:
    """Whether the sight stands where the clue says, given where the leg ends."""
    beyond_m = sight.along_m - stop.along_m
    if clue.role in ("pass", "after"):
        is_itself = sight is stop or (sight.kind == "stairs" and stop.kind == "junction" and beyond_m > -LEVEL_M)
        if beyond_m > LEVEL_M or sight is stop:
            return NO_FIT
        return 2.0 if is_itself else 0 if clue.role == "pass" else min(2.0, max(0.0, -beyond_m - 8) / 4)
    if clue.role == "before":
        return 0 if beyond_m > -LEVEL_M and sight is not stop else NO_FIT
    if clue.role == "towards":
        return 0 if abs(beyond_m) < BESIDE_M else LOOSE
    # A room is a rough landmark, and so is the end of a corridor for a room.
    is_rough = clue.noun == "place" or ending.noun in ("place", "door", "it")
    off = max(0.0, abs(beyond_m) - BESIDE_M) / (4.0 if is_rough else 1.5)
    if beyond_m > 0 or (clue.role in ("at", "near") and is_final):
        return off
    return min(off, 1.5) if is_final and clue.role != "see" else min(off, LOOSE) * is_final


def _rivals(clue: Clue, stretch: Stretch, from_m: float, to_m: float) -> list[Sight]:
    """What else the clue could count, between two points."""
    if clue.noun in NAMED and clue.nth:
        clue = Clue("door", "subject", side=clue.side)
    first_m = from_m + (0.5 if clue.noun in ("door", "it") else LEVEL_M if from_m else -1)
    return [
        sight
        for sight in stretch.sights
        if first_m < sight.along_m < to_m - 0.3 and naming_cost(clue, sight, stretch) <= LOOSE
    ]


def _miscount(nth: int, before: list[Sight]) -> float:
    known = sum(not sight.is_unseen for sight in before)
    return 0 if known < nth <= len(before) + 1 else NO_FIT


def _count_cost(clue: Clue, sight: Sight, stretch: Stretch, mark_m: float) -> float:
    """A junction that is mentioned is the next one, unless it is counted."""
    if clue.noun != "junction":
        return 0
    if clue.nth < 0:
        return _miscount(-clue.nth, _rivals(clue, stretch, sight.along_m + 0.01, NO_FIT))
    from_mark, from_start = (_rivals(clue, stretch, from_m, sight.along_m) for from_m in (mark_m, 0.0))
    is_behind = sight.along_m < mark_m + LEVEL_M and mark_m > 0
    if wanted := clue.nth or (clue.count if clue.count > 1 else 0):
        return min(
            _miscount(wanted, from_mark) + is_behind * LOOSE, _miscount(wanted, from_start) + LOOSE * (mark_m > 0)
        )
    return LOOSE if is_behind else len(from_mark) * (SKIPPED if clue.role in ("pass", "after") else LOOSE / 2)


def _distance_cost(clues: list[Clue], marks_m: list[float], stop_m: float) -> float:
    """People misjudge distance by a quarter or so, and measure from the last turn or from anything passed since."""
    if not clues:
        return 0
    told = [clues[-1].distance_m, sum(clue.distance_m for clue in clues)]
    errors = (abs(stop_m - mark_m - told_m) / (2.5 + 0.25 * told_m) for mark_m in marks_m for told_m in told)
    return min(min(errors) ** 2, 1.5 if clues[-1].variety == "soon" else 3.0)
