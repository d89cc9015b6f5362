import numpy as np
import pytest

from device.grid import Cell, Grid
from device.guide.passing import swerve_rad
from device.guide.patience import Patience
from device.guide.pilot import Pilot
from device.guide.planner import plan_route
from device.guide.route import Route
from device.guide.terrain import Terrain
from device.guide.wearer import Habits, Wearer
from device.settings import Settings
from tests.device.guide.test_guide import BUILDING, DIRECTIONS, ROOM, SOUTH, START, arrives, set_out, under_way
from tests.guided import site_of
from workbench.simulator.furniture import barrier_tape
from workbench.simulator.layout import WALL_M
from workbench.simulator.shapes import Box, Material, Thing

GIVING_UP = {"detour", "blocked", "door_shut", "hemmed_in"}
IN_THE_DOOR = Thing("someone", (Box.over(ROOM.doorway, 0, 1.8, Material("wood")),))


@pytest.fixture(scope="module")
def site():
    return site_of(BUILDING)


def among(walk, *people):
    here = walk.guide.whereabouts
    here.is_among_people, here.people = True, [np.array(spot) for spot in people]
    return walk


def test_someone_in_a_doorway_is_told_of_once_and_waited_for(site):
    walk = among(set_out(site, 0, IN_THE_DOOR), (ROOM.door_x, ROOM.door_y))
    assert "person_in_way" in walk.run(90, until=["person_in_way"])
    assert not DIRECTIONS & set(walk.run(15))
    assert arrives(among(walk.add()))
    assert walk.said("person_in_way") == ["Someone is in the way."]
    assert not GIVING_UP & {cue.kind for cue in walk.cues}


def test_among_people_a_door_that_is_shut_is_still_called_shut(site):
    walk = among(set_out(site, 0, IN_THE_DOOR))
    assert "door_shut" in walk.run(120, until=["door_shut"])
    assert arrives(walk.add())
    assert not walk.said("person_in_way") + walk.said("detour")


@pytest.mark.parametrize(("is_someone_there", "least_s", "most_s"), [(False, 3, 9), (True, 11, 17)])
def test_the_long_way_is_taken_after_a_wait(site, is_someone_there, least_s, most_s):
    walk = under_way(site)
    spot = walk.walker.position.real + 3, START.imag
    among(walk.add(barrier_tape(SOUTH.width_m - WALL_M - 0.1).placed(*spot)), *[spot] * is_someone_there)
    assert not GIVING_UP & set(walk.run(least_s))
    assert "detour" in walk.run(most_s - least_s, until=["detour"])
    assert not walk.walker.bumps


def test_a_standing_wearer_is_not_set_off_into_a_passer_by_nor_held_for_ever(site):
    plain, held = set_out(site), set_out(site)
    held.guide.whereabouts.is_someone_passing = True
    for walk in (plain, held):
        walk.run(20, until=DIRECTIONS)
    assert 4e9 < held.t_ns - plain.t_ns < 6e9


@pytest.mark.parametrize(
    ("on_the_right", "left_m", "degrees"),
    [
        (Cell.FREE, 0, -28),
        (Cell.FREE, -0.4, 28),
        (Cell.OBSTACLE, 0, 28),
        (Cell.OBSTACLE, 0.4, None),
        (Cell.DROP, 0, None),
    ],
)
def test_a_swerve_is_away_from_the_other_where_there_is_room_and_never_by_a_drop(on_the_right, left_m, degrees):
    cells = np.full((160, 160), Cell.FREE, np.uint8)
    cells[:, :71] = on_the_right
    angle_rad = swerve_rad(Wearer(0, np.zeros(2), 0.0, 1.0), Terrain(Grid(np.array([-4, -4]), 0.05, cells)), left_m)
    assert (angle_rad and round(np.degrees(angle_rad))) == degrees


def test_the_way_that_was_taken_is_kept_to_while_it_is_open(site):
    here = among(under_way(site)).guide.whereabouts
    patience, start = Patience(here, Pilot(Habits(), Settings())), here.wearer.position
    patience.go_on(onward := plan_route(here.terrain, start, np.array(ROOM.spot)))
    assert not patience.turns_away(start, onward)
    assert patience.turns_away(start, Route(np.array([start, start - (5, 0), ROOM.spot])))
    kept = patience.same_way(start)
    assert kept.waypoints[-1] == pytest.approx(onward.waypoints[-1])
    assert here.terrain.clearance_at(kept.points(start, np.arange(0, 20, 0.1))).min() > 0.28
