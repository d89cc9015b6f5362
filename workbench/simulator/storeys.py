"""A building of several floors that look alike.

They share their plan, doors, finishes and wall cabinets, and three pictures in ten, as notices hang on every floor.
The other pictures, the furniture and the names on the doors differ.
"""

import math
from dataclasses import replace

import numpy as np

from workbench.simulator.building import BASEMENT_M, Building, corridor_fittings, furnish, pictures
from workbench.simulator.core import STOREY_M, Core, Lift, Stairs
from workbench.simulator.furniture import CEILING_M
from workbench.simulator.shapes import Box, Rect, Thing

LIFT_SHARE = 0.6
SHARED_PICTURES = 0.3
SLAB_BOTTOM_M = CEILING_M + 0.1 - STOREY_M


def stacked(ground: Building, floors: int) -> Building:
    if floors == 1:
        return ground
    rng = np.random.default_rng([ground.seed, 3])
    shut = [room for room in ground.layout.rooms if not room.name]
    shaft = min(shut, key=lambda room: math.dist((room.door_x, room.door_y), ground.layout.outline.centre))
    core = Core(Stairs(ground.drops[0]), Lift(shaft) if rng.random() < LIFT_SHARE else None)
    shared = [box for box in ground.scenery if box.material.finish == "poster" and rng.random() < SHARED_PICTURES]
    storeys = [ground, *(_alike(ground, number, shared, rng) for number in range(2, floors + 1))]
    first, *upper = (_joined(storey, core, number, number == floors) for number, storey in enumerate(storeys, 1))
    return replace(first, upper=tuple(upper))


def boxes_by_storey(building: Building) -> list[list[Box]]:
    """At their heights in the building. What reaches down to the basement stops at the ceiling below."""
    return [
        [_raised(box, index * STOREY_M, SLAB_BOTTOM_M if index else BASEMENT_M) for box in storey.boxes()]
        for index, storey in enumerate(building.storeys)
    ]


def _raised(box: Box, height_m: float, deepest_m: float) -> Box:
    bottom_m = deepest_m if box.bottom_m == BASEMENT_M else box.bottom_m
    return replace(box, bottom_m=bottom_m + height_m, top_m=box.top_m + height_m)


def _alike(ground: Building, number: int, shared: list[Box], rng: np.random.Generator) -> Building:
    names = {room.name: f"room {number}{index:02}" for index, room in enumerate(ground.open_rooms, 1)}
    rooms = tuple(replace(room, name=names.get(room.name, "")) for room in ground.layout.rooms)
    layout = replace(ground.layout, rooms=rooms)
    scenery = [_relettered(box, names) for box in ground.scenery if box.material.finish != "poster"] + shared
    spaces = [(room.rect, 2.2) for room in rooms if room.name]
    spaces += [(hall.rect, 3.0) for hall in layout.corridors if not hall.blank]
    hung = (box for space, spacing_m in spaces for box in pictures(space, layout, spacing_m, rng))
    scenery += [box for box in hung if not any(box.bounds.overlaps(other.bounds.grown(0.1)) for other in shared)]
    fixtures = [thing for thing in ground.fixtures if thing.name not in ("cabinet", "chair")]
    taken = [thing.bounds.grown(2.0) for thing in fixtures if thing.name == "wall cabinet"]
    for thing in (thing for hall in layout.corridors for thing in corridor_fittings(hall, layout, rng)):
        if thing.name != "wall cabinet" and not any(thing.bounds.overlaps(rect) for rect in taken):
            fixtures.append(thing)
    movables = tuple(thing for room in rooms if room.name for thing in furnish(room, rng))
    return replace(ground, layout=layout, scenery=tuple(scenery), fixtures=tuple(fixtures), movables=movables)


def _relettered(box: Box, names: dict[str, str]) -> Box:
    name = names.get(box.material.text.lower())
    return replace(box, material=box.material._replace(text=name.upper())) if name else box


def _joined(storey: Building, core: Core, number: int, is_the_top: bool) -> Building:
    """With the core in place of the one flight to the basement."""
    well = core.stairs.well
    scenery = [box for box in storey.scenery if box.top_m >= 0]
    if not is_the_top:
        scenery = [part for box in scenery for part in (_cut(box, well) if box.bottom_m == CEILING_M else [box])]
    fixtures: list[Thing] = [*storey.fixtures, *core.stairs.fixtures(is_the_top)]
    if lift := core.lift:
        doorway = lift.shaft.doorway
        fixtures = [thing for thing in fixtures if not (thing.name == "shut door" and thing.bounds.overlaps(doorway))]
        fixtures += lift.fixtures()
        scenery = [
            _relettered(box, {"staff": f"floor {number}"}) if box.bounds.overlaps(doorway.grown(0.3)) else box
            for box in scenery
        ]
    scenery += core.stairs.below()
    return replace(storey, core=core, drops=core.stairs.holes, scenery=tuple(scenery), fixtures=tuple(fixtures))


def _cut(box: Box, hole: Rect) -> list[Box]:
    return [Box.over(part, box.bottom_m, box.top_m, box.material) for part in box.bounds.without(hole)]
