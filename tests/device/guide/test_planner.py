import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

from device.geometry import about_z, rigid, wrap_angle
from device.grid import Cell, Grid
from device.guide.planner import SQUEEZE_M, plan_route
from device.guide.route import bearing
from device.guide.search import cheapest_path
from device.guide.terrain import Terrain
from tests.plans import CORRIDOR, DOORWAY, ROOM, plan

START, GOAL = np.array([1.0, 1.1]), np.array([8.5, 5.0])


def room_along(route, terrain):
    start = route.waypoints[0]
    return terrain.clearance_at(route.points(start, np.arange(0, route.corners(start)[-1].distance_m, 0.02)))


@settings(max_examples=12)
@given(st.floats(0, math.pi / 2))
def test_a_door_is_entered_squarely_with_one_turn_however_the_building_lies(turned_rad):
    turn = about_z(turned_rad)[:2, :2]
    terrain = Terrain(plan(CORRIDOR, DOORWAY, ROOM, turned_rad=turned_rad))
    route = plan_route(terrain, turn @ START, turn @ GOAL)
    assert len(route.waypoints) == 3
    assert abs(wrap_angle(bearing(*route.waypoints[1:]) - turned_rad - math.pi / 2)) < math.radians(10)
    assert room_along(route, terrain).min() > 0.39


def test_a_gap_narrower_than_a_body_is_no_way():
    assert plan_route(Terrain(plan(CORRIDOR, (Cell.FREE, 8, 8.45, 2.1, 2.4), ROOM)), START, GOAL) is None


@pytest.mark.parametrize("cell", [Cell.UNKNOWN, Cell.DROP, Cell.GLASS, Cell.STAIRS_UP])
def test_only_floor_that_is_known_to_be_free_is_walked(cell):
    assert plan_route(Terrain(plan(CORRIDOR, DOORWAY, ROOM, (cell, 4, 4.3, 0, 2.2))), START, GOAL) is None


@pytest.mark.parametrize("x_m", [3.8, 3.9, 3.95])
def test_someone_pressed_against_glass_is_led_away_and_never_through_it(x_m):
    terrain, start = Terrain(plan(CORRIDOR, (Cell.GLASS, 4, 4.05, 0, 2.2))), np.array([x_m, 1.1])
    assert plan_route(terrain, start, START) is not None
    assert plan_route(terrain, start, np.array([10.0, 1.1])) is None


def test_a_place_just_behind_a_wall_is_not_reached_from_this_side():
    cupboard = (Cell.FREE, 4, 4.4, 2.3, 2.7)
    assert plan_route(Terrain(plan(CORRIDOR, cupboard)), START, np.array([4.2, 2.35])) is None


def test_a_start_outside_the_plan_has_no_route():
    assert plan_route(Terrain(plan(CORRIDOR)), np.array([500.0, 1.0]), START) is None


def test_a_place_named_on_its_furniture_is_reached_beside_it():
    terrain = Terrain(plan(CORRIDOR, DOORWAY, ROOM, (Cell.OBSTACLE, 8.3, 8.7, 4.8, 5.2)))
    end = plan_route(terrain, START, GOAL).waypoints[-1]
    assert math.dist(end, GOAL) <= 0.71
    assert terrain.clearance_at(end) > SQUEEZE_M


@settings(max_examples=12)
@given(st.floats(0, math.tau))
def test_a_thin_pole_seen_today_is_passed_wide_and_forgotten_once_gone(yaw_rad):
    terrain, pole = Terrain(plan(CORRIDOR)), np.array([4.0, 1.1])
    site_from_odom = rigid(about_z(yaw_rad), (2, 1, 0))
    live = Grid(np.array([-5.0, -5.0]), 0.05, np.full((200, 200), Cell.FREE, np.uint8))
    cell = tuple(live.index((pole - [2, 1]) @ about_z(yaw_rad)[:2, :2]))
    live.cells[cell] = Cell.OBSTACLE
    terrain.observe(live, site_from_odom, START)
    route = plan_route(terrain, START, np.array([10.0, 1.1]))
    assert np.linalg.norm(route.points(START, np.arange(0, 9, 0.02)) - pole, axis=1).min() > 0.42
    live.cells[cell] = Cell.FREE
    terrain.observe(live, site_from_odom, START)
    assert terrain.clearance_at(pole) > 1


def test_floor_seen_today_never_erases_mapped_stairs():
    terrain = Terrain(plan(CORRIDOR, (Cell.DROP, 3, 5, 0, 2.2)))
    terrain.observe(Grid(np.array([-5.0, -5.0]), 0.05, np.full((300, 200), Cell.FREE, np.uint8)), np.eye(4), START)
    assert plan_route(terrain, START, np.array([10.0, 1.1])) is None


@given(st.integers(0, 2**32 - 1))
def test_the_search_costs_the_same_as_dijkstra(seed):
    rng = np.random.default_rng(seed)
    cost = np.where(rng.random((7, 9)) < 0.25, np.inf, rng.uniform(1, 5, (7, 9))).astype(np.float32)
    cells = np.argwhere(np.ones(cost.shape))
    apart = np.linalg.norm(cells[:, None] - cells, axis=2)
    edges = np.where((apart > 0) & (apart < 1.5) & np.isfinite(cost.ravel()), apart * np.nan_to_num(cost.ravel()), 0)
    least = dijkstra(edges, indices=0)[-1]
    path = cheapest_path(cost, cells[0], cells[-1])
    spent = sum(np.linalg.norm(np.diff(path, axis=0), axis=1) * cost[tuple(path[1:].T)]) if len(path) else np.inf
    assert spent == pytest.approx(least, rel=1e-5)
