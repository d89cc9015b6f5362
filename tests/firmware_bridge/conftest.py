import importlib

import pytest

TIMED = ("driver", "selftest", "pod.reader", "i2c.bus", "i2c.body_imu", "i2c.imu_fifo", "i2c.motors", "i2c.battery")
TIMED_CAMERAS = ("cameras.base", "cameras.plain")


class VirtualTime:
    """Stands in for the `time` module. Sleeping takes no time, and lets the hardware run."""

    def __init__(self):
        self.now_ns = 1_000 * 10**9
        self.hardware = []  # each is called with the start and end of a sleep

    def monotonic_ns(self):
        return self.now_ns

    def monotonic(self):
        return self.now_ns / 1e9

    def sleep(self, seconds):
        start_ns, self.now_ns = self.now_ns, self.now_ns + round(seconds * 1e9)
        for run in self.hardware:
            run(start_ns, self.now_ns)


@pytest.fixture
def clock(monkeypatch):
    virtual = VirtualTime()
    for name in TIMED + TIMED_CAMERAS:
        monkeypatch.setattr(importlib.import_module(f"firmware_bridge.{name}"), "time", virtual)
    return virtual


@pytest.fixture
def resting_pod(clock, tmp_path):
    """A pod lying flat, which sends 400 samples a second."""
    import numpy as np

    from firmware_bridge.readings import FootImu
    from workbench.virtual_hardware.pod import VirtualPod

    def send(start_ns, end_ns, period_ns=2_500_000):
        times_ns = np.arange(start_ns // period_ns + 1, end_ns // period_ns + 1) * period_ns
        if count := len(times_ns):
            pod.send(FootImu(times_ns, np.tile([0, 0, 9.81], (count, 1)), np.tile([0.1, -0.2, 0.3], (count, 1))))

    with VirtualPod(tmp_path) as pod:
        clock.hardware.append(send)
        yield pod
