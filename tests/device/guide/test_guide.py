"""The guide and the simulated walker in a loop, with the position given rather than seen."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from device.fusion.belief import Belief
from device.geometry import rigid
from device.grid import Grid
from device.guide.guide import CAMERA_AHEAD_M, Guide
from device.guide.route import towards
from device.odometry.motion import Motion
from device.site.model import Floor, Place
from workbench.simulator.building import make_building
from workbench.simulator.furniture import barrier_tape, pole
from workbench.simulator.ground_truth import GroundTruth
from workbench.simulator.layout import WALL_M
from workbench.simulator.listener import Listener
from workbench.simulator.walker import Traits, Walker

TICK_NS = 50_000_000
BUILDING = make_building(5)
SOUTH = BUILDING.layout.corridors[0]
ROOM = max(
    (room for room in BUILDING.open_rooms if abs(room.door_y - SOUTH.rect.centre[1]) < 2), key=lambda r: r.door_x
)
START = complex(ROOM.door_x - 14, SOUTH.rect.centre[1])
DIRECTIONS = {"turn", "bear", "walk", "walk_slowly", "steps", "turn_ahead", "resume"}


@pytest.fixture(scope="module")
def site():
    places = [Place(room.name, "ground", *room.spot) for room in BUILDING.open_rooms]
    return SimpleNamespace(floors=[Floor("ground", 0.0, GroundTruth(BUILDING).grid)], places=places)


def walk(site, seed=0, added=(), sure=lambda t_s: True, seconds=200, cancel_s=None):
    rng = np.random.default_rng(seed)
    truth = GroundTruth(replace(BUILDING, movables=(*BUILDING.movables, *added)))
    walker = Walker(Traits.drawn(rng), truth, START, rng.uniform(0, 6.28), rng)
    listener, guide, cues = Listener(walker, rng), Guide(site), []
    for tick in range(seconds * 20):
        t_ns, here = tick * TICK_NS, np.array([walker.position.real, walker.position.imag])
        camera = rigid(np.eye(3), (*(here + CAMERA_AHEAD_M * towards(walker.heading_rad)), 1.4))
        motion = Motion(t_ns, camera, walker.heading_rad, walker.speed_m_s, 0, 0)
        said = guide.go_to(t_ns, ROOM.name.upper()) if tick == 0 else []
        said += guide.cancel(t_ns) if cancel_s and tick == cancel_s * 20 else []
        guide.locate(motion, Belief(np.eye(4), 0.05, 0.01, sure(tick / 20)))
        if tick % 5 == 0:
            i, j = np.maximum(truth.grid.index(here) - 70, 0)
            guide.observe(
                Grid(np.array([i, j]) * 0.05, 0.05, truth.grid.cells[i : i + 140, j : j + 140].copy()), motion
            )
        for cue in said + guide.update(motion):
            cues.append(cue)
            listener.offer(cue)
        listener.advance(t_ns)
        walker.advance(0.05)
        if listener.believes_arrived:
            break
    return walker, cues


def kinds(cues, from_s=0, to_s=1e9):
    return [cue.kind for cue in cues if from_s <= cue.t_ns / 1e9 < to_s]


def tape_across(corridor, x, y):
    return barrier_tape(corridor.width_m - WALL_M - 0.1).placed(x, y, 0 if corridor.along_x else np.pi / 2)


@pytest.mark.parametrize("seed", range(4))
def test_walkers_are_led_round_a_pole_and_through_the_door_untouched(site, seed):
    walker, cues = walk(site, seed, [pole(np.random.default_rng(0)).placed(START.real + 7, START.imag)])
    assert abs(walker.position - complex(*ROOM.spot)) < 0.7
    assert not walker.bumps
    assert (cues[0].text, cues[-1].text) == (f"Going to {ROOM.name}.", f"Arrived at {ROOM.name}.")
    assert cues[1].t_ns - cues[0].t_ns > 1e9  # the destination has been said before the first instruction


def test_no_direction_is_given_while_the_position_is_in_doubt(site):
    walker, cues = walk(site, sure=lambda t_s: not 12 <= t_s < 22)
    assert kinds(cues, 12, 22)[:2] == ["position_lost", "look_around"]
    assert not DIRECTIONS & set(kinds(cues, 12, 22))
    assert abs(walker.position - complex(*ROOM.spot)) < 0.7


def test_a_place_that_is_never_recognised_is_said_to_be_so(site):
    walker, cues = walk(site, sure=lambda t_s: False, seconds=260)
    assert cues[-1].kind == "position_unknown"
    assert not walker.bumps


def test_a_way_that_is_shut_on_both_sides_is_called_blocked(site):
    tapes = [tape_across(SOUTH, START.real + side * 2.5, START.imag) for side in (-1, 1)]
    walker, cues = walk(site, added=tapes, seconds=30)
    assert kinds(cues).count("blocked") == 1
    assert not walker.bumps


def test_one_press_ends_guidance(site):
    _, cues = walk(site, seconds=20, cancel_s=8)
    assert kinds(cues, 8) == ["cancelled"]


def test_a_place_that_does_not_exist_is_never_swapped_for_another(site):
    guide = Guide(site)
    assert [cue.text for cue in guide.go_to(0, "{kitchen} 2")] == ["There is no place called {kitchen} 2 here."]
    assert not guide.has_destination
    assert kinds(Guide(None).go_to(0, "kitchen")) == ["no_site"]
