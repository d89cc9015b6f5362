"""The cost of planning a route across a building, and across ten of them laid end to end."""

from functools import partial
from pathlib import Path

import numpy as np

from device.grid import Grid
from device.guide.planner import plan_route
from device.guide.terrain import Terrain
from workbench.bench.measurement import Measurement, cpu_seconds
from workbench.simulator.building import make_building
from workbench.simulator.ground_truth import GroundTruth


def measure(data: Path) -> list[Measurement]:
    building = make_building(7)
    floor, (south, north, *_) = GroundTruth(building).grid, building.layout.corridors
    rows = []
    for copies in (1, 10):
        cells = np.tile(floor.cells[4:-4], (copies, 1))  # without the end walls, so that the corridors join
        terrain = Terrain(Grid(floor.origin_m, floor.cell_m, cells))
        start, goal = (1, south.rect.centre[1]), (len(cells) * floor.cell_m - 1, north.rect.centre[1])
        seconds = cpu_seconds(partial(plan_route, terrain, np.array(start), np.array(goal)))
        rows.append(Measurement(f"plan a route of {goal[0]:.0f} m", "simulated floor", "ms", 1000 * seconds))
    return rows
