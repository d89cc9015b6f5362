"""A recording's units: from the user, from its header or, where there is no doubt, from its numbers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from device.geometry import GRAVITY_M_S2, Array
from firmware_bridge.errors import InputError

ACCEL_UNITS = {"m/s2": 1.0, "g": GRAVITY_M_S2, "mg": GRAVITY_M_S2 / 1000}
GYRO_UNITS = {"rad/s": 1.0, "deg/s": math.radians(1), "mdeg/s": math.radians(0.001)}
FULL_SCALE_COUNTS = 32768
GRAVITY_TOLERANCE = 1.3
# The median rate of a foot while it speeds up or slows down is under this in rad/s, and well over it in deg/s.
FASTEST_SWING_RAD_S = 14.0
SLOWEST_SWING_RAD_S = 0.15
GENTLE_RATE_RAD_S = 3.0
ENOUGH_SWINGING_SAMPLES = 2000


@dataclass(frozen=True, slots=True)
class Sizes:
    """Typical sizes in a recording, in its own units."""

    gravity: float
    swing_rate: float | None  # None if the sensor hardly moves
    top_rate: float
    whole_numbers: bool


def measure(blocks: Iterable[Array]) -> Sizes:
    """From rows of accelerometer and gyroscope, read only as far as is needed."""
    gravity, swinging, top_rate, whole_numbers = 0.0, np.empty(0), 0.0, True
    for block in blocks:
        block = block[np.all(np.abs(block) < 1e12, axis=1) & block[:, :3].any(axis=1)]
        if not len(block):
            continue
        force, rate = np.linalg.norm(block[:, :3], axis=1), np.linalg.norm(block[:, 3:], axis=1)
        gravity = gravity or float(np.median(force[rate <= np.quantile(rate, 0.05)]))
        swinging = np.concatenate([swinging, rate[np.abs(force / gravity - 1) > 0.25]])
        top_rate, whole_numbers = max(top_rate, np.quantile(rate, 0.99)), whole_numbers and not (block % 1).any()
        if len(swinging) >= ENOUGH_SWINGING_SAMPLES:
            break
    if not gravity:
        raise InputError("no row holds all six values, or its accelerometer reads only zero; check for an empty column")
    return Sizes(gravity, float(np.median(swinging)) if len(swinging) >= 20 else None, top_rate, whole_numbers)


def accel_scale(sizes: Sizes, unit: str | None, range_g: float | None) -> float:
    """Metres per second squared for each of the file's units."""

    def fits(scale: float) -> bool:
        return 1 / GRAVITY_TOLERANCE < sizes.gravity * scale / GRAVITY_M_S2 < GRAVITY_TOLERANCE

    if range_g or unit:
        scale = range_g * GRAVITY_M_S2 / FULL_SCALE_COUNTS if range_g else ACCEL_UNITS[str(unit)]
        if fits(scale):
            return scale
        raise InputError(
            f"read as {f'counts of ±{range_g:g} g' if range_g else unit}, its accelerometer shows "
            f"{sizes.gravity * scale:.3g} m/s2 at rest, not 9.8; it must include gravity: check --accel-unit or "
            "--accel-range"
        )
    if sizes.whole_numbers and sizes.gravity > 100:
        raise InputError("it seems to hold raw counts; state --accel-range in g and --gyro-range in deg/s")
    for scale in ACCEL_UNITS.values():
        if fits(scale):
            return scale
    raise InputError(
        f"its accelerometer shows {sizes.gravity:.3g} at its stillest, which is gravity in no known unit; "
        "either it never rests (fix it to a shoe), or gravity was removed, or it needs --accel-range"
    )


def gyro_scale(sizes: Sizes, unit: str | None, range_deg_s: float | None) -> float:
    """Radians per second for each of the file's units."""
    if range_deg_s or unit:
        scale = math.radians(range_deg_s) / FULL_SCALE_COUNTS if range_deg_s else GYRO_UNITS[str(unit)]
        if sizes.swing_rate is None or SLOWEST_SWING_RAD_S < sizes.swing_rate * scale < 1.5 * FASTEST_SWING_RAD_S:
            return scale
        raise InputError(
            f"its gyroscope shows swings of {sizes.swing_rate * scale:.2g} rad/s, which are not a foot's; "
            "check that it is on a foot, and its units with --gyro-unit or --gyro-range"
        )
    if sizes.whole_numbers and sizes.top_rate:
        raise InputError("its gyroscope seems to give raw counts; state --gyro-range in deg/s, or --gyro-unit")
    if sizes.swing_rate is None:
        if sizes.top_rate < GENTLE_RATE_RAD_S:
            return GYRO_UNITS["rad/s"]  # in any other unit it stands still, and the track is much the same point
    elif sizes.swing_rate < FASTEST_SWING_RAD_S:
        return GYRO_UNITS["rad/s"]
    elif 1.5 * FASTEST_SWING_RAD_S < sizes.swing_rate < math.degrees(FASTEST_SWING_RAD_S):
        return GYRO_UNITS["deg/s"]
    raise InputError(
        "its gyroscope's unit cannot be told from its numbers, which are not those of a walking foot; "
        "state --gyro-unit rad/s or deg/s"
    )
