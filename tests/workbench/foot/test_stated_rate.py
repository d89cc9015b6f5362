from dataclasses import replace

from firmware_bridge.errors import InputError
from workbench.bench.foot import load
from workbench.foot.alterations import batches
from workbench.foot.stated_rate import check_stated_rate


def is_refused(samples, factor):
    """With the rate stated as `factor` times the true one."""
    try:
        check_stated_rate(batches(replace(samples, times_ns=(samples.times_ns / factor).astype(int)), 4096), 100)
    except InputError:
        return True
    return False


def test_no_real_walk_is_refused_at_its_own_rate_and_most_are_at_a_wrong_one(real_data):
    walks = [load(path) for path in sorted(real_data.glob("imu/*/*.imu.csv.gz"))]
    assert not any(is_refused(walk, 1) for walk in walks)
    for factor in (0.8, 1.25):
        assert sum(is_refused(walk, factor) for walk in walks[::6]) >= 0.7 * len(walks[::6])
