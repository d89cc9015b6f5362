"""Times gaitmap's RtsKalman. gaitmap needs an older NumPy, so this script runs in an environment of its own.

Usage: foot_peer.py ROWS.npy, of t, accelerometer and gyroscope in SI units. Prints the median CPU seconds of a run.
"""

import statistics
import sys
import time
import timeit

import numpy as np


def main(path: str) -> None:
    import pandas as pd
    from gaitmap.trajectory_reconstruction import RtsKalman

    rows = np.load(path)
    columns = [f"{sensor}_{axis}" for sensor in ("acc", "gyr") for axis in "xyz"]
    samples = pd.DataFrame(np.hstack([rows[:, 1:4], np.degrees(rows[:, 4:])]), columns=columns)
    rate_hz = 1 / np.median(np.diff(rows[:, 0]))
    costs = timeit.repeat(
        lambda: RtsKalman().estimate(samples, sampling_rate_hz=rate_hz), timer=time.process_time, repeat=4, number=1
    )
    print(statistics.median(costs[1:]))  # the first run compiles


if __name__ == "__main__":
    main(sys.argv[1])
