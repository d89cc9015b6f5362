import json
import shutil

import cv2
import numpy as np
import pycolmap
import pytest
from scipy.spatial.transform import Rotation

from calibration.imports.colmap import read_colmap
from calibration.imports.navip import read_navip
from calibration.site_build import pipeline
from calibration.site_build.report import read_report
from calibration.site_build.work import Work
from calibration.tum import read_trajectory, write_trajectory
from device.geometry import invert, rigid
from device.grid import Cell
from device.locate.locator import Locator
from device.site.store import load_site
from tests.filmed_room import FRAME_S, LENS, WALK, views, write_video
from tests.papered_rooms import OTHER_LENS, frame, paper, pose, render

QUERY = pose(2.2, 1.6, 0.8)


def write_images(folder, count=None):
    folder.mkdir(parents=True)
    for number, (colour, _) in enumerate(views()[:count]):
        cv2.imwrite(str(folder / f"{number}.jpg"), colour)
    return [f"{number}.jpg" for number in range(len(views()[:count]))]


def write_sequence(folder, poses):
    names = write_images(folder, len(poses))
    (folder / "rgb.txt").write_text("".join(f"{n} {name}\n" for n, name in enumerate(names)))
    (folder / "camera.txt").write_text("190 190 127.5 95.5 0 0 0 0 0 1000 256 192 256 192\n")
    write_trajectory(folder / "groundtruth.txt", [(n * 10**9, each) for n, each in enumerate(poses)])
    return folder


def write_model(project, poses):
    model = pycolmap.Reconstruction()
    model.add_camera_with_trivial_rig(pycolmap.Camera.create_from_model_name(1, "SIMPLE_RADIAL", 190, 256, 192))
    for number, name in enumerate(write_images(project / "images", len(poses))):
        image = pycolmap.Image(name=name, camera_id=1, image_id=len(poses) - number)
        model.add_image_with_trivial_frame(image, pycolmap.Rigid3d(invert(poses[number])[:3]))
    (project / "sparse/0").mkdir(parents=True)
    model.write(project / "sparse/0")
    return project


def test_a_video_has_no_scale_until_it_is_pinned_and_marks_then_keep_their_place(handrail, tmp_path, monkeypatch):
    video, site = write_video(tmp_path / "walk.mp4", [colour for colour, _ in views()]), tmp_path / "site"
    built = handrail("site", "build", video, "-o", site)
    assert (built.status, built.out) == (0, "")
    assert "cannot guide" in built.err
    assert "not good enough yet:\n- It has no scale" in built.err
    info = json.loads(handrail("site", "info", site, "--json").out)
    assert (info["frames_used"], info["frames_total"], info["scaled"], info["floors"]) == (24, 24, False, [])

    # From here on nothing may be reconstructed again.
    monkeypatch.setattr(pycolmap, "incremental_mapping", None)
    cv2.imwrite(str(tmp_path / "plan.png"), cv2.rectangle(np.full((250, 300), 255, np.uint8), (0, 0), (299, 249), 0))
    pins = [f"{n * FRAME_S} {250 - 50 * WALK[n][1, 3]} {50 * WALK[n][0, 3]} 0\n" for n in (0, 6, 12, 18, 23)]
    (tmp_path / "pins.txt").write_text("".join(pins))
    scale = "--pins", tmp_path / "pins.txt", "--metres-per-pixel", 0.02
    assert "The build is good enough." in handrail("site", "build", tmp_path / "plan.png", *scale, "-o", site).err
    positions = np.array([each.position for each in read_report(site).pieces[0].frames])
    assert np.abs(positions + np.array([0, 5, 0]) - np.array(WALK)[:, :3, 3]).max() < 0.08
    loaded = load_site(site)
    assert loaded.floors[0].grid.sample(loaded.floors[0].grid.cells, positions[10]) == Cell.FREE
    found = Locator(loaded.visual).sure_pose(frame(*render(paper(1), QUERY, OTHER_LENS), OTHER_LENS))
    assert np.abs(found[:3, 3] + (0, 5, 0) - QUERY[:3, 3]).max() < 0.15

    with (site / "site.toml").open("a") as file:
        file.write('\n[[drops]]\nfloor = "floor 1"\ncorners_m = [[1, -4], [2, -4], [2, -3]]\n')
    before = {path: path.read_bytes() for path in site.iterdir() if path.is_file()}
    refused = handrail("site", "build", "-o", site, "--metres-per-pixel", 0.025)
    assert (refused.status, "would be in the wrong place" in refused.err) == (2, True)
    (tmp_path / "site.work/report.json").unlink()
    assert "wrong place" in handrail("site", "build", video, "-o", site, "--metres-per-pixel", 0.025).err
    cv2.imwrite(str(tmp_path / "plan.png"), np.full((375, 450), 255, np.uint8))
    assert "would replace" in handrail("site", "build", video, tmp_path / "plan.png", "-o", site).err
    write_video(video, [colour for colour, _ in views()[::-1]])
    assert "video that has been changed" in handrail("site", "build", video, "-o", site).err
    assert before == {path: path.read_bytes() for path in site.iterdir() if path.is_file()}


def test_a_model_at_an_impossible_scale_or_in_a_new_frame_moves_no_mark(handrail, tmp_path):
    model, site = write_model(tmp_path / "in", WALK[:20]), tmp_path / "site"
    assert "m above the floor" in handrail("site", "build", model, "--metres-per-unit", 4, "-o", site).err
    assert not load_site(site).floors
    assert handrail("site", "build", model, "--metres-per-unit", 1, "-o", site).status == 0
    with (site / "site.toml").open("a") as file:
        file.write('\n[[drops]]\nfloor = "floor 1"\ncorners_m = [[1, 1], [2, 1], [2, 2]]\n')
    shutil.rmtree(model)
    write_model(model, rigid(np.eye(3), (0.8, 0.5, 0)) @ np.array(WALK[:20]))
    assert "wrong place" in handrail("site", "build", "-o", site).err


def test_a_colmap_model_locates_in_its_own_frame_and_units(handrail, tmp_path):
    poses = rigid(Rotation.random(rng=1).as_matrix(), (4, 5, 6)) @ np.array(WALK[:12])
    poses[:, :3, 3] *= 7
    assert handrail("site", "build", write_model(tmp_path / "in", poses), "-o", tmp_path / "site").status == 0
    assert not load_site(tmp_path / "site").scaled
    handrail("locate", tmp_path / "site", write_sequence(tmp_path / "query", WALK[:2]), "-o", tmp_path / "poses.txt")
    assert read_trajectory(tmp_path / "poses.txt")[0] == pytest.approx(poses[0], abs=7 * 0.03)


def test_posed_colour_keeps_its_frame_and_places_and_resumes(handrail, tmp_path, monkeypatch):
    source = write_sequence(tmp_path / "in", WALK[:20])
    (source / "places.csv").write_text("name,x,y,z\ndesk,2,1.3,0\n")
    with monkeypatch.context() as interrupted:
        interrupted.setattr(pipeline, "save_site", lambda *_: open(tmp_path))  # noqa: PTH123, SIM115
        assert handrail("site", "build", source, "-o", tmp_path / "site").status == 2
    monkeypatch.setattr(pipeline, "build_visual_map", None)
    assert "The build is good enough." in handrail("site", "build", source, "-o", tmp_path / "site").err
    site = load_site(tmp_path / "site")
    assert np.array_equal(site.source_from_site, np.eye(4))
    assert (site.floors[0].height_m, site.places[0].x_m) == (pytest.approx(0, abs=0.08), 2)


def test_poses_the_wrong_way_round_are_refused(handrail, tmp_path):
    source = write_sequence(tmp_path / "in", [invert(each) for each in WALK[:6]])
    assert "do not fit the images" in handrail("site", "build", source, "-o", tmp_path / "site").err


def test_a_model_that_lacks_its_images_or_is_cut_short_is_refused(handrail, tmp_path):
    project = write_model(tmp_path / "in", WALK[:4])
    assert read_colmap(project / "sparse/0", Work(tmp_path / "site")).pieces[0].names[:2] == ["0.jpg", "1.jpg"]
    (project / "images/2.jpg").unlink()
    assert "names the image '2.jpg'" in handrail("site", "build", project, "-o", tmp_path / "site").err
    (project / "sparse/0/cameras.bin").unlink()
    assert "not a whole COLMAP model" in handrail("site", "build", project, "-o", tmp_path / "site").err


def test_a_navip_list_gets_its_focal_length_and_loses_a_frame_that_jumps(tmp_path):
    lines = ["IMG_ID, QW, QX, QY, QZ, TX, TY, TZ, IMG_PATH"]
    for number, name in enumerate(write_images(tmp_path / "proj/HAND", 16)):
        turn = Rotation.from_matrix(WALK[number][:3, :3]).as_quat(scalar_first=True)
        values = (*turn, *50 * WALK[number][:3, 3] + 400 * (number == 7))
        lines.append(f"{number}, {', '.join(map(str, values))}, proj/HAND/{name}")
    (tmp_path / "proj/camera2world_6DoF.txt").write_text("\n".join(lines))
    found = read_navip(tmp_path / "proj/camera2world_6DoF.txt", Work(tmp_path / "site"))
    assert found.pieces[0].shots[0].camera.colour.fx == pytest.approx(LENS.fx, rel=0.02)
    assert ["jumps at proj/HAND/7.jpg," in problem for problem in found.problems] == [True]
