"""Buildings of several floors, and the guide leading through their stairs and lifts with the position given."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from device.geometry import BODY_FROM_OPTICAL, about_z, rigid
from device.site.model import Floor, Place
from firmware_bridge.camera import Intrinsics
from tests.guided import Guided
from workbench.simulator.body import Body
from workbench.simulator.building import make_building
from workbench.simulator.core import STOREY_M
from workbench.simulator.ground_truth import GroundTruth
from workbench.simulator.imu import Imus
from workbench.simulator.renderer import Renderer
from workbench.simulator.shortest import shortest_walk_m
from workbench.simulator.storeys import stacked
from workbench.simulator.survey import landings

WITH_LIFT, WITH_STAIRS = stacked(make_building(1), 3), stacked(make_building(4), 3)


def set_out(building, floor, goal_floor):
    storeys = building.storeys
    floors = [Floor(f"floor {n + 1}", n * STOREY_M, GroundTruth(storey).grid) for n, storey in enumerate(storeys)]
    room = storeys[goal_floor].open_rooms[0]
    places = [Place(room.name, floors[goal_floor].name, *room.spot)]
    site = SimpleNamespace(floors=floors, places=places, landings=landings(building, floors))
    walk = Guided(building, site, complex(*building.layout.corridors[0].rect.centre))
    walk.walker.arrive_on(floor, walk.truths[floor])
    walk.walker.climbed_m = floor * STOREY_M
    walk.ask("go_to", room.name)
    return walk, complex(*room.spot)


def test_floors_share_a_plan_and_some_pictures_and_no_name():
    first, second, _ = WITH_LIFT.storeys
    assert [room.rect for room in first.layout.rooms] == [room.rect for room in second.layout.rooms]
    assert not {room.name for room in first.open_rooms} & {room.name for room in second.open_rooms}
    below, above = ({box for box in one.scenery if box.material.finish == "poster"} for one in (first, second))
    assert 0.15 < len(below & above) / len(below) < 0.45


def test_the_lifts_door_slides_open_on_its_car():
    renderer, lift = Renderer(WITH_LIFT, []), WITH_LIFT.core.lift
    pose = rigid(about_z(lift.shaft.inward * math.pi / 2) @ BODY_FROM_OPTICAL, (*lift.inside(-1), STOREY_M + 1.4))
    depths_m = []
    for renderer.lift_open_share in (0, 0.5, 1):
        depths_m.append(renderer.surfaces(pose, Intrinsics(32, 24, 60, 60, 15.5, 11.5))[12, [2, 29], 0])
    assert np.sort(depths_m).ravel() == pytest.approx([1, 1, 1, 2.7, 2.7, 2.7], abs=0.05)


def test_both_imus_feel_a_lift():
    rng = np.random.default_rng(0)
    body = Body(rng, "chest", (0, 0, 0), 0.0)
    imus, felt = Imus(body, rng), []
    for tick in range(1, 61):
        body.follow(tick * 50_000_000, (0, 0, 0), 0.0, 0.35 * max(tick / 20 - 1, 0) ** 2)
        felt.append([np.linalg.norm(one.accel_m_s2, axis=1).mean() for one in imus.readings(tick * 50_000_000)])
    assert np.mean(felt[-10:], axis=0) - np.mean(felt[5:20], axis=0) == pytest.approx([0.7, 0.7], abs=0.08)


@pytest.mark.parametrize(
    ("building", "floor", "goal_floor", "told"),
    [
        (WITH_LIFT, 0, 2, ["at_lift", "in_lift"]),
        (WITH_STAIRS, 0, 2, ["at_stairs_up", "at_stairs_up"]),
        (WITH_STAIRS, 2, 0, ["at_stairs_down", "at_stairs_down"]),
    ],
    ids=["lift", "up", "down"],
)
def test_a_walker_is_led_to_another_floor(building, floor, goal_floor, told):
    walk, goal = set_out(building, floor, goal_floor)
    start = walk.walker.position
    given = walk.run(400, until=["arrived"])
    assert [kind for kind in given if kind.startswith(("at_", "in_", "between"))] == told
    assert (walk.walker.floor, walk.walker.bumps, walk.walker.has_fallen) == (goal_floor, [], False)
    assert abs(walk.walker.position - goal) < 1
    ends = (floor, (start.real, start.imag)), (goal_floor, (goal.real, goal.imag))
    assert 0.6 < shortest_walk_m(walk.truths, building.core, *ends) / walk.walker.distance_m < 1


def test_someone_who_is_lost_at_the_top_of_the_stairs_is_helped_only_once_off_them():
    walk, _ = set_out(WITH_STAIRS, 0, 1)
    walk.run(120, until=["at_stairs_up"])
    walk.is_sure = False
    assert set(walk.run(60, until=["look_around"])) <= {"between_floors", "stop", "look_around"}
    assert walk.said("look_around")
    assert walk.walker.floor == 1
    assert walk.walker.position.imag > WITH_STAIRS.core.stairs.well.y1 + 1
