"""The compiled firmware in simavr, through a pty, into the real reader and tracker."""

import shutil
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from device.track.tracker import FootTracker
from firmware_bridge.driver import HardwareError
from firmware_bridge.hardware import Hardware
from firmware_bridge.pod.flash import ARDUINO, build
from firmware_bridge.pod.protocol import BAUD, SYNC
from firmware_bridge.pod.reader import Pod
from firmware_bridge.readings import FootImu
from workbench.foot.imu_file import read_imu
from workbench.simulator.body import Body
from workbench.simulator.imu import Imus
from workbench.virtual_hardware.board import SimulatedBoard
from workbench.virtual_hardware.imu import Lsm6dsoxModel, Mpu6050Model
from workbench.virtual_hardware.pod import VirtualPort

pytestmark = pytest.mark.skipif(not shutil.which("avr-gcc"), reason="install the packages of packages/test.txt")
both_chips = pytest.mark.parametrize("model", [Lsm6dsoxModel, Mpu6050Model])


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    return build(tmp_path_factory.mktemp("firmware"))


@pytest.fixture
def wire(clock, tmp_path):
    """Connects a board, whose resonator is 0.5% fast, to a port."""

    def connect(firmware, model, mhz=16):
        board = SimulatedBoard(firmware, mhz, fast_by=0.005)
        board.imu = model and model(board.now_ns, fast_by=-0.01)
        clock.hardware.append(lambda start_ns, end_ns: port.write(board.run((end_ns - start_ns) / 1e9)))
        return board, Hardware(pod_port=port.port)

    with VirtualPort(tmp_path) as port:
        yield connect


def joined(batches):
    return FootImu(*(np.concatenate([getattr(batch, name) for batch in batches]) for name in FootImu.__match_args__))


def track(samples):
    tracker = FootTracker()
    strides = tracker.update(samples) + tracker.finish()
    return np.cumsum([stride.displacement for stride in strides], axis=0)


def through_the_pod(walk, board, hardware, clock):
    with Pod(hardware) as pod:
        board.imu.feed(FootImu(walk.times_ns - walk.times_ns[0] + board.now_ns(), walk.accel_m_s2, walk.gyro_rad_s))
        end_ns, batches = clock.now_ns + walk.times_ns[-1] - walk.times_ns[0], []
        while clock.now_ns < end_ns:
            batches += pod.read()
        assert pod.lost == 0
    return joined(batches)


def assert_same_walk(walk, heard, at_least_m):
    direct, relayed = track(walk), track(heard)
    distance_m = np.linalg.norm(np.diff(direct, axis=0, prepend=0), axis=1).sum()
    print(f"walked {distance_m:.2f} m, ends {np.linalg.norm(direct[-1] - relayed[-1]):.3f} m apart")
    assert distance_m > at_least_m
    assert np.linalg.norm(direct[-1] - relayed[-1]) < 0.01 * distance_m
    assert np.diff(heard.times_ns).max() < 5_000_000


@both_chips
def test_a_real_walk_tracks_as_it_does_from_its_file(real_data, firmware, wire, clock, model):
    walk = joined(list(read_imu(real_data / "imu/pyshoe_vicon/2017-11-22-11-22-03.imu.csv.gz")))
    walk = FootImu(*(getattr(walk, name)[: 14 * 200] for name in FootImu.__match_args__))
    assert_same_walk(walk, through_the_pod(walk, *wire(firmware, model), clock), at_least_m=4)


@both_chips
def test_a_generated_walk_tracks_as_it_does_directly(firmware, wire, clock, model):
    rng, batches = np.random.default_rng(3), []
    imus = Imus(body := Body(rng, "chest", (0, 0, 0), 0), rng)
    for step in range(1, 200):
        body.follow(step * 50_000_000, (np.clip(step * 0.05 - 2, 0, 6.5), 0, 0), 0)
        batches += [batch for batch in imus.readings(step * 50_000_000) if isinstance(batch, FootImu)]
    walk = joined(batches)
    assert_same_walk(walk, through_the_pod(walk, *wire(firmware, model), clock), at_least_m=5)


def assert_full_range(pod, board):
    accel, gyro = np.array([[15.5, -15.5, 1]]) * 9.80665, np.radians([[1950, 3, -1950]])
    board.imu.feed(FootImu(np.array([board.now_ns() + 10**9]), accel, gyro))
    samples = joined([batch for _ in range(20) for batch in pod.read()][2:])
    assert np.allclose(samples.accel_m_s2, accel, atol=0.01)
    assert np.allclose(samples.gyro_rad_s, gyro, atol=0.002)
    assert np.diff(samples.times_ns).mean() < 3_100_000
    assert board.baud == BAUD


@both_chips
def test_an_8_mhz_board_keeps_up_at_full_range_on_the_other_address(tmp_path, wire, model):
    board, hardware = wire(build(tmp_path, 8), model, 8)
    board.imu.address += 1
    with Pod(hardware) as pod:
        assert_full_range(pod, board)


@both_chips
def test_a_chip_that_lost_power_is_set_up_again(firmware, wire, model):
    board, hardware = wire(firmware, model)
    with Pod(hardware) as pod:
        board.imu.power_cycle()
        assert_full_range(pod, board)


def test_a_broken_wire_in_the_pod_is_named_and_mending_it_is_enough(firmware, wire):
    board, hardware = wire(firmware, Lsm6dsoxModel)
    with Pod(hardware) as pod:
        imu, board.imu = board.imu, None
        with pytest.raises(HardwareError, match="cannot hear its IMU"):
            joined([pod.read(), pod.read()])
        board.imu = imu
        assert_full_range(pod, board)


def test_flashing_through_the_real_bootloader_with_the_real_avrdude(handrail, tmp_path, clock):
    board = SimulatedBoard(ARDUINO / "bootloaders/atmega/ATmegaBOOT_168_atmega328.hex")
    board.imu = Lsm6dsoxModel(board.now_ns)
    state = SimpleNamespace(uploading=True)

    def serve_avrdude():
        """The board runs only while it has something to answer, so that a busy computer cannot time it out."""
        while state.uploading:
            if received := port.read():
                answer = board.run(0.002, received)
                for _ in range(100):
                    answer += (more := board.run(0.002))
                    if answer and not more:
                        break
                port.write(answer)
            threading.Event().wait(0.001)

    def run_firmware(start_ns, end_ns):
        state.uploading = False
        server.join()
        port.write(board.run((end_ns - start_ns) / 1e9))

    with VirtualPort(tmp_path) as port:
        board.run(0.45)  # it blinks first
        (server := threading.Thread(target=serve_avrdude)).start()
        clock.hardware.append(run_firmware)
        try:
            flashed = handrail("flash", "--port", port.port)
        finally:
            state.uploading = False
    assert "The pod works: LSM6DSOX" in flashed.out, flashed.err


def test_flashing_refuses_a_missing_or_busy_port(handrail, resting_pod, tmp_path):
    missing = handrail("flash", "--port", tmp_path / "absent")
    with Pod(Hardware(pod_port=resting_pod.port)):
        busy = handrail("flash", "--port", resting_pod.port)
    assert missing.status == busy.status == 2
    assert "check the pod's USB cable" in missing.err
    assert "another program" in busy.err


def test_the_firmware_can_be_built_without_a_board(handrail, tmp_path):
    assert handrail("flash", "-o", tmp_path / "pod.hex").status == 0
    assert SimulatedBoard(tmp_path / "pod.hex").run(0.15).startswith(SYNC)
