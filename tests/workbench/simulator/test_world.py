import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from device.geometry import BODY_FROM_OPTICAL, apply, depth_points, pixel_rays, rigid
from firmware_bridge.camera import Intrinsics
from firmware_bridge.errors import InputError
from workbench.simulator.building import make_building
from workbench.simulator.camera import Camera
from workbench.simulator.changes import NEEDED_CLEARANCE_M, some_days_later
from workbench.simulator.ground_truth import Footprints, GroundTruth
from workbench.simulator.renderer import Renderer
from workbench.simulator.shapes import Box, Material, Rect
from workbench.simulator.textures import read_photographs, texture
from workbench.simulator.walker import Traits, Walker

spans = st.lists(st.floats(-5, 5), min_size=2, max_size=2).map(sorted)
rects = st.tuples(spans, spans).map(lambda pair: Rect(*pair[0], *pair[1]))


def area(rect):
    return max(0, rect.x1 - rect.x0) * max(0, rect.y1 - rect.y0)


def looking(x, y, yaw_degrees, down_degrees):
    return rigid(
        Rotation.from_euler("ZY", [yaw_degrees, down_degrees], degrees=True).as_matrix() @ BODY_FROM_OPTICAL,
        (x, y, 1.4),
    )


@pytest.fixture(scope="module")
def building():
    return make_building(3)


@pytest.fixture(scope="module")
def renderer(building):
    return Renderer(building, [])


@given(rects, rects)
def test_cutting_a_hole_leaves_exactly_the_rest(rect, hole):
    shared = Rect(max(rect.x0, hole.x0), min(rect.x1, hole.x1), max(rect.y0, hole.y0), min(rect.y1, hole.y1))
    assert sum(map(area, rect.without(hole))) == pytest.approx(area(rect) - area(shared), abs=1e-4)


@given(st.floats(0, 7), st.floats(-3, 3), st.floats(-3, 3))
def test_the_distance_to_a_turned_box_agrees_with_opencv(yaw_rad, x, y):
    outline = cv2.boxPoints(((0.5, -0.2), (1.5, 0.6), math.degrees(yaw_rad)))
    (offset,) = Footprints([Box(0.5, -0.2, 1.5, 0.6, 0, 1, Material("wood"), yaw_rad)]).offsets(np.array([x, y]))
    assert abs(offset) == pytest.approx(max(0, -cv2.pointPolygonTest(outline, (x, y), True)), abs=1e-4)


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_any_building_changes_after_its_survey_and_can_still_be_walked(seed):
    before = make_building(seed)
    after = some_days_later(before, np.random.default_rng(seed))
    assert before == make_building(seed)
    assert len(after.movables) > len(before.movables)
    assert after.lamps != before.lamps
    truth, spots = GroundTruth(after), [room.spot for room in after.open_rooms]
    assert len({room.name for room in after.open_rooms}) == 12
    assert truth.grid.sample(truth.reachable(spots[0], NEEDED_CLEARANCE_M), spots).all()


def test_rendered_depth_lies_on_the_floor_and_walls(building, renderer):
    room, optics = building.open_rooms[0], Intrinsics(64, 48, 200, 200, 30.2, 25.1)
    pose = looking(*room.spot, 30, 85)
    seen = apply(pose, (pixel_rays(optics) * renderer.surfaces(pose, optics)[..., :1]).reshape(-1, 3))
    assert np.abs(seen[:, 2]).max() < 1e-3


def test_the_stairs_are_seen_to_go_down_and_depth_is_imperfect(building, renderer):
    flight = building.drops[0]
    pose = looking(flight.centre[0], flight.y1 + 0.3, -90, 40)
    depth = Camera(renderer, np.random.default_rng(0)).depth(pose)
    assert np.percentile(apply(pose, depth_points(depth))[:, 2], 20) < -0.3
    assert 0.02 < (depth.millimetres == 0).mean() < 0.5


def test_a_turning_camera_blurs(building, renderer):
    def sharpness(turn_degrees):
        camera, spot = Camera(renderer, np.random.default_rng(0)), building.open_rooms[0].spot
        pixels = camera.colour(looking(*spot, 0, 10), looking(*spot, turn_degrees, 10), 0.01).decode()
        return np.abs(cv2.Sobel(pixels, cv2.CV_32F, 1, 0)).max()

    assert sharpness(1.5) < 0.6 * sharpness(0)


def test_photographs_replace_generated_surfaces(tmp_path):
    with pytest.raises(InputError, match="0 JPEG or PNG"):
        read_photographs(tmp_path)
    cv2.imwrite(str(tmp_path / "Red.PNG"), np.full((20, 30, 3), (0, 0, 200), np.uint8))
    assert (texture(Material("carpet"), 1, read_photographs(tmp_path)) == (0, 0, 200)).all()


def test_an_unguided_walker_falls_down_the_stairs_and_bumps_into_walls(building):
    flight, rng = building.drops[0], np.random.default_rng(0)
    for heading_rad, falls in ((-math.pi / 2, True), (0.0, False)):
        start = complex(flight.centre[0], flight.y1 + 0.25 + falls)
        walker = Walker(Traits.drawn(rng), GroundTruth(building), start, heading_rad, rng)
        walker.walk(slowly=False)
        while not (walker.has_fallen or walker.bumps):
            walker.advance(0.05)
        assert (walker.has_fallen, walker.distance_m < 2) == (falls, True)


def test_walkers_over_turn_by_about_17_degrees(building):
    rng, truth, turned = np.random.default_rng(0), GroundTruth(building), []
    for _ in range(60):
        walker = Walker(Traits.drawn(rng), truth, complex(*building.open_rooms[0].spot), 0.0, rng)
        walker.turn(math.pi / 2)
        walker.advance(5.0)
        turned.append(math.degrees(walker.heading_rad))
    assert np.mean(turned) == pytest.approx(107, abs=3)
