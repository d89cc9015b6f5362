from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from device.cues.table import LEADING_ON
from device.fusion.belief import Belief
from device.geometry import rigid
from device.grid import Cell, Grid
from device.guide.guide import Guide
from device.odometry.motion import Motion
from device.settings import Settings
from device.site.model import Floor, Place
from tests.guided import Guided, site_of
from workbench.simulator.building import make_building
from workbench.simulator.furniture import barrier_tape, pole
from workbench.simulator.layout import WALL_M
from workbench.simulator.shapes import Box, Material, Thing

BUILDING = make_building(5)
SOUTH = BUILDING.layout.corridors[0]
ROOM = max(
    (room for room in BUILDING.open_rooms if abs(room.door_y - SOUTH.rect.centre[1]) < 2), key=lambda r: r.door_x
)
START, GOAL = complex(ROOM.door_x - 14, SOUTH.rect.centre[1]), complex(*ROOM.spot)
DIRECTIONS = {
    "turn",
    "turn_now",
    "bear",
    "walk",
    "walk_on",
    "walk_slowly",
    "steps",
    "side_step",
    "side_steps",
    "resume",
}


@pytest.fixture(scope="module")
def site():
    return site_of(BUILDING)


def set_out(site, seed=0, *added, settings=Settings()):  # noqa: B008
    walk = Guided(BUILDING, site, START, seed, settings).add(*added)
    walk.ask("go_to", ROOM.name.upper())
    return walk


def under_way(site):
    walk = set_out(site)
    while walk.walker.distance_m < 3.5 or walk.walker.speed_m_s < 0.6:
        walk.run(0.5)
    return walk


def arrives(walk, goal=GOAL):
    return "arrived" in walk.run(200, until=["arrived"]) and abs(walk.walker.position - goal) < 0.8


@pytest.mark.parametrize("seed", range(4))
def test_walkers_are_led_round_a_pole_and_through_the_door_untouched(site, seed):
    walk = set_out(site, seed, pole(np.random.default_rng(0)).placed(START.real + 7, START.imag))
    assert arrives(walk)
    assert not walk.walker.bumps
    assert (walk.cues[0].text, *walk.said("arrived")) == (f"Going to {ROOM.name}.", f"Arrived at {ROOM.name}.")
    assert walk.cues[1].t_ns - walk.cues[0].t_ns > 1e9  # the destination has been said before the first instruction


def test_the_door_and_its_side_are_announced_in_the_chosen_units(site):
    walk = set_out(site, settings=Settings(units="feet"))
    assert arrives(walk)
    assert walk.said("door_ahead") == [f"Door {'left' if ROOM.inward > 0 else 'right'} in 20 feet."]


def test_full_verbosity_speaks_the_instructions_that_are_otherwise_only_felt(site):
    unspoken = {}
    for verbosity in ("normal", "full"):
        walk = set_out(site, settings=Settings(verbosity=verbosity))
        assert arrives(walk)
        unspoken[verbosity] = {cue.kind for cue in walk.cues if not cue.text} - {"bear", "slow", "resume", "turn_done"}
    assert unspoken["normal"]
    assert not unspoken["full"]


def test_no_direction_is_given_while_the_position_is_in_doubt(site):
    walk = under_way(site)
    walk.is_sure = False
    meanwhile = walk.run(10)
    assert meanwhile[:2] == ["position_lost", "look_around"]
    assert not DIRECTIONS & set(meanwhile)
    walk.is_sure = True
    assert walk.run(0.1) == ["stop"]
    assert arrives(walk)


@pytest.mark.parametrize("seed", range(3))
def test_a_wearer_who_is_lost_in_a_corridor_is_told_so_and_kept_to_open_floor_with_no_turn(site, seed):
    walk = set_out(site, seed)
    walk.is_sure = False
    given = walk.run(60)
    assert given[:2] == ["look_around", "stop"]
    assert walk.cues[3].text.startswith("I do not recognise this place.")
    assert set(given) <= {"look_around", "stop", "position_unknown", "lining_up", "walk_by_cane", "bear"}
    assert walk.walker.distance_m > 6
    assert not walk.walker.bumps
    assert not walk.walker.has_fallen


def test_a_way_that_was_shut_earlier_is_tried_again_before_giving_up(site):
    tape = barrier_tape(SOUTH.width_m - WALL_M - 0.1)
    west, east = (tape.placed(START.real + along_m, START.imag) for along_m in (-4, 4))
    walk = set_out(site, 0, west, east)
    walk.run(1)
    walk.guide.whereabouts.terrain.observe(walk.truth.grid, np.eye(4), np.array([START.real - 4, START.imag]))
    walk.add(east).walker.position = START + 2.5
    assert arrives(walk)
    assert not walk.said("blocked")


def test_a_way_that_is_shut_on_both_sides_is_called_blocked_once(site):
    tape = barrier_tape(SOUTH.width_m - WALL_M - 0.1)
    walk = set_out(site, 0, *(tape.placed(START.real + side * 2.5, START.imag) for side in (-1, 1)))
    assert walk.run(30).count("blocked") == 1
    assert not walk.walker.bumps


def test_a_door_that_is_shut_today_is_walked_up_to_and_passed_once_it_opens(site):
    walk = set_out(site, 0, Thing("door", (Box.over(ROOM.doorway, 0, 2, Material("wood")),)))
    assert "blocked" not in walk.run(120, until=["door_shut"])
    assert abs(walk.walker.position - complex(ROOM.door_x, ROOM.door_y)) < 1.4
    assert walk.run(15) == []
    assert arrives(walk.add())
    assert not walk.walker.bumps


def test_loose_furniture_that_is_seen_to_have_gone_does_not_bar_the_only_way():
    desk = Thing("desk", (Box(START.real, START.imag, 0.6, 0.4, 0, 0.7, Material("wood")),))
    walk = set_out(site_of(replace(BUILDING, movables=(*BUILDING.movables, desk))))
    assert arrives(walk)
    assert not walk.said("hemmed_in")


def test_someone_who_stands_where_the_site_has_furniture_moves_clear_by_cane_and_is_then_led():
    counter = Thing("counter", (Box(START.real, START.imag, 3.0, 0.4, 0, 0.7, Material("wood")),))
    walk = set_out(site_of(replace(BUILDING, movables=(*BUILDING.movables, counter))))
    assert walk.run(40, until=["stop"]) == ["hemmed_in", "stop"]
    assert arrives(walk)


@pytest.mark.parametrize(("request_", "answer"), [("cancel", "cancelled"), ("pause", "paused")])
def test_one_press_stops_the_wearer_and_ends_the_instructions(site, request_, answer):
    walk = under_way(site)
    assert walk.ask(request_) == ["stop", answer]
    assert walk.run(10) == []
    assert walk.walker.speed_m_s == 0


def test_a_paused_walk_is_taken_up_again(site):
    walk = under_way(site)
    walk.ask("pause")
    walk.run(5)
    assert walk.ask("resume") == ["destination"]
    assert arrives(walk)


def test_a_stop_that_goes_unheeded_is_repeated_twice_and_then_the_warnings_take_over(site):
    walk = under_way(site)
    walk.listener.offer = walk.listener.advance = lambda _: None
    walk.walker.heading_rad = 0.0
    walk.walker.walk(slowly=False)
    walk.is_sure = False
    assert [kind for kind in walk.run(9) if "position" not in kind] == ["stop", "stop"]
    assert not walk.guide.is_steering(walk.t_ns)


def test_points_on_the_way_are_passed_though_there_is_a_shorter_way(site):
    walk, north = Guided(BUILDING, site, START), BUILDING.layout.corridors[1].rect.centre
    walk.ask("lead_to", Place("there", "ground", *ROOM.spot), [np.array(north)])
    nearest_m = np.inf
    while "arrived" not in walk.run(1) and walk.t_ns < 400e9:
        nearest_m = min(nearest_m, abs(walk.walker.position - complex(*north)))
    assert nearest_m < 4.5
    assert abs(walk.walker.position - GOAL) < 0.8


def test_a_place_that_cannot_be_stood_on_is_pointed_out_and_described(site):
    wall_y = SOUTH.rect.y1 - WALL_M / 2
    walk = Guided(BUILDING, site, START)
    walk.ask("lead_to", Place("board", "ground", START.real + 5, wall_y, description="It is in Braille."))
    walk.run(60)
    assert walk.said("beside") + walk.said("about") == ["It is on your left.", "It is in Braille."]


@pytest.mark.parametrize("has_site", [True, False])
def test_the_wearer_is_led_back_the_way_they_came(site, has_site):
    walk = set_out(site)
    assert arrives(walk)
    if not has_site:  # they walk the same way, and the guide has never known where that is
        walk = set_out(site)
        unaware = Guide(None, Settings())
        locate = walk.guide.locate
        walk.guide.locate = lambda motion, belief: (locate(motion, belief), unaware.locate(motion, None))
        assert arrives(walk)
        walk.guide = unaware
    assert walk.ask("go_back") == ["destination" if has_site else "going_back"]
    walk.run(200, until=["arrived", "back"])
    assert abs(walk.walker.position - START) < 0.8
    assert not walk.walker.bumps


def test_the_way_back_ends_short_of_a_step():
    walk = Guided(BUILDING, None, START)
    for pace in range(40):
        walk.walker.position, walk.height_m = START + 0.25 * pace, 0.17 * (pace > 16)
        walk.run(0.25)
    walk.ask("go_back")
    assert 4.5 < walk.guide.destination.x_m - START.real < 7.5


def test_a_wearer_who_stands_to_talk_is_soon_left_in_peace(site):
    walk = set_out(site)
    walk.listener.offer = lambda cue: None
    assert len(walk.run(120)) < 12


def test_a_trail_that_has_drifted_too_far_is_not_followed():
    walk = Guided(BUILDING, None, START)
    walk.walker.heading_rad = 0.0
    walk.walker.walk(slowly=False)
    walk.run(8)
    assert walk.ask("go_back") == ["going_back"]
    walk.drift_m2 = 4.0
    assert "way_back_lost" in walk.run(1)
    assert walk.ask("go_back") == ["no_way_back"]


def test_a_place_that_does_not_exist_is_never_swapped_for_another(site):
    guide = Guide(site, Settings())
    assert [cue.text for cue in guide.go_to(0, "{kitchen} 2")] == ["There is no place called {kitchen} 2 here."]
    assert not guide.has_destination
    assert [cue.kind for cue in Guide(None, Settings()).go_to(0, "kitchen")] == ["no_site"]


@pytest.mark.parametrize(
    ("cell", "first", "is_sure", "told"),
    [
        *((cell, 110, True, "blocked") for cell in (Cell.DROP, Cell.STAIRS_UP)),
        *((cell, 110, False, "lost_at_steps") for cell in (Cell.DROP, Cell.STAIRS_UP)),
        (Cell.OBSTACLE, 95, False, "lost_at_obstacle"),
    ],
)
def test_nobody_who_faces_steps_or_an_obstacle_is_asked_to_walk_on(cell, first, is_sure, told):
    plan = Grid(np.zeros(2), 0.05, np.full((400, 100), Cell.OBSTACLE, np.uint8))
    plan.cells[10:390, 20:50] = Cell.FREE
    live = replace(plan, cells=plan.cells.copy())
    live.cells[first:140, 20:50], live.cells[:60] = cell, Cell.OBSTACLE
    site = SimpleNamespace(floors=[Floor("ground", 0, plan)], places=[Place("end", "ground", 18, 1.75)], landings=())
    guide, kinds = Guide(site, Settings()), set()
    guide.go_to(0, "end")
    for tick in range(1, 700):
        motion = Motion(tick * 50_000_000, rigid(np.eye(3), (4.2, 1.75, 1.4)), 0.0, 0.0, 0, 0)
        guide.locate(motion, Belief(np.eye(4), 0.05, 0.01, is_sure))
        if tick % 20 == 1:
            guide.observe(live, motion)
        kinds |= {cue.kind for cue in guide.update(motion)}
    assert told in kinds
    assert not kinds & LEADING_ON


def seeing_a_drop_across_the_corridor(site, seed, from_m):
    """Six metres on. Its north half shows only from `from_m` or further, as blank polish beside a hole does."""
    walk, edge_x = set_out(site, seed), START.real + 6
    observe = walk.guide.observe

    def with_drop(view, motion):
        x, y = np.moveaxis(view.centre(np.moveaxis(np.indices(view.cells.shape), 0, -1)), -1, 0)
        north_y = SOUTH.rect.y1 if edge_x - walk.walker.position.real > from_m else SOUTH.rect.y0 + 0.8
        view.cells[(x > edge_x) & (x < edge_x + 0.6) & (y > SOUTH.rect.y0) & (y < north_y)] = Cell.DROP
        observe(view, motion)

    walk.guide.observe = with_drop
    return walk, edge_x


@pytest.mark.parametrize("seed", range(3))
def test_a_drop_that_seems_from_afar_to_shut_the_way_is_looked_at_from_nearer(site, seed):
    walk, _ = seeing_a_drop_across_the_corridor(site, seed, from_m=2.3)
    assert arrives(walk)
    assert not walk.said("detour") + walk.said("blocked")


@pytest.mark.parametrize("seed", range(3))
def test_a_drop_that_does_shut_the_way_is_not_approached_within_a_metre(site, seed):
    walk, edge_x = seeing_a_drop_across_the_corridor(site, seed, from_m=-np.inf)
    assert {"detour", "blocked"} & set(walk.run(60, until=["detour", "blocked"]))
    assert walk.walker.position.real < edge_x - 1.0


@pytest.mark.parametrize("seed", range(2))
def test_a_doorway_whose_jambs_were_smeared_by_drift_is_not_called_blocked(site, seed):
    room = next(room for room in BUILDING.open_rooms if room.door_width_m < 1)
    walk = Guided(BUILDING, site, complex(room.door_x + 3, room.door_y - room.inward), seed)
    walk.ask("go_to", room.name)
    observe = walk.guide.observe

    def with_smear(view, motion):
        x, y = np.moveaxis(view.centre(np.moveaxis(np.indices(view.cells.shape), 0, -1)), -1, 0)
        is_smear = (np.abs(x - room.door_x) > room.door_width_m / 2 - 0.2) & (np.abs(x - room.door_x) < 0.7)
        view.cells[is_smear & (np.abs(y - room.door_y) < WALL_M / 2)] = Cell.OBSTACLE
        observe(view, motion)

    walk.guide.observe = with_smear
    assert arrives(walk, complex(*room.spot))
    assert not walk.said("blocked") + walk.said("door_shut")
