import json

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypcd4 import PointCloud

from calibration.imports.navip import read_pins, read_pose_list
from calibration.imports.pins import Pin, Pinning, PlanEntry, read_pinning, write_pinning
from calibration.imports.plan import read_plan
from calibration.imports.posed_photos import walk_order
from calibration.imports.scan import Scan, read_scan
from device.geometry import about_z, apply, rigid
from firmware_bridge.errors import InputError

PIXELS = st.floats(-1e5, 1e5)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("formats")


@given(st.from_regex(r"[a-z][a-z0-9 _.@:]{0,20}[a-z0-9]", fullmatch=True), PIXELS, PIXELS, st.sampled_from(" \t,;"))
def test_a_pin_has_its_row_first_and_is_kept(folder, name, row, column, gap):
    (path := folder / "geo_coord.txt").write_text(f"\ufeff{name}{gap}{row}{gap}{column}{gap}0\r\n\r\n")
    pinning = Pinning((PlanEntry("a.png", 0.1),), tuple(read_pins(path, "a.png")))
    write_pinning(folder, pinning)
    assert read_pinning(folder).pins == (Pin(name, "a.png", column, row),)


@given(st.text(' ,;\n\t0123456789.-e"{}[]:a', max_size=60), st.sampled_from(["", "IMG_PATH,QW,QX,QY,QZ,TX,TY,TZ\n"]))
def test_nonsense_is_refused(folder, text, header):
    for name in ("list.txt", "pins.json", "plan.geojson", "scan.ply", "scan.pcd", "plan.png"):
        (folder / name).write_text(f"{header}x{text}\nx")
    readers = [
        lambda: read_pose_list(folder / "list.txt"),
        lambda: list(read_pins(folder / "list.txt", "a.png")),
        lambda: read_pinning(folder),
        lambda: read_plan(folder, PlanEntry("plan.geojson")),
        lambda: read_plan(folder, PlanEntry("plan.png")),
        lambda: read_scan(folder / "scan.ply"),
        lambda: read_scan(folder / "scan.pcd"),
    ]
    for read in readers:
        with pytest.raises(InputError):
            read()


@pytest.mark.parametrize(
    "text",
    [
        "IMG_ID, QW, QX, QY, QZ, TX, TY, TZ, IMG_PATH\n  7, 0.70710678, 0, 0, 0.70710678, 1, 2, 3, p/a.jpg   \n",
        "A building, west.\nIMG_PATH, IMG_ID, QW, QX, QY, QZ, TX, TY, TZ\np/a.jpg , 7, .7071, 0, 0, .7071, 1, 2, 3",
    ],
)
def test_both_pose_lists_give_camera_to_world(tmp_path, text):
    (tmp_path / "list.txt").write_text(text)
    assert read_pose_list(tmp_path / "list.txt")["p/a.jpg"] == pytest.approx(rigid(about_z(np.pi / 2), (1, 2, 3)))


def test_frames_are_ordered_by_their_numbers():
    assert sorted(["f_10.0s.jpg", "f_9.5s.jpg", "f_9.25s.jpg"], key=walk_order)[:2] == ["f_9.25s.jpg", "f_9.5s.jpg"]


@pytest.mark.parametrize(("corner", "size"), [((10, 60), (20 / 55800, 10 / 111412)), ((0, 0), (20, 10))])
def test_geojson_in_degrees_or_metres_is_drawn_to_scale_with_north_up(tmp_path, corner, size):
    ring = (corner + np.array([(0, 0), (1, 0), (0, 1)]) * size).tolist()
    feature = {"type": "Feature", "geometry": {"type": "MultiPolygon", "coordinates": [[ring]]}}
    (tmp_path / "a.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    plan = read_plan(tmp_path, PlanEntry("a.geojson"))
    assert np.array(plan.picture.shape) * plan.metres_per_pixel == pytest.approx((10, 20), abs=0.15)
    assert (plan.picture[200, 200], plan.picture[0, 200]) == (0, 255)


def test_a_real_mall_has_the_size_that_its_makers_state(real_data):
    plan = read_plan(real_data / "scene/plans/mall", PlanEntry("site1_F1.geojson.gz"))
    assert np.array(plan.picture.shape) * plan.metres_per_pixel == pytest.approx((176.4, 239.8), rel=0.006)


def test_a_clear_background_is_paper(tmp_path):
    Image.fromarray(np.uint8([[(0, 0, 0, 0), (0, 0, 0, 255)]])).save(tmp_path / "a.png")
    assert read_plan(tmp_path, PlanEntry("a.png", 0.1)).picture.tolist() == [[255, 0]]


def room():
    boxes = [((0, 0, -0.02), (7, 4, 0)), ((0, 0, 0), (7, 0.02, 2.5)), ((0, 0, 0), (0.02, 4, 2.5))]
    boxes += [((0, 4, 0), (4, 4.02, 2.5)), ((4, 2.5, 0), (4.02, 4, 2.5)), ((2, 1, 0), (2.5, 1.5, 1))]
    return trimesh.util.concatenate([trimesh.creation.box(bounds=bounds) for bounds in boxes])


def test_a_mesh_is_filled_in_and_a_cloud_loses_its_stray_points(tmp_path):
    trimesh.creation.box((1, 1, 1)).export(tmp_path / "a.ply")
    points = read_scan(tmp_path / "a.ply").points
    assert np.abs(points).max(axis=1) == pytest.approx(0.5)
    assert len(points) > 2000
    PointCloud.from_xyz_points(np.vstack([points, (9, 9, 9), [np.nan] * 3])).save(tmp_path / "a.pcd")
    assert np.abs(read_scan(tmp_path / "a.pcd").points).max() == pytest.approx(0.5)


def test_a_scan_in_its_own_frame_is_laid_over_the_survey_and_another_room_is_refused(tmp_path):
    points = trimesh.sample.sample_surface(room(), 20000, seed=0)[0]
    y_up = rigid([[1, 0, 0], [0, 0, 1], [0, -1, 0]]) @ rigid(about_z(2.0), (30, -8, 1.2))
    seen = points[::3] + np.random.default_rng(0).normal(0, 0.03, points[::3].shape)
    fitted = Scan(tmp_path, apply(y_up, points), np.eye(4)).fitted(seen, [0.0])
    assert np.abs(fitted - points).max() < 0.08
    with pytest.raises(InputError, match="does not fit"):
        Scan(tmp_path, points * (0.4, 0.4, 1) + (40, 0, 0)).fitted(seen, [0.0])
