import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from device.geometry import apply, invert, rigid, separation
from device.locate.corners import find_corners
from device.locate.pnp import sample_consensus
from device.locate.refine import refine

PIXEL_RAD = 0.002


def matches(random, count, spread=0.6):
    site_from_camera = rigid(Rotation.random(rng=random).as_matrix(), random.uniform(-50, 50, 3))
    rays, depths = random.uniform(-spread, spread, (count, 2)), random.uniform(1, 6, count)
    in_site = apply(site_from_camera, np.column_stack([rays * depths[:, None], depths]))
    points = np.column_stack([in_site, depths + random.uniform(-0.5, 1), depths * PIXEL_RAD])
    seen = rays + random.normal(0, PIXEL_RAD / 2, rays.shape)
    return site_from_camera, np.column_stack([seen, np.full(count, PIXEL_RAD), depths]), points


@given(st.integers(0, 10_000), st.booleans())
def test_a_pose_is_found_among_mostly_wrong_matches(seed, with_depth):
    random = np.random.default_rng(seed)
    truth, corners, points = matches(random, 120)
    wrong = np.arange(120) % 3 > 0
    corners[wrong] = np.roll(corners[wrong], 1, axis=0)
    corners[:, 3] *= with_depth
    rough, count = sample_consensus(corners, points, truth[2, :3], 1000)
    solution = refine(corners, points, rough)
    assert count >= 35
    assert separation(invert(solution.camera_from_site), truth)[0] < 4 * solution.sigma_m < 0.05
    assert solution.inliers[~wrong].mean() > 0.9
    assert solution.inliers[wrong].sum() <= 1


def test_matches_in_one_small_patch_give_a_wide_sigma():
    sigmas = []
    for spread in (0.6, 0.03):
        truth, corners, points = matches(np.random.default_rng(0), 40, spread)
        corners[:, 3] = 0
        sigmas.append(refine(corners, points, invert(truth)).sigma_m)
    assert sigmas[1] > 8 * sigmas[0]


@given(st.integers(100, 220), st.integers(80, 160))
def test_every_level_puts_a_spot_at_the_same_place(column, row):
    rows, columns = np.mgrid[:240, :320]
    spot = (250 * np.exp(-((columns - column) ** 2 + (rows - row) ** 2) / 8)).astype(np.uint8)
    for level in find_corners(spot, 100)[1:]:
        assert np.hypot(*(level.full_size_corners[0] - (column, row))) < 0.5 * level.scale
