import numpy as np

from device.grid import Grid


def test_a_sample_is_of_the_cell_under_each_point_however_the_points_are_arranged():
    rng = np.random.default_rng(0)
    grid = Grid(np.array([-1.0, 2.0]), 0.25, rng.integers(1, 7, (8, 5), np.uint8))
    indices = rng.integers(-3, 11, (6, 40, 2))
    points = grid.centre(indices) + rng.uniform(-0.12, 0.12, indices.shape)
    expected = np.pad(grid.cells, (3, 6), constant_values=9)[indices[..., 0] + 3, indices[..., 1] + 3]
    assert (grid.sample(grid.cells, points, outside=9) == expected).all()
    assert [grid.sample(grid.cells, (x, y, 1.4), outside=9) for x, y in points[0]] == expected[0].tolist()
