import math
from dataclasses import replace

import numpy as np
import pytest

from calibration.sequence import read_sequence
from device.grid import Cell
from device.hazards.detector import HazardDetector
from device.settings import Settings
from firmware_bridge.camera import DepthImage
from workbench.hazards.catalogue import (
    ALL,
    CASES,
    CORRIDOR,
    DOORWAY,
    FLOOR,
    LANDING,
    RIGS,
    WALLS,
    gloss,
    ramp,
    shortfall,
    steps,
)
from workbench.hazards.scenes import Box, Rig, approach, walk

RIG = Rig(160, 120, noise_grain_px=2)  # a quarter of the rays, to keep the tests quick


class Walker:
    """Feeds a detector from a scene, and asks it questions in the scene's own axes."""

    def __init__(self, boxes, stances, rig=RIG, fault=None, settings=None, seed=0):
        self.detector, self._steps = HazardDetector(settings or Settings()), walk(boxes, rig, stances, seed, fault)

    def __iter__(self):
        for step in self._steps:
            self.step = step
            self.detector.update(self.step.t_ns, self.step.depth, self.step.odom_from_camera)
            yield self.step.t_ns / 1e9, self.step.place[0]

    def finish(self):
        list(self)
        return self

    def hazards(self, turn_deg=0):
        return self.detector.hazards(self.step.odom_from_camera[:3, 3], self.step.heading_rad + math.radians(turn_deg))

    def kinds(self, turn_deg=0):
        return [hazard.kind for hazard in self.hazards(turn_deg)]

    def floor_known_m(self):
        return self.detector.floor_known_m(self.step.odom_from_camera[:3, 3], self.step.heading_rad)

    def cell(self, x, y):
        offset = complex(x - self.step.place[0], y - self.step.place[1]) * np.exp(1j * self.step.heading_rad)
        plan = self.detector.ground_plan()
        return Cell(int(plan.sample(plan.cells, self.step.odom_from_camera[:2, 3] + (offset.real, offset.imag))))


def standing(x, seconds, yaw_deg=0.0, floor_z=0.0):
    return [(x, 0.0, floor_z, yaw_deg)] * round(10 * seconds)


def turning(x, from_deg, to_deg, floor_z=0.0):
    return [(x, 0.0, floor_z, yaw_deg) for yaw_deg in np.linspace(from_deg, to_deg, 20)]


def over_steps(rise_m, count, stop_x):
    """At 0.6 m/s. The body rises smoothly, half a tread behind the foot."""
    return [(x, 0.0, rise_m * np.clip((x + 0.05) / 0.28, 0, count), 0.0) for x in np.arange(-3.5, stop_x, 0.06)]


@pytest.mark.parametrize("name", CASES)
def test_each_hazard_is_reported_by_two_and_a_half_metres_and_nothing_else_is(name):
    assert shortfall(CASES[name], Rig() if "pole" in name or "tape" in name else RIG, seed=1) is None


@pytest.mark.parametrize("rig", [name for name in RIGS if name not in ("chest", "narrow", "on its side, 30 Hz")])
@pytest.mark.parametrize("name", ["one step down", "hanging sign", "reflections"])
def test_other_cameras(rig, name):
    assert shortfall(CASES[name], RIGS[rig], seed=2) is None


def test_a_hazard_has_its_side_and_height():
    (hazard,) = Walker([*CORRIDOR, Box((0, 0.1), (-0.6, -0.15), (1.45, 1.7))], approach(RIG, 3, 2)).finish().hazards()
    assert hazard.kind == "head"
    assert (hazard.distance_m, hazard.left_m) == pytest.approx((2, -0.25), abs=0.08)
    assert (hazard.bottom_m, hazard.top_m) == pytest.approx((1.45, 1.7), abs=0.06)


def test_a_drop_has_its_depth():
    (hazard,) = Walker(CASES["one step down"].boxes, approach(RIG, 3, 2)).finish().hazards()
    assert hazard.bottom_m == pytest.approx(-0.17, abs=0.04)


def test_a_low_box_and_the_beam_over_it_are_two_hazards():
    boxes = [*CORRIDOR, Box((0, 0.3), (-0.3, 0.3), (0, 0.2)), Box((0, 0.2), ALL, (1.6, 1.8))]
    assert sorted(Walker(boxes, approach(RIG, 3, 2)).finish().kinds()) == ["ground", "head"]


def test_the_way_is_as_high_and_as_long_as_the_settings_say():
    def kinds(**settings):
        return Walker(CASES["beam"].boxes, approach(RIG, 3, 2), settings=Settings(**settings)).finish().kinds()

    assert (kinds(), kinds(wearer_height_m=1.4), kinds(warning_range_m=1.5)) == (["head"], [], [])


def test_what_juts_from_a_trailed_wall_is_reported():
    boxes = [*CASES["trailed wall"].boxes, Box((0, 0.3), (0.25, 0.5), (0.8, 1.2))]
    assert Walker(boxes, approach(RIG, 4, 2)).finish().kinds() == ["body"]


@pytest.mark.parametrize("height_m", [0.85, 1.3, 1.9])
def test_the_floor_is_found_at_any_height(height_m):
    rig = replace(RIG, above_floor_m=height_m, pitch_down_deg=20)
    settings = Settings(mount="head" if height_m > 1.6 else "chest")
    walker = Walker(CASES["table top"].boxes, standing(-1.2, 0.3), rig, settings=settings).finish()
    assert walker.detector.camera_above_floor_m == pytest.approx(height_m, abs=0.05)


def test_starting_at_the_top_of_a_step_does_not_take_the_lower_level_for_the_floor():
    assert Walker(CASES["one step down"].boxes, standing(-1.9, 1)).finish().kinds() == ["drop"]


def test_a_bed_that_fills_the_first_view_is_not_kept_as_the_floor():
    boxes = [FLOOR, Box((0, 3), (-2, 2), (0, 0.5))]
    walker = Walker(boxes, standing(-0.4, 1) + turning(-0.4, 0, 180) + standing(-0.4, 1, 180)).finish()
    assert walker.detector.camera_above_floor_m == pytest.approx(1.35, abs=0.05)
    assert walker.kinds(180) == []


def test_a_wall_is_reported_before_any_floor_has_been_seen():
    walker = Walker(CASES["wall"].boxes, standing(-0.8, 0.5)).finish()
    assert (walker.kinds(), walker.detector.camera_above_floor_m) == (["body"], None)


@pytest.mark.parametrize("slope", [1 / 12, -1 / 12])
def test_a_ramp_is_quiet_when_glossy_and_hides_no_box(slope):
    stances = [(x, 0.0, slope * np.clip(x, 0, 4), 0.0) for x in np.arange(-4, 5, 0.1)]
    walker = Walker(ramp(slope), stances, fault=gloss)
    assert not any(walker.hazards() for _ in walker)
    box = Box((1.5, 1.8), (-0.2, 0.2), (0, 0.15), slope)
    assert Walker([*ramp(slope), box], stances[:32]).finish().kinds() == ["ground"]


@pytest.mark.parametrize(("rise_m", "count"), [(-0.17, 1), (-0.17, 10), (0.17, 10), (0.15, 3)])
def test_steps_are_reported_while_they_last_and_the_floor_beyond_is_taken_up(rise_m, count):
    last_x = 0.28 * (count - 1)
    boxes = [LANDING, *WALLS, *steps(rise_m, count), Box((last_x + 5, 9), (-0.2, 0.2), (-5, rise_m * count + 0.2))]
    walker = Walker(boxes, over_steps(rise_m, count, last_x + 3))
    for _, x in walker:
        if -2.5 < x < max(last_x - 0.9, -0.1):
            assert walker.kinds()[:1] == ["drop" if rise_m < 0 else "stairs_up"], x
        elif last_x + 0.5 < x < last_x + 1.7:
            assert walker.kinds() == [], x
    assert walker.kinds() == ["ground"]


def test_the_step_just_climbed_is_a_drop_to_someone_who_turns_round():
    walker = Walker([LANDING, *steps(0.17, 1)], over_steps(0.17, 1, 0.85) + turning(0.8, 0, 180, 0.17)).finish()
    assert [(hazard.kind, hazard.distance_m) for hazard in walker.hazards(180)] == [
        ("drop", pytest.approx(0.8, abs=0.2))
    ]


def test_stooping_at_the_edge_of_a_step_does_not_erase_it():
    stoop = [(-0.5 + 0.02 * frame, 0.0, -0.2 * math.sin(frame * math.pi / 15), 0.0) for frame in range(16)]
    walker = Walker(CASES["one step down"].boxes, approach(RIG) + stoop)
    assert all(walker.kinds() == ["drop"] for _, x in walker if x > -2.5)


@pytest.mark.parametrize("name", ["low box", "beam", "stairs down", "one step down"])
def test_what_has_left_the_view_is_remembered_for_half_a_minute(name):
    rig = replace(RIG, rate_hz=5, pitch_down_deg=20)
    walker = Walker(CASES[name].boxes, approach(rig, 4.4, 0.4) + turning(-0.4, 0, 180) + standing(-0.4, 15, 180), rig)
    hazard = walker.finish().hazards()[0]
    assert (hazard.kind, hazard.distance_m) == (CASES[name].kind, pytest.approx(0.4, abs=0.15))


@pytest.mark.parametrize("behind", [[], [Box((3.2, 3.4), ALL, (0, 3))]], ids=["nothing in range", "a wall"])
@pytest.mark.parametrize("stop_m", [2.0, 0.8])
@pytest.mark.parametrize("rate_hz", [10, 30])
def test_someone_who_steps_aside_is_gone_within_a_second(behind, stop_m, rate_hz):
    rig, person = replace(RIG, rate_hz=rate_hz), Box((0, 0.3), (-0.25, 0.25), (0, 1.75), until_s=2.5)
    stances = (approach(rig, stop_m + 1.7, stop_m) + standing(-stop_m, 9))[: round(3.5 * rate_hz)]
    walker = Walker([*CORRIDOR, person, *behind], stances, rig)
    assert all(walker.kinds() == ["body"] for t_s, _ in walker if 1 < t_s < 2.5)
    assert walker.kinds() == []


def test_someone_who_steps_in_is_reported_within_a_third_of_a_second():
    walker = Walker([*CORRIDOR, Box((0, 0.3), (-0.25, 0.25), (0, 1.75), from_s=1.0)], approach(RIG, 3, 1.7))
    assert walker.finish().kinds() == ["body"]


def test_someone_who_crosses_leaves_no_trail():
    places = enumerate(np.arange(-1.5, 1.8, 0.1))
    person = [Box((0, 0.3), (y, y + 0.4), (0, 1.75), from_s=at / 10, until_s=(at + 1) / 10) for at, y in places]
    walker = Walker([FLOOR, *person], standing(-1.8, 3.0))
    assert any([walker.kinds() == ["body"] for _ in walker])  # noqa: C419 (the walk must run to its end)
    assert walker.kinds() == []


def test_a_covered_lens_clears_nothing():
    def cover(sight):
        sight.depth_m[:] *= sight.t_s < 1

    assert Walker(CASES["beam"].boxes, standing(-2, 4), fault=cover).finish().kinds() == ["head"]


def test_floor_that_returns_nothing_is_unknown_and_neither_free_nor_a_drop():
    def black(sight):
        sight.depth_m[sight.on_floor & (sight.points[..., 0] > 0)] = 0

    walker = Walker(CORRIDOR, approach(RIG, 4.5, 1.0), fault=black).finish()
    assert (walker.hazards(), walker.cell(-0.3, 0), walker.cell(1, 0)) == ([], Cell.FREE, Cell.UNKNOWN)
    assert walker.floor_known_m() == pytest.approx(1.0, abs=0.15)


@pytest.mark.parametrize("name", ["corridor", "glossy floor", "wall", "stairs down"])
def test_floor_that_is_seen_or_ends_at_a_hazard_is_accounted_for(name):
    assert Walker(CASES[name].boxes, approach(RIG, 3, 2), fault=CASES[name].fault).finish().floor_known_m() == 3.0


@pytest.mark.parametrize(
    ("name", "cell"),
    [("table top", Cell.OBSTACLE), ("beam", Cell.OBSTACLE), ("stairs up", Cell.STAIRS_UP), ("trench", Cell.DROP)],
)
def test_the_plan_shows_what_hazards_reports(name, cell):
    walker = Walker(CASES[name].boxes, approach(RIG, 4, 1.5)).finish()
    assert cell in (walker.cell(0.02, 0), walker.cell(0.12, 0))
    assert (walker.cell(-0.5, 0), walker.cell(-1, 2.5)) == (Cell.FREE, Cell.UNKNOWN)


def test_drift_does_not_narrow_a_doorway_that_is_met_twice():
    there = approach(RIG, 4, 1)
    back = [(x, y, z, 180.0) for x, y, z, _ in reversed(there)]
    stances = there + turning(-1, 0, 180) + back + turning(-4, 180, 0) + approach(RIG, 4, 0.3)
    walker = Walker([*CORRIDOR, *DOORWAY], stances, replace(RIG, drift=0.03, jitter_m=0.015), seed=3).finish()
    assert {walker.cell(0.07, y) for y in np.arange(-0.3, 0.31, 0.05)} == {Cell.FREE}
    assert Cell.OBSTACLE in {walker.cell(x, 0.55) for x in (-0.05, 0, 0.05)}


def test_the_same_frames_give_the_same_answers():
    first, second = (Walker(CASES["stairs up"].boxes, approach(RIG, 3, 2)).finish() for _ in range(2))
    assert first.hazards() == second.hazards() != []
    assert (first.detector.ground_plan().cells == second.detector.ground_plan().cells).all()


def test_frames_of_garbage_and_wild_poses_leave_it_working():
    detector, rng = HazardDetector(Settings()), np.random.default_rng(0)
    good = list(walk(CASES["beam"].boxes, RIG, approach(RIG, 3, 2)))
    for shift_m in (0.0, np.nan, 1e7, -300.0):
        pose = good[0].odom_from_camera.copy()
        pose[:2, 3] += shift_m
        for size in ((120, 160), (1, 1), (3, 700)):
            optics = replace(RIG.intrinsics, height=size[0], width=size[1])
            detector.update(0, DepthImage(optics, rng.integers(0, 2**16, size, np.uint16)), pose)
    for step in good:
        detector.update(step.t_ns, step.depth, step.odom_from_camera)
    assert [hazard.kind for hazard in detector.hazards(step.odom_from_camera[:3, 3], step.heading_rad)] == ["head"]


def test_a_real_office_has_a_floor_at_the_motion_captures_zero_and_no_drop(real_data):
    detector = HazardDetector(Settings())
    for shot in read_sequence(real_data / "vision/fr1_office/map"):
        detector.update(shot.t_ns, shot.depth(), shot.world_from_camera)
        assert Cell.DROP not in detector.ground_plan().cells
    assert detector.camera_above_floor_m == pytest.approx(shot.world_from_camera[2, 3], abs=0.1)


def test_the_floor_below_is_no_drop_on_the_floor_that_is_built_over_it():
    half_m, storey_m = 0.17 * 12, 0.17 * 24
    first = [replace(step, x=(step.x[0], min(step.x[1], 4.6)), y=(-0.6, 0.6)) for step in steps(0.17, 12)]
    second = [Box((2.8 - 0.28 * i, 3.08 - 0.28 * i), (0.7, 1.9), (half_m, half_m + 0.17 * (i + 1))) for i in range(11)]
    rest = [Box((3.08, 4.6), (0.6, 1.9), (0, half_m)), Box((-9, 0), ALL, (storey_m - 0.3, storey_m))]
    across = [(3.8, y, half_m, 180 * y / 1.3) for y in np.arange(0, 1.3, 0.05)]
    back = [(3.08 - x, 1.3, half_m + z, 180.0) for x, _, z, _ in over_steps(0.17, 12, 3.9)[46:]]
    walker = Walker([FLOOR, *first, *second, *rest], over_steps(0.17, 12, 3.8) + across + back).finish()
    assert walker.kinds(180) == []


@pytest.mark.parametrize("rig", [RIG, RIGS["noisy"]], ids=["small", "noisy"])
def test_steep_stairs_behind_a_doorway_stay_a_drop_through_a_pause(rig):
    stances = approach(rig, 4.5, 1.5) + standing(-1.5, 1.5) + approach(rig, 1.5, 0.6)
    walker = Walker([LANDING, *WALLS, *steps(-0.19, 12, 0.26), *DOORWAY], stances, rig, seed=1)
    kinds = [walker.kinds() for _ in walker]
    assert all("drop" in found for found in kinds[-12:])


def test_a_high_shelf_that_fills_the_first_view_is_not_kept_as_the_floor():
    shelf, rig = Box((0.4, 1.4), (-0.6, 0.6), (0.86, 0.92)), replace(RIG, above_floor_m=1.63, pitch_down_deg=20)
    walker = Walker([FLOOR, shelf], standing(0, 1) + turning(0, 0, 70), rig, settings=Settings(mount="head")).finish()
    assert walker.detector.camera_above_floor_m == pytest.approx(1.63, abs=0.05)
