"""Hazard detection: its time against OctoMap's, and its memory over an hour."""

import importlib.util
import itertools
import tracemalloc
from pathlib import Path

import numpy as np

from calibration.sequence import read_sequence
from device.geometry import Transform, apply, depth_points, rigid, yaw_of
from device.hazards.detector import HazardDetector
from device.settings import Settings
from firmware_bridge.camera import DepthImage
from firmware_bridge.readings import SECOND_NS
from workbench.bench.measurement import Measurement, cpu_seconds
from workbench.hazards.catalogue import CASES
from workbench.hazards.scenes import Rig, approach, walk

Frames = list[tuple[int, DepthImage, Transform]]

OCTOMAP_RANGE_M, OCTOMAP_FRAMES = 4.0, 12
OPTICAL_FROM_BODY = rigid([[0, -1, 0], [0, 0, -1], [1, 0, 0]])


def measure(data: Path) -> list[Measurement]:
    corridor = walk(CASES["doorway"].boxes, Rig(), approach(Rig(), 5.0, -5.0))
    inputs = {"doorway, simulated": [(step.t_ns, step.depth, step.odom_from_camera) for step in corridor]}
    if (office := data / "vision/fr1_office/map").is_dir():
        inputs["fr1_office, real"] = [
            (shot.t_ns, depth, shot.world_from_camera)
            for shot in read_sequence(office)
            if shot.world_from_camera is not None and (depth := shot.depth())
        ]
    rows = [_speed(source, frames) for source, frames in inputs.items()]
    return [*rows, *_memory()]


def _detect(detector: HazardDetector, t_ns: int, depth: DepthImage, pose: Transform) -> None:
    detector.update(t_ns, depth, pose)
    detector.hazards(pose[:3, 3], yaw_of(pose @ OPTICAL_FROM_BODY))


def _speed(source: str, frames: Frames) -> Measurement:
    def detect_all() -> None:
        detector = HazardDetector(Settings())
        for frame in frames:
            _detect(detector, *frame)

    ours_ms, job = 1000 * cpu_seconds(detect_all) / len(frames), "320 x 240 depth to hazards at 5 cm"
    if importlib.util.find_spec("pyoctomap") is None:
        return Measurement(job, source, "ms", ours_ms)
    return Measurement(job, source, "ms", ours_ms, "OctoMap, insertion only", _octomap_ms(frames))


def _octomap_ms(frames: Frames) -> float:
    """With its rays merged by voxel, which is its quick setting, on points made ready from all through the walk."""
    import pyoctomap

    spread = frames[:: max(1, len(frames) // OCTOMAP_FRAMES)]
    clouds = [(apply(pose, depth_points(depth)), pose[:3, 3].copy()) for _, depth, pose in spread]
    tree = pyoctomap.OcTree(0.05)

    def insert_all() -> None:
        for points, origin in clouds:
            tree.insertPointCloud(points, origin, max_range=OCTOMAP_RANGE_M, discretize=True)

    return 1000 * cpu_seconds(insert_all) / len(clouds)


def _memory() -> list[Measurement]:
    """An hour at a metre a second down a corridor that never repeats a place, at a frame a second to save time."""
    rig = Rig(rate_hz=1.0)
    stretch = list(walk(CASES["corridor"].boxes, rig, approach(rig, 10.0, 1.0)))
    onward = 10.0 * np.array([np.cos(stretch[0].heading_rad), np.sin(stretch[0].heading_rad), 0.0])
    held_mb = {}
    tracemalloc.start()
    detector = HazardDetector(Settings())
    for lap, step in itertools.product(range(360), stretch):
        pose = rigid(np.eye(3), lap * onward) @ step.odom_from_camera
        _detect(detector, step.t_ns + 10 * lap * SECOND_NS, step.depth, pose)
        if lap in (5, 359):
            held_mb["a minute" if lap == 5 else "an hour"] = tracemalloc.get_traced_memory()[0] / 1e6
    tracemalloc.stop()
    source = "3.6 km of corridor, simulated"
    return [Measurement(f"hazard map's memory after {when}", source, "MB", size) for when, size in held_mb.items()]
