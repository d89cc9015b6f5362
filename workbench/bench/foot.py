"""Foot tracking on real walks: speed beside gaitmap, memory over eight hours, error, and honesty of the covariance."""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from device.geometry import Array
from device.track.stride import Stride
from device.track.tracker import FootTracker
from firmware_bridge.readings import SECOND_NS, FootImu
from workbench.bench.measurement import Measurement, command_cost, cpu_seconds
from workbench.foot import alterations, score
from workbench.foot.imu_file import read_imu
from workbench.foot.path import follow

PEER = "gaitmap==2.6.0"
TIMED_WALK, REPEATED_WALK, REPEATED_RATE_HZ = "gaitmap/healthy_left", "xsens/walk1", 100
LIVE_BATCH = 10
ALTERATIONS: dict[str, Callable[[FootImu], FootImu]] = {
    "as recorded": lambda samples: samples,
    "at 50 Hz": partial(alterations.resampled, rate_hz=50),
    "2% of samples lost": partial(alterations.thinned, lost_share=0.02),
    "clipped: 4 g, 500°/s": partial(alterations.clipped, range_g=4, range_deg_s=500),
    "10°/s more bias": partial(alterations.biased, bias_deg_s=10),
    "no stand at the start": alterations.hurried,
}


def measure(data: Path) -> list[Measurement]:
    return [*_speed(data / "imu"), _memory(data / "imu"), *_accuracy(data / "imu")]


def load(path: Path) -> FootImu:
    """A whole recording."""
    chunks = [(chunk.times_ns, chunk.accel_m_s2, chunk.gyro_rad_s) for chunk in read_imu(path)]
    return FootImu(*map(np.concatenate, zip(*chunks, strict=True)))


def track(samples: FootImu) -> tuple[Array, list[Stride]]:
    """Rows of t, x, y and z, and the strides."""
    stretches = list(follow(FootTracker(), [samples]))
    rows = np.vstack([np.column_stack([each.times_ns / SECOND_NS, each.positions]) for each in stretches])
    return rows, [stride for each in stretches for stride in each.strides]


def _speed(folder: Path) -> list[Measurement]:
    samples = load(folder / f"{TIMED_WALK}.imu.csv.gz")
    live, count = alterations.batches(samples, LIVE_BATCH), len(samples.times_ns)
    peer_s = _peer_seconds(samples)

    def run_live() -> object:
        tracker = FootTracker()
        return [(tracker.update(batch), tracker.state) for batch in live]

    return [
        Measurement(
            f"Foot tracking, {how}",
            f"real: {TIMED_WALK}",
            "µs a sample",
            cpu_seconds(work, repeats=9) / count * 1e6,
            "gaitmap RtsKalman",
            peer_s and peer_s / count * 1e6,
        )
        for how, work in (("a whole recording", partial(track, samples)), (f"live, {LIVE_BATCH} at a time", run_live))
    ]


def _peer_seconds(samples: FootImu) -> float | None:
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder) / "rows.npy"
        np.save(rows, np.column_stack([samples.times_ns / SECOND_NS, samples.accel_m_s2, samples.gyro_rad_s]))
        uv = [sys.executable, "-m", "uv", "tool", "run", "--python", sys.executable, "--from", PEER]
        script = Path(__file__).with_name("foot_peer.py")
        done = subprocess.run([*uv, "python", "-I", str(script), str(rows)], capture_output=True, text=True)
    if done.returncode:
        print(f"{PEER} could not be run, so it is not timed: {done.stderr.strip()[-200:]}", file=sys.stderr)
        return None
    return float(done.stdout)


def _memory(folder: Path) -> Measurement:
    """The command's peak, on one real loop repeated."""
    samples = load(folder / f"{REPEATED_WALK}.imu.csv.gz")
    rows = np.hstack([samples.accel_m_s2, samples.gyro_rad_s])
    loop = ("%.3f,%.3f,%.3f,%.4f,%.4f,%.4f\n" * len(rows)) % tuple(rows.ravel())

    def peak_mb(minutes: float) -> float:
        with tempfile.TemporaryDirectory() as scratch:
            recording = Path(scratch) / "walk.csv"
            with recording.open("w") as text:
                text.write("ax,ay,az,gx,gy,gz\n")
                text.writelines([loop] * round(minutes * 60 * REPEATED_RATE_HZ / len(rows)))
            return command_cost("track", recording, "--rate", REPEATED_RATE_HZ, "-o", f"{scratch}/track.csv").peak_mb

    source = f"real: {REPEATED_WALK}, repeated"
    return Measurement("Peak memory of `track`, 8 hours", source, "MB", peak_mb(480), "5 minutes", peak_mb(5))


def _accuracy(folder: Path) -> list[Measurement]:
    with (folder / "MANIFEST.tsv").open() as listing:
        names = [
            row["name"]
            for row in csv.DictReader(listing, delimiter="\t")
            if row["truth"] in ("trajectory", "strides", "loop") and row["group"] != "lift"  # those are not on a foot
        ]
    errors_m: dict[str, list[float]] = {how: [] for how in ALTERATIONS}
    alone, chained = [], []
    for name in names:
        samples, truth = load(folder / f"{name}.imu.csv.gz"), score.read_truth(folder / f"{name}.truth.csv.gz")
        for how, alter in ALTERATIONS.items():
            rows, strides = track(alter(samples))
            result = score.score(score.positions_at(rows, truth[:, 0]), truth[:, 1:])
            errors_m[how].append(result.rms_horizontal_m or result.end_horizontal_m)
            if how == "as recorded":
                hits = score.ellipse_hits(strides, truth)
                alone += hits[0]
                chained += hits[1]
    source = f"real: {len(names)} walks with truth"
    return [
        *(Measurement(f"Mean foot error, {how}", source, "m", float(np.mean(each))) for how, each in errors_m.items()),
        Measurement("Worst foot error", source, "m", max(errors_m["as recorded"])),
        *(
            Measurement(f"Outside the 95% ellipse, {what}", source, "%", 100 - 100 * float(np.mean(hits)))
            for what, hits in (("a stride", alone), ("a chain", chained))
        ),
    ]
