import pytest

from firmware_bridge.errors import InputError
from workbench.logs.read_ahead import BATCH, read_ahead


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
