"""The detector, run over a posed sequence or over one depth image."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from calibration.sequence import read_depth, read_sequence
from device.geometry import Transform, rigid
from device.hazards.detector import HazardDetector
from device.hazards.hazard import Hazard
from device.hazards.travel import Travel
from firmware_bridge.camera import DepthImage, Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS
from workbench.hazards.upright import camera_attitude

STILL_FRAMES = 12  # of one image, which is long enough to confirm whatever it shows


@dataclass(frozen=True, slots=True)
class Finding:
    t_s: float
    depth: DepthImage
    world_from_camera: Transform
    heading_rad: float
    camera_height_m: float | None
    hazards: list[Hazard]
    floor_known_m: float

    @property
    def phrases(self) -> list[str]:
        phrases = []
        for hazard in self.hazards:
            side = "ahead" if abs(hazard.left_m) < 0.1 else "left" if hazard.left_m > 0 else "right"
            heights = f"{hazard.bottom_m:.2f} to {hazard.top_m:.2f} m high"
            phrases.append(f"{hazard.kind} at {hazard.distance_m:.2f} m, {side}, {heights}")
        return phrases or [f"nothing found; the floor is known for {self.floor_known_m:.1f} m"]

    @property
    def summary(self) -> str:
        return "; ".join(self.phrases)


def in_sequence(
    detector: HazardDetector, folder: Path, up_axis: str, note: Callable[[str], object]
) -> Iterator[Finding]:
    shots, travel = read_sequence(folder), Travel()
    usable = sum(shot.depth_path is not None and shot.world_from_camera is not None for shot in shots)
    if not usable:
        raise InputError(f"{folder} has no depth image with a pose; it needs depth.txt and groundtruth.txt")
    if usable < len(shots):
        note(f"skipping {len(shots) - usable} frames that lack depth or a pose")
    up = np.eye(3)["xyz".index(up_axis[-1])] * (-1 if up_axis.startswith("-") else 1)
    upright = rigid(Rotation.align_vectors([0, 0, 1], up)[0].as_matrix())
    # With the wrong axis up, a wall passes for the floor and nothing else looks amiss.
    top = -np.mean([shot.world_from_camera[:3, 1] for shot in shots if shot.world_from_camera is not None], axis=0)
    if top @ up < 0.5 * np.abs(top).max():
        axis = "-" * bool(top[np.abs(top).argmax()] < 0) + "xyz"[np.abs(top).argmax()]
        note(f"the images' tops point along {axis}, not {up_axis}; unless the camera is on its side, add --up={axis}")
    for shot in shots:
        if shot.world_from_camera is not None and (depth := shot.depth()):
            pose = upright @ shot.world_from_camera
            detector.update(shot.t_ns, depth, pose)
            yield _finding(detector, shot.t_ns, depth, pose, *travel.update(shot.t_ns, pose))


def in_image(detector: HazardDetector, depth: DepthImage, pitch_down_deg: float | None) -> Iterator[Finding]:
    """As if the wearer stood still, and were about to walk where the camera faces."""
    pose = rigid(camera_attitude(depth, pitch_down_deg))
    for frame in range(STILL_FRAMES):
        detector.update(frame * SECOND_NS // 10, depth, pose)
    yield _finding(detector, 0, depth, pose, 0.0, 0.0)


def read_image(path: Path, pinhole: Sequence[float], units_per_m: float) -> DepthImage:
    data = np.frombuffer(path.read_bytes(), np.uint8)
    pixels = cv2.imdecode(data, cv2.IMREAD_UNCHANGED) if len(data) else None
    (height, width), (fx, fy, cx, cy) = (0, 0) if pixels is None else pixels.shape[:2], pinhole
    depth = read_depth(path, Intrinsics(width, height, fx, fy, cx, cy), units_per_m)
    if not (0.25 < cx / width < 0.75 and 0.25 < cy / height < 0.75):
        raise InputError(f"{path} is {width} x {height}, whose middle is far from {cx:g} {cy:g}; correct --intrinsics")
    return depth


def _finding(
    detector: HazardDetector, t_ns: int, depth: DepthImage, pose: Transform, heading_rad: float, error_rad: float
) -> Finding:
    hazards = detector.hazards(pose[:3, 3], heading_rad, error_rad)
    known_m = detector.floor_known_m(pose[:3, 3], heading_rad)
    return Finding(t_ns / SECOND_NS, depth, pose, heading_rad, detector.camera_above_floor_m, hazards, known_m)
