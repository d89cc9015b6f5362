import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.clock import ClockMap

MS = 1_000_000


def errors_ms(drift, delay_ms, seconds=60):
    """Stamps against the truth, for batches of eight samples at 400 Hz."""
    true_ns = np.arange(seconds * 400) * 2_500_000 + 10**12
    sensor_ns = np.cumsum(2_500_000 * (1 + drift(np.arange(len(true_ns)) / 400))).astype(np.int64)
    clock, arrived_ns, stamps = ClockMap(), 0, []
    for first in range(0, len(true_ns), 8):
        arrived_ns = max(arrived_ns + 1, int(true_ns[first + 7] + delay_ms(first / 400) * MS))
        stamps.append(clock.stamp(sensor_ns[first : first + 8], arrived_ns))
    return (np.concatenate(stamps) - true_ns) / MS


@pytest.mark.parametrize("drift", [-0.04, -0.005, 0, 0.005, 0.04])
def test_drift_and_uneven_delay_are_taken_out(drift):
    rng = np.random.default_rng(0)
    errors = errors_ms(lambda t: drift + 0 * t, lambda t: 1 + rng.exponential(5))[4 * 400 :]
    assert np.abs(errors - 1).max() < 1
    assert np.abs(np.diff(errors)).max() < 0.025  # a hundredth of a step


def test_a_stalled_host_does_not_move_the_stamps():
    errors = errors_ms(lambda t: 0.005 + 0 * t, lambda t: 1 + (1000 * (31 - t) if 30 < t < 31 else 0))
    assert np.abs(errors[4 * 400 :] - 1).max() < 0.1


def test_a_warming_resonator_is_followed():
    assert np.abs(errors_ms(lambda t: 0.003 + 5e-6 * t, lambda t: 1)[4 * 400 :] - 1).max() < 1


def test_a_late_first_batch_is_soon_forgotten():
    assert np.abs(errors_ms(lambda t: 0 * t, lambda t: max(1, 300 - 1000 * t))[4 * 400 :] - 1).max() < 1


@given(
    st.lists(
        st.tuples(st.lists(st.integers(500_000, 10**9), min_size=1, max_size=4), st.integers(0, 10**9), st.booleans())
    )
)
def test_stamps_always_increase(batches):
    clock, sensor_ns, arrived_ns, last_ns = ClockMap(), 0, 10**12, 0
    for steps, wait_ns, restarted in batches:
        if restarted:
            clock.restart()
        times_ns = (0 if restarted else sensor_ns) + np.cumsum(steps)
        sensor_ns, arrived_ns = times_ns[-1], arrived_ns + wait_ns
        stamps = clock.stamp(times_ns, arrived_ns)
        assert (np.diff(stamps, prepend=last_ns) > 0).all()
        last_ns = stamps[-1]
