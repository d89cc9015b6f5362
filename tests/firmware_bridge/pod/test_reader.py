import pickle
import random

import numpy as np
import pytest

from firmware_bridge.driver import HardwareError
from firmware_bridge.hardware import Hardware
from firmware_bridge.pod import port as ports
from firmware_bridge.pod.protocol import Frame, encode
from firmware_bridge.pod.reader import GarbledPodError, Pod
from workbench.virtual_hardware.pod import VirtualPort


@pytest.fixture
def pod(resting_pod):
    with Pod(Hardware(pod_port=resting_pod.port)) as pod:
        yield pod


def listen(pod, seconds):
    batches = [batch for _ in range(round(seconds * 50)) for batch in pod.read()]
    return np.concatenate([batch.times_ns for batch in batches]), np.vstack([batch.gyro_rad_s for batch in batches])


def test_samples_are_evenly_stamped_through_drift_and_wrap(pod, clock):
    times_ns, gyro = listen(pod, 6)
    assert np.abs(np.diff(times_ns) - 2_500_000).max() < 15_000
    assert abs(times_ns[-1] - clock.now_ns) < 100_000
    assert np.allclose(gyro, [0.1, -0.2, 0.3], atol=1e-3)
    assert pod.lost == 0


def test_the_sequence_number_wraps(pod, resting_pod):
    resting_pod._sequence = 65_400
    assert len(listen(pod, 1)[0]) == 399
    assert pod.lost == 0


def test_a_pod_that_restarts_is_followed(pod, resting_pod, clock):
    before, _ = listen(pod, 1)
    resting_pod.restart()
    after, _ = listen(pod, 1)
    assert (np.diff(np.concatenate([before, after])) > 0).all()
    assert abs(after[-1] - clock.now_ns) < 3_000_000


def test_noise_that_passes_the_crc_is_not_believed(pod, resting_pod):
    resting_pod.write(encode(Frame(1, 31_000, 77_000_000, (30_000,) * 6)))
    times_ns, gyro = listen(pod, 0.2)
    assert np.abs(gyro).max() < 1
    assert np.diff(times_ns).max() < 3_000_000


def test_garbling_is_told_within_a_second_and_ends_by_itself(pod, resting_pod, clock):
    resting_pod.garbled, start_s = True, clock.monotonic()
    with pytest.raises(GarbledPodError, match="garbled"):
        pod.read()
    assert clock.monotonic() - start_s < 0.6
    pod.close()
    resting_pod.garbled = False
    with Pod(Hardware(pod_port=resting_pod.port)) as again:
        assert again.read()


@pytest.mark.parametrize(("spoilt_share", "told"), [(0.002, False), (0.03, True)])
def test_a_noisy_cable_is_told_only_when_it_matters(pod, resting_pod, clock, monkeypatch, spoilt_share, told):
    rng, write, start_s = random.Random(1), resting_pod.write, clock.monotonic()
    monkeypatch.setattr(resting_pod, "write", lambda sent: write(bytes(b for b in sent if rng.random() > spoilt_share)))
    if told:
        with pytest.raises(GarbledPodError, match="frames were lost"):
            listen(pod, 2)
        assert clock.monotonic() - start_s < 1
    else:
        assert np.allclose(listen(pod, 2)[1], [0.1, -0.2, 0.3], atol=1e-3)
        assert 0 < pod.lost < 80


def test_it_is_found_again_by_its_stable_name(pod, resting_pod, tmp_path, monkeypatch):
    monkeypatch.setattr(ports, "STABLE_NAMES", tmp_path)
    resting_pod.unplug()
    with pytest.raises(HardwareError, match="cable"):
        pod.read()
    with pytest.raises(HardwareError, match="no USB serial port"):
        Pod(Hardware())
    resting_pod.plug()  # the old pty is still held, so this one has another number
    with Pod(Hardware()) as again:
        assert again.read()
    (tmp_path / "usb-braille").touch()
    with pytest.raises(HardwareError, match=r"several.*usb-braille.*pod_port"):
        Pod(Hardware())


def test_a_second_reader_is_refused(pod):
    with pytest.raises(HardwareError, match="another program") as refusal:
        Pod(Hardware(pod_port=pod.port))
    assert pod.read()
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


@pytest.mark.parametrize(("sent", "cause"), [(b"", "silent"), (encode(Frame(1, 0, 0, (0,) * 6, 2)), "another version")])
def test_a_board_without_this_firmware_says_to_flash(clock, tmp_path, sent, cause):
    with VirtualPort(tmp_path) as port:
        clock.hardware.append(lambda *_: port.write(sent))
        for _ in range(2):  # the first failure lets go of the port
            with pytest.raises(HardwareError, match=f"{cause}.*make flash"):
                Pod(Hardware(pod_port=port.port))


def test_a_file_is_not_a_port(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(HardwareError, match="foot sensor"):
        Pod(Hardware(pod_port=str(tmp_path / "notes")))
