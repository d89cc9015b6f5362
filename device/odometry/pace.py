"""What the shaking of the body says about its speed: none when it is still, and more the harder it steps."""

import math

import numpy as np

from device.odometry.filter import GYRO_BIAS, PACE, SIZE, VELOCITY, Filter
from device.odometry.inertial import Samples
from firmware_bridge.readings import SECOND_NS

STILL_NS, STILL_M_S2, STILL_RAD_S = 600_000_000, 0.12, 0.08
STRIDE_NS = 1_200_000_000
STEPPING_M_S2, STEADY_SHARE, STEADY_M_S = 0.2, 0.7, 0.2
SHAKE_POWER = 0.7  # a body's bounce grows faster than its speed


def is_still(samples: Samples, t_ns: int) -> bool:
    """It looks ahead as far as there are samples, since a walk begins gently."""
    recent = samples.between(t_ns - STILL_NS, t_ns + STILL_NS)
    if len(recent) < 4:
        return False
    spread = recent.var(axis=0)
    return bool(spread[:3].sum() < STILL_M_S2**2 and spread[3:].sum() < STILL_RAD_S**2)


def hold_still(filter_: Filter, samples: Samples, learn_bias: bool) -> None:
    """A lift or a smooth wheelchair is still too; the gate leaves a speed that is well known alone."""
    filter_.observe(VELOCITY, 0.0, 0.04, gate=16)
    rates = samples.between(filter_.t_ns - STILL_NS, filter_.t_ns)[:, 3:]
    if learn_bias and len(rates) and rates.std(axis=0).max() < 0.01:
        filter_.observe(GYRO_BIAS, rates.mean(axis=0), 0.004, gate=12)


def keep_pace(filter_: Filter, samples: Samples, heading_rad: float, only_learn: bool) -> None:
    """In a steady walk: learns the wearer's pace while the speed is known, and holds the speed to it when it is not."""
    recent = samples.between(filter_.t_ns - STRIDE_NS, filter_.t_ns)
    if len(recent) < 20:
        return
    up = filter_.rotation[2]
    shakes_m_s2 = [float(half.std()) for half in np.array_split(recent[:, :3] @ up, 2)]
    if min(shakes_m_s2) < max(STEPPING_M_S2, STEADY_SHARE * max(shakes_m_s2)):
        return
    ahead, shake_m_s2 = np.array([math.cos(heading_rad), math.sin(heading_rad), 0.0]), sum(shakes_m_s2) / 2
    speed_m_s = float(ahead @ filter_.moved_since(filter_.t_ns - STRIDE_NS)) * SECOND_NS / STRIDE_NS
    if abs(ahead @ filter_.state[VELOCITY] - speed_m_s) > STEADY_M_S:
        return
    effort, jacobian = shake_m_s2**SHAKE_POWER, np.zeros((1, SIZE))
    # Gentle steps may be sideways or on the spot.
    sigma_m_s = 0.12 + 0.05 / shake_m_s2 + 0.6 * abs(float(np.mean(recent[:, 3:] @ up)))
    filter_.loosen(PACE, 0.01**2)
    if only_learn:
        sigma_m_s = math.hypot(sigma_m_s, 2 * filter_.velocity_sigma_m_s)
        filter_.restart(PACE, filter_.state[PACE], math.sqrt(filter_.covariance[PACE, PACE]))
    jacobian[0, VELOCITY], jacobian[0, PACE] = ahead * (not only_learn), -effort
    filter_.correct(jacobian, np.array([filter_.state[PACE] * effort - speed_m_s]), sigma_m_s, gate=9)
