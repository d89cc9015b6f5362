"""A ROS 2 bag's camera and IMUs. Depth must be aligned to colour, as a camera's ROS driver offers it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from posixpath import commonpath
from typing import Any

import cv2
import numpy as np
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.rosbag2 import ReaderError
from rosbags.typesys import Stores, get_typestore

from calibration.sequence import SAME_MOMENT_NS
from device.geometry import BODY_FROM_OPTICAL
from device.log.topics import Item
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame, FootImu
from workbench.logs.assemble import in_batches

IMAGES, IMU, OPTICS = ("Image", "CompressedImage"), "Imu", "CameraInfo"
TO_BGR = {"rgb8": cv2.COLOR_RGB2BGR, "rgba8": cv2.COLOR_RGBA2BGR, "bgra8": cv2.COLOR_BGRA2BGR}
PIXEL_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4", "mono8": "u1", "bgr8": "u1"} | dict.fromkeys(TO_BGR, "u1")
COMPRESSED_DEPTH_HEADER_BYTES = 12


class Bag:
    def __init__(self, path: Path, named: Mapping[str, str]) -> None:
        """`named` gives topics for "colour", "depth", "body" and "foot" where they would be in doubt; "" is none."""
        self._path = path
        with self._open() as reader:
            self._kinds = {one.topic: one.msgtype.rpartition("/")[2] for one in reader.connections}
        images = [topic for topic, kind in self._kinds.items() if kind in IMAGES]
        imus = [topic for topic, kind in self._kinds.items() if kind == IMU]
        depths = [topic for topic in images if "depth" in topic.lower()]
        candidates = {
            "colour": [topic for topic in images if topic not in depths],
            "depth": [topic for topic in depths if "aligned" in topic] or depths,
            "body": [topic for topic in imus if "foot" not in topic and topic != named.get("foot")],
            "foot": [topic for topic in imus if "foot" in topic and topic != named.get("body")],
        }
        self.topics = {role: self._chosen(role, found, named) for role, found in candidates.items()}
        firsts = {role: next(self._messages(topic), None) for role, topic in self.topics.items() if topic}
        self._firsts = {role: message for role, message in firsts.items() if message}
        if not self._firsts:
            raise InputError(f"{path} has no image or IMU messages; its topics are {', '.join(self._kinds) or 'none'}")
        if len({self._firsts[role].header.frame_id for role in ("colour", "depth") if role in self._firsts}) > 1:
            raise InputError(f"{path}: depth is not aligned to colour; record aligned depth, or give --topic colour=")
        self.start_ns = min(map(_stamp_ns, self._firsts.values()))

    def sources(self) -> list[Iterator[Item]]:
        return [self._frames(), *(self._imu(role) for role in ("body", "foot") if role in self._firsts)]

    @contextmanager
    def _open(self) -> Iterator[AnyReader]:
        try:
            with AnyReader([self._path], default_typestore=get_typestore(Stores.LATEST)) as reader:
                yield reader
        except (AnyReaderError, ReaderError, FileNotFoundError) as error:
            raise InputError(f"{self._path} cannot be read as a ROS 2 bag ({error}); give its folder") from None

    def _chosen(self, role: str, found: list[str], named: Mapping[str, str]) -> str:
        kinds = IMAGES if role in ("colour", "depth") else (IMU,)
        if named.get(role) and self._kinds.get(named[role]) not in kinds:
            raise InputError(f"{self._path} has no {kinds[0]} topic {named[role]!r}; it has {', '.join(self._kinds)}")
        if role not in named and len(found) > 1:
            raise InputError(f"{self._path}: {' and '.join(found)} could each be {role}; give --topic {role}=TOPIC")
        return named.get(role, found[0] if found else "")

    def _messages(self, topic: str) -> Iterator[Any]:
        with self._open() as reader:
            for connection, _, data in reader.messages([one for one in reader.connections if one.topic == topic]):
                yield reader.deserialize(data, connection.msgtype)

    def _imu(self, role: str) -> Iterator[Item]:
        rows = sorted(
            (_stamp_ns(one) - self.start_ns, *_xyz(one.linear_acceleration), *_xyz(one.angular_velocity))
            for one in self._messages(self.topics[role])
        )
        times_ns, values = np.array([row[0] for row in rows], np.int64), np.array([row[1:] for row in rows])
        # ROS names a frame that has optical axes so, and gives any other the body's.
        turn = np.eye(3) if role == "foot" or "optical" in self._firsts[role].header.frame_id else BODY_FROM_OPTICAL
        return in_batches(
            (FootImu if role == "foot" else BodyImu)(times_ns, values[:, :3] @ turn, values[:, 3:] @ turn)
        )

    def _frames(self) -> Iterator[Item]:
        colours, depths = self._images("colour"), self._images("depth")
        colour, depth = next(colours, None), next(depths, None)
        while colour or depth:
            t_ns = min(one[0] for one in (colour, depth) if one)
            has_colour, has_depth = (bool(one and one[0] - t_ns <= SAME_MOMENT_NS) for one in (colour, depth))
            yield CameraFrame(
                t_ns, colour[1] if colour and has_colour else None, depth[1] if depth and has_depth else None
            )
            colour, depth = next(colours, None) if has_colour else colour, next(depths, None) if has_depth else depth

    def _images(self, role: str) -> Iterator[tuple[int, Any]]:
        if role not in self._firsts:
            return
        topic = self.topics[role]
        infos = [name for name, kind in self._kinds.items() if kind == OPTICS]
        nearest = max(infos, key=lambda name: len(commonpath([f"/{name}", f"/{topic}"])), default="")
        if (info := nearest and next(self._messages(nearest), None)) and info.distortion_model in ("plumb_bob", ""):
            fx, _, cx, _, fy, cy, *_ = info.k.tolist()
            lens = Intrinsics(info.width, info.height, fx, fy, cx, cy, (*info.d.tolist(), 0, 0, 0, 0, 0)[:5])
        else:
            raise InputError(f"{self._path} needs a CameraInfo of the plumb_bob model for {topic}; record it too")
        for message in self._messages(topic):
            image = _colour(message, lens) if role == "colour" else _depth(message, lens)
            yield _stamp_ns(message) - self.start_ns, image


def _stamp_ns(message: Any) -> int:
    return message.header.stamp.sec * SECOND_NS + message.header.stamp.nanosec


def _xyz(vector: Any) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z


def _pixels(message: Any) -> np.ndarray:
    if message.encoding not in PIXEL_TYPES:
        raise InputError(f"images encoded as {message.encoding} cannot be read; use one of {', '.join(PIXEL_TYPES)}")
    kind = np.dtype("<>"[message.is_bigendian] + PIXEL_TYPES[message.encoding])
    channels = 4 if message.encoding.endswith("a8") else 3 if message.encoding in ("rgb8", "bgr8") else 1
    padded = message.data.reshape(message.height, message.step)
    return (
        padded[:, : message.width * channels * kind.itemsize].copy().view(kind).reshape(*padded.shape[:1], -1, channels)
    )


def _colour(message: Any, lens: Intrinsics) -> ColourImage:
    if hasattr(message, "format"):
        return ColourImage(lens, message.data.tobytes())
    pixels = _pixels(message)
    pixels = cv2.cvtColor(pixels, TO_BGR[message.encoding]) if message.encoding in TO_BGR else pixels
    return ColourImage(lens, cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes())


def _depth(message: Any, lens: Intrinsics) -> DepthImage:
    if not hasattr(message, "format"):
        pixels = _pixels(message)[..., 0]
    elif message.format.startswith("16UC1") and "rvl" not in message.format:
        skipped = COMPRESSED_DEPTH_HEADER_BYTES * ("compressedDepth" in message.format)
        pixels = np.asarray(cv2.imdecode(message.data[skipped:], cv2.IMREAD_UNCHANGED))
    else:
        raise InputError(f"depth compressed as {message.format!r} cannot be read; record it raw, or as 16UC1 PNG")
    if pixels.ndim != 2 or pixels.itemsize == 1:
        raise InputError("a depth image is damaged or has only 8 bits; record 16UC1 or 32FC1")
    millimetres = np.rint(np.nan_to_num(pixels, posinf=0, neginf=0) * 1000) if pixels.dtype.kind == "f" else pixels
    millimetres = np.where((millimetres > 0) & (millimetres <= 65535), millimetres, 0).astype(np.uint16)
    return DepthImage(lens.subsampled(*millimetres.shape[::-1]), millimetres)
