import itertools
import math

import msgspec
import numpy as np
import pytest

from device.cues.cue import Pulse
from device.cues.vibration import MOTORS, PATTERNS
from firmware_bridge.driver import HardwareError
from firmware_bridge.hardware import Hardware
from firmware_bridge.i2c.battery import Battery
from firmware_bridge.i2c.body_imu import BodySensor
from firmware_bridge.i2c.motors import Motors
from firmware_bridge.readings import BodyImu
from workbench.virtual_hardware.bus import VirtualBus
from workbench.virtual_hardware.imu import Lsm6dsoxModel, Mpu6050Model

MS = 1_000_000


@pytest.fixture
def bus(clock):
    return VirtualBus(clock=clock.monotonic_ns)


@pytest.fixture(params=[Lsm6dsoxModel, Mpu6050Model])
def imu_bus(clock, request):
    return VirtualBus(request.param(clock.monotonic_ns, fast_by=0.025), clock.monotonic_ns)


def fails_once_in(transfers):
    counter = itertools.count(1)
    return lambda: next(counter) % transfers == 0


def felt(bus):
    first_ns = min((buzz.start_ns for buzz in bus.buzzes), default=0)
    return sorted(
        (MOTORS[b.channel], round((b.start_ns - first_ns) / MS), round((b.end_ns - b.start_ns) / MS), round(b.volts, 1))
        for b in bus.buzzes
    )


def test_every_pattern_is_felt_as_written(bus):
    motors = Motors(Hardware(motor_volts=4), bus)
    for pattern in PATTERNS.values():
        bus.buzzes.clear()
        motors.play(pattern)
        assert felt(bus) == sorted((p.motor, p.start_ms, p.duration_ms, round(4 * p.strength, 1)) for p in pattern)


def test_a_motor_stops_by_itself_if_the_process_dies(bus, clock):
    left_running = []
    Motors(Hardware(), bus).play(PATTERNS["stop"], lambda _: left_running.extend(felt(bus)))
    assert [length_ms for _, _, length_ms, _ in left_running] == [750] * 3


def test_a_pattern_can_be_cut_short(bus, clock):
    Motors(Hardware(), bus).play(PATTERNS["stop, drop left"], lambda _: clock.sleep(0.03) or True)
    assert felt(bus) == [(motor, 0, 30, 3.0) for motor in sorted(MOTORS)]


def test_late_wake_ups_swallow_no_pulse(bus, clock):
    Motors(Hardware(), bus).play(PATTERNS["head left"], lambda seconds: clock.sleep(seconds + 0.15))
    assert [length_ms >= 40 for _, _, length_ms, _ in felt(bus)] == [True] * 5


def test_motors_ride_out_lost_transfers_and_a_dip_in_power(bus):
    motors = Motors(Hardware(motor_channels=(2, 1, 0)), bus)
    bus.motors[2].power_cycle()
    bus.failing = fails_once_in(3)
    motors.play(PATTERNS["head left"])
    assert [(buzz.channel, round(buzz.volts)) for buzz in bus.buzzes] == [(2, 3)] * 5


def test_a_bus_that_fails_in_mid_pulse_is_told_and_leaves_nothing_on(bus, clock):
    motors = Motors(Hardware(), bus)
    with pytest.raises(HardwareError, match=r"vibration: .*121"):
        motors.play(PATTERNS["stop"], lambda _: setattr(bus, "failing", True))
    with pytest.raises(HardwareError):
        motors.check()
    bus.failing = False
    Motors(Hardware(), bus)
    assert all(buzz.end_ns <= clock.now_ns for buzz in bus.buzzes)


def test_a_faulty_motor_is_named(bus):
    motors = Motors(Hardware(), bus)
    motors.diagnose()
    bus.motors[1].wire_broken = True
    with pytest.raises(HardwareError, match="centre motor does not turn"):
        motors.diagnose()
    motors.play(PATTERNS["turn left"])
    assert bus.buzzes[0].volts > 1
    bus.motors[0].shorted = True
    motors.play(PATTERNS["turn left"])
    with pytest.raises(HardwareError, match="left motor is shorted"):
        motors.check()
    with pytest.raises(HardwareError, match="right motor's driver"):
        Motors(Hardware(motor_channels=(1, 2, 5)), bus)
    with pytest.raises(ValueError, match="750 ms"):
        motors.play([Pulse("left", 0, 900, 1.0)])


def test_the_body_imu_gives_optical_axes_on_the_hosts_clock(imu_bus, clock):
    def nod(times_ns):
        return np.sin(math.tau * times_ns / 1e9)

    times_ns = clock.now_ns + np.arange(8000) * MS
    imu_bus.imu.feed(BodyImu(times_ns, np.tile([9.8, 1, 2], (8000, 1)), np.outer(nod(times_ns), [0, 1, 0])))
    sensor, rng, batches = (
        BodySensor(Hardware(body_imu_x="up", body_imu_y="left"), imu_bus),
        np.random.default_rng(0),
        [],
    )
    while clock.now_ns < times_ns[-200]:
        clock.sleep(rng.exponential(0.01))
        batches += sensor.read()
    for batch in batches[-100:]:
        assert np.allclose(batch.accel_m_s2, [-1, -9.8, -2], atol=0.01)
        assert np.allclose(batch.gyro_rad_s, np.outer(nod(batch.times_ns), [-1, 0, 0]), atol=0.006)  # a millisecond
    assert np.diff(np.concatenate([batch.times_ns for batch in batches])).max() < 5.2 * MS


@pytest.mark.parametrize("mishap", ["stall", "power", "transfers"])
def test_a_mishap_costs_a_gap_but_never_a_wrong_sample(imu_bus, clock, mishap):
    sensor = BodySensor(Hardware(), imu_bus)
    batches = sensor.read()
    if mishap == "stall":
        clock.sleep(3)
    elif mishap == "power":
        imu_bus.imu.power_cycle()
    else:
        imu_bus.failing = fails_once_in(41)
    batches += [batch for _ in range(50) for batch in sensor.read()]
    assert np.allclose(np.vstack([batch.accel_m_s2 for batch in batches]), [0, -9.80665, 0], atol=0.01)
    assert (np.diff(np.concatenate([batch.times_ns for batch in batches])) > 0).all()
    assert 0 <= clock.now_ns - batches[-1].t_ns < 10 * MS


@pytest.mark.parametrize("driver", [BodySensor, Battery])
def test_a_dead_bus_is_told_within_a_second_and_can_come_back(imu_bus, clock, driver):
    sensor = driver(Hardware(), imu_bus)
    sensor.read()
    imu_bus.failing, start_s = True, clock.monotonic()
    with pytest.raises(HardwareError, match=r"121.*check the power and wires"):
        sensor.read()
    assert clock.monotonic() - start_s < 0.6
    with pytest.raises(HardwareError, match="wires"):
        driver(Hardware(), imu_bus)
    imu_bus.failing = False
    assert driver(Hardware(), imu_bus).read()


def test_the_battery_is_read_and_nonsense_is_refused(bus):
    battery = Battery(Hardware(), bus)
    bus.gauge.share, bus.gauge.volts = 0.125, 3.6
    (charge,) = battery.read()
    assert (charge.share, charge.volts) == pytest.approx((0.125, 3.6))
    bus.gauge.share = 1.04
    assert battery.read()[0].share == 1
    bus.gauge.volts = 0
    with pytest.raises(HardwareError, match=r"0\.00 V"):
        battery.read()


def test_a_bus_that_is_switched_off_says_how_to_switch_it_on():
    with pytest.raises(HardwareError, match="switch I2C on"):
        Battery(Hardware(i2c_bus=9999))


@pytest.mark.parametrize("line", ['body_imu_y = "left"', "motor_channels = [0, 0, 1]", "motor_volts = 12"])
def test_impossible_wiring_is_refused(line):
    with pytest.raises(msgspec.ValidationError):
        msgspec.toml.decode(line, type=Hardware)
