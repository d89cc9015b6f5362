"""What is kept of a track as it streams past: totals, an outline to draw, and its positions at the truth's times."""

import math
from pathlib import Path

import numpy as np

from device.geometry import Array
from device.track.inertial import LONGEST_BRIDGE_S
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS
from workbench.foot.path import Stretch
from workbench.foot.score import positions_at

MOST_OUTLINE_ROWS = 20_000
COUNTED_STRIDE_M = 0.1  # a shorter move is a pivot or a shift of weight
# Most strides of a real walk have a misfit under the first; with wrong units, axes or rate most are over the last.
DOUBTFUL_MISFIT, CLEAN_MISFIT, MISFIT_LIMIT = 0.3, 0.45, 0.6
# Of the time spent moving, clean swings take more than the first on a foot, and less than the second elsewhere.
DOUBTFUL_SWING_SHARE, LEAST_SWING_SHARE = 0.35, 0.22
JUDGED_AFTER_S = 5.0
SHORTEST_SWING_M, LONGEST_SWING_S = 0.06, 1.5
TRUTH_OVERHANG_S = 0.5


class Summary:
    def __init__(self, truth: Array | None = None) -> None:
        self.strides = self.gaps = 0
        self.distance_m = self.climbed_m = self.descended_m = self._swinging_s = 0.0
        self.outline = np.empty((0, 4))  # t, x, y and z, thinned to a fixed size
        self._truth_times_s = np.empty(0) if truth is None else truth[:, 0]
        self._at_truth = np.zeros((len(self._truth_times_s), 3))
        self._last = np.empty((0, 4))
        self._doubts = self._misfits = self._rows = 0
        self._every = 1

    def add(self, stretch: Stretch) -> None:
        for stride in stretch.strides:
            self.distance_m += stride.length_m
            self.climbed_m += max(stride.rise_m, 0.0)
            self.descended_m -= min(stride.rise_m, 0.0)
            if stride.misfit < CLEAN_MISFIT and math.hypot(*stride.displacement) >= SHORTEST_SWING_M:
                self._swinging_s += min((stride.end_ns - stride.start_ns) / SECOND_NS, LONGEST_SWING_S)
            if stride.length_m >= COUNTED_STRIDE_M:
                self.strides += 1
                self._misfits += stride.misfit > MISFIT_LIMIT
                self._doubts += stride.misfit > DOUBTFUL_MISFIT
        if not len(stretch.times_ns):
            return
        rows = np.column_stack([stretch.times_ns / SECOND_NS, stretch.positions])
        joined = np.concatenate([self._last, rows])
        self.gaps += int(np.sum(np.diff(joined[:, 0]) > LONGEST_BRIDGE_S))
        later = slice(np.searchsorted(self._truth_times_s, joined[0, 0]) if self._rows else 0, None)
        now = slice(later.start, np.searchsorted(self._truth_times_s, joined[-1, 0] + TRUTH_OVERHANG_S, "right"))
        self._at_truth[now] = positions_at(joined, self._truth_times_s[now])
        self.outline = np.concatenate([self.outline, rows[-self._rows % self._every :: self._every]])
        self._rows, self._last = self._rows + len(rows), rows[-1:]
        while len(self.outline) > MOST_OUTLINE_ROWS:
            self.outline, self._every = self.outline[::2], 2 * self._every

    def check(self, recording: Path, started: bool, moving_s: float) -> list[str]:
        """Refuse a track that cannot be right, and give the reasons to doubt one that may be."""
        swing_share = self._swinging_s / moving_s if moving_s > JUDGED_AFTER_S else 1.0
        if not started or swing_share < LEAST_SWING_SHARE or self._misfits > max(1, self.strides / 2):
            raise InputError(
                f"{recording}: the sensor never rests as a foot does between strides, so the track would be wrong; "
                "fix it to a shoe or, if it was on one, check its rate, units, ranges and (right-handed) axes"
            )
        doubts = {
            f"the samples have {self.gaps} gap(s) of over 0.1 s; where the foot went in them is a guess": self.gaps,
            "for much of the time the sensor did not move as a foot does": swing_share < DOUBTFUL_SWING_SHARE,
            "most strides end with speed left over, so the track is doubtful; check the rate, and for clipping": (
                self._doubts > self.strides / 2
            ),
        }
        return [doubt for doubt, applies in doubts.items() if applies]

    def at_truth_times(self, truth_path: Path) -> Array:
        first_s, last_s, times_s = self.outline[0, 0], self._last[0, 0], self._truth_times_s
        if times_s[0] < first_s - TRUTH_OVERHANG_S or times_s[-1] > last_s + TRUTH_OVERHANG_S:
            raise InputError(
                f"{truth_path} runs from {times_s[0]:.1f} to {times_s[-1]:.1f} s, but the recording from "
                f"{first_s:.1f} to {last_s:.1f} s; put the truth on the recording's clock"
            )
        return self._at_truth

    def totals(self) -> dict[str, float | None]:
        return {
            "duration_s": float(self._last[0, 0] - self.outline[0, 0]),
            "strides": self.strides,
            "distance_m": self.distance_m,
            "height_change_m": self.climbed_m - self.descended_m,
            "climbed_m": self.climbed_m,
            "descended_m": self.descended_m,
            "end_from_start_m": float(np.hypot(*self._last[0, 1:3])),
            "gaps": self.gaps,
        }
