"""A folder of colour images, depth images and poses in the TUM RGB-D layout."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import cv2
import numpy as np

from calibration import tum
from device.geometry import Transform
from device.people.masks import Mask, masked_colour, masked_depth
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import CameraFrame

CAMERA_FIELDS = "fx fy cx cy k1 k2 p1 p2 k3 depth_scale width height depth_width depth_height"
SAME_MOMENT_NS = 20_000_000  # the TUM benchmark's own limit for pairing stamps

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class SequenceCamera:
    colour: Intrinsics
    depth: Intrinsics
    depth_units_per_m: float


@dataclass(frozen=True, slots=True)
class Shot:
    """One moment of a sequence. Its images stay on disk until they are asked for."""

    t_ns: int
    camera: SequenceCamera
    colour_path: Path | None
    depth_path: Path | None
    world_from_camera: Transform | None
    masks: tuple[Mask, ...] = ()  # round people

    def colour(self) -> ColourImage | None:
        if self.colour_path is None:
            return None
        return masked_colour(ColourImage(self.camera.colour, self.colour_path.read_bytes()), self.masks)

    def depth(self) -> DepthImage | None:
        if self.depth_path is None:
            return None
        return masked_depth(read_depth(self.depth_path, self.camera.depth, self.camera.depth_units_per_m), self.masks)

    def frame(self) -> CameraFrame:
        return CameraFrame(self.t_ns, self.colour(), self.depth())


def read_sequence(folder: Path) -> list[Shot]:
    """A shot for each colour image, or for each depth image where there is no colour, in time order."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give a sequence in the TUM RGB-D layout")
    colours, depths = dict(listing(folder / "rgb.txt")), dict(listing(folder / "depth.txt"))
    if not colours and not depths:
        raise InputError(f"{folder} lists no images; it needs an rgb.txt or a depth.txt with 'time file' lines")
    camera, trajectory = read_camera(folder / "camera.txt"), folder / "groundtruth.txt"
    depth_near, pose_near = _Nearest(depths), _Nearest(tum.read_trajectory(trajectory) if trajectory.exists() else {})
    return [Shot(t, camera, colours.get(t), depth_near.at(t), pose_near.at(t)) for t in sorted(colours or depths)]


def read_depth(path: Path, intrinsics: Intrinsics, units_per_m: float) -> DepthImage:
    data = np.frombuffer(path.read_bytes(), np.uint8)
    raw = cv2.imdecode(data, cv2.IMREAD_UNCHANGED) if len(data) else None
    if raw is None or raw.dtype != np.uint16 or raw.ndim != 2:
        raise InputError(f"{path} is not a 16-bit, one-channel image; save depth as a 16-bit PNG")
    if raw.shape != (intrinsics.height, intrinsics.width):
        stated = f"{intrinsics.width} x {intrinsics.height}"
        raise InputError(
            f"{path} is {raw.shape[1]} x {raw.shape[0]}, not the {stated} stated; correct the camera's size"
        )
    millimetres = np.rint(raw * np.float32(1000 / units_per_m))
    return DepthImage(intrinsics, np.where(millimetres < 2**16, millimetres, 0).astype(np.uint16))


def listing(path: Path) -> Iterator[tuple[int, Path]]:
    earlier: dict[int, str] = {}
    for where, t_ns, name in tum.stamped_rows(path) if path.exists() else ():
        image = path.parent / name.replace("\\", "/")
        if not image.is_file():
            raise InputError(f"{where}: there is no image '{name}'; restore it or remove the line")
        if earlier.setdefault(t_ns, name) != name:
            raise InputError(f"{where}: '{name}' has the same time as '{earlier[t_ns]}'; give stamps more decimals")
        yield t_ns, image


def read_camera(path: Path) -> SequenceCamera:
    lines = list(tum.rows(path)) if path.exists() else []
    if len(lines) != 1:
        raise InputError(f"{path} must exist and hold one line: {CAMERA_FIELDS}")
    fx, fy, cx, cy, *distortion, scale, width, height, depth_width, depth_height = tum.numbers(
        *lines[0], CAMERA_FIELDS
    ).tolist()
    if min(fx, fy, scale, width, height) <= 0:
        raise InputError(f"{path}: fx, fy, depth_scale, width and height must be above zero")
    colour = Intrinsics(int(width), int(height), fx, fy, cx, cy, tuple(distortion))
    return SequenceCamera(colour, colour.subsampled(int(depth_width), int(depth_height)), scale)


class _Nearest(Generic[T]):
    def __init__(self, by_time: dict[int, T]) -> None:
        self._by_time, self._times = by_time, sorted(by_time)

    def at(self, t_ns: int) -> T | None:
        after = bisect_left(self._times, t_ns)
        near = min(self._times[max(after - 1, 0) : after + 1], key=lambda t: abs(t - t_ns), default=None)
        return self._by_time[near] if near is not None and abs(near - t_ns) <= SAME_MOMENT_NS else None
