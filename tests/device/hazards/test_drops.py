import numpy as np
import pytest

from device.hazards.drops import BLANK, DROP, FREE, shape_drops


def shaped(blank, is_blank_polish=False):
    """A hole a metre square, three metres ahead of the middle."""
    cells = np.full((192, 192), FREE, np.uint8)
    cells[blank] = BLANK
    cells[156:176, 86:106] = DROP
    shape_drops(cells, np.full(cells.shape, -0.5, np.float32), is_blank_polish)
    return cells


@pytest.mark.parametrize(("is_blank_polish", "nearest"), [(False, 136), (True, 150)])
def test_a_drop_takes_in_the_blank_before_it_unless_that_is_known_to_be_polish(is_blank_polish, nearest):
    assert np.flatnonzero(shaped(np.s_[136:156, 86:106], is_blank_polish)[:, 96] == DROP)[0] == nearest


def test_a_streak_of_blank_between_stretches_of_floor_is_no_part_of_a_drop():
    cells = shaped(np.s_[160:166, 106:140])
    assert (cells[156:176, 86:106] == DROP).all()
    assert not (cells[:, 112:] == DROP).any()
