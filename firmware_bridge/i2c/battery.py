"""The battery gauge: a MAX17048, or the MAX17040 of many Raspberry Pi battery boards.

Registers and scales are from Linux's max17040_battery.c. The MAX17040's voltage fills only the top twelve bits, which
comes to the same scale.
"""

import struct
import time

from firmware_bridge.driver import PATIENCE_S, HardwareError
from firmware_bridge.hardware import Hardware
from firmware_bridge.i2c.bus import Bus, I2cDriver
from firmware_bridge.readings import Charge

ADDRESS = 0x36
VCELL, SOC = 0x02, 0x04
VOLTS_PER_COUNT = 78.125e-6
LITHIUM_VOLTS = (2.0, 4.6)


class Battery(I2cDriver):
    def __init__(self, hardware: Hardware, bus: Bus | None = None) -> None:
        super().__init__("battery", hardware, bus)
        self._gauge, self._due_s = self._chip(ADDRESS, "the battery gauge"), 0.0
        with self._opening():
            self._measure()

    def read(self) -> list[Charge]:
        """The first comes at once."""
        time.sleep(max(0, self._due_s - time.monotonic()))
        self._due_s = time.monotonic() + PATIENCE_S
        return [self._measure()]

    def _measure(self) -> Charge:
        cell, charge = struct.unpack(">HH", self._gauge.read(VCELL, 2) + self._gauge.read(SOC, 2))
        volts = cell * VOLTS_PER_COUNT
        if not LITHIUM_VOLTS[0] < volts < LITHIUM_VOLTS[1]:
            raise HardwareError("battery", f"the gauge reads {volts:.2f} V", "connect it to one lithium cell")
        return Charge(time.monotonic_ns(), min(charge / 25_600, 1.0), volts)
