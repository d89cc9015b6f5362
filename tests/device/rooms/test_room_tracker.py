from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from device.geometry import rigid
from device.grid import Cell
from device.locate.messages import FixResult, Guess
from device.rooms.plan import RoomPlan
from device.rooms.tracker import RoomTracker
from device.site.model import Floor, Place, Room
from firmware_bridge.readings import SECOND_NS
from tests.plans import DOORWAY, ROOM, plan
from tests.site_surveys import made_up_site

NOOK = (Cell.FREE, 11.3, 12.5, 5, 7)
GRID = plan((Cell.FREE, -14, 12, 0, 2.2), DOORWAY, ROOM, NOOK)
SITE = replace(
    made_up_site(),
    floors=(Floor("ground", 0.0, GRID), Floor("first", 3.2, GRID)),
    places=(Place("kitchen", "ground", 7, 4), Place("exit", "ground", 0, 1), Place("library", "first", 7, 4)),
)
LOST = SimpleNamespace(floor=SITE.floors[0], wearer=None)


def standing(x_m, y_m):
    return SimpleNamespace(floor=SITE.floors[0], wearer=SimpleNamespace(position=np.array([x_m, y_m])))


def proposing(t_s, z_m, weight):
    return FixResult(t_s * SECOND_NS, (), (Guess(rigid(np.eye(3), (8, 5, z_m)), 1.0, 0.3, weight),))


def test_a_space_behind_a_door_takes_the_name_of_its_place():
    rooms = RoomPlan(SITE)
    assert [rooms.at(floor, np.array([10.5, 6.5])) for floor in ("ground", "first")] == ["kitchen", "library"]
    corridor, never_surveyed, off_the_plan = (0, 1), (8, 12), (500, 0)
    assert {rooms.at("ground", np.array(spot)) for spot in (corridor, never_surveyed, off_the_plan)} == {""}


def test_two_places_name_no_room_until_one_is_drawn():
    site = replace(SITE, places=(*SITE.places, Place("sink", "ground", 10, 6)))
    assert RoomPlan(site).at("ground", np.array([7, 4])) == ""
    wing = Room("east wing", "ground", ((0, 0), (12, 0), (12, 8), (0, 8)))
    rooms = RoomPlan(replace(site, rooms=(wing, Room("canteen", "ground", ((6, 2.3), (11, 2.3), (11, 7), (6, 7))))))
    assert [rooms.at("ground", np.array(spot)) for spot in ((7, 4), (7, 1), (-3, 1))] == ["canteen", "east wing", ""]


def test_swaying_in_a_doorway_or_a_nook_changes_nothing():
    tracker, sway = RoomTracker(SITE), [2.3 + 0.12 * (-1) ** step for step in range(10)]
    rooms = [tracker.update(0, standing(8.45, y_m)) for y_m in (1, 2, *sway, 3, 5)]
    assert rooms == sorted(rooms)
    assert (rooms[0], rooms[-1], tracker.update(0, standing(12, 6))) == ("", "kitchen", "kitchen")
    assert tracker.update(0, standing(8.45, 1)) == ""


@pytest.mark.parametrize(
    ("z_m", "weight", "room"), [(1.4, 0.999, "kitchen"), (4.6, 0.999, "library"), (1.4, 0.9, None)]
)
def test_without_a_position_the_regressor_names_the_room_while_it_is_fresh(z_m, weight, room):
    tracker = RoomTracker(SITE)
    assert tracker.update(0, standing(8, 5)) == "kitchen"
    assert tracker.update(0, LOST) is None
    for t_s in range(1, 6):
        tracker.see(proposing(t_s, z_m, weight))
    assert tracker.update(5 * SECOND_NS, LOST) == room
    assert tracker.update(10 * SECOND_NS, LOST) is None
