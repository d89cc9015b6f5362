"""An IMU fixed to the camera, for a camera that has none of its own."""

import time
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.clock import ClockMap
from firmware_bridge.driver import PATIENCE_S, HardwareError
from firmware_bridge.hardware import OPTICAL_AXES, Hardware
from firmware_bridge.i2c.bus import Bus, I2cDriver
from firmware_bridge.i2c.imu_fifo import Fifo, Lsm6dsox, Mpu6050
from firmware_bridge.readings import BodyImu

BATCH_S = 0.02
SETTLE_S = 0.1  # for the gyroscope to start
SILENCE_S = 0.08  # a chip that lost power for a moment comes back asleep


class BodySensor(I2cDriver):
    def __init__(self, hardware: Hardware, bus: Bus | None = None) -> None:
        super().__init__("motion sensor", hardware, bus)
        self._camera_from_chip = camera_from_chip(hardware)
        self._clock, self._taken = ClockMap(), 0
        with self._opening():
            self._fifo = self._find()
            self._start()

    def read(self) -> list[BodyImu]:
        """An overflow, a spoilt transfer or a dip in power costs a gap in the samples; only a lasting fault raises."""
        deadline = time.monotonic() + PATIENCE_S / 2
        while True:
            try:
                return [self._await_samples()]
            except HardwareError:
                if time.monotonic() > deadline:
                    raise
            self._start()

    def _find(self) -> Fifo:
        for kind in (Lsm6dsox, Mpu6050):
            for address in kind.addresses:
                chip = self._chip(address, "the body IMU")
                with suppress(HardwareError):
                    if chip.read(kind.identity_register)[0] in kind.identities:
                        return kind(chip)
        raise HardwareError("motion sensor", "no LSM6DSOX or MPU-6050 answers on I2C", "check its power and wires")

    def _start(self) -> None:
        self._fifo.configure()
        time.sleep(SETTLE_S)
        self._fifo.empty()
        self._clock.restart()

    def _await_samples(self) -> BodyImu:
        deadline, count = time.monotonic() + SILENCE_S, 0
        while not count:
            if time.monotonic() > deadline:
                raise HardwareError("motion sensor", "it gives no samples", self._fifo.chip.remedy)
            time.sleep(BATCH_S)
            count = self._fifo.waiting()
        counted_ns = time.monotonic_ns()
        values = self._fifo.take(count) * self._fifo.kind.per_count
        self._taken += count
        times_ns = self._clock.stamp(np.arange(self._taken - count, self._taken) * self._fifo.period_ns, counted_ns)
        return BodyImu(times_ns, values[:, :3] @ self._camera_from_chip.T, values[:, 3:] @ self._camera_from_chip.T)


def camera_from_chip(hardware: Hardware) -> NDArray[np.float64]:
    x, y = (np.array(OPTICAL_AXES[arrow], float) for arrow in (hardware.body_imu_x, hardware.body_imu_y))
    return np.column_stack([x, y, np.cross(x, y)])
