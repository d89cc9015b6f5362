"""One spoken turn, from its instruction to the buzz that ends it."""

import math

from device.guide.wearer import STEADY_RAD_S, Habits, Wearer
from firmware_bridge.readings import SECOND_NS

STALLED_S = 0.8  # after the reaction time


class Turn:
    def __init__(self, wearer: Wearer, angle_rad: float, habits: Habits, on_the_move: bool) -> None:
        self._start, self._angle_rad, self._habits, self.on_the_move = wearer, angle_rad, habits, on_the_move
        self._way = math.copysign(1, angle_rad)

    def left_rad(self, wearer: Wearer) -> float:
        return self._angle_rad - self._way * self._turned_rad(wearer)

    def is_due_to_end(self, wearer: Wearer) -> bool:
        """One reaction time before the wearer faces the right way."""
        habits, elapsed_s = self._habits, self._elapsed_s(wearer)
        if elapsed_s < habits.reaction_s + 0.4:  # too soon to see it, so go by their habit
            return habits.turning_rad_s * elapsed_s >= abs(self._angle_rad)
        coming_rad = self._way * habits.turn_rate_rad_s * habits.reaction_s
        return self._turned_rad(wearer) + coming_rad >= abs(self._angle_rad)

    def has_stalled(self, wearer: Wearer) -> bool:
        """They stopped short, or never began."""
        is_late = self._elapsed_s(wearer) > self._habits.reaction_s + STALLED_S
        return is_late and self._way * self._habits.turn_rate_rad_s < STEADY_RAD_S

    def _elapsed_s(self, wearer: Wearer) -> float:
        return (wearer.t_ns - self._start.t_ns) / SECOND_NS

    def _turned_rad(self, wearer: Wearer) -> float:
        """From -1 rad, so that a turn may pass 180 degrees and a flinch the wrong way is not a full circle."""
        return (self._way * (wearer.heading_rad - self._start.heading_rad) + 1) % math.tau - 1
