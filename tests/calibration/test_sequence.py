import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from calibration import tum
from calibration.sequence import read_sequence
from device.geometry import rigid
from firmware_bridge.errors import InputError

FILES = {
    "rgb.txt": "# colour\n1305031102.175304 a b.jpg\n1305031102.275304 a b.jpg\n",
    "depth.txt": "1305031102.160407 d.png\n",
    "groundtruth.txt": "1305031102.1758 1 2 3 0 0 0 1\n",
    "camera.txt": "# fx ...\n10 10 4 3 0 0 0 0 0 5000 8 6 4 3\n",
}


@pytest.fixture
def folder(tmp_path):
    cv2.imwrite(str(tmp_path / "a b.jpg"), np.zeros((6, 8), np.uint8))
    cv2.imwrite(str(tmp_path / "d.png"), np.full((3, 4), 10_000, np.uint16))
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n")])
def test_images_and_poses_are_paired_by_time(folder, saved):
    for name, text in FILES.items():
        (folder / name).write_text(saved(text), "utf-8")
    first, second = read_sequence(folder)
    assert (first.t_ns, first.world_from_camera[:3, 3].tolist()) == (1305031102175304000, [1, 2, 3])
    assert (first.depth().millimetres == 2000).all()
    assert (first.depth().intrinsics.fx, first.colour().decode().shape) == (5, (6, 8, 3))
    assert (second.depth(), second.world_from_camera) == (None, None)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("rgb.txt", "1.0 gone.jpg", "line 1: there is no image 'gone.jpg'"),
        ("rgb.txt", "1.0 a b.jpg\n1.0 d.png", "line 2: .* same time"),
        ("depth.txt", "1305031102.17 a b.jpg", "not a 16-bit"),
        ("groundtruth.txt", "time x y z", "'time' is not a time"),
        ("groundtruth.txt", "1e999999 1 2 3 0 0 0 1", "is not a time"),
        ("groundtruth.txt", "1 1 2 3 0 0 0 0", "unit quaternion"),
        ("groundtruth.txt", "1,0 1,5 2 3 0 0 0 1", "decimal points"),
        ("camera.txt", "10 10 4 3", "expected the numbers"),
        ("camera.txt", "10 10 4 3 0 0 0 0 0 5000 8 6 8 6", "is 4 x 3, not the 8 x 6"),
        ("camera.txt", "10 10 4 3 0 0 0 0 0 0 8 6 4 3", "above zero"),
    ],
)
def test_mistakes_are_named(folder, name, text, cause):
    (folder / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        [shot.frame() for shot in read_sequence(folder)]


@given(st.integers(0, 2 * 10**18), st.integers(0, 999), st.tuples(*[st.floats(-1e3, 1e3)] * 3))
def test_a_trajectory_comes_back_under_its_exact_stamp(tmp_path_factory, t_ns, seed, position):
    path, pose = tmp_path_factory.getbasetemp() / "poses.txt", rigid(Rotation.random(rng=seed).as_matrix(), position)
    tum.write_trajectory(path, [(t_ns, pose)])
    np.testing.assert_allclose(tum.read_trajectory(path)[t_ns], pose, atol=1e-5)
