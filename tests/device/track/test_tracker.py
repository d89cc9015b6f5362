import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from device.track.tracker import FootTracker
from firmware_bridge.readings import SECOND_NS, FootImu
from tests.foot_walks import RATE_HZ, Step, walk
from workbench.foot.alterations import batches, biased, clipped, remounted, resampled, selected, thinned

CORNER, CORNER_PRINTS = walk([Step()] * 5 + [Step(0.6, 0.6, turn_rad=math.pi / 2)] + [Step()] * 5)
LEVEL = [Step()] * 4


def strides_of(samples):
    return FootTracker().update(samples)


def miss_m(strides, footprints):
    """The worst footprint, once the tracker's arbitrary heading is turned onto the truth's."""
    assert len(strides) == len(footprints)
    ours, true = np.array([stride.position for stride in strides]) @ (1, 1j, 0), footprints @ (1, 1j, 0)
    return np.abs(ours * np.exp(1j * np.angle(np.vdot(ours[:3], true[:3]))) - true).max()


def test_strides_say_how_far_which_way_and_when():
    strides = strides_of(CORNER)
    assert miss_m(strides, CORNER_PRINTS) < 0.08
    assert strides[2].length_m == pytest.approx(1.3, abs=0.02)
    assert strides[5].turn_rad == pytest.approx(math.pi / 2, abs=0.02)
    assert strides[8].heading_rad - strides[2].heading_rad == pytest.approx(math.pi / 2, abs=0.03)
    assert (strides[0].start_ns / SECOND_NS, strides[0].end_ns / SECOND_NS) == pytest.approx((2.0, 2.6), abs=0.08)
    assert all(0 < stride.told_ns - stride.end_ns < 0.2 * SECOND_NS for stride in strides)
    assert sum(stride.displacement for stride in strides) == pytest.approx(strides[-1].position)
    assert all(np.linalg.eigvalsh(stride.covariance).min() > 0 for stride in strides)


def test_state_is_fresh_and_follows_the_swing():
    tracker = FootTracker()
    assert tracker.state is None
    tracker.update(selected(CORNER, slice(round(2.35 * RATE_HZ))))
    state = tracker.state
    assert 2.3 <= state.t_ns / SECOND_NS <= 2.35
    assert state.tracking
    assert not state.at_rest
    assert 0.5 < state.position[0] < 0.9


@settings(max_examples=10)
@given(st.integers(1, 400))
def test_batching_changes_nothing(size):
    samples, whole, parts = clipped(thinned(CORNER, 0.02), 2, 250), FootTracker(), FootTracker()
    strides = [stride for batch in batches(samples, size) for stride in parts.update(batch)]
    assert pickle.dumps((strides, parts.state)) == pickle.dumps((whole.update(samples), whole.state))


@given(st.integers(0, 10**6))
def test_any_mounting_gives_the_same_walk(seed):
    assert miss_m(strides_of(remounted(CORNER, seed)), CORNER_PRINTS) < 0.1


@pytest.mark.parametrize(
    ("altered", "limit_m"),
    [
        (resampled(CORNER, 50), 0.25),
        (resampled(CORNER, 1000), 0.1),
        (thinned(CORNER, 0.1), 0.15),
        (biased(CORNER, 12), 0.15),
        (clipped(CORNER, 16, 280), 0.2),
        (selected(CORNER, np.arange(len(CORNER.times_ns)).repeat(2)), 0.08),
        (FootImu(CORNER.times_ns + 1_700_000_000 * SECOND_NS, CORNER.accel_m_s2, CORNER.gyro_rad_s), 0.08),
    ],
    ids=["50 Hz", "1000 Hz", "lost samples", "large bias", "clipped", "repeated samples", "Unix time"],
)
def test_poorer_recordings(altered, limit_m):
    assert miss_m(strides_of(altered), CORNER_PRINTS) < limit_m


@pytest.mark.parametrize(
    "step",
    [
        Step(0.2, pitch_rad=0.08, clearance_m=0.01),
        Step(0.15, swing_s=0.8, pitch_rad=0.03, clearance_m=0.005),
        Step(0.0, 0.35, pitch_rad=0.1, clearance_m=0.03),
        Step(-0.7, pitch_rad=-0.3),
        Step(2.4, swing_s=0.55, stance_s=0.1, pitch_rad=0.9, clearance_m=0.2),
    ],
    ids=["shuffle", "slide", "side step", "backwards", "run"],
)
def test_gaits(step):
    samples, footprints = walk([step] * 10)
    strides = strides_of(samples)
    assert miss_m(strides, footprints) < 0.05 + 0.05 * np.linalg.norm(footprints[-1])
    assert strides[-1].position[2] == 0


@pytest.mark.parametrize("pivot", [Step(0, turn_rad=0.8, pitch_rad=0.1), Step(0, 0, 0, 0.8, 0, 1.2, 0.5, 0, 0)])
def test_turning_on_the_spot(pivot):
    strides = strides_of(walk([pivot] * 8)[0])
    assert sum(stride.turn_rad for stride in strides) == pytest.approx(6.4, abs=0.1)
    assert np.linalg.norm(strides[-1].position) < 0.15


@pytest.mark.parametrize(
    "step",
    [
        Step(0.56, up_m=0.34),
        Step(0.56, up_m=-0.34),
        Step(0.3, up_m=0.12),
        Step(1.2, up_m=0.1, slope=1 / 12),
        Step(1.0, up_m=-0.05, slope=-1 / 20),
    ],
    ids=["stairs up", "stairs down", "low stairs", "ramp up", "gentle ramp down"],
)
def test_height_changes_on_stairs_and_ramps_and_nowhere_else(step):
    strides = strides_of(walk(LEVEL + [step] * 10 + LEVEL)[0])
    assert strides[-1].position[2] == pytest.approx(10 * step.up_m, abs=0.08)
    assert [stride.rise_m for stride in strides[:4] + strides[-3:]] == [0] * 7


@pytest.mark.parametrize("cut_s", np.arange(2.0, 3.1, 0.1))
def test_a_start_in_mid_stride(cut_s):
    samples, _ = walk([Step()] * 10, gyro_bias_deg_s=0.2)
    strides = strides_of(selected(samples, slice(round(cut_s * RATE_HZ), None)))
    assert [stride.length_m for stride in strides[-8:]] == pytest.approx([1.3] * 8, abs=0.05)
    assert abs(strides[-1].position[2]) < 0.15


@pytest.mark.parametrize("push_m_s2", [-1.2, 0.3, 1.2])
@pytest.mark.parametrize("steps_before", [4, 0])
def test_a_lift_ride_corrupts_nothing(push_m_s2, steps_before):
    before = [Step()] * (steps_before - 1) + [Step(stance_s=15)] if steps_before else []
    samples, footprints = walk(before + [Step()] * 6, stand_s=2 if before else 20)
    since_s = samples.times_ns / SECOND_NS - 8
    pulses = np.interp(since_s, [0, 0.5, 2, 2.5, 8, 8.5, 10, 10.5], [0, 1, 1, 0, 0, -1, -1, 0])
    samples.accel_m_s2[:, 2] += push_m_s2 * pulses
    strides = strides_of(samples)
    assert miss_m(strides, footprints) < 0.08
    assert strides[-1].position[2] == 0


def test_gravity_that_was_first_felt_in_a_lift_is_learnt_again():
    samples, footprints = walk([Step()] * 6, stand_s=18)
    samples.accel_m_s2[: 2 * RATE_HZ, 2] += 1.0
    assert miss_m(strides_of(samples), footprints) < 0.1


@pytest.mark.parametrize("gap_s", [0.3, 1.5, 5.0])
def test_a_gap_is_owned_up_to_and_tracking_goes_on(gap_s):
    samples, footprints = walk([Step()] * 14)
    since_s = samples.times_ns / SECOND_NS - 6.55
    strides = strides_of(selected(samples, (since_s < 0) | (since_s > gap_s)))
    (guess,) = [stride for stride in strides if stride.covariance[0, 0] > 0.3]
    assert np.linalg.norm(strides[-1].position - footprints[-1]) < (
        0.3 if gap_s < 2 else 2.45 * guess.covariance[0, 0] ** 0.5
    )
    assert [stride.length_m for stride in strides[-3:]] == pytest.approx([1.3] * 3, abs=0.03)


def test_a_clock_that_starts_again_does_not_stop_tracking():
    tracker = FootTracker()
    tracker.update(CORNER)
    assert [stride.length_m for stride in tracker.update(CORNER)[-3:]] == pytest.approx([1.3] * 3, abs=0.03)


@given(st.lists(st.tuples(st.integers(0, 1200), st.integers(0, 5), st.floats()), max_size=8))
def test_junk_values_are_recovered_from(junk):
    values = np.hstack([CORNER.accel_m_s2, CORNER.gyro_rad_s])
    for row, column, value in junk:
        values[row, column] = value
    strides = strides_of(FootImu(CORNER.times_ns, values[:, :3], values[:, 3:]))
    assert all(np.isfinite(stride.covariance).all() for stride in strides)
    assert strides[-1].length_m == pytest.approx(1.3, abs=0.15)


@pytest.mark.parametrize("value", [20.0, 100.0])
def test_one_wild_rate_is_recovered_from(value):
    rates = CORNER.gyro_rad_s.copy()
    rates[680, 0] = value
    strides = strides_of(replace(CORNER, gyro_rad_s=rates))
    assert [stride.length_m for stride in strides[-4:]] == pytest.approx([1.3] * 4, abs=0.08)


def test_a_sensor_that_stops_moving_as_a_foot_does_is_not_tracking():
    tracker, seconds = FootTracker(), np.arange(6 * RATE_HZ) / RATE_HZ
    tracker.update(CORNER)
    bobbing = np.outer(np.sin(12 * seconds), (1, 0, 2.5)) + np.array([0, 0, 10.1])
    swaying = np.column_stack([0.3 * np.sin(6 * seconds), 0.2 * np.cos(12 * seconds), 0.4 * np.cos(6 * seconds)])
    tracker.update(FootImu(CORNER.t_ns + (seconds * SECOND_NS).astype(np.int64), bobbing, swaying))
    assert not tracker.state.tracking


def test_half_an_hour_of_standing_changes_nothing():
    samples, footprints = walk([Step()] * 3 + [Step(stance_s=1800)] + [Step()] * 3)
    assert miss_m(strides_of(samples), footprints) < 0.06


def test_what_is_kept_does_not_grow():
    tracker, sizes = FootTracker(), []
    for lap in range(30):
        tracker.update(replace(CORNER, times_ns=CORNER.times_ns + lap * (CORNER.t_ns + SECOND_NS // RATE_HZ)))
        sizes.append(len(pickle.dumps(tracker)))
    assert sizes[-1] < sizes[1] + 100
