import math
from functools import cache
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from device.directions.corridors import AT_CORNER_M
from device.directions.follower import FROM_DROP_M, Follower
from device.directions.way import Refusal, Step, Way
from device.geometry import about_z
from device.grid import Cell
from device.site.model import Floor, Landing, Place
from device.voice.direction_talk import NAME, NAME_IS, TALK
from device.voice.patterns import example
from tests.plans import plan

# A corridor runs east along y = 1, with turnings north at x = 1 and 9, which a second corridor joins.
AREAS = (
    (Cell.UNKNOWN, -12, 18, -7, 17),
    *((Cell.FREE, -10, 16, 0, 2), (Cell.FREE, 0, 2, 0, 11), (Cell.FREE, 8, 10, 0, 11), (Cell.FREE, 0, 15, 9, 11)),
    *((Cell.FREE, -9, -3, 2.2, 7), (Cell.FREE, -6.5, -5.6, 1.9, 2.3)),  # kitchen
    *((Cell.FREE, -3, 2.5, -5, -0.2), (Cell.FREE, -2, -1.1, -0.3, 0.1)),  # library
    *((Cell.FREE, 2.7, 7.8, -5, -0.2), (Cell.FREE, 4.5, 5.4, -0.3, 0.1)),  # room 214
    *((Cell.FREE, 2, 7, 11.2, 16), (Cell.FREE, 4, 4.9, 10.9, 11.3)),  # a toilet
    *((Cell.FREE, 10.5, 16, -5, -0.2), (Cell.FREE, 13, 13.9, -0.3, 0.1)),  # another
    (Cell.DROP, 8, 10, -4, 0),
)
PLACES = {"kitchen": (-6, 4.5), "library": (0, -3), "Room 214": (5, -3), "gents": (4.5, 13), "ladies": (13, -3)}
WEST_END, EAST_END, LIFT = (-9, 1), (15, 1), (13.5, 10)


def turned(point, angle_rad):
    return tuple(about_z(angle_rad)[:2, :2] @ point)


@cache
def follower(angle_rad):
    details = {"kitchen": {"aliases": ("tea point",)}, "gents": {"kind": "toilet"}, "ladies": {"kind": "toilet"}}
    places = [Place(name, "1", *turned(at, angle_rad), **details.get(name, {})) for name, at in PLACES.items()]
    lift = Landing("north lift", "lift", "1", turned(LIFT, angle_rad), turned((15, 10), angle_rad))
    site = SimpleNamespace(places=(*places, Place("attic", "2", 5, -3)), landings=(lift,))
    return Follower(site, Floor("1", 0, plan(*AREAS, turned_rad=angle_rad)))


def follow(text, start=WEST_END, heading_rad=0.0, angle_rad=0.0):
    return follower(angle_rad).follow(text, np.array(turned(start, angle_rad)), heading_rad + angle_rad)


@pytest.mark.parametrize("angle_rad", [0.0, 0.3, math.pi / 4])
def test_directions_become_steps_and_points_on_the_way_at_any_angle(angle_rad):
    way = follow("Go past the kitchen, take the second left, turn right and stop at the lift", angle_rad=angle_rad)
    assert [(step.action, step.side, step.at, step.name, step.nth) for step in way.steps] == [
        ("pass", "left", "place", "kitchen", 0),
        ("turn", "left", "junction", "", 2),
        ("turn", "right", "end", "", 0),
        ("arrive", "ahead", "lift", "north lift", 0),
    ]
    assert way.steps[1].after_m == pytest.approx(18, abs=AT_CORNER_M)
    assert np.allclose(way.via, [turned((9, 1), angle_rad), turned((9, 10), angle_rad)], atol=0.7)
    assert (way.place.name, way.end) == ("north lift", turned(LIFT, angle_rad))


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("First left, and go to the end.", (1, 10)),
        ("Don't take the first left, take the second, and wait at the T junction.", (9, 10)),
        ("Take the first, no, sorry, the second left and go to the end.", (9, 10)),
        ("Turn right, I mean left, at the stairs and walk until you hit the wall.", (9, 10)),
        ("It's right at the end.", EAST_END),
        ("Right, so keep going as far as you can.", EAST_END),
        ("You want the second turning on the left. Stop there.", (9, 1)),
        ("It's where the corridor goes off to the left, after the library.", (1, 1)),
        ("Room two fourteen is on your right. If you reach the stairs you've gone too far.", PLACES["Room 214"]),
        ("The gents? First left, follow it round to the right, and it's on your left.", PLACES["gents"]),
        ("Left, then right, and the restroom is on the left.", PLACES["gents"]),
        ("Two lefts, and the toilets are on the right.", PLACES["gents"]),
        ("Walk past the kitchen, turn left, follow the corridor to the right, and stop at the next junction.", (9, 10)),
        ("It's the second hallway on the left. Wait at that junction.", (9, 1)),
        ("The tea point's on your left, go past it, and stop at the first junction.", (1, 1)),
        ("Go past the vending machine and turn right into the library.", PLACES["library"]),
        ("It's the second open door on the right.", PLACES["Room 214"]),
        ("After the library it's the next door on the right.", PLACES["Room 214"]),
        ("Walk forty feet and stop.", (3.2, 1)),
    ],
)
def test_varied_wording_ends_where_it_says_with_or_without_punctuation(text, end):
    for said in (text, text.lower().translate(dict.fromkeys(map(ord, ",.?")))):
        assert math.dist(follow(said).end, end) < 1, said


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not_understood"),
        ("Sorry, I'm new here myself.", "not_understood"),
        ("Turn left at the stairs.", "not_understood"),
        ("Don't go to the library.", "not_understood"),
        ("Take the stairs to the second floor and go to the end.", "not_understood"),
        ("Head north to the end.", "not_understood"),
        ("Go to the end. " * 100, "not_understood"),
        ("Take the third left and go to the end.", "fits_nothing"),
        ("Take the first right and go to the end.", "fits_nothing"),
        ("Go past the library and the chemist is on the right.", "fits_nothing"),
        ("Go past the library and Doctor Smith is on the right.", "fits_nothing"),
        ("Go past the kitchen and stop at the vending machine.", "fits_nothing"),
        ("Room 215 is on the right.", "fits_nothing"),
        ("Come out of the library, and go to the end.", "fits_nothing"),
        ("Turn left at the vending machine and go to the end.", "fits_several"),
        ("It's the second door on the right.", "uncounted_doors"),
    ],
)
def test_it_refuses_with_the_reason_and_never_guesses(text, reason):
    assert follow(text).reason == reason


def test_a_named_goal_that_the_route_misses_is_offered_but_not_led_to():
    for name in ("library", "attic"):
        refusal = follow(f"Take the first left, and the {name} is on your right")
        assert (refusal.reason, refusal.place.name) == ("fits_nothing", name)


def test_directions_start_from_a_room_from_a_wall_and_from_the_wrong_way():
    way = follow("Out of the kitchen, left, and it's the dead end", PLACES["kitchen"], heading_rad=2.0)
    assert [step.action for step in way.steps] == ["leave", "turn", "pass", "arrive"]
    assert math.dist(way.end, EAST_END) < 1
    assert math.dist(follow("Turn right and go to the end", (-8, 1), math.pi / 2).end, EAST_END) < 1
    way = follow("Turn around and go to the end", (5, 1))
    assert way.steps[0] == Step("turn", 0, "behind", "spot")
    assert math.dist(way.end, WEST_END) < 1
    assert follow("Go to the end", (500, 500)) == Refusal("fits_nothing")


def test_the_way_to_stairs_ends_well_back_from_the_edge():
    way = follow("The stairs are on your right")
    assert (way.steps[-1].at, way.steps[-1].side) == ("stairs", "right")
    assert FROM_DROP_M - 0.05 < way.end[1] < 2


def test_a_floor_with_no_corridor_fits_nothing():
    site = SimpleNamespace(places=(), landings=())
    for grid in (plan(), plan((Cell.FREE, 0, 5, 0, 5))):
        assert Follower(site, Floor("1", 0, grid)).follow("go to the end", np.ones(2), 0) == Refusal("fits_nothing")


def test_any_talk_gives_a_refusal_or_a_way_that_ends_on_the_floor():
    random, grid, ways = Random(1), plan(*AREAS), 0
    for _ in range(400):
        names = {NAME: random.choice([*PLACES, "gym"]), NAME_IS: "library's"}
        words = [names.get(word, word) for word in example(TALK, random)]
        for _ in range(random.randrange(4)):
            noise = random.choice([*words, ",", ".", "sorry", "twice", "rights", "one", "the", "0.5", "é(", "9" * 30])
            words.insert(random.randrange(len(words) + 1), noise)
        found = follow(" ".join(words[: random.choice([2, 5, 99])]), random.choice([WEST_END, (0, -3), (9, 5)]))
        if isinstance(found, Way):
            ways += 1
            assert grid.sample(grid.cells, found.end) == Cell.FREE
            assert found.steps[-1].action == "arrive"
    assert ways > 10


def test_a_corridor_runs_on_through_a_pair_of_fire_doors():
    walls = [(Cell.OBSTACLE, x, x + 0.15, y, y + 0.6) for x in (0, 3) for y in (0, 1.6)]
    floor = Floor("1", 0, plan((Cell.FREE, -12, 15, 0, 2.2), *walls))
    way = Follower(SimpleNamespace(places=(), landings=()), floor).follow("go to the end", np.array([-9, 1.1]), 0)
    assert way.end[0] > 13


def test_other_transcripts_count_only_where_the_first_fits_nothing_and_they_agree():
    def heard(text, *others):
        return follower(0.0).follow(text, np.array(WEST_END), 0.0, others)

    kitchen, library = "the kitchen is on the left", "the library is on the right"
    assert heard("the kitten", "the mitten", kitchen).place.name == "kitchen"
    assert heard(library, kitchen).place.name == "library"
    assert isinstance(heard("the kitten", kitchen, library), Refusal)
