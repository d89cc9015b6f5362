"""A seeded building as it stands on the day of its survey."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.simulator import furniture
from workbench.simulator.core import RISER_M, TREAD_M, Core
from workbench.simulator.furniture import CEILING_M, PICTURES, Maker, any_of
from workbench.simulator.layout import WALL_M, Corridor, Layout, Room, make_layout
from workbench.simulator.shapes import Box, Material, Rect, Thing

DOOR_HEIGHT_M = 2.05
STEPS = 14
BASEMENT_M = -3.0
DOOR_WOOD = Material("wood", 0)  # one for every door, so that they look alike

AGAINST_WALLS: tuple[Maker, ...] = (furniture.bookcase, furniture.bookcase, furniture.sofa, furniture.cabinet)
FREE_STANDING: tuple[Maker, ...] = (furniture.table, furniture.chair, furniture.chair, furniture.waste_bin)
IN_CORRIDORS: tuple[Maker, ...] = (furniture.wall_cabinet, furniture.wall_cabinet, furniture.cabinet, furniture.chair)


@dataclass(frozen=True, slots=True)
class Lamp:
    x: float
    y: float
    power: float


@dataclass(frozen=True, slots=True)
class Building:
    """Its ground floor. Each floor above is described in the same way, with its own level at z = 0."""

    seed: int
    layout: Layout
    floors: tuple[tuple[Rect, Material], ...]
    drops: tuple[Rect, ...]  # where the floor is missing
    scenery: tuple[Box, ...]  # seen, but never bumped into: ceiling, steps, pictures
    fixtures: tuple[Thing, ...]
    movables: tuple[Thing, ...]
    lamps: tuple[Lamp, ...]
    light_tint: tuple[float, float, float] = (1.0, 1.0, 1.0)
    core: Core | None = None
    upper: tuple["Building", ...] = ()

    @property
    def storeys(self) -> tuple["Building", ...]:
        return (self, *self.upper)

    @property
    def things(self) -> tuple[Thing, ...]:
        return self.fixtures + self.movables

    @property
    def open_rooms(self) -> list[Room]:
        return [room for room in self.layout.rooms if room.name]

    def boxes(self) -> list[Box]:
        floors = list(self.floors)
        for drop in self.drops:
            floors = [(part, material) for rect, material in floors for part in rect.without(drop)]
        slabs = [Box.over(rect, BASEMENT_M, 0, material) for rect, material in floors]
        return [*slabs, *self.scenery, *(box for thing in self.things for box in thing.boxes)]


def make_building(seed: int) -> Building:
    rng = np.random.default_rng([seed, 0])
    layout = make_layout(rng)
    floors = [
        (hall.rect, Material("tile", index % 2, glossy=index % 3 == seed % 3))
        for index, hall in enumerate(layout.corridors)
    ]
    floors += [(room.rect, any_of("carpet", rng)) for room in layout.rooms]
    floors.append((layout.stairwell, Material("tile")))
    flight = layout.stairwell._replace(y1=layout.stairwell.y1 - rng.uniform(0.3, 0.8))
    fixtures = [*_outer_walls(layout.outline), *(part for room in layout.rooms for part in _room_shell(room, rng))]
    scenery = [Box.over(layout.outline, CEILING_M, CEILING_M + 0.1, Material("ceiling")), *_steps(flight)]
    movables: list[Thing] = []
    for room in layout.rooms:
        scenery += _door_trim(room, rng)
        if room.name:
            scenery += pictures(room.rect, layout, 2.2, rng)
            movables += furnish(room, rng)
    for hall in layout.corridors:
        if not hall.blank:
            scenery += pictures(hall.rect, layout, 3.0, rng)
        fixtures += corridor_fittings(hall, layout, rng)
    spaces = [layout.stairwell, *(hall.rect for hall in layout.corridors), *(room.rect for room in layout.rooms)]
    lamps = [lamp for space in spaces for lamp in _lamps(space, rng)]
    return Building(
        seed, layout, tuple(floors), (flight,), tuple(scenery), tuple(fixtures), tuple(movables), tuple(lamps)
    )


def openings(layout: Layout) -> list[Rect]:
    """Doorways, corridor mouths and the stairhead: nothing is hung on these or left in front of them."""
    mouths = [hall.rect for hall in layout.corridors if not hall.along_x] + [layout.stairwell]
    ends = [rect._replace(y0=y - WALL_M, y1=y + WALL_M) for rect in mouths for y in (rect.y0, rect.y1)]
    return [*(room.doorway for room in layout.rooms), *ends]


def against_wall(thing: Thing, inside: Rect, side: int, share: float) -> Thing:
    """With its back to a side of `inside` (0 south, then anticlockwise), `share` of the way along it."""
    bounds, sizes = thing.bounds, (inside.x1 - inside.x0, inside.y1 - inside.y0)
    slack = sizes[side % 2] - (bounds.x1 - bounds.x0)
    shifted = thing.placed((share - 0.5) * slack, -sizes[1 - side % 2] / 2 - bounds.y0)
    return shifted.placed(*inside.centre, side * math.pi / 2)


def _outer_walls(outline: Rect) -> list[Thing]:
    ring = outline.grown(0.3).without(outline.grown(-WALL_M / 2 + 0.002))
    return [Thing("wall", (Box.over(rect, BASEMENT_M, CEILING_M, Material("paint")),)) for rect in ring]


def _room_shell(room: Room, rng: np.random.Generator) -> Iterator[Thing]:
    """Two leaves to each wall: the corridor's plain paint outside, and the room's own finish inside."""
    finish = any_of("brick" if rng.random() < 0.25 else "paint", rng)
    leaves = [(room.rect.grown(WALL_M / 2 - 0.002), room.rect, Material("paint"), BASEMENT_M)]
    if room.name:
        leaves.append((room.rect, room.rect.grown(-WALL_M / 2), finish, 0.0))
    for outer, inner, material, bottom_m in leaves:
        for side in outer.without(inner):
            for part in side.without(room.doorway):
                yield Thing("wall", (Box.over(part, bottom_m, CEILING_M, material),))
    yield Thing("lintel", (Box.over(room.doorway, DOOR_HEIGHT_M, CEILING_M, Material("paint")),))
    if not room.name:
        leaf = room.doorway._replace(y0=room.door_y - 0.025, y1=room.door_y + 0.025)
        handle = Box(room.door_x + 0.33, room.door_y, 0.13, 0.13, 1.0, 1.03, Material("metal", 1))
        yield Thing("shut door", (Box.over(leaf, 0, DOOR_HEIGHT_M, DOOR_WOOD), handle))


def _door_trim(room: Room, rng: np.random.Generator) -> list[Box]:
    half, depth = room.door_width_m / 2, WALL_M + 0.02
    trim = [
        Box(room.door_x + side * (half + 0.033), room.door_y, 0.07, depth, 0, DOOR_HEIGHT_M, DOOR_WOOD)
        for side in (-1, 1)
    ]
    trim.append(
        Box(room.door_x, room.door_y, 2 * half + 0.14, depth, DOOR_HEIGHT_M - 0.002, DOOR_HEIGHT_M + 0.07, DOOR_WOOD)
    )
    sign = Material("sign", 0, room.name.upper() if room.name and rng.random() < 0.7 else "STAFF")
    return [*trim, Box(room.door_x + half + 0.3, room.door_y - room.inward * WALL_M / 2, 0.32, 0.01, 1.4, 1.6, sign)]


def _steps(flight: Rect) -> list[Box]:
    treads = [flight._replace(y0=flight.y1 - TREAD_M * (i + 1), y1=flight.y1 - TREAD_M * i) for i in range(STEPS)]
    treads[-1] = treads[-1]._replace(y0=flight.y0)
    return [Box.over(tread, BASEMENT_M, -RISER_M * (i + 1), Material("tile")) for i, tread in enumerate(treads)]


def _along_walls(inside: Rect, spacing_m: float, rng: np.random.Generator) -> Iterator[tuple[int, float]]:
    """Sides, and shares of the way along them, about `spacing_m` apart."""
    for side in range(4):
        count = int((inside.y1 - inside.y0 if side % 2 else inside.x1 - inside.x0) / spacing_m)
        yield from ((side, (index + rng.uniform(0.25, 0.75)) / count) for index in range(count))


def pictures(space: Rect, layout: Layout, spacing_m: float, rng: np.random.Generator) -> Iterator[Box]:
    inside, bare = space.grown(-WALL_M / 2), [opening.grown(0.5) for opening in openings(layout)]
    for side, share in _along_walls(inside, spacing_m, rng):
        width, bottom = rng.uniform(0.5, 1.1), rng.uniform(0.9, 1.3)
        canvas = Box(0, 0, width, 0.012, bottom, bottom + rng.uniform(0.5, 0.9), any_of("poster", rng, PICTURES))
        picture = against_wall(Thing("picture", (canvas,)), inside, side, share).boxes[0]
        if not any(picture.bounds.overlaps(gap) for gap in bare):
            yield picture


def corridor_fittings(hall: Corridor, layout: Layout, rng: np.random.Generator) -> Iterator[Thing]:
    inside, taken = hall.rect.grown(-WALL_M / 2), [opening.grown(1.0) for opening in openings(layout)]
    for side, share in _along_walls(inside, 12.0 if hall.blank else 6.0, rng):
        thing = against_wall(IN_CORRIDORS[rng.integers(len(IN_CORRIDORS))](rng), inside, side, share)
        if not any(thing.bounds.overlaps(rect) for rect in taken):
            taken.append(thing.bounds.grown(2.0))
            yield thing


def furnish(room: Room, rng: np.random.Generator) -> list[Thing]:
    inside = room.rect.grown(-WALL_M / 2)
    lane = np.linspace(room.threshold, room.spot, 6).tolist()
    taken = [room.doorway.grown(0.6), *(Rect(x, x, y, y).grown(0.65) for x, y in lane)]
    things = []
    for attempt in range(26):
        if attempt < 9:
            thing = against_wall(
                AGAINST_WALLS[rng.integers(len(AGAINST_WALLS))](rng), inside, attempt % 4, rng.random()
            )
        else:
            x, y = rng.uniform(inside.x0, inside.x1), rng.uniform(inside.y0, inside.y1)
            thing = FREE_STANDING[rng.integers(len(FREE_STANDING))](rng).placed(x, y, rng.uniform(0, math.tau))
        if not thing.bounds.without(inside.grown(0.02)) and not any(thing.bounds.overlaps(rect) for rect in taken):
            taken.append(thing.bounds.grown(0.1))
            things.append(thing)
    return things


def _lamps(space: Rect, rng: np.random.Generator) -> Iterator[Lamp]:
    columns, rows = (max(1, round(size / 4)) for size in (space.x1 - space.x0, space.y1 - space.y0))
    lamp = Lamp(0, 0, rng.uniform(0.7, 1.1))
    for i, j in np.ndindex(columns, rows):
        x, y = (
            space.x0 + (i + 0.5) / columns * (space.x1 - space.x0),
            space.y0 + (j + 0.5) / rows * (space.y1 - space.y0),
        )
        yield replace(lamp, x=x, y=y)
