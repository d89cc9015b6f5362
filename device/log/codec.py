"""An item as the messages that hold it, and back."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from device.cues.cue import Cue, Priority
from device.geometry import Array, rigid
from device.log import imu, topics
from device.log.topics import Item, LoggedPose, LoggedVoxels
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from firmware_bridge.readings import SECOND_NS, CameraFrame, ImuSamples, Tick

Message = tuple[str, int, bytes]  # topic, stamp, data

_encode_json = msgspec.json.Encoder(enc_hook=lambda number: number.item()).encode  # NumPy's scalars
_DECODERS: dict[str, Any] = {topic: msgspec.json.Decoder(kind).decode for topic, kind in topics.JSON_TYPES.items()}


def encode(item: Item) -> Iterator[Message]:
    t_ns = int(item.t_ns)
    if isinstance(item, ImuSamples):
        for stamp_ns, data in zip(item.times_ns.tolist(), imu.encode(item), strict=True):
            yield topics.IMU_TOPICS[type(item)], stamp_ns, data
    elif isinstance(item, CameraFrame):
        yield from _frame_messages(t_ns, item)
    elif isinstance(item, LoggedPose):
        yield from _pose_messages(t_ns, item)
    elif isinstance(item, LoggedVoxels):
        fields = [{"name": name, "offset": 4 * index, "type": "FLOAT32"} for index, name in enumerate("xyz")]
        layout = {"pose": {"orientation": {"w": 1}}, "point_stride": 12, "fields": fields}
        yield _protobuf(topics.VOXELS, t_ns, frame_id="site", data=item.centres.astype("<f4").tobytes(), **layout)
    else:
        yield topics.JSON_TOPICS[type(item)], t_ns, _encode_json(item)
        if isinstance(item, Cue) and item.text:
            level = "WARNING" if item.priority <= Priority.FAULT else "INFO"
            yield _protobuf(topics.SPEECH, t_ns, level=level, message=item.text, name=item.kind)


def decode(by_topic: dict[str, list[bytes]]) -> Item | None:
    """The item that these messages hold; None if they are all on topics that a later version added."""
    for topic, messages in by_topic.items():
        if topic in _DECODERS:
            return _DECODERS[topic](messages[0])
    for kind, topic in topics.IMU_TOPICS.items():
        if topic in by_topic:
            return imu.decode(kind, by_topic[topic])  # type: ignore[return-value]
    known = topics.PROTOBUF_TOPICS
    parsed = {topic: known[topic].FromString(messages[0]) for topic, messages in by_topic.items() if topic in known}
    for name, topic in topics.POSE_TOPICS.items():
        if topic in parsed:
            from scipy.spatial.transform import Rotation  # 9 MB, which the device's recorder does without

            at, turn = parsed[topic].pose.position, parsed[topic].pose.orientation
            pose = rigid(Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix(), (at.x, at.y, at.z))
            return LoggedPose(name, parsed[topic].timestamp.ToNanoseconds(), pose)
    if topics.NO_IMAGE in by_topic:
        return CameraFrame(msgspec.json.decode(by_topic[topics.NO_IMAGE][0], type=Tick).t_ns, None, None)
    return _frame(parsed) if topics.COLOUR in parsed or topics.DEPTH in parsed else None


def _protobuf(topic: str, t_ns: int, **fields: Any) -> Message:
    stamp = {"seconds": t_ns // SECOND_NS, "nanos": t_ns % SECOND_NS}
    return topic, t_ns, topics.PROTOBUF_TOPICS[topic](timestamp=stamp, **fields).SerializeToString()


def _frame_messages(t_ns: int, frame: CameraFrame) -> Iterator[Message]:
    if colour := frame.colour:
        yield _calibration(topics.COLOUR_OPTICS, t_ns, "camera", colour.intrinsics)
        kind = "png" if colour.encoded.startswith(b"\x89PNG") else "jpeg"
        yield _protobuf(topics.COLOUR, t_ns, frame_id="camera", format=kind, data=colour.encoded)
    if depth := frame.depth:
        # The same place under another name, because a viewer gives each frame one image size.
        yield _protobuf(topics.TRANSFORMS, t_ns, parent_frame_id="camera", child_frame_id="depth", rotation={"w": 1})
        yield _calibration(topics.DEPTH_OPTICS, t_ns, "depth", depth.intrinsics)
        (height, width), data = depth.millimetres.shape, np.asarray(depth.millimetres, "<u2").tobytes()
        layout = {"width": width, "height": height, "step": 2 * width, "encoding": "16UC1"}
        yield _protobuf(topics.DEPTH, t_ns, frame_id="depth", data=data, **layout)
    if not colour and not depth:
        yield topics.NO_IMAGE, t_ns, _encode_json(Tick(t_ns))


def _calibration(topic: str, t_ns: int, frame: str, lens: Intrinsics) -> Message:
    return _protobuf(
        topic,
        t_ns,
        frame_id=frame,
        width=lens.width,
        height=lens.height,
        distortion_model="plumb_bob",
        D=lens.distortion,
        K=(lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1),
        R=(1, 0, 0, 0, 1, 0, 0, 0, 1),
        P=(lens.fx, 0, lens.cx, 0, 0, lens.fy, lens.cy, 0, 0, 0, 1, 0),
    )


def _frame(parsed: dict[str, Any]) -> CameraFrame:
    colour = depth = None
    if topics.COLOUR in parsed:
        image = parsed[topics.COLOUR]
        colour = ColourImage(_intrinsics(parsed[topics.COLOUR_OPTICS]), image.data)
    if topics.DEPTH in parsed:
        image = parsed[topics.DEPTH]
        millimetres = np.frombuffer(image.data, "<u2").reshape(image.height, image.width).astype(np.uint16)
        depth = DepthImage(_intrinsics(parsed[topics.DEPTH_OPTICS]), millimetres)
    return CameraFrame(image.timestamp.ToNanoseconds(), colour, depth)


def _intrinsics(message: Any) -> Intrinsics:
    fx, _, cx, _, fy, cy, *_ = message.K
    return Intrinsics(message.width, message.height, fx, fy, cx, cy, tuple(message.D))


def _pose_messages(t_ns: int, pose: LoggedPose) -> Iterator[Message]:
    at = dict(zip("xyz", pose.site_from_camera[:3, 3].tolist(), strict=True))
    turn = dict(zip("xyzw", _quaternion(pose.site_from_camera[:3, :3]).tolist(), strict=True))
    yield _protobuf(topics.POSE_TOPICS[pose.name], t_ns, frame_id="site", pose={"position": at, "orientation": turn})
    child = "camera" if pose.name == "estimate" else "true_camera"
    yield _protobuf(
        topics.TRANSFORMS, t_ns, parent_frame_id="site", child_frame_id=child, translation=at, rotation=turn
    )


def _quaternion(rotation: Array) -> Array:
    """As x, y, z and w. Each row of the products is a multiple of it, and the longest is the most exact."""
    trace, axis = np.trace(rotation), (rotation - rotation.T)[(2, 0, 1), (1, 2, 0)]
    products = np.block([[rotation + rotation.T + (1 - trace) * np.eye(3), axis[:, None]], [axis, 1 + trace]])
    longest = products[products.diagonal().argmax()]
    return longest / np.linalg.norm(longest)
