"""Routes that keep well clear of things and are easy to follow: few legs, and square to each doorway."""

import math
from itertools import pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array
from device.guide.route import Route
from device.guide.search import cheapest_path
from device.guide.terrain import Terrain

SQUEEZE_M = 0.28  # the least clearance that a body passes in
LEG_COST_M = 2.0  # a further leg must save this much
ESCAPE_M = 0.4  # someone who already stands in a tight spot may walk this far to leave it
GOAL_REACH_M = 0.7  # a place may be named on top of its furniture
LONGEST_LEG_POINTS = 60  # keeps planning linear in the route's length; straight runs are joined afterwards
COARSE = 2  # cells to a step of the search

Costs = NDArray[np.float32]


def plan_route(terrain: Terrain, start: Array, goal: Array) -> Route | None:
    grid, clearance = terrain.floor, terrain.clearance_m
    cost = np.empty_like(clearance)
    if terrain.clearance_at(start) == 0 or (end := _standing_place(terrain, goal)) is None:
        return None
    _walking_costs(clearance, cost)
    row, column = grid.index(start)
    _open_the_way_out(clearance, row, column, round(ESCAPE_M / grid.cell_m), cost)
    cells = COARSE * cheapest_path(cost[::COARSE, ::COARSE], grid.index(start) // COARSE, grid.index(end) // COARSE)
    if not len(cells):
        return None
    path = (np.vstack([start, grid.centre(cells[2:-2:2]), end]) - grid.origin_m) / grid.cell_m
    came_from = np.zeros(len(path), np.intp)
    _fewest_legs(cost, path, LEG_COST_M / grid.cell_m, came_from)
    kept = [len(path) - 1]
    while kept[-1]:
        kept.append(came_from[kept[-1]])
    corners = path[kept[::-1]]
    _settle(cost, corners)
    return Route(_squared(cost, corners, LEG_COST_M / grid.cell_m) * grid.cell_m + grid.origin_m)


def _squared(cost: Costs, corners: Array, leg_cost: float) -> Array:
    """Drop a corner, or join two bends into one turn, wherever that costs less than the leg that it saves."""
    k = 1
    while k + 1 < len(corners):
        if _total(cost, corners[[k - 1, k + 1]]) < _total(cost, corners[k - 1 : k + 2]) + leg_cost < np.inf:
            corners = np.delete(corners, k, axis=0)
            continue
        if k + 2 == len(corners):
            break
        before, first, second, after = corners[k - 1 : k + 3]
        coming, going = first - before, after - second
        reach = np.linalg.lstsq(np.column_stack([coming, going]), second - first, rcond=None)[0][0]
        crossing = np.clip(first + reach * coming, 0, cost.shape)
        trials = [np.array([before, middle, after]) for middle in (crossing, first, second)]
        for trial in trials:
            _settle(cost, trial)
        best = min(trials, key=lambda trial: _total(cost, trial))
        if _total(cost, best) < _total(cost, corners[k - 1 : k + 3]) + leg_cost < np.inf:
            corners = np.vstack([corners[:k], best[1:2], corners[k + 2 :]])
        else:
            k += 1
    return corners


def _total(cost: Costs, corners: Array) -> float:
    return sum(_leg_cost(cost, x0, y0, x1, y1, np.inf) for (x0, y0), (x1, y1) in pairwise(corners))


def _standing_place(terrain: Terrain, goal: Array) -> Array | None:
    """The spot nearest to the goal that has room for a body, and no wall or glass between."""
    steps = np.arange(-GOAL_REACH_M, GOAL_REACH_M + 0.01, 0.05)
    spots = goal + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    distance, room = np.hypot(*(spots - goal).T), terrain.clearance_at(spots)
    nearest_free = spots[np.where(terrain.as_mapped.clearance_at(spots) + room > 0, distance, np.inf).argmin()]
    fit = np.where(
        (room > SQUEEZE_M + 0.1) & (distance <= GOAL_REACH_M), np.minimum(room, 0.6) * 1.5 - distance, -np.inf
    )
    for best in np.argsort(-fit, kind="stable")[: np.isfinite(fit).sum()]:
        between = np.linspace(nearest_free, spots[best], 40)
        if (terrain.as_mapped.clearance_at(between) + terrain.clearance_at(between)).all():
            return spots[best]
    return None


@njit(cache=True)
def _cost_of(room: float) -> float:
    return 1 + 3 * max(0.0, 1.0 - room) ** 2 + 300 * max(0.0, 0.55 - room) ** 2


@njit(cache=True)
def _walking_costs(clearance: Costs, cost: Costs) -> None:
    for i in range(clearance.shape[0]):
        for j in range(clearance.shape[1]):
            cost[i, j] = _cost_of(clearance[i, j]) if clearance[i, j] >= SQUEEZE_M else np.inf


@njit(cache=True)
def _open_the_way_out(clearance: Costs, row: int, column: int, reach: int, cost: Costs) -> None:
    """From a tight spot, by cells that are never tighter: so the way out cannot lie through a thin wall."""
    cost[row, column], frontier = _cost_of(clearance[row, column]), [(row, column)]
    while frontier:
        i, j = frontier.pop()
        for u, v in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
            is_near = (u - row) ** 2 + (v - column) ** 2 <= reach**2
            inside = is_near and 0 <= u < cost.shape[0] and 0 <= v < cost.shape[1]
            if inside and cost[u, v] == np.inf and clearance[u, v] >= clearance[i, j]:
                cost[u, v] = _cost_of(clearance[u, v])
                frontier.append((u, v))


@njit(cache=True)
def _leg_cost(cost: Costs, x0: float, y0: float, x1: float, y1: float, limit: float) -> float:
    """The cost of a straight leg, in cells; infinity once it passes `limit`."""
    length = math.hypot(x1 - x0, y1 - y0)
    samples = int(length / 1.5) + 1
    total = 0.0
    for k in range(samples):
        share = (k + 0.5) / samples
        i, j = int(x0 + share * (x1 - x0)), int(y0 + share * (y1 - y0))
        inside = 0 <= i < cost.shape[0] and 0 <= j < cost.shape[1]
        total += cost[i, j] * length / samples if inside else np.inf
        if total > limit or total == np.inf:
            return np.inf
    return total


@njit(cache=True)
def _fewest_legs(cost: Costs, path: Array, leg_cost: float, came_from: NDArray[np.intp]) -> None:
    """Pick the corners among the path's points that make the cheapest route, by dynamic programming."""
    best = np.zeros(len(path))
    for end in range(1, len(path)):
        # Neighbours are always joined, since the search found a way between them.
        came_from[end], best[end] = end - 1, best[end - 1] + 1e4
        barred = 0
        for start in range(end - 1, max(end - LONGEST_LEG_POINTS, -1), -1):
            leg = _leg_cost(cost, path[start, 0], path[start, 1], path[end, 0], path[end, 1], np.inf)
            if best[start] + leg + leg_cost < best[end]:
                came_from[end], best[end] = start, best[start] + leg + leg_cost
            barred = barred + 1 if leg == np.inf else 0
            if barred > 10:  # out of sight for good
                break


@njit(cache=True)
def _settle(cost: Costs, corners: Array) -> None:
    """Let each corner slide off the searched path, which cuts corners, to where its two legs cost least."""
    for step in (4.0, 4.0, 4.0, 2.0, 2.0, 2.0, 1.0, 1.0):
        for k in range(1, len(corners) - 1):
            x, y, best = corners[k, 0], corners[k, 1], np.inf
            for move in (4, 0, 1, 2, 3, 5, 6, 7, 8):
                u, v = x + step * (move // 3 - 1), y + step * (move % 3 - 1)
                total = _leg_cost(cost, corners[k - 1, 0], corners[k - 1, 1], u, v, best)
                total += _leg_cost(cost, u, v, corners[k + 1, 0], corners[k + 1, 1], best)
                if total < best:
                    corners[k, 0], corners[k, 1], best = u, v, total
