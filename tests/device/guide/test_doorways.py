import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from device.geometry import about_z
from device.grid import Cell
from device.guide.doorways import doorway_along
from tests.plans import CORRIDOR, DOORWAY, ROOM, plan


@settings(max_examples=12)
@given(st.floats(0, math.tau), st.floats(-0.2, 0.2))
def test_a_doorway_is_found_however_the_building_lies_and_at_a_slant(turned_rad, slant_rad):
    start = about_z(turned_rad)[:2, :2] @ (8.45 + 1.15 * slant_rad, 1.1)
    floor = plan(CORRIDOR, DOORWAY, ROOM, turned_rad=turned_rad)
    assert doorway_along(floor, start, turned_rad + math.pi / 2 + slant_rad, 2.2) == pytest.approx(1.15, abs=0.2)


@pytest.mark.parametrize(
    "areas",
    [
        [(Cell.FREE, 7.5, 9.5, 2, 9)],
        [(Cell.FREE, 8, 8.9, 2, 9)],
        [(Cell.FREE, 6, 11, 2, 9), (Cell.OBSTACLE, 7.8, 8, 2.2, 2.4), (Cell.OBSTACLE, 8.9, 9.1, 2.2, 2.4)],
    ],
    ids=["a side corridor", "a narrow passage", "two posts"],
)
def test_other_gaps_are_not_called_doors(areas):
    assert doorway_along(plan(CORRIDOR, *areas), np.array([8.45, 1.1]), math.pi / 2, 2.2) is None
