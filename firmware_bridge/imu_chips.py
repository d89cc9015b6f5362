"""The two IMU chips, at the ranges that Handrail sets on both the foot and the body: ±16 g and ±2000°/s.

Sensitivities are from ST's lsm6dsox-pid driver (0.488 mg and 70 m°/s a count) and InvenSense's MPU-6050 register map
(2048 counts a g, 16.4 counts a °/s).
"""

import math
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

STANDARD_GRAVITY_M_S2 = 9.80665


class ImuChip(IntEnum):
    """Numbered as in the pod's frames."""

    LSM6DSOX = 1
    MPU6050 = 2

    @property
    def per_count(self) -> NDArray[np.float64]:
        """Metres a second squared for three axes, then radians a second for three."""
        g, deg_s = (0.488e-3, 0.070) if self is ImuChip.LSM6DSOX else (1 / 2048, 1 / 16.4)
        return np.repeat([g * STANDARD_GRAVITY_M_S2, math.radians(deg_s)], 3)
