"""A survey log as a walk: the device's own odometry is run over it, and well-spaced frames are written out."""

import math
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from calibration.mapping.walk import Track, Walk, has_moved
from calibration.mapping.work import Arrays, fingerprint, remembered
from calibration.sequence import SequenceCamera, Shot
from device.geometry import Array, Transform, rigid
from device.health import is_finite
from device.log.reader import read_log
from device.odometry.motion import Ride
from device.odometry.odometry import Odometry
from device.settings import Settings
from device.surveying.messages import Named
from device.track.tracker import FootTracker
from firmware_bridge.camera import Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import BodyImu, CameraFrame, FootImu, Tick

SPACING = (0.35, math.radians(15))
FOLDER_PREFIX = "log-"
# A build reads each depth image eight times, and unpacking it would take a tenth of the whole.
UNPACKED = (cv2.IMWRITE_PNG_COMPRESSION, 0, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE)


class _Row(NamedTuple):
    """A frame that is kept. The last three fields are a track's."""

    stamps: int
    colour: tuple[float, ...]
    depth: tuple[float, ...]
    poses: Transform
    drifts: tuple[float, float, float]
    pieces: int


def read_log_walk(path: Path, work: Path) -> Walk:
    folder = work / f"{FOLDER_PREFIX}{fingerprint([path])}"
    found = remembered(folder / "walk.npz", partial(_unpack, path, folder))
    shots = [
        Shot(t_ns, SequenceCamera(_lens(colour), _lens(depth), 1000), *_files(folder, t_ns), None)
        for t_ns, colour, depth in zip(found["stamps"].tolist(), found["colour"], found["depth"], strict=True)
    ]
    track = Track(found["poses"], found["drifts"], found["pieces"], is_upright=True) if found["felt"] else None
    names = list(zip(found["named_ns"].tolist(), found["names"].tolist(), strict=True))
    return Walk(path, shots, len(shots), track, int(found["start_ns"]), names, bool(found["whole"]))


def _unpack(path: Path, folder: Path) -> Arrays:
    log = read_log(path)
    if not log.header.images:
        raise InputError(f"{path} holds no images, so it cannot be mapped; record it in survey mode")
    folder.mkdir(parents=True, exist_ok=True)
    follower, names, start_ns = _Follower(log.header.settings, folder), {}, None
    for item in tqdm(log, f"Reading {path.name}", unit=" readings", disable=None, leave=False):
        start_ns = item.t_ns if start_ns is None else start_ns
        if isinstance(item, Named):
            if item.t_ns not in names:
                follower.named_ns = item.t_ns
            names[item.t_ns] = item.name
        follower.take(item)
    if not follower.rows:
        raise InputError(f"{path} has no frame with both colour and depth; check the camera, and walk again")
    spoken = sorted((t_ns, name) for t_ns, name in names.items() if name)
    return {
        **dict(zip(_Row._fields, map(np.array, zip(*follower.rows, strict=True)), strict=True)),
        "named_ns": np.array([t_ns for t_ns, _ in spoken], np.int64),
        "names": np.array([name for _, name in spoken], str),
        "start_ns": start_ns,
        "felt": follower.has_imu,
        "whole": log.complete,
    }


class _Follower:
    """In a log with no body IMU every frame is kept, since the images alone must be followed later."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self._foot, self._odometry, self._folder = FootTracker(), Odometry(settings), folder
        self._rides: list[Ride] = []
        self.rows: list[_Row] = []
        self.has_imu = False
        self.named_ns = 0  # the next frame is kept, to be the place's spot

    def take(self, item: object) -> None:
        match item:
            case Tick(t_ns):
                self._odometry.at(t_ns)
            case FootImu() if is_finite(item):
                strides = self._foot.update(item)
                if self._foot.state:
                    self._odometry.add_foot(self._foot.state, strides)
            case BodyImu() if is_finite(item):
                self._odometry.add_body(item)
                self.has_imu, self.rows = True, self.rows if self.has_imu else []
            case CameraFrame() if self.has_imu:
                self._see(item)
            case CameraFrame():
                self._keep(item, np.eye(4), (0, 0, 0), 0)

    def _see(self, frame: CameraFrame) -> None:
        if (motion := self._odometry.add_frame(frame)) is None or motion.riding:
            return
        if motion.last_ride and motion.last_ride not in self._rides:
            self._rides.append(motion.last_ride)
        # Odom rides with a lift's car, and the map does not.
        measured = [ride for ride in self._rides if math.isfinite(ride.sigma_m)]
        pose = rigid(np.eye(3), (0, 0, sum(ride.rise_m for ride in measured))) @ motion.odom_from_camera
        last = self.rows[-1] if self.rows else None
        if not last or last.stamps < self.named_ns <= frame.t_ns or has_moved(last.poses, pose, SPACING):
            drifts = motion.drift_m2, motion.drift_rad2, sum(ride.sigma_m**2 for ride in measured)
            self._keep(frame, pose, drifts, len(self._rides) - len(measured))

    def _keep(self, frame: CameraFrame, pose: Transform, drifts: tuple[float, float, float], piece: int) -> None:
        colour, depth = frame.colour, frame.depth
        if colour and depth and (not self.rows or frame.t_ns > self.rows[-1].stamps):
            colour_file, depth_file = _files(self._folder, frame.t_ns)
            colour_file.write_bytes(colour.encoded)
            depth_file.write_bytes(cv2.imencode(".png", depth.millimetres, UNPACKED)[1].tobytes())
            lenses = _numbers(colour.intrinsics), _numbers(depth.intrinsics)
            self.rows.append(_Row(frame.t_ns, *lenses, pose, drifts, piece))


def _files(folder: Path, t_ns: int) -> tuple[Path, Path]:
    return folder / f"{t_ns}.jpg", folder / f"{t_ns}.png"


def _numbers(lens: Intrinsics) -> tuple[float, ...]:
    return *astuple(lens)[:-1], *lens.distortion


def _lens(numbers: Array) -> Intrinsics:
    width, height, fx, fy, cx, cy, *distortion = numbers.tolist()
    return Intrinsics(int(width), int(height), fx, fy, cx, cy, tuple(distortion))
