"""Stairs and lifts. The walker is led to each and away from it; the climb or the ride between is scripted."""

import math

import numpy as np
import pytest

from device.geometry import wrap_angle
from device.settings import Settings
from device.site.model import Landing
from tests.guided import STOREY_M, Guided, site_of
from workbench.simulator.building import make_building

BUILDING = make_building(5)
FLOORS = ("the basement", "the ground floor", "the first floor")
FLIGHT, HALL = BUILDING.drops[0], BUILDING.layout.corridors[0].rect
EDGE = (FLIGHT.centre[0], FLIGHT.y1)
STAIRS = tuple(Landing("the stairs", "stairs", floor, (EDGE[0], EDGE[1] + 1.5), EDGE, 14) for floor in FLOORS)
# The far end of the corridor stands for the lift's car.
LIFT = tuple(Landing("the lift", "lift", floor, (3.5, HALL.centre[1]), (2.0, HALL.centre[1])) for floor in FLOORS)
START, ROOM = complex(EDGE[0] - 4, HALL.centre[1]), BUILDING.open_rooms[0]


def from_the_top(landings, seed=0, **settings):
    site = site_of(BUILDING, FLOORS, landings)
    site.places = [type(place)(place.name, FLOORS[0], place.x_m, place.y_m) for place in site.places]
    walk = Guided(BUILDING, site, START, seed, Settings(**settings))
    walk.height_m = 2 * STOREY_M
    walk.ask("go_to", ROOM.name)
    return walk


@pytest.mark.parametrize("seed", range(4))
def test_the_wearer_is_stood_facing_the_stairs_well_short_of_the_edge(seed):
    walk = from_the_top(STAIRS, seed)
    walk.run(90, until=["at_stairs_down"])
    walk.run(2)
    assert walk.said("step_count") == ["14 steps to the ground floor."]
    assert 0.9 < walk.walker.position.imag - EDGE[1] < 2.1
    assert abs(wrap_angle(walk.walker.heading_rad + math.pi / 2)) < math.radians(35)


def test_nothing_is_asked_on_the_stairs_and_each_flight_is_told_in_turn():
    walk = from_the_top(STAIRS)
    for floor in (1, 0):
        walk.run(90, until=["at_stairs_down"])
        walk.walker.position = complex(EDGE[0], EDGE[1] - 1)
        for step in range(14):
            walk.height_m, walk.is_sure = (floor + 1 - step / 14) * STOREY_M, step % 5 > 1
            assert walk.run(1) == []
        walk.walker.position, walk.height_m, walk.is_sure = START, floor * STOREY_M, True
    assert "arrived" in walk.run(300, until=["arrived"])
    assert walk.said("on_floor") == ["This is the ground floor.", "This is the basement."]
    assert walk.said("step_count") == ["14 steps to the ground floor.", "14 steps to the basement."]


@pytest.mark.parametrize("is_sure", [True, False])
@pytest.mark.parametrize("was_led_there", [True, False])
def test_a_new_destination_half_way_down_brings_no_direction(is_sure, was_led_there):
    walk = from_the_top(STAIRS)
    if was_led_there:
        walk.run(90, until=["at_stairs_down"])
    else:
        walk.ask("cancel")
    walk.is_sure = is_sure
    for step in range(7):
        walk.walker.position, walk.height_m = complex(EDGE[0], EDGE[1] - 0.31 * step), 2 * STOREY_M - 0.19 * step
        walk.run(0.5)
    walk.ask("go_to", BUILDING.open_rooms[1].name)
    assert set(walk.run(70)) <= {"between_floors"}
    assert is_sure or walk.said("between_floors")


def test_a_distant_lift_is_preferred_and_its_ride_is_talked_through():
    walk = from_the_top(STAIRS + LIFT)
    walk.run(200, until=["at_lift"])
    assert walk.said("by_way_of") == ["By the lift, to the basement."]
    walk.walker.position = complex(1.0, HALL.centre[1])
    assert walk.run(5) == ["in_lift"]
    walk.height_m = STOREY_M
    assert walk.run(5) == ["on_floor"]
    walk.height_m = 0.0
    assert "arrived" in walk.run(300, until=["arrived"])
    assert abs(walk.walker.position - complex(*ROOM.spot)) < 0.8


@pytest.mark.parametrize(("landings", "answer"), [(STAIRS, "only_stairs"), ((), "no_route")])
def test_no_way_to_the_floor_is_said_with_its_reason(landings, answer):
    walk = from_the_top(landings, avoid_stairs=True)
    assert walk.run(10) == [answer]
    assert not walk.guide.has_destination


def test_a_bag_at_the_top_of_the_stairs_is_not_taken_for_part_of_the_site():
    walk = from_the_top(STAIRS)
    walk.run(90, until=["at_stairs_down"])
    expects = walk.guide.whereabouts.expects
    assert not expects(np.array([EDGE[0], EDGE[1] + 0.15]))
    assert expects(np.array([FLIGHT.x0 + 0.15, EDGE[1]]))


def test_someone_who_is_lost_and_walks_away_from_the_stairs_is_no_longer_taken_to_be_on_them():
    walk = from_the_top(STAIRS)
    walk.run(90, until=["at_stairs_down"])
    walk.is_sure = False
    for _ in range(20):
        walk.walker.position -= 0.31
        walk.run(0.3)
    assert not walk.guide.is_crossing
    assert "look_around" in walk.run(10)
