"""What happens to a building between its survey and a walk: the light changes, and things move or appear."""

import math
from dataclasses import replace

import numpy as np

from workbench.simulator import furniture
from workbench.simulator.building import BASEMENT_M, Building, against_wall, openings
from workbench.simulator.furniture import Maker
from workbench.simulator.ground_truth import GroundTruth
from workbench.simulator.layout import WALL_M, Corridor
from workbench.simulator.shapes import Box, Material, Rect, Thing

CORRIDOR_M_PER_OBSTACLE = 8.0
WAY_LEFT_M = 1.1  # beside anything left in a corridor, unless it shuts the corridor
NEEDED_CLEARANCE_M = 0.42  # what the narrowest door gives
LEFT_ABOUT: tuple[Maker, ...] = (
    *(furniture.carton, furniture.trolley, furniture.chair, furniture.table, furniture.waste_bin),
    *(furniture.pole, furniture.hanging_sign, furniture.hanging_sign, furniture.open_door),
)


def some_days_later(building: Building, rng: np.random.Generator) -> Building:
    """Every open room can still be reached, though perhaps by another way."""
    ground, *upper = (_changed(storey, rng) for storey in building.storeys)
    return replace(ground, upper=tuple(upper))


def _changed(storey: Building, rng: np.random.Generator) -> Building:
    while True:
        changed = _relit(_cluttered(_rearranged(storey, rng), rng), rng)
        truth, spots = GroundTruth(changed), [room.spot for room in changed.open_rooms]
        spots += storey.core.approaches if storey.core else []
        if truth.grid.sample(truth.reachable(spots[0], NEEDED_CLEARANCE_M), spots).all():
            return changed


def _relit(building: Building, rng: np.random.Generator) -> Building:
    level, warmth = rng.uniform(0.5, 1.3), rng.uniform(-0.15, 0.15)
    powers = level * rng.uniform(0.6, 1.3, len(building.lamps)) * (rng.random(len(building.lamps)) > 0.15)
    lamps = tuple(replace(lamp, power=lamp.power * power) for lamp, power in zip(building.lamps, powers, strict=True))
    return replace(building, lamps=lamps, light_tint=(1 - warmth, 1.0, 1 + warmth))


def _rearranged(building: Building, rng: np.random.Generator) -> Building:
    movables = list(building.movables)
    for room in building.open_rooms:
        kept_clear = [room.doorway.grown(1.1), Rect(room.spot[0], room.spot[0], room.spot[1], room.spot[1]).grown(0.65)]
        for index, thing in enumerate(movables):
            x, y = thing.bounds.centre
            if room.rect.contains(x, y) and thing.name in ("chair", "bin", "table") and rng.random() < 0.5:
                moved = thing.placed(-x, -y).placed(x + rng.normal(0, 0.6), y + rng.normal(0, 0.6), rng.normal(0, 0.5))
                others = [other.bounds for other in movables if other is not thing]
                inside = not moved.bounds.without(room.rect.grown(-WALL_M))
                if inside and not any(moved.bounds.overlaps(rect) for rect in kept_clear + others):
                    movables[index] = moved
    return replace(building, movables=tuple(movables))


def _cluttered(building: Building, rng: np.random.Generator) -> Building:
    taken = [opening.grown(1.0) for opening in openings(building.layout)]
    taken += [
        thing.bounds.grown(1.2) for thing in building.fixtures if thing.name in ("wall cabinet", "cabinet", "chair")
    ]
    things, pits = list[Thing](), list[Thing]()
    shut = building.layout.corridors[rng.integers(2, 5)] if rng.random() < 0.3 else None
    for hall in building.layout.corridors:
        wanted = round(max(hall.rect.x1 - hall.rect.x0, hall.rect.y1 - hall.rect.y0) / CORRIDOR_M_PER_OBSTACLE)
        for _ in range(60):
            thing = _barrier(hall, rng) if hall is shut else _obstacle(hall, rng)
            if wanted and not any(thing.bounds.overlaps(rect) for rect in taken):
                (pits if thing.name == "pit" else things).append(thing)
                taken.append(thing.bounds.grown(2.5))
                wanted -= 1
    return replace(
        building,
        movables=(*building.movables, *things),
        drops=(*building.drops, *(pit.bounds for pit in pits)),
        scenery=(*building.scenery, *(box for pit in pits for box in pit.boxes)),
    )


def _barrier(hall: Corridor, rng: np.random.Generator) -> Thing:
    tape = furniture.barrier_tape(hall.width_m - WALL_M - 0.1)
    return against_wall(tape, hall.rect.grown(-WALL_M / 2), 0 if hall.along_x else 1, rng.random())


def _obstacle(hall: Corridor, rng: np.random.Generator) -> Thing:
    """As far into the corridor as still leaves a way past, so that most stand on the line that people walk."""
    if rng.random() < 0.1:  # a floor panel has been lifted
        depth_m = rng.choice([0.17, 0.4, 1.0])
        thing = Thing("pit", (Box(0, 0, rng.uniform(1.2, 2.0), 0.8, BASEMENT_M, -depth_m, Material("metal")),))
    else:
        thing = LEFT_ABOUT[rng.integers(len(LEFT_ABOUT))](rng).placed(0, 0, rng.normal(0, math.radians(6)))
    slack_m = hall.width_m - WALL_M - WAY_LEFT_M - (thing.bounds.y1 - thing.bounds.y0)
    inside = hall.rect.grown(-WALL_M / 2 - max(0.0, slack_m) * rng.uniform(0.6, 1.0))
    return against_wall(thing, inside, (0 if hall.along_x else 1) + 2 * int(rng.integers(2)), rng.random())
