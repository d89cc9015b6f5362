"""A log's topics and their schemas. Logs outlive versions: add topics here, and never rename or reuse one."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import msgspec
from foxglove_schemas_protobuf.CameraCalibration_pb2 import CameraCalibration
from foxglove_schemas_protobuf.CompressedImage_pb2 import CompressedImage
from foxglove_schemas_protobuf.FrameTransform_pb2 import FrameTransform
from foxglove_schemas_protobuf.Log_pb2 import Log
from foxglove_schemas_protobuf.PointCloud_pb2 import PointCloud
from foxglove_schemas_protobuf.PoseInFrame_pb2 import PoseInFrame
from foxglove_schemas_protobuf.RawImage_pb2 import RawImage
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from device.cues.cue import Cue
from device.dialogue import messages
from device.geometry import Array, Transform
from device.log import imu
from device.surveying.messages import Named
from firmware_bridge import readings
from firmware_bridge.readings import BodyImu, CameraFrame, FootImu, Reading, Tick

PoseName = Literal["truth", "estimate"]


@dataclass(frozen=True, slots=True)
class LoggedPose:
    name: PoseName
    t_ns: int
    site_from_camera: Transform


@dataclass(frozen=True, slots=True)
class LoggedVoxels:
    t_ns: int
    centres: Array  # a row each, in the site


Item = Reading | messages.Report | Cue | LoggedPose | LoggedVoxels | Named

# A dataclass of plain fields needs only a line here. A field that is added later needs a default.
JSON_TOPICS: dict[type, str] = {
    Cue: "/cue",
    readings.Tick: "/tick",
    readings.GoTo: "/request/go_to",
    readings.Cancel: "/request/cancel",
    readings.ButtonChange: "/request/button",
    readings.Heard: "/request/heard",
    readings.Charge: "/device/charge",
    readings.Vitals: "/device/vitals",
    readings.Trouble: "/device/trouble",
    readings.SwitchedOn: "/device/switched_on",
    readings.FixArrived: "/device/fix_arrived",
    messages.SignsRead: "/report/signs",
    messages.Dictated: "/report/dictated",
    messages.Followed: "/report/followed",
    messages.ObjectsFound: "/report/objects",
    messages.Undone: "/report/undone",
    Named: "/survey/named",
}
IMU_TOPICS: dict[type, str] = {FootImu: "/foot/imu", BodyImu: "/camera/imu"}
POSE_TOPICS: dict[PoseName, str] = {"truth": "/pose/truth", "estimate": "/pose/estimate"}
COLOUR, COLOUR_OPTICS = "/camera/colour/image", "/camera/colour/calibration"
DEPTH, DEPTH_OPTICS = "/camera/depth/image", "/camera/depth/calibration"
NO_IMAGE = "/camera/no_image"
# These are for viewers to draw, and are not read back.
SPEECH, TRANSFORMS, VOXELS = "/speech", "/tf", "/hazards/voxels"

PROTOBUF_TOPICS: dict[str, Any] = {
    COLOUR: CompressedImage,
    COLOUR_OPTICS: CameraCalibration,
    DEPTH: RawImage,
    DEPTH_OPTICS: CameraCalibration,
    SPEECH: Log,
    VOXELS: PointCloud,
    TRANSFORMS: FrameTransform,
    **dict.fromkeys(POSE_TOPICS.values(), PoseInFrame),
}
JSON_TYPES = {topic: kind for kind, topic in JSON_TOPICS.items()}


class Schema(NamedTuple):
    name: str
    encoding: str
    data: bytes
    message_encoding: str


def schema_of(topic: str) -> Schema:
    if topic in IMU_TOPICS.values():
        return Schema(imu.SCHEMA_NAME, "ros2msg", imu.SCHEMA.encode(), "cdr")
    if topic in PROTOBUF_TOPICS:
        descriptor, files = PROTOBUF_TOPICS[topic].DESCRIPTOR, FileDescriptorSet()
        for file in _with_imports(descriptor.file).values():
            file.CopyToProto(files.file.add())
        return Schema(descriptor.full_name, "protobuf", files.SerializeToString(), "protobuf")
    kind, name = (Tick, CameraFrame.__name__) if topic == NO_IMAGE else (JSON_TYPES[topic], JSON_TYPES[topic].__name__)
    schema = msgspec.json.schema(kind)
    return Schema(f"handrail.{name}", "jsonschema", msgspec.json.encode(_inlined(schema, schema["$defs"])), "json")


def _with_imports(file: Any) -> dict[str, Any]:
    imports = {name: found for each in file.dependencies for name, found in _with_imports(each).items()}
    return {**imports, file.name: file}


def _inlined(node: Any, definitions: dict[str, Any]) -> Any:
    """Viewers follow no $ref, and want a type beside every enum."""
    if isinstance(node, list):
        return [_inlined(each, definitions) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return _inlined(definitions[node["$ref"].rpartition("/")[2]], definitions)
    if "enum" in node:
        return {"type": "string" if isinstance(node["enum"][0], str) else "integer", **node}
    return {key: _inlined(value, definitions) for key, value in node.items() if key != "$defs"}
