"""Three vibration motors, each on a DRV2605L, behind a TCA9548A multiplexer since all three have one address.

Every pulse is the chip's own "750 ms alert" effect, cut short on time. If this process dies in mid-pulse the motor
stops by itself, which it would not in real-time playback mode.

Registers and the voltage scale are from Texas Instruments' Linux driver (drv260x.c); the status bits, the libraries and
open-loop drive from its data sheets (SLOS825, SLOS874). The multiplexer switches at the stop condition, as the data
sheets of its family say, so a channel is chosen in a transfer of its own.
"""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, Protocol, get_args

from firmware_bridge.driver import HardwareError, Wait, uninterrupted
from firmware_bridge.hardware import Hardware
from firmware_bridge.i2c.bus import Bus, Chip, I2cDriver

Side = Literal["left", "centre", "right"]
MOTORS: tuple[Side, ...] = get_args(Side)
MULTIPLEXER, ADDRESS = 0x70, 0x5A
STATUS, MODE, GO, RATED_VOLTAGE, OD_CLAMP, FEEDBACK, CONTROL3 = 0x00, 0x01, 0x0C, 0x16, 0x17, 0x1A, 0x1D
INTERNAL_TRIGGER, DIAGNOSTICS = 0, 6
OVER_CURRENT, OVER_TEMPERATURE, DIAGNOSIS_FAILED = 0x01, 0x02, 0x08
DEVICE_IDS = (3, 7)  # DRV2605, DRV2605L
ERM_MOTOR, OPEN_LOOP, CLOSED_LOOP = 0x36, 0xA0, 0x80
LIBRARY_B, ALERT_750_MS = 2, 15  # library A, the default, kicks a motor and then holds it at under half the voltage
LONGEST_PULSE_MS = 750
COUNTS_PER_VOLT = 255 / 5.6
DIAGNOSIS_S = 2.0


class Pulse(Protocol):
    @property
    def motor(self) -> Side: ...
    @property
    def start_ms(self) -> int: ...
    @property
    def duration_ms(self) -> int: ...
    @property
    def strength(self) -> float: ...


class Motors(I2cDriver):
    def __init__(self, hardware: Hardware, bus: Bus | None = None) -> None:
        super().__init__("vibration", hardware, bus)
        self._multiplexer = self._chip(MULTIPLEXER, "the multiplexer")
        self._chips = {motor: self._chip(ADDRESS, f"the {motor} motor's driver") for motor in MOTORS}
        self._channels = dict(zip(MOTORS, hardware.motor_channels, strict=True))
        self._full_counts = hardware.motor_volts * COUNTS_PER_VOLT
        self._running = set(MOTORS)  # an earlier process may have left one on
        with self._opening():
            self._stop_all()
            for motor in MOTORS:
                chip = self._select(motor)
                chip.write(FEEDBACK, ERM_MOTOR)
                chip.write(CONTROL3, OPEN_LOOP)
            self.check()

    def play(self, pulses: Iterable[Pulse], wait: Wait = uninterrupted) -> None:
        """Returns when the last pulse has ended, or when `wait` cuts the pattern short, with every motor off."""
        changes = []
        for pulse in pulses:
            if not 0 < pulse.duration_ms <= LONGEST_PULSE_MS:
                raise ValueError(f"a pulse lasts {LONGEST_PULSE_MS} ms at most, not {pulse.duration_ms}")
            changes.append((pulse.start_ms, min(max(pulse.strength, 0.0), 1.0), pulse.motor))
            changes.append((pulse.start_ms + pulse.duration_ms, 0.0, pulse.motor))
        last_ms, last_s = 0, time.monotonic()
        try:
            for at_ms, strength, motor in sorted(changes):
                if at_ms > last_ms:
                    # Timed from the last change, so that a late wake-up delays the rhythm but swallows no pulse.
                    if wait(max(0, last_s + (at_ms - last_ms) / 1000 - time.monotonic())):
                        break
                    last_ms, last_s = at_ms, time.monotonic()
                self._drive(motor, strength)
        finally:
            self._stop_all()

    def check(self) -> None:
        for motor in MOTORS:
            chip = self._select(motor)
            status = chip.read(STATUS)[0]
            if status >> 5 not in DEVICE_IDS:
                raise HardwareError("vibration", f"the {motor} motor's driver is not a DRV2605L", chip.remedy)
            if status & (OVER_CURRENT | OVER_TEMPERATURE):
                raise HardwareError("vibration", f"the {motor} motor is shorted or too hot", "check its two wires")

    def diagnose(self) -> None:
        """Spin each motor for a moment, so that its driver can tell whether it is there and turns."""
        for motor in MOTORS:
            chip = self._select(motor)
            chip.write(RATED_VOLTAGE, round(self._full_counts), round(self._full_counts))
            chip.write(CONTROL3, CLOSED_LOOP)  # the test listens to the motor's back EMF
            try:
                chip.write(MODE, DIAGNOSTICS)
                chip.write(GO, 1)
                deadline = time.monotonic() + DIAGNOSIS_S
                while (busy := chip.read(GO)[0]) and time.monotonic() < deadline:
                    time.sleep(0.02)
                if busy or chip.read(STATUS)[0] & DIAGNOSIS_FAILED:
                    raise HardwareError("vibration", f"the {motor} motor does not turn", "check its two wires")
            finally:
                chip.write(GO, 0)
                chip.write(CONTROL3, OPEN_LOOP)

    def _select(self, motor: Side) -> Chip:
        self._multiplexer.send(1 << self._channels[motor])
        return self._chips[motor]

    def _drive(self, motor: Side, strength: float) -> None:
        chip = self._select(motor)
        if strength:
            # Set afresh each time, as a dip in the supply puts the chip in standby with nothing to show for it.
            chip.write(MODE, INTERNAL_TRIGGER, 0, LIBRARY_B, ALERT_750_MS, 0)
            chip.write(OD_CLAMP, round(strength * self._full_counts))  # full scale, in open loop
            self._running.add(motor)
            chip.write(GO, 1)
        else:
            chip.write(GO, 0)
            self._running.discard(motor)

    def _stop_all(self) -> None:
        for motor in sorted(self._running):
            with suppress(HardwareError):  # it stops by itself, and the next check reports the fault
                self._drive(motor, 0)
