"""The cost of recording and of reading back, at the device's rates."""

from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from calibration.sequence import read_sequence
from device.log.header import LogHeader
from device.log.reader import read_log
from device.log.writer import LogWriter
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame, FootImu
from workbench.bench.measurement import Measurement, cpu_seconds
from workbench.logs.assemble import interleaved

SECONDS = 10


def measure(data: Path) -> list[Measurement]:
    if not (folder := data / "vision/fr1_office/map").is_dir():
        return []
    shots, rng = read_sequence(folder)[: 10 * SECONDS], np.random.default_rng(0)
    frames = [CameraFrame(n * 10**8, None if n % 3 else shot.colour(), shot.depth()) for n, shot in enumerate(shots)]
    batches = np.arange(0, SECONDS * SECOND_NS, SECOND_NS // 200).reshape(-1, 4)
    imus = ([kind(times, *rng.normal(size=(2, 4, 3))) for times in batches] for kind in (FootImu, BodyImu))
    items = list(interleaved([frames, *imus], None))
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "walk.mcap")

        def write() -> None:
            with LogWriter(path, LogHeader()) as log:
                for item in items:
                    log.write(item)

        costs_s = {"write": cpu_seconds(write), "read": cpu_seconds(lambda: deque(read_log(path), 0))}
    source = "real 10 Hz images, two generated 200 Hz IMUs"
    return [Measurement(f"log {job}", source, "ms a second", 1000 * cost / SECONDS) for job, cost in costs_s.items()]
