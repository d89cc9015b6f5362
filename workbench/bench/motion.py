"""Depth alignment on real sequences beside OpenCV's, and the whole odometry on a simulated walk."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from calibration.sequence import read_sequence
from device.geometry import Transform, invert, separation
from device.odometry.align import align
from device.odometry.surfels import surfels_of
from device.settings import Mount
from firmware_bridge.camera import DepthImage
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame, FootImu
from workbench.bench.measurement import Measurement, cpu_seconds

if TYPE_CHECKING:
    from workbench.simulator.drill import Drill

SEQUENCES = ("lounge/query", "fr1_office/map")
PEER = "OpenCV's depth odometry"
SIMULATED = "six walks in a blank corridor, simulated"
MOUNTS: tuple[Mount, ...] = ("chest", "head")
OUTAGES: dict[str, tuple[type, ...]] = {
    "every sensor": (),
    "no foot": (FootImu,),
    "no camera": (CameraFrame,),
    "no body IMU": (BodyImu,),
    "foot alone": (CameraFrame, BodyImu),
}
RIGHT_M, RIGHT_RAD = 0.05, math.radians(2)

Steps = list[Transform | None]  # each frame's pose in the one before


def measure(data: Path) -> Iterator[Measurement]:
    for name in SEQUENCES:
        yield from _alignment(data / "vision" / name, f"{name}, real")
    yield from _simulated()


def _simulated() -> list[Measurement]:
    from workbench.simulator.drill import walk_drill  # a device has no simulator

    drills = [walk_drill(mount, seed) for seed, mount in enumerate(MOUNTS * 3)]
    cost_ms = 1000 * cpu_seconds(drills[0].motions) * SECOND_NS / max(drills[0].truth)
    rows = [Measurement("odometry with the foot tracker", SIMULATED, "CPU ms for each second", cost_ms)]
    for name, gone in OUTAGES.items():
        slip_m, veer_rad = np.max([_drift(drill, gone) for drill in drills], axis=0).tolist()
        rows.append(Measurement(f"error over 20 m, {name}", SIMULATED, "m, the worst", slip_m))
        rows.append(Measurement(f"veer over 20 m, {name}", SIMULATED, "degrees, the worst", math.degrees(veer_rad)))
    for mount in MOUNTS:
        errors = [drill.heading_error_rad(m) for drill in drills if drill.mount == mount for m in drill.motions()]
        for percent in (50, 95):
            error_deg = math.degrees(np.percentile(errors, percent))
            rows.append(Measurement(f"heading error, {mount}", SIMULATED, f"degrees, percentile {percent}", error_deg))
    return rows


def _drift(drill: "Drill", gone: tuple[type, ...]) -> tuple[float, float]:
    motions = drill.motions(lambda reading: not isinstance(reading, gone))
    start, *_, end = (motion for motion in motions if 1 <= motion.t_ns / SECOND_NS <= 22)
    return drill.slip_m(start, end), drill.veer_rad(start, end)


def _alignment(folder: Path, source: str) -> list[Measurement]:
    shots = [(shot.depth(), shot.world_from_camera) for shot in read_sequence(folder)]
    depths, poses = zip(*((depth, pose) for depth, pose in shots if depth and pose is not None), strict=True)
    truth = [invert(before) @ after for before, after in pairwise(poses)]

    def cost_and_misses(method: Callable[[list[DepthImage]], Steps]) -> tuple[float, float]:
        work = partial(method, list(depths))
        errors = [
            (math.inf, 0) if step is None else separation(step, true) for step, true in zip(work(), truth, strict=True)
        ]
        missed = np.mean([metres > RIGHT_M or radians > RIGHT_RAD for metres, radians in errors])
        return 1000 * cpu_seconds(work, repeats=1) / len(truth), 100 * float(missed)

    (our_ms, our_misses), (peer_ms, peer_misses) = cost_and_misses(_ours), cost_and_misses(_opencv)
    return [
        Measurement("align a depth frame", source, "CPU ms", our_ms, PEER, peer_ms),
        Measurement("steps over 5 cm or 2 degrees wrong", source, "%", our_misses, PEER, peer_misses),
    ]


def _ours(depths: list[DepthImage]) -> Steps:
    found = (align(key, seen, np.eye(4)) for key, seen in pairwise(map(surfels_of, depths)))
    return [alignment.key_from_camera if alignment else None for alignment in found]


def _opencv(depths: list[DepthImage]) -> Steps:
    """Its limits on range and on the size of a step are opened to match ours; the rest are its defaults."""
    settings = cv2.OdometrySettings()
    settings.setCameraMatrix(depths[0].intrinsics.matrix.astype(np.float32))
    settings.setMaxDepth(7)
    settings.setMaxTranslation(0.5)
    settings.setMaxRotation(30)
    odometry = cv2.Odometry(cv2.OdometryType_DEPTH, settings, cv2.OdometryAlgoType_COMMON)
    metres = (np.where(depth.millimetres, depth.millimetres / 1000, np.nan).astype(np.float32) for depth in depths)
    steps = (odometry.compute(seen, key) for key, seen in pairwise(metres))
    return [np.asarray(pose, float) if found else None for found, pose in steps]
