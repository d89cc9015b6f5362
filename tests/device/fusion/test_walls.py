from itertools import product

import numpy as np
import pytest

from device.fusion.placing import Placing
from device.fusion.walls import Walls
from device.geometry import BODY_FROM_OPTICAL, about_z, pixel_rays, rigid
from device.odometry.motion import Motion
from device.odometry.surfels import surfels_of
from device.site.model import Voxels
from firmware_bridge.camera import DepthImage, Intrinsics

LENS = Intrinsics(320, 240, 190.0, 190.0, 159.5, 119.5)
CAMERA = rigid(about_z(0.2) @ BODY_FROM_OPTICAL, (0, 0, 1.4))
# A corridor between y = -1.025 and 1.025, whose partitions were surveyed from both sides.
WALLS = Walls(Voxels(0.05, np.array(list(product(range(-200, 200), (-25, -21, 20, 24), range(50))))))


def aligned(error_m, error_rad, half_width_m=1.025):
    across = abs(pixel_rays(LENS) @ CAMERA[1, :3]) + 1e-6
    depth = DepthImage(LENS, np.minimum(1000 * half_width_m / across, 9000).astype(np.uint16))
    guess = rigid(about_z(error_rad) @ CAMERA[:3, :3], CAMERA[:3, 3] + (*error_m, 0))
    before = Placing.seen(Motion(0, CAMERA, 0, 0, 0, 0), guess, 0.25, 0.08)
    return before, WALLS.aligned(before, surfels_of(depth))


@pytest.mark.parametrize(("across_m", "error_rad"), [(0.25, 0.0), (-0.15, -0.04), (0.0, 0.06)])
def test_a_blank_corridor_corrects_the_heading_and_the_place_across_it_alone(across_m, error_rad):
    _, after = aligned((0.3, across_m), error_rad)
    assert abs(after.mean[1]) < 0.07
    assert abs(after.mean[3]) < 0.02
    assert after.mean[0] == pytest.approx(0.3, abs=0.03)
    assert after.covariance[0, 0] > 0.24**2 > 4 * after.covariance[1, 1]


def test_walls_that_are_not_the_sites_change_nothing():
    before, after = aligned((0, 0), 0, half_width_m=0.7)
    assert after is before
