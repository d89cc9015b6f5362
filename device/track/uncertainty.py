"""How wrong a stride may be.

The filter's own covariance leaves out what it does not model, such as scale error, a slipping shoe and the
gyroscope's response to shocks. These terms were set so that real errors fit, for one stride and for a chain of them.
"""

import math

import numpy as np

from device.geometry import Array

PLACEMENT_M = 0.015
PIVOT_M = 0.03  # for each radian: a turning foot does not turn about its sensor
LENGTH_SHARE = 0.015
HEADING_WANDER_RAD = 0.003  # for each metre's root
TURN_SHARE = 0.005
BIAS_LASTS_STRIDES = 25  # an error of bias turns every stride the same way, but its user adds them as independent
UNSEEN_SPEED_M_S = 0.7
UNSEEN_TURN_RAD_S = 0.4


def stride_covariance(
    length_m: float,
    turn_rad: float,
    rise_deviation_m: float,
    drift_m: float,
    turn_variance: float,
    bias_turn_rad: float,
) -> Array:
    """Of x, y, z and the turn. The last three arguments are the filter's: for position, shocks and gyroscope bias."""
    ground = PLACEMENT_M**2 + (LENGTH_SHARE * length_m) ** 2 + (PIVOT_M * turn_rad) ** 2 + drift_m**2
    turn = turn_variance + HEADING_WANDER_RAD**2 * length_m + (TURN_SHARE * turn_rad) ** 2
    return np.diag([ground, ground, rise_deviation_m**2, turn + BIAS_LASTS_STRIDES * bias_turn_rad**2])


def gap_covariance(unseen_s: float) -> Array:
    """For a stride with a gap in its samples, in which the wearer may have gone anywhere at a walk."""
    reach_m = UNSEEN_SPEED_M_S * max(unseen_s, 1.0)
    return np.diag([reach_m, reach_m, reach_m / 5, min(UNSEEN_TURN_RAD_S * max(unseen_s, 1.0), math.pi)]) ** 2
