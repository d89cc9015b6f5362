from types import SimpleNamespace

import numpy as np
import pytest

from device.grid import Cell, Grid
from device.guide.mapped_hazards import rules_out_drops


@pytest.mark.parametrize(
    ("ahead", "far_off", "is_ruled_out"),
    [
        (Cell.FREE, Cell.DROP, True),
        (Cell.DROP, Cell.DROP, False),
        (Cell.UNKNOWN, Cell.DROP, False),
        (Cell.FREE, Cell.FREE, False),  # as a site from video, whose stairs nobody has marked
    ],
)
def test_a_site_rules_out_a_drop_only_where_it_would_have_recorded_one(ahead, far_off, is_ruled_out):
    cells = np.full((400, 100), Cell.FREE, np.uint8)
    cells[100:120], cells[380:] = ahead, far_off
    wearer = SimpleNamespace(position=np.array([2.0, 2.5]), heading_rad=0.0)
    assert rules_out_drops(Grid(np.zeros(2), 0.05, cells), wearer) == is_ruled_out
