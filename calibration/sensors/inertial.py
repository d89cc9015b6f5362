"""An IMU at rest: its gyroscope's bias, and its accelerometer's scale and bias."""

import math
from collections import deque

import numpy as np
from scipy.optimize import least_squares

from calibration.sensors.rig import PoorResultError, Rig, Unit, joined, timed
from device.geometry import GRAVITY_M_S2, Array
from firmware_bridge.calibrated import Accel, Gyro
from firmware_bridge.hardware import OPTICAL_AXES
from firmware_bridge.readings import SECOND_NS, ImuSamples

SETTLING_S, GYRO_S, GYRO_PIECES = 2.0, 15.0, 10
MOST_BIAS_SIGMA_DEG_S = 0.0125  # four of these are the 0.05 that is promised
MOST_BIAS_DEG_S = 20.0  # an MPU-6050's data sheet allows this
MOST_SWAY_M_S2 = 0.03  # between the means of a rest's pieces: a lean of 0.2 degrees

REST_S, REST_PIECES, SIDE_PATIENCE_S = 2.0, 4, 60.0
SQUARE_COSINE = math.cos(math.radians(25))
SLANTED_SHARE = 0.3  # of gravity on each axis, in the position that checks the other six
MOST_SCALE_ERROR, MOST_BIAS_M_S2, MOST_CHECK_ERROR = 0.08, 2.0, 0.012


def measure_gyro(rig: Rig, unit: Unit) -> tuple[Gyro, str]:
    rig.say("Do not touch it, or the table.")
    batches = []
    for elapsed_s, reading in timed(rig, unit, SETTLING_S + GYRO_S):
        rig.show(elapsed_s / (SETTLING_S + GYRO_S))
        if isinstance(reading, ImuSamples) and elapsed_s > SETTLING_S:
            batches.append(reading)
    samples = joined(batches)
    rates_deg_s = np.degrees(_means(samples.gyro_rad_s, GYRO_PIECES))
    sigma_deg_s = rates_deg_s.std(axis=0, ddof=1).max() / math.sqrt(GYRO_PIECES)
    if not (sigma_deg_s <= MOST_BIAS_SIGMA_DEG_S and _is_at_rest(samples, GYRO_PIECES)):
        raise PoorResultError("It moved. Lay it on something firm, with its cable slack.")
    bias_deg_s = rates_deg_s.mean(axis=0)
    if (largest := np.abs(bias_deg_s).max()) > MOST_BIAS_DEG_S:
        raise PoorResultError(f"It reads {largest:.0f} degrees a second at rest. Replace the motion sensor.")
    return Gyro(tuple(bias_deg_s.tolist())), f"The bias is {np.linalg.norm(bias_deg_s):.2f} degrees a second."


def measure_accel(rig: Rig, unit: Unit) -> tuple[Accel, str]:
    """Gravity is as strong in every position, so none has to be exact. Six fix the six numbers; a seventh checks."""
    wanted = {name: np.array(axis) for name, axis in OPTICAL_AXES.items()}
    forces: list[Array] = []
    rig.say("Rest it on any side, and let go.")
    while wanted:
        rig.show(len(forces) / 7)
        forces.append(force := _await_rest(rig, unit, list(wanted.values())))
        del wanted[max(wanted, key=lambda name: wanted[name] @ force)]
        if wanted:
            rig.say(f"Good. {len(wanted)} to go. {_hint(unit, next(iter(wanted)))}")
    rig.say("Good. Last, prop it up with one corner pointing down.")
    check = _await_rest(rig, unit, [])

    def gravity_errors(values: Array, felt: Array) -> Array:
        return np.linalg.norm((felt - values[3:]) / values[:3], axis=-1) / GRAVITY_M_S2 - 1

    fit = least_squares(gravity_errors, [1, 1, 1, 0, 0, 0], args=(np.array(forces),)).x
    scale_error, check_error = np.abs(fit[:3] - 1).max(), abs(gravity_errors(fit, check))
    if scale_error > MOST_SCALE_ERROR or np.abs(fit[3:]).max() > MOST_BIAS_M_S2:
        raise PoorResultError("Its errors are larger than a sound sensor's. If this happens again, replace it.")
    if check_error > MOST_CHECK_ERROR:
        raise PoorResultError(f"The last position is {check_error:.1%} off. Let the device warm up, and try again.")
    found = f"The scale was {scale_error:.1%} off. The last position agrees to {check_error:.1%}."
    return Accel(tuple(fit[:3].tolist()), tuple(fit[3:].tolist())), found


def _hint(unit: Unit, side: str) -> str:
    faces = {"down": "underside", "up": "top", "forward": "lens", "back": "back"}
    if unit == "camera":
        return f"Now rest it with its {faces.get(side, f'own {side} side')} facing the ceiling."
    return "Now rest it on a side that it has not lain on."


def _await_rest(rig: Rig, unit: Unit, axes: list[Array]) -> Array:
    """The force at the next rest that has one of these axes up or, given none, that is slanted to all."""
    recent, has_rested, looked_s = deque[ImuSamples](), False, 0.0
    for elapsed_s, reading in timed(rig, unit, SIDE_PATIENCE_S):
        if not isinstance(reading, ImuSamples):
            continue
        recent.append(reading)
        while reading.t_ns - recent[0].t_ns > REST_S * SECOND_NS:
            recent.popleft()
        if elapsed_s < max(REST_S, looked_s + REST_S / REST_PIECES):
            continue
        looked_s = elapsed_s
        if _is_at_rest(samples := joined(recent), REST_PIECES):
            force, has_rested = samples.accel_m_s2.mean(axis=0), True
            up = force / max(np.linalg.norm(force), 1e-9)
            if any(axis @ up > SQUARE_COSINE for axis in axes) if axes else np.abs(up).min() > SLANTED_SHARE:
                return force
    if has_rested:
        raise PoorResultError("It never lay in the position that I asked for. Prop it against a book or a box.")
    raise PoorResultError("It never lay still. Prop it against a book or a box, and let go.")


def _means(rows: Array, pieces: int) -> Array:
    return np.array([piece.mean(axis=0) for piece in np.array_split(rows, pieces)])


def _is_at_rest(samples: ImuSamples, pieces: int) -> bool:
    if len(samples.times_ns) < 20 * pieces:
        return False
    return bool(_means(samples.accel_m_s2, pieces).std(axis=0).max() < MOST_SWAY_M_S2)
