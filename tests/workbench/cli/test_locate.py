import shutil

import pytest

from calibration.tum import read_trajectory
from device.geometry import separation
from workbench.cli.main import main


def excerpt(source, folder, rows):
    """Some of a sequence's frames."""
    folder.mkdir()
    for name in ("rgb", "depth"):
        (folder / name).symlink_to(source / name)
    for name in ("rgb.txt", "depth.txt", "groundtruth.txt"):
        lines = [line for line in (source / name).read_text().splitlines(keepends=True) if not line.startswith("#")]
        (folder / name).write_text("".join(lines[rows]))
    shutil.copy(source / "camera.txt", folder)
    return folder


@pytest.fixture(scope="module")
def site(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lounge")
    survey = excerpt(real_data / "vision/lounge/map", folder / "survey", slice(200, None, 2))
    assert main(["site", "build", str(survey), "-o", str(folder / "site")]) == 0
    return folder / "site"


@pytest.fixture
def query(real_data, tmp_path):
    return excerpt(real_data / "vision/lounge/query", tmp_path / "query", slice(27, 35))


@pytest.mark.parametrize("flags", [[], ["--each"]])
def test_poses_come_back_in_the_frame_of_a_y_up_survey(handrail, site, query, tmp_path, flags):
    truth = read_trajectory(query / "groundtruth.txt")
    (query / "groundtruth.txt").unlink()
    assert handrail("locate", site, query, "-o", tmp_path / "poses.txt", *flags).status == 0
    poses = read_trajectory(tmp_path / "poses.txt")
    assert len(poses) >= 7
    assert max(separation(pose, truth[t_ns])[0] for t_ns, pose in poses.items()) < 0.25


def test_another_building_gets_an_empty_file(handrail, site, real_data, tmp_path):
    office = excerpt(real_data / "vision/fr1_office/query", tmp_path / "office", slice(0, None, 30))
    told = handrail("locate", site, office, "-o", tmp_path / "poses.txt").err
    assert "Located 0 of 5" in told
    assert "the right site" in told
    assert (tmp_path / "poses.txt").read_text() == ""


def test_an_input_is_never_overwritten(handrail, site, query):
    before = (query / "groundtruth.txt").read_text()
    assert handrail("locate", site, query, "-o", query / "groundtruth.txt").status == 2
    assert (query / "groundtruth.txt").read_text() == before


def test_a_damaged_image_is_named_in_one_line(handrail, site, query, tmp_path):
    (query / "torn.jpg").write_bytes(b"\xff\xd8 not much of a JPEG")
    (query / "rgb.txt").write_text("1 torn.jpg\n")
    result = handrail("locate", site, query, "-o", tmp_path / "poses.txt")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert "torn.jpg" in result.err
    assert not (tmp_path / "poses.txt").exists()
