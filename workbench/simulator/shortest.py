"""The shortest walk to a goal on any floor, for someone who knows every obstacle of the day."""

import math
from itertools import pairwise

from workbench.simulator.core import Core, Point
from workbench.simulator.ground_truth import GroundTruth

Spot = tuple[int, Point]  # a floor, and a point on it
IN_THE_CAR_M = 0.3  # far enough in for the door to shut


def shortest_walk_m(truths: list[GroundTruth], core: Core | None, start: Spot, goal: Spot) -> float:
    """In plan, by the stairs or the lift, whichever is less walking."""
    (first, origin), (last, end) = start, goal
    if first == last or core is None:
        return truths[first].shortest_walk_m(origin, end)
    line = [point[:2] for point in core.stairs.way_up()][:: 1 if last > first else -1]
    flights, flight_m = abs(last - first), sum(math.dist(*leg) for leg in pairwise(line))
    ways = [(line[0], flights * flight_m + (flights - 1) * math.dist(line[0], line[-1]), line[-1])]
    if core.lift:
        before = core.approaches[-1]
        ways.append((before, 2 * math.dist(before, core.lift.inside(IN_THE_CAR_M)), before))
    return min(
        truths[first].shortest_walk_m(origin, way_in) + within_m + truths[last].shortest_walk_m(way_out, end)
        for way_in, within_m, way_out in ways
    )
