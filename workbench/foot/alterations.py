"""Ways in which a recording could have been worse, for benchmarks and tests. Each maps samples to samples."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from device.geometry import GRAVITY_M_S2
from firmware_bridge.readings import SECOND_NS, FootImu


def selected(samples: FootImu, which: slice | np.ndarray) -> FootImu:
    return FootImu(samples.times_ns[which], samples.accel_m_s2[which], samples.gyro_rad_s[which])


def batches(samples: FootImu, size: int) -> list[FootImu]:
    return [selected(samples, slice(start, start + size)) for start in range(0, len(samples.times_ns), size)]


def remounted(samples: FootImu, seed: int = 0) -> FootImu:
    mounting = Rotation.random(rng=seed).as_matrix()
    return FootImu(samples.times_ns, samples.accel_m_s2 @ mounting, samples.gyro_rad_s @ mounting)


def resampled(samples: FootImu, rate_hz: float) -> FootImu:
    """Each new sample is the mean over its period, as from a sensor's own filter."""
    old_ns, values = samples.times_ns, np.hstack([samples.accel_m_s2, samples.gyro_rad_s])
    period_ns = round(SECOND_NS / rate_hz)
    new_ns = np.arange(old_ns[0], old_ns[-1], period_ns)
    moments_ns = new_ns[:, None] + np.linspace(-0.45, 0.45, 10) * period_ns
    means = np.column_stack([np.interp(moments_ns, old_ns, column).mean(axis=1) for column in values.T])
    return FootImu(new_ns, means[:, :3], means[:, 3:])


def clipped(samples: FootImu, range_g: float, range_deg_s: float) -> FootImu:
    force, rate = range_g * GRAVITY_M_S2, math.radians(range_deg_s)
    return FootImu(samples.times_ns, samples.accel_m_s2.clip(-force, force), samples.gyro_rad_s.clip(-rate, rate))


def thinned(samples: FootImu, lost_share: float) -> FootImu:
    return selected(samples, np.random.default_rng(0).random(len(samples.times_ns)) >= lost_share)


def biased(samples: FootImu, bias_deg_s: float) -> FootImu:
    return FootImu(samples.times_ns, samples.accel_m_s2, samples.gyro_rad_s + np.radians(bias_deg_s))


def hurried(samples: FootImu) -> FootImu:
    """Without the stand at the start, in which the gyroscope's bias is learnt."""
    first_swing_ns = samples.times_ns[np.argmax(np.linalg.norm(samples.gyro_rad_s, axis=1) > 2)]
    return selected(samples, samples.times_ns >= first_swing_ns - SECOND_NS // 2)
