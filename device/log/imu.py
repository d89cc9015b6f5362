"""IMU samples as ROS 2's sensor_msgs/Imu, since Foxglove has no schema for them.

With a frame name of fixed length, the CDR encoding is a fixed record, so NumPy packs a whole batch at once.
"""

from collections.abc import Sequence

import numpy as np

from firmware_bridge.readings import SECOND_NS, FootImu, ImuSamples

SCHEMA_NAME = "sensor_msgs/msg/Imu"
SCHEMA = f"\n{'=' * 80}\nMSG: ".join(
    [
        "std_msgs/Header header\ngeometry_msgs/Quaternion orientation\nfloat64[9] orientation_covariance\n"
        "geometry_msgs/Vector3 angular_velocity\nfloat64[9] angular_velocity_covariance\n"
        "geometry_msgs/Vector3 linear_acceleration\nfloat64[9] linear_acceleration_covariance",
        "std_msgs/Header\nbuiltin_interfaces/Time stamp\nstring frame_id",
        "builtin_interfaces/Time\nint32 sec\nuint32 nanosec",
        "geometry_msgs/Quaternion\nfloat64 x\nfloat64 y\nfloat64 z\nfloat64 w",
        "geometry_msgs/Vector3\nfloat64 x\nfloat64 y\nfloat64 z",
    ]
)
RECORD = np.dtype(
    [
        ("encapsulation", "S4"),
        ("sec", "<i4"),
        ("nanosec", "<u4"),
        ("frame_length", "<u4"),
        ("frame", "S12"),  # 4 to 11 letters, a zero, and padding up to the first double
        ("orientation", "<f8", 4),
        ("orientation_covariance", "<f8", 9),
        ("angular_velocity", "<f8", 3),
        ("angular_velocity_covariance", "<f8", 9),
        ("linear_acceleration", "<f8", 3),
        ("linear_acceleration_covariance", "<f8", 9),
    ]
)


def encode(samples: ImuSamples) -> list[bytes]:
    records, frame = np.zeros(len(samples.times_ns), RECORD), b"foot" if isinstance(samples, FootImu) else b"camera"
    records["encapsulation"], records["frame_length"], records["frame"] = b"\0\1", len(frame) + 1, frame
    records["sec"], records["nanosec"] = np.divmod(samples.times_ns, SECOND_NS)
    records["orientation_covariance"][:, 0] = -1  # ROS's way to say that there is no orientation
    records["angular_velocity"], records["linear_acceleration"] = samples.gyro_rad_s, samples.accel_m_s2
    packed = records.tobytes()
    return [packed[start : start + RECORD.itemsize] for start in range(0, len(packed), RECORD.itemsize)]


def decode(kind: type, messages: Sequence[bytes]) -> ImuSamples:
    records = np.frombuffer(b"".join(messages), RECORD)
    times_ns = records["sec"].astype(np.int64) * SECOND_NS + records["nanosec"]
    return kind(times_ns, records["linear_acceleration"].copy(), records["angular_velocity"].copy())
