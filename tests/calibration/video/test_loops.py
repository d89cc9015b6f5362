from types import SimpleNamespace

import numpy as np
import pycolmap
import pytest

from calibration.video.loops import close_loops
from device.geometry import about_z, apply, invert, rigid
from tests.papered_rooms import pose

LAP, EACH = 40, 50


def drifted_lap(gap_m):
    """Round a ring, facing its outer wall, back to the first view. The model ends `gap_m` short of that."""
    model, first = pycolmap.Reconstruction(), pose(6, 0, 0)
    model.add_camera_with_trivial_rig(camera := pycolmap.Camera.create_from_model_name(1, "PINHOLE", 200, 640, 480))
    points = apply(first, np.random.default_rng(0).uniform((-1, -1, 2), (1, 1, 4), (EACH, 3)))
    true_step, step = 2 * np.pi / LAP, (2 * np.pi - gap_m / 6) / LAP
    # Every frame sees its own points, and those of the frames on either side.
    pixels = [camera.img_from_cam(apply(invert(first), points @ about_z(n * true_step).T)) for n in (0, -1, 1)]
    for n in range(LAP + 1):
        image = pycolmap.Image(name=str(n), keypoints=np.vstack(pixels), camera_id=1, image_id=n + 1)
        model.add_image_with_trivial_frame(image, pycolmap.Rigid3d(invert(rigid(about_z(n * step)) @ first)[:3]))
    for n in range(LAP + 1):
        for index, point in enumerate(points @ about_z(n * step).T):
            seen = [(n + by + 1, index + part * EACH) for part, by in enumerate((0, 1, -1)) if 0 <= n + by <= LAP]
            model.add_point3D(point, pycolmap.Track([pycolmap.TrackElement(*one) for one in seen]))
    same = np.arange(EACH).repeat(2).reshape(-1, 2)
    return model, SimpleNamespace(matches=lambda *pair: same if pair == (0, LAP) else same[:0])


def gap(model):
    return np.linalg.norm(model.images[1].projection_center() - model.images[LAP + 1].projection_center())


@pytest.mark.parametrize(("gap_m", "left_m"), [(0.4, 0), (2.0, 2.0)])
def test_drift_is_closed_and_a_look_alike_further_on_is_not(gap_m, left_m):
    model, graph = drifted_lap(gap_m)
    close_loops(model, graph, 3.0)
    assert gap(model) == pytest.approx(left_m, abs=0.03)
