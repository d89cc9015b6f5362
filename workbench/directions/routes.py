"""Seeded routes through a building's true layout, each with the plain facts that a writer of directions needs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import shortest_path

from workbench.simulator.building import make_building
from workbench.simulator.layout import Layout, Room

Point = tuple[float, float]

SETS = {"dev": ((1, 2), 60), "test": ((31, 32, 33), 200)}  # buildings, and routes in all
GOAL_SHARES = {"room": 0.6, "junction": 0.16, "end": 0.12, "stairs": 0.12}
LENGTH_M = (8.0, 60.0)
CLEAR_M = 2.0  # of junctions and doors at the start, so that "the first" is plain to see


@dataclass(frozen=True)
class Route:
    id: str
    building: int
    start: tuple[float, float, float]  # x, y, heading
    goal: Point
    facts: str


class _Corridors:
    """The middle lines of a layout's corridors."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.ys = [hall.rect.centre[1] for hall in layout.corridors if hall.along_x]
        self.xs = [hall.rect.centre[0] for hall in layout.corridors if not hall.along_x]
        self.junctions = [(x, y) for x in self.xs for y in self.ys]
        self.ends = [(layout.outline.x1 - 0.8, y) for y in self.ys]
        self.at_stairs = min(self.junctions, key=lambda point: math.dist(point, layout.stairwell.centre))

    def outside(self, room: Room) -> Point:
        return room.door_x, min(self.ys, key=lambda y: abs(y - room.door_y))

    def corners(self, start: Point, end: Point) -> list[Point]:
        points = [start, end, *(point for point in self.junctions if point not in (start, end))]
        lengths = np.array([[math.dist(a, b) + 1 if self._in_line(a, b) else 0 for b in points] for a in points])
        before = shortest_path(lengths, indices=0, return_predecessors=True)[1]
        order = [1]
        while order[-1]:
            order.append(before[order[-1]])
        return [points[index] for index in reversed(order)]

    def _in_line(self, a: Point, b: Point) -> bool:
        return (a[1] == b[1] and a[1] in self.ys) or (a[0] == b[0] and a[0] in self.xs)

    def ways_on(self, junction: Point, heading: float) -> str:
        x, y = junction
        ways = {0.0: "corridor", math.pi / 2 if y == self.ys[0] else -math.pi / 2: "corridor"}
        ways |= {math.pi: "corridor"} if x != self.xs[0] else {}
        ways |= {-math.pi / 2: "STAIRS down"} if junction == self.at_stairs else {}
        seen = {_side(heading, angle): what for angle, what in ways.items()}
        return ", ".join(f"{seen.get(side, 'wall')} {side}" for side in ("left", "ahead", "right"))

    def passed(self, a: Point, b: Point) -> str:
        heading, sights = _bearing(a, b), []
        for room in self.layout.rooms:
            if _between(a, b, self.outside(room)):
                door = f"open door {room.name.upper()}" if room.name else "shut door"
                sights.append((self.outside(room), f"{door} {_side(heading, room.inward * math.pi / 2)}"))
        sights += [(at, f"junction ({self.ways_on(at, heading)})") for at in self.junctions if _between(a, b, at)]
        sights.sort(key=lambda sight: math.dist(a, sight[0]))
        return "; ".join(f"{math.dist(a, at):.0f} m {what}" for at, what in sights) or "nothing"


def _bearing(a: Point, b: Point) -> float:
    return math.atan2(b[1] - a[1], b[0] - a[0])


def _side(heading: float, angle: float) -> str:
    return ("ahead", "left", "behind", "right")[round((angle - heading) / (math.pi / 2)) % 4]


def _between(a: Point, b: Point, point: Point) -> bool:
    return point not in (a, b) and math.isclose(math.dist(a, point) + math.dist(point, b), math.dist(a, b))


def _start_in_corridor(halls: _Corridors, rng: np.random.Generator) -> Point:
    taken = [*halls.junctions, *halls.ends]
    doors = [halls.outside(room) for room in halls.layout.rooms]
    while True:
        along_x = (float(rng.uniform(halls.xs[0], halls.ends[0][0])), float(rng.choice(halls.ys)))
        along_y = (float(rng.choice(halls.xs)), float(rng.uniform(halls.ys[0], halls.ys[1])))
        point = along_x if rng.random() < 0.7 else along_y
        if all(math.dist(point, at) > CLEAR_M for at in taken) and all(math.dist(point, at) > 1 for at in doors):
            return point


def _route(name: str, seed: int, halls: _Corridors, kind: str, rng: np.random.Generator) -> Route | None:
    rooms = [room for room in halls.layout.rooms if room.name]
    home, room = (rooms[index] for index in rng.permutation(len(rooms))[:2])
    from_room = rng.random() < 0.2
    first = halls.outside(home) if from_room else _start_in_corridor(halls, rng)
    plain = [point for point in halls.junctions if point != halls.at_stairs]
    options = {"room": [halls.outside(room)], "junction": plain, "end": halls.ends, "stairs": [halls.at_stairs]}[kind]
    last = options[rng.integers(len(options))]
    corners = halls.corners(first, last)
    lengths = [math.dist(a, b) for a, b in pairwise(corners)]
    if not LENGTH_M[0] < sum(lengths) < LENGTH_M[1] or min(lengths) < CLEAR_M:
        return None
    heading = _bearing(*corners[:2])
    if from_room:
        start = (*home.threshold, -home.inward * math.pi / 2)
        lines = [f"Start: inside {home.name.upper()}, facing its door. Go out, TURN {_side(start[2], heading)}."]
    elif rng.random() < 0.15:
        start, lines = (*first, heading + math.pi), ["Start: in a corridor, facing the WRONG way. TURN AROUND."]
    else:
        start, lines = (*first, heading), ["Start: in a corridor, facing along it the right way."]
    for a, b, c in zip(corners, corners[1:], [*corners[2:], None], strict=False):
        heading = _bearing(a, b)
        there = f"junction ({halls.ways_on(b, heading)})" if b in halls.junctions else "dead end of the corridor"
        if c:
            there += f": TURN {_side(heading, _bearing(b, c))}"
        elif kind == "room":
            there = f"GOAL: the room {room.name.upper()}, open door {_side(heading, room.inward * math.pi / 2)}"
        else:
            there = f"GOAL: {'the top of the stairs, at ' if kind == 'stairs' else ''}{there}"
        lines.append(f"Pass: {halls.passed(a, b)}. At {math.dist(a, b):.0f} m {there}.")
    goal = {"room": room.spot, "stairs": (last[0], halls.layout.stairwell.y1 + 0.5)}.get(kind, last)
    facing = start[2] + rng.normal(0, math.radians(10))  # nobody stands square to a corridor
    return Route(name, seed, (start[0], start[1], facing), goal, "\n".join(lines))


def make_routes(part: str) -> Iterator[Route]:
    """The routes of "dev" or of "test", the same every time."""
    seeds, count = SETS[part]
    buildings = {seed: _Corridors(make_building(seed).layout) for seed in seeds}
    for number in range(1, count + 1):
        seed = seeds[number % len(seeds)]
        rng = np.random.default_rng([seed, number])
        kind = str(rng.choice(list(GOAL_SHARES), p=list(GOAL_SHARES.values())))
        while not (route := _route(f"{part}-{number}", seed, buildings[seed], kind, rng)):
            pass
        yield route
