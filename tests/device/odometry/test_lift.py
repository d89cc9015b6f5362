import numpy as np
import pytest

from device.geometry import GRAVITY_M_S2
from device.odometry.level import USUAL_UP
from device.odometry.odometry import Odometry
from device.settings import Settings
from firmware_bridge.readings import BodyImu

TIMES_S = np.arange(1, 4401) / 200


def push(start_s, lasts_s, m_s2):
    return m_s2 * ((start_s <= TIMES_S) & (start_s + lasts_s > TIMES_S))


def felt(upward_m_s2, offset_m_s2=0.3):
    """The motions of a standing wearer, from an accelerometer that is not calibrated."""
    odometry, noise = Odometry(Settings()), np.random.default_rng(0).normal(0, 0.02, (len(TIMES_S), 6))
    force = np.outer(GRAVITY_M_S2 + offset_m_s2 + upward_m_s2, USUAL_UP) + noise[:, :3]
    times_ns, motions = np.rint(TIMES_S * 1e9).astype(np.int64), []
    for rows in np.arange(len(TIMES_S)).reshape(-1, 10):
        odometry.add_body(BodyImu(times_ns[rows], force[rows], noise[rows, 3:] / 10))
        motions.append(odometry.at(int(times_ns[rows[-1]])))
    return [motion for motion in motions if motion]


@pytest.mark.parametrize(("m_s2", "push_s", "apart_s"), [(0.7, 1.4, 4), (-1.1, 1.5, 7), (0.25, 2, 8), (-1, 1.8, 1.8)])
def test_a_ride_is_felt_early_and_measured_and_odom_rides_with_the_car(m_s2, push_s, apart_s):
    motions = felt(push(7, push_s, m_s2) - push(7 + apart_s, push_s, m_s2))
    began_s = next(motion.t_ns for motion in motions if motion.riding) / 1e9
    assert 0 < abs(m_s2) * (began_s - 7) ** 2 / 2 < 0.8
    ride, rise_m = motions[-1].last_ride, m_s2 * push_s * apart_s
    assert not motions[-1].riding
    assert abs(ride.rise_m - rise_m) < ride.sigma_m < 0.8
    assert np.ptp([motion.position[2] for motion in motions[100:]]) < 0.3


def test_standing_and_bobbing_are_no_ride():
    motions = felt(push(8, 8, 1.0) * np.sin(2 * np.pi * 1.3 * TIMES_S))
    assert not any(motion.riding or motion.last_ride for motion in motions)


def test_sitting_down_is_not_a_change_of_floor():
    last = felt(push(8, 0.7, -0.9) + push(8.7, 0.7, 0.9))[-1]
    assert not last.riding
    assert last.last_ride is None or (last.last_ride.allows(0) and not last.last_ride.allows(-2.5))


def test_a_sensor_whose_offset_jumps_does_not_ride_for_ever():
    assert not felt(push(5, 99, 0.4))[-1].riding
