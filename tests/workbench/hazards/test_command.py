import json

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from calibration.tum import write_trajectory
from device.geometry import rigid
from workbench.hazards.catalogue import CASES
from workbench.hazards.drawing import LEGEND, Cell
from workbench.hazards.scenes import Rig, approach, walk

RIG = Rig(160, 120, pitch_down_deg=22, roll_deg=6)
PINHOLE = (RIG.intrinsics.fx, RIG.intrinsics.fy, RIG.intrinsics.cx, RIG.intrinsics.cy)


def write_sequence(folder, case, world_from_odom=None):
    steps = list(walk(CASES[case].boxes, RIG, approach(RIG, 3, 2)))
    for step in steps:
        cv2.imwrite(str(folder / f"{step.t_ns}.png"), step.depth.millimetres)
    (folder / "depth.txt").write_text("".join(f"{step.t_ns / 1e9} {step.t_ns}.png\n" for step in steps))
    (folder / "camera.txt").write_text(" ".join(map(str, PINHOLE)) + " 0 0 0 0 0 1000 160 120 160 120")
    turn = np.eye(4) if world_from_odom is None else world_from_odom
    write_trajectory(folder / "groundtruth.txt", [(step.t_ns, turn @ step.odom_from_camera) for step in steps])
    return folder / f"{steps[-1].t_ns}.png"


def found(result):
    return [(hazard["kind"], hazard["distance_m"]) for hazard in json.loads(result.out.splitlines()[-1])["hazards"]]


def test_a_sequence_gives_a_line_and_a_picture_for_each_frame(handrail, tmp_path):
    write_sequence(tmp_path, "table top")
    result = handrail("hazards", tmp_path, "--json", "-o", tmp_path / "pictures")
    assert [json.loads(line)["t"] for line in result.out.splitlines()] == pytest.approx(np.arange(11) / 10)
    assert found(result) == [("body", pytest.approx(2, abs=0.1))]
    assert len(list((tmp_path / "pictures").glob("*.png"))) == 11


def test_poses_with_another_axis_up(handrail, tmp_path):
    write_sequence(tmp_path, "stairs down", rigid(Rotation.from_euler("x", -90, degrees=True).as_matrix()))
    assert found(handrail("hazards", tmp_path, "--json", "--up", "y")) == [("drop", pytest.approx(2, abs=0.15))]
    assert "--up=y" in handrail("hazards", tmp_path, "--json").err


@pytest.mark.parametrize("case", ["stairs down", "stairs up", "low box", "barrier tape"])
def test_one_image_is_set_upright_and_drawn(handrail, tmp_path, case):
    image = write_sequence(tmp_path, case)
    result = handrail("hazards", image, "--intrinsics", *PINHOLE, "--json", "-o", tmp_path / "found.png")
    assert found(result) == [(CASES[case].kind, pytest.approx(2, abs=0.15))]
    cell = {"drop": Cell.DROP, "stairs_up": Cell.STAIRS_UP}.get(CASES[case].kind, Cell.OBSTACLE)
    assert (cv2.imread(str(tmp_path / "found.png"))[:480] == LEGEND[cell][1]).all(axis=-1).sum() > 200


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("0.png", "--intrinsics"),
        ("0.png --intrinsics 500 500 320 240", "160 x 120"),
        ("0.png --intrinsics 95 95 80 60 -o 0.png", "replace the depth image"),
        ("0.png --intrinsics nan 95 80 60", "between"),
        ("camera.txt --intrinsics 95 95 80 60", "16-bit"),
        ("absent.png --intrinsics 95 95 80 60", "does not exist"),
        (". --range 30", "between"),
        (". --pitch 10", "one image"),
        (".", "groundtruth.txt"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(handrail, tmp_path, monkeypatch, words, named):
    write_sequence(tmp_path, "corridor")
    (tmp_path / "groundtruth.txt").unlink()
    monkeypatch.chdir(tmp_path)
    result = handrail("hazards", *words.split())
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert named in result.err


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("pcl_room_4", {"stairs_up", "body"}),
        ("nyu_000", {"ground", "body"}),
        ("nyu_050", set()),
        ("sun_shelves", {"body"}),
    ],
)
def test_real_images(handrail, real_data, name, kinds):
    folder = real_data / "scene/depth"
    optics = json.loads((folder / "frames.json").read_text())[name]
    pinhole = [optics[field] for field in ("fx", "fy", "cx", "cy")]
    result = handrail("hazards", folder / f"{name}_depth.png", "--intrinsics", *pinhole, "--json")
    assert {kind for kind, _ in found(result)} == kinds
