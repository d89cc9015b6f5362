"""`handrail track`: the path of a foot, from a recording of its IMU."""

import argparse
from pathlib import Path


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("track", help="track a foot from a recording of its IMU")
    parser.add_argument("recording", type=Path, metavar="IMU_FILE")
    parser.add_argument("-o", "--output", type=Path, metavar="TRACK.csv", required=True)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    import numpy as np

    from device.track.tracker import FootTracker
    from workbench.foot.imu_file import read_imu

    tracker = FootTracker()
    with options.output.open("w") as lines:
        print("t,x,y,z", file=lines)
        for samples in read_imu(options.recording):
            tracker.update(samples)
            np.savetxt(lines, np.c_[samples.times_ns / 1e9, tracker.rows[:, :3]], "%.6f", ",")
