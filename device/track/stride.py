"""What the foot tracker tells the rest of the engine, in its own z-up frame."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class FootState:
    """Where the foot is at the latest sample."""

    t_ns: int
    position: NDArray[np.float64]
    yaw_rad: float  # of the sensor about z: continuous, with an arbitrary zero
    at_rest: bool
    tracking: bool = True  # false after a gap until the next rest, and while the sensor does not move as a foot does


@dataclass(frozen=True, slots=True)
class Stride:
    """One move of the foot, from lift-off to landing."""

    start_ns: int
    end_ns: int
    position: NDArray[np.float64]  # where the foot came to rest
    displacement: NDArray[np.float64]  # from the last stride's position
    turn_rad: float
    covariance: NDArray[np.float64]  # 4 x 4, of the displacement's x, y and z and the turn
    told_ns: int = 0  # the sample at which the tracker reported it
    misfit: float = 0.0  # speed left at landing, as a share of the swing's greatest: mostly under 0.3 if all is well

    @property
    def length_m(self) -> float:
        """Along the ground."""
        return math.hypot(self.displacement[0], self.displacement[1])

    @property
    def heading_rad(self) -> float:
        """The direction of travel, anticlockwise from x."""
        return math.atan2(self.displacement[1], self.displacement[0])

    @property
    def rise_m(self) -> float:
        return float(self.displacement[2])
