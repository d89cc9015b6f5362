from dataclasses import replace

import pytest

from device.daemon.rehearsal import colour_at, pose_at
from firmware_bridge.errors import InputError
from firmware_bridge.readings import CameraFrame
from workbench.logs.read_ahead import BATCH, decoded, read_ahead


@pytest.mark.parametrize("count", [0, 1, BATCH, 2 * BATCH + 7])
def test_items_come_in_order_and_an_error_comes_after_all_that_preceded_it(count):
    def torn():
        yield from range(count)
        raise InputError("malformed")

    assert list(read_ahead(range(count))) == list(range(count))
    taken = []
    with pytest.raises(InputError, match="malformed"):
        taken.extend(read_ahead(torn()))
    assert taken == list(range(count))


def test_it_reads_no_further_than_two_batches_ahead():
    source = iter(range(10 * BATCH))
    next(ahead := read_ahead(source))
    ahead.close()
    assert next(source) == 2 * BATCH


def test_a_picture_decoded_ahead_is_unspoilt_by_drawing_on_it_and_follows_a_new_encoding():
    one, other = colour_at(pose_at(0)), colour_at(pose_at(1))
    ahead = decoded(CameraFrame(0, one, None)).colour
    ahead.decode()[:] = 0
    assert (ahead.decode() == one.decode()).all()
    assert (replace(ahead, encoded=other.encoded).decode() == other.decode()).all()
