"""Testing each part with a real reading, for the technician. Keep the device still and upright while it runs."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from ahrs import Quaternion
from ahrs.filters import Tilt

from firmware_bridge.audio import RATE_HZ, Microphone, Speaker
from firmware_bridge.buttons import Buttons
from firmware_bridge.calibrated import Calibration, Corrector
from firmware_bridge.cameras.choose import open_camera
from firmware_bridge.driver import HardwareError, Part
from firmware_bridge.hardware import Hardware
from firmware_bridge.i2c.battery import Battery
from firmware_bridge.i2c.body_imu import BodySensor
from firmware_bridge.i2c.bus import Bus
from firmware_bridge.i2c.motors import Motors
from firmware_bridge.imu_chips import STANDARD_GRAVITY_M_S2
from firmware_bridge.pod.reader import Pod
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame, ImuSamples

LISTEN_S = 1.0
LOWEST_IMU_RATE_HZ = 180  # 200, less a slow oscillator's share
LOWEST_DEPTH_RATE_HZ = 8
LEAST_DEPTH_SHARE = 0.2
GRAVITY_TOLERANCE = 0.15  # an MPU-6050's offsets alone can reach 0.08 g
PITCH_DOWN_DEG, MOST_ROLL_DEG = (-20, 50), 30

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Finding:
    part: Part
    ok: bool
    text: str  # what was read, or the problem and its remedy


def examine(hardware: Hardware, bus: Bus | None = None, calibration: Calibration | None = None) -> Iterator[Finding]:
    """One finding for each part. The motors buzz and the headset beeps."""
    from_camera: list[BodyImu] = []
    tests: dict[Part, Callable[[], str]] = {
        "camera": lambda: _try_camera(hardware, from_camera),
        "motion sensor": lambda: _try_body_imu(hardware, bus, from_camera, Corrector(calibration or Calibration())),
        "foot sensor": lambda: try_pod(hardware),
        "vibration": lambda: _try_motors(hardware, bus),
        "battery": lambda: _try_battery(hardware, bus),
        "buttons": lambda: _try_buttons(hardware),
        "sound": lambda: _try_speaker(hardware),
        "microphone": lambda: _try_microphone(hardware),
    }
    for part, test in tests.items():
        try:
            yield Finding(part, True, test())
        except HardwareError as error:
            yield Finding(part, False, f"{error.problem}; {error.remedy}")


def try_pod(hardware: Hardware) -> str:
    with Pod(hardware) as pod:
        reading = _judge_imu("foot sensor", _listen(pod.read))
        return f"{pod.chip and pod.chip.name} on {pod.port}: {reading}, {pod.lost} frames lost"


def attitude_deg(samples: list[BodyImu]) -> tuple[float, float]:
    """How far a camera at rest looks down, and leans to its right."""
    right, down, forward = np.vstack([batch.accel_m_s2 for batch in samples]).mean(axis=0)
    roll, pitch, _ = np.degrees(Quaternion(Tilt().estimate(np.array([forward, -right, -down]))).to_angles())
    return float(pitch), float(roll)


def _listen(read: Callable[[], list[Item]]) -> list[Item]:
    heard, end_s = read(), time.monotonic() + LISTEN_S
    while time.monotonic() < end_s:
        heard += read()
    return heard


def _rate_hz(times_ns: list[int]) -> float:
    return (len(times_ns) - 1) * SECOND_NS / (times_ns[-1] - times_ns[0]) if len(times_ns) > 1 else 0


def _judge_imu(part: Part, batches: Sequence[ImuSamples]) -> str:
    rate_hz = _rate_hz([int(t_ns) for batch in batches for t_ns in batch.times_ns])
    if rate_hz < LOWEST_IMU_RATE_HZ:
        raise HardwareError(part, f"it gives only {rate_hz:.0f} samples a second", "check its wires")
    accel = np.vstack([batch.accel_m_s2 for batch in batches])
    g = float(np.median(np.linalg.norm(accel, axis=1))) / STANDARD_GRAVITY_M_S2
    if abs(g - 1) > GRAVITY_TOLERANCE:
        raise HardwareError(part, f"it measures gravity as {g:.2f} g", "hold it still; if that is not it, replace it")
    return f"{rate_hz:.0f} Hz, {g:.2f} g"


def _try_camera(hardware: Hardware, imu: list[BodyImu]) -> str:
    with open_camera(hardware) as camera:
        readings = _listen(camera.read)
    imu += [reading for reading in readings if isinstance(reading, BodyImu)]
    frames = [reading for reading in readings if isinstance(reading, CameraFrame)]
    if not camera.has_depth:
        return f"{camera.name}: it has no depth, so it cannot see obstacles or drops"
    rate_hz = _rate_hz([frame.t_ns for frame in frames])
    if rate_hz < LOWEST_DEPTH_RATE_HZ:
        raise HardwareError("camera", f"depth comes only {rate_hz:.0f} times a second", "use a USB 3 port and cable")
    share = np.mean([np.mean(frame.depth.millimetres > 0) for frame in frames if frame.depth])
    if share < LEAST_DEPTH_SHARE:
        raise HardwareError("camera", f"only {share:.0%} of its view has depth", "uncover it, and face it into a room")
    return f"{camera.name}: depth at {rate_hz:.0f} Hz in {share:.0%} of its view"


def _try_body_imu(hardware: Hardware, bus: Bus | None, from_camera: list[BodyImu], correct: Corrector) -> str:
    samples = from_camera
    if not samples:
        with BodySensor(hardware, bus) as sensor:
            samples = _listen(sensor.read)
    reading = _judge_imu("motion sensor", samples)
    pitch, roll = attitude_deg(correct(samples))
    pose = (
        f"the camera looks {abs(pitch):.0f}° {'down' if pitch > 0 else 'up'}"
        f" and leans {abs(roll):.0f}° {'right' if roll > 0 else 'left'}"
    )
    if not PITCH_DOWN_DEG[0] < pitch < PITCH_DOWN_DEG[1] or abs(roll) > MOST_ROLL_DEG:
        otherwise = "run `make calibrate`" if from_camera else "correct body_imu_x and body_imu_y in the settings"
        raise HardwareError(
            "motion sensor", f"it says that {pose}", f"hold the camera as it is worn; if it is, {otherwise}"
        )
    return f"{reading}; {pose}"


def _try_motors(hardware: Hardware, bus: Bus | None) -> str:
    with Motors(hardware, bus) as motors:
        motors.diagnose()
    return "all three turn; they should have buzzed left, centre, right"


def _try_battery(hardware: Hardware, bus: Bus | None) -> str:
    with Battery(hardware, bus) as battery:
        (charge,) = battery.read()
    return f"{charge.share:.0%}, {charge.volts:.2f} V"


def _try_buttons(hardware: Hardware) -> str:
    with Buttons(hardware) as buttons:
        stuck = [line for line, held in zip(hardware.button_lines, buttons.held(), strict=True) if held]
    if stuck:
        raise HardwareError("buttons", f"{' and '.join(stuck)} reads as pressed", "look for a short to ground")
    return "all three read as released"


def _try_speaker(hardware: Hardware) -> str:
    length = RATE_HZ * 2 // 5
    beep = 0.2 * np.hanning(length) * np.sin(math.tau * 660 * np.arange(length) / RATE_HZ)
    with Speaker(hardware) as speaker:
        speaker.play(beep.astype(np.float32), RATE_HZ)
        time.sleep(0.1)
    return "it should have beeped"


def _try_microphone(hardware: Hardware) -> str:
    with Microphone(hardware) as microphone:
        heard = np.concatenate([sound.samples for sound in _listen(microphone.read)]).astype(float)
    if not heard.any():  # a real one always hears some noise
        raise HardwareError("microphone", "it hears nothing at all", "unmute it, on its switch or in `alsamixer`")
    return f"its loudest sound was {20 * math.log10(np.abs(heard).max() / 32768):.0f} dB of full scale"
