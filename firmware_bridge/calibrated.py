"""What calibration measured, and applying it where readings leave the drivers and pulses reach the motors."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import cv2
import msgspec
import numpy as np

from firmware_bridge.camera import Intrinsics
from firmware_bridge.i2c.motors import MOTORS, Pulse, Side
from firmware_bridge.readings import BodyImu, CameraFrame, FootImu, ImuSamples, Trouble

FAULT = "calibration_unusable"
USUAL_FAINTEST = 0.4  # the patterns' strengths suit a motor that can just be felt at this one
SAME_OPTICS_PX = 0.05

Triple = tuple[float, float, float]
Scale = Annotated[float, msgspec.Meta(ge=0.8, le=1.2)]


class _Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Gyro(_Record, frozen=True):
    bias_deg_s: Triple


class Gain(_Record, frozen=True):
    """Once its bias is taken off, a gyroscope reads `scale` times the truth."""

    scale: tuple[Scale, Scale, Scale]


class Accel(_Record, frozen=True):
    """It reads `scale` times the truth, plus the bias."""

    scale: tuple[Scale, Scale, Scale]
    bias_m_s2: Triple


class Mounting(_Record, frozen=True):
    camera_from_imu_deg: Triple  # a rotation vector
    camera_delay_ms: Annotated[float, msgspec.Meta(ge=-200, le=200)]  # how late a frame's stamp is, on the IMU's clock


class Wearer(_Record, frozen=True):
    height_m: Annotated[float, msgspec.Meta(ge=0.9, le=2.4)]
    stride_m: Annotated[float, msgspec.Meta(ge=0.4, le=2.4)]  # two steps
    # What the settings said at the time, so that a later edit of them is seen.
    replaces_height_m: float
    replaces_step_m: float


class Motor(_Record, frozen=True):
    wired_as: Side  # the driver's name for the motor that is felt on this side
    faintest: Annotated[float, msgspec.Meta(ge=USUAL_FAINTEST, lt=1)] = USUAL_FAINTEST


@dataclass(frozen=True, slots=True)
class Drive:
    motor: Side
    start_ms: int
    duration_ms: int
    strength: float


class Calibration(_Record, frozen=True):
    """A part that is None has not been measured, and is left as its maker set it."""

    wiring: str = ""  # the settings that decide the axes and channels that were measured
    makers_optics: Intrinsics | None = None  # they differ from unit to unit, and so tell a camera that was swapped
    body_gyro: Gyro | None = None
    body_accel: Accel | None = None
    foot_gyro: Gyro | None = None
    foot_accel: Accel | None = None
    foot_gain: Gain | None = None
    optics: Intrinsics | None = None
    mounting: Mounting | None = None
    wearer: Wearer | None = None
    motors: tuple[Motor, Motor, Motor] | None = None  # left, centre and right, as the wearer feels them

    def __post_init__(self) -> None:
        if self.motors and len({motor.wired_as for motor in self.motors}) < len(MOTORS):
            raise ValueError("each side needs its own motor")

    def pulses(self, pattern: Iterable[Pulse]) -> Iterable[Pulse]:
        """For the driver. A motor that is hard to feel has its soft pulses raised; full strength stays full."""
        if not self.motors:
            return pattern
        drives = []
        for pulse in pattern:
            motor = self.motors[MOTORS.index(pulse.motor)]
            strength = float(np.interp(pulse.strength, (0, USUAL_FAINTEST, 1), (0, motor.faintest, 1)))
            drives.append(Drive(motor.wired_as, pulse.start_ms, pulse.duration_ms, strength))
        return drives

    def is_of_camera(self, reported: Intrinsics) -> bool:
        known = self.makers_optics or reported
        return (
            math.dist(*((optics.fx, optics.fy, optics.cx, optics.cy) for optics in (known, reported))) < SAME_OPTICS_PX
        )

    def without_camera(self) -> "Calibration":
        forgotten = dict.fromkeys(("makers_optics", "body_gyro", "body_accel", "optics", "mounting"))
        return msgspec.structs.replace(self, **forgotten)


class Corrector:
    """For the readings of one open driver."""

    def __init__(self, calibration: Calibration) -> None:
        self._calibration, self._is_another_camera = calibration, False
        mounting = calibration.mounting
        self._camera_from_imu = cv2.Rodrigues(np.radians(mounting.camera_from_imu_deg))[0] if mounting else np.eye(3)

    def __call__(self, readings: list[Any]) -> list[Any]:
        """Another camera's readings pass as they are, and each of its frames brings a `Trouble`."""
        frames = [reading for reading in readings if isinstance(reading, CameraFrame)]
        for colour in (frame.colour for frame in frames if frame.colour):
            self._is_another_camera = not self._calibration.is_of_camera(colour.intrinsics)
        if self._is_another_camera:
            return [*readings, *(Trouble(frame.t_ns, FAULT) for frame in frames)]
        return list(map(self._corrected, readings))

    def _corrected(self, reading: Any) -> Any:
        known = self._calibration
        match reading:
            case FootImu():
                foot = _unbiased(reading, known.foot_accel, known.foot_gyro)
                return replace(foot, gyro_rad_s=foot.gyro_rad_s / known.foot_gain.scale) if known.foot_gain else foot
            case BodyImu():
                level, turn = _unbiased(reading, known.body_accel, known.body_gyro), self._camera_from_imu.T
                return BodyImu(level.times_ns, level.accel_m_s2 @ turn, level.gyro_rad_s @ turn)
            case CameraFrame(t_ns, colour, depth):
                # Depth keeps the maker's optics: the camera projected its points with those, so only they undo it.
                if colour and known.optics:
                    colour = replace(colour, intrinsics=known.optics)
                return CameraFrame(
                    t_ns - round(known.mounting.camera_delay_ms * 1e6 if known.mounting else 0), colour, depth
                )
        return reading


def _unbiased(samples: ImuSamples, accel: Accel | None, gyro: Gyro | None) -> ImuSamples:
    force = (samples.accel_m_s2 - accel.bias_m_s2) / accel.scale if accel else samples.accel_m_s2
    rate = samples.gyro_rad_s - np.radians(gyro.bias_deg_s) if gyro else samples.gyro_rad_s
    return type(samples)(samples.times_ns, force, rate)
