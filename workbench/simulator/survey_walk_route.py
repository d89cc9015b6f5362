"""Where a technician goes on a survey: along every way and back, into every room, and once round at each junction."""

import cmath
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from device.geometry import wrap_angle
from workbench.simulator.building import Building
from workbench.simulator.core import STOREY_M

WALKING_M_S, CLIMBING_M_S, TURNING_RAD_S = 1.1, 0.5, 1.0
GLANCE_RAD, GLANCE_EVERY_M = math.radians(38), 4.5
STANDING_S = 2.0

Spot = tuple[float, float, float]  # on the ground


@dataclass(frozen=True, slots=True)
class Stance:
    spot: Spot
    heading_rad: float
    says: str = ""


@dataclass(slots=True)
class Ways:
    onward: dict[Spot, list[Spot]] = field(default_factory=lambda: defaultdict(list))
    looks: dict[Spot, str] = field(default_factory=dict)  # where to turn right round, and the name to say there

    def join(self, *spots: Spot) -> None:
        for here, there in pairwise(spots):
            self.onward[here].append(there)
            self.onward[there].append(here)


def ways_of(building: Building) -> Ways:
    ways = Ways()
    for index, storey in enumerate(building.storeys):
        _add_storey(ways, storey, index * STOREY_M)
        if storey.core and storey is not building.storeys[-1]:
            ways.join(*((x, y, round(z + index * STOREY_M, 3)) for x, y, z in storey.core.stairs.way_up()))
    return ways


def stances(ways: Ways, tick_s: float, within: Callable[[Spot], bool] = lambda _: True) -> Iterator[Stance]:
    """One for each tick of a tour of the ways that lie `within`, from the lowest and westernmost."""
    start = min(filter(within, ways.onward), key=lambda spot: (spot[2], spot))
    looks, heading_rad = dict(ways.looks), 0.0
    yield from [Stance(start, heading_rad)] * round(STANDING_S / tick_s)
    for here, there in pairwise(_straightened(_tour(ways, start, within), ways)):
        away = complex(there[0] - here[0], there[1] - here[1])
        turn_rad = wrap_angle(cmath.phase(away) - heading_rad)
        if here in looks:
            turn_rad += math.copysign(math.tau, turn_rad)
            yield Stance(here, heading_rad, looks.pop(here))
        for share in _shares(abs(turn_rad) / TURNING_RAD_S / tick_s):
            yield Stance(here, heading_rad + share * turn_rad)
        heading_rad, is_level = heading_rad + turn_rad, here[2] == there[2]
        glances = round(abs(away) / GLANCE_EVERY_M) * is_level
        for share in _shares(abs(away) / (WALKING_M_S if is_level else CLIMBING_M_S) / tick_s):
            x, y, z = (a + share * (b - a) for a, b in zip(here, there, strict=True))
            yield Stance((x, y, z), heading_rad + GLANCE_RAD * math.sin(math.tau * glances * share))
    yield from [Stance(start, heading_rad)] * round(STANDING_S / tick_s)


def _add_storey(ways: Ways, storey: Building, height_m: float) -> None:
    halls, z = [hall.rect for hall in storey.layout.corridors if hall.along_x], round(height_m, 3)
    stops = {hall: {hall.x1 - 1.0} for hall in halls}

    def branch(x: float, y: float) -> Spot:
        hall = min(halls, key=lambda hall: abs(hall.centre[1] - y))
        stops[hall].add(x)
        return x, hall.centre[1], z

    for room in storey.open_rooms:
        ways.join(branch(room.door_x, room.door_y), (*room.threshold, z), (*room.spot, z))
        ways.looks[*room.spot, z] = room.name
    for link in (hall.rect for hall in storey.layout.corridors if not hall.along_x):
        ends = branch(link.centre[0], link.y0), branch(link.centre[0], link.y1)
        ways.join(*ends)
        ways.looks |= dict.fromkeys(ends, "")
    for x, y in storey.core.approaches if storey.core else ():
        ways.join(branch(x, y), (x, y, z))
        ways.looks[x, y, z] = ""
    for hall in halls:
        ways.join(*((x, hall.centre[1], z) for x in sorted(stops[hall])))


def _tour(ways: Ways, start: Spot, within: Callable[[Spot], bool]) -> Iterator[Spot]:
    """Depth first, which takes every way once in each direction."""
    trail, seen, taken = [start], {start}, set[frozenset[Spot]]()
    while trail:
        yield (here := trail[-1])
        there = next((one for one in ways.onward[here] if within(one) and {here, one} not in taken), None)
        if there is None:
            trail.pop()
            continue
        taken.add(frozenset((here, there)))
        if there in seen:
            yield there
        else:
            trail.append(there)
            seen.add(there)


def _straightened(tour: Iterator[Spot], ways: Ways) -> Iterator[Spot]:
    """Without the spots that are passed straight through."""
    spots, looked = list(tour), set[Spot]()
    yield spots[0]
    for before, here, after in zip(spots, spots[1:], spots[2:], strict=False):
        bend_m = math.dist(before, here) + math.dist(here, after) - math.dist(before, after)
        if bend_m > 1e-6 or (here in ways.looks and here not in looked):
            looked.add(here)
            yield here
    yield spots[-1]


def _shares(ticks: float) -> Iterator[float]:
    return (tick / math.ceil(ticks) for tick in range(1, math.ceil(ticks) + 1))
