"""A physical test of a stated rate: at a wrong one the turns do not add up, and gravity leaks into the speed."""

from collections.abc import Iterable

import numpy as np

from device.track.tracker import FootTracker
from firmware_bridge.errors import InputError
from firmware_bridge.readings import FootImu
from workbench.foot.summary import COUNTED_STRIDE_M, DOUBTFUL_MISFIT

STEP = 1.25  # a clipped gyroscope fits best at a rate that is about 10% off, so nearer rates prove nothing
FEWEST_STRIDES, ENOUGH_STRIDES = 8, 40
BETTER_SHARE = 0.6


def check_stated_rate(recording: Iterable[FootImu], rate_hz: float) -> None:
    """Track the first strides at this rate, a lower and a higher, and refuse it if another lands much more cleanly."""
    trackers = {factor: FootTracker() for factor in (1.0, 1 / STEP, STEP)}
    misfits: dict[float, list[float]] = {factor: [] for factor in trackers}
    for samples in recording:
        for factor, tracker in trackers.items():
            times_ns = (samples.times_ns / factor).astype(np.int64)
            strides = tracker.update(FootImu(times_ns, samples.accel_m_s2, samples.gyro_rad_s))
            misfits[factor] += [stride.misfit for stride in strides if stride.length_m >= COUNTED_STRIDE_M]
        if len(misfits[1.0]) >= ENOUGH_STRIDES:
            break
    usual = {factor: np.median(each) for factor, each in misfits.items() if each}
    judged = [factor for factor in usual if len(misfits[factor]) >= FEWEST_STRIDES]
    best = min(judged, key=lambda factor: usual[factor], default=1.0)
    if 1.0 in usual and usual[best] < min(BETTER_SHARE * usual[1.0], DOUBTFUL_MISFIT):
        raise InputError(
            f"its strides fit {best * rate_hz:.0f} samples a second far better than the {rate_hz:g} stated, so the "
            "track would be wrong; look up the rate in the logger's settings, and check the gyroscope's range"
        )
