"""Foot recordings as text files."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from firmware_bridge.readings import SECOND_NS, FootImu


def read_imu(path: Path) -> Iterator[FootImu]:
    """The recording in chunks, in SI units."""
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    for start in range(0, len(table), 4096):
        rows = table[start : start + 4096]
        yield FootImu(np.rint(rows[:, 0] * SECOND_NS).astype(np.int64), rows[:, 1:4].copy(), rows[:, 4:7].copy())
