"""The two IMU chips, read through their FIFOs, so that a busy host loses no sample and shifts none in time.

Registers are from ST's lsm6dsox-pid (lsm6dsox_reg.h) and InvenSense's Linux driver (inv_mpu_iio.h), which gives the
time to wake too. ST's Linux driver (st_lsm6dsx) also reads the FIFO four words at a time.
"""

import time
from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.driver import HardwareError
from firmware_bridge.i2c.bus import Chip
from firmware_bridge.imu_chips import ImuChip
from firmware_bridge.readings import SECOND_NS

WAKING_S = 0.01  # an MPU-6050's registers need this long after its first setting


class Fifo(ABC):
    kind: ImuChip
    addresses: tuple[int, int]
    identity_register: int
    identities: tuple[int, ...]
    period_ns: int
    settings: ClassVar[dict[int, int]]

    def __init__(self, chip: Chip) -> None:
        self.chip = chip

    def configure(self) -> None:
        for index, (register, value) in enumerate(self.settings.items()):
            self.chip.write(register, value)
            if index == 0:
                time.sleep(WAKING_S)
            if self.chip.read(register)[0] != value:
                raise HardwareError(
                    "motion sensor", f"the {self.kind.name} does not keep its settings", self.chip.remedy
                )

    def _overflowed(self) -> HardwareError:
        return HardwareError("motion sensor", "it was not read in time", "see what is overloading the computer")

    @abstractmethod
    def empty(self) -> None:
        """Throw away what is queued, and begin again."""

    @abstractmethod
    def waiting(self) -> int:
        """The number of whole samples."""

    @abstractmethod
    def take(self, samples: int) -> NDArray[np.int16]:
        """Counts, a row a sample: accelerometer, then gyroscope."""


class Lsm6dsox(Fifo):
    kind, addresses, identity_register, identities = ImuChip.LSM6DSOX, (0x6A, 0x6B), 0x0F, (0x6C,)
    period_ns = 4_800_000  # 6667 Hz / 32
    settings: ClassVar = {
        0x12: 0x44,  # CTRL3_C: block data update; addresses count up
        0x18: 0xE2,  # CTRL9_XL: I3C off
        0x10: 0x54,  # CTRL1_XL: 208 Hz, 16 g
        0x11: 0x5C,  # CTRL2_G: 208 Hz, 2000°/s
        0x09: 0x55,  # FIFO_CTRL3: queue both at 208 Hz
    }
    FIFO_CTRL4, FIFO_STATUS, FIFO_DATA = 0x0A, 0x3A, 0x78
    BYPASS, CONTINUOUS, OVERRUN = 0, 6, 0x4000
    GYRO_TAG, ACCEL_TAG = 1, 2
    WORD = np.dtype([("tag", "u1"), ("counts", "<i2", 3)])

    def empty(self) -> None:
        self.chip.write(self.FIFO_CTRL4, self.BYPASS)
        self.chip.write(self.FIFO_CTRL4, self.CONTINUOUS)

    def waiting(self) -> int:
        status = int.from_bytes(self.chip.read(self.FIFO_STATUS, 2), "little")
        if status & self.OVERRUN:
            raise self._overflowed()
        return (status & 0x3FF) // 2

    def take(self, samples: int) -> NDArray[np.int16]:
        size = self.WORD.itemsize
        words = np.frombuffer(self.chip.drain(self.FIFO_DATA, 2 * size * samples, 4 * size), self.WORD)
        accel, gyro = (words["counts"][words["tag"] >> 3 == tag] for tag in (self.ACCEL_TAG, self.GYRO_TAG))
        if not len(accel) == len(gyro) == samples:
            raise HardwareError("motion sensor", "its data is garbled", self.chip.remedy)
        return np.hstack([accel, gyro])


class Mpu6050(Fifo):
    # Boards sold as MPU-6050 often carry an MPU-6500 or 9250, which have these registers too.
    kind, addresses, identity_register, identities = ImuChip.MPU6050, (0x68, 0x69), 0x75, (0x68, 0x70, 0x71)
    period_ns = SECOND_NS // 200
    settings: ClassVar = {
        0x6B: 0x01,  # PWR_MGMT_1: awake, on the gyroscope's clock
        0x1A: 0x02,  # CONFIG: 98 Hz filter, 1 kHz
        0x19: 0x04,  # SMPLRT_DIV: 200 Hz
        0x1B: 0x18,  # GYRO_CONFIG: 2000°/s
        0x1C: 0x18,  # ACCEL_CONFIG: 16 g
        0x23: 0x78,  # FIFO_EN: queue both
    }
    USER_CTRL, FIFO_COUNT, FIFO_DATA = 0x6A, 0x72, 0x74
    FIFO_RESET, FIFO_ON = 0x04, 0x40
    SAMPLE_BYTES = 12
    FULL_BYTES = 512 - 2 * SAMPLE_BYTES  # an MPU-6500's is half as deep, and an overflow cuts a sample in two

    def empty(self) -> None:
        for value in (0, self.FIFO_RESET, self.FIFO_ON):
            self.chip.write(self.USER_CTRL, value)

    def waiting(self) -> int:
        queued = int.from_bytes(self.chip.read(self.FIFO_COUNT, 2), "big")
        if queued > self.FULL_BYTES:
            raise self._overflowed()
        return queued // self.SAMPLE_BYTES

    def take(self, samples: int) -> NDArray[np.int16]:
        raw = self.chip.drain(self.FIFO_DATA, self.SAMPLE_BYTES * samples, 2 * self.SAMPLE_BYTES)
        return np.frombuffer(raw, ">i2").reshape(-1, 6).astype(np.int16)
