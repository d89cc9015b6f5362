"""How one device is built. The defaults are the wiring of docs/hardware.md."""

from typing import Annotated, Literal

import msgspec

Direction = Literal["right", "left", "down", "up", "forward", "back"]


class Hardware(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    camera: Literal["auto", "oak", "realsense", "plain"] = "auto"
    plain_camera: str = "/dev/video0"
    plain_camera_view_deg: Annotated[float, msgspec.Meta(ge=20, le=150)] = 70.0  # from side to side
    pod_port: str = ""  # empty finds it by its stable name
    i2c_bus: Annotated[int, msgspec.Meta(ge=0)] = 1
    # Where the arrows printed on the body IMU's board point, as the camera sees the world.
    body_imu_x: Direction = "right"
    body_imu_y: Direction = "down"
    motor_channels: tuple[int, int, int] = (0, 1, 2)  # of the multiplexer: left, centre, right
    motor_volts: Annotated[float, msgspec.Meta(ge=1, le=5)] = 3.0
    button_lines: tuple[str, str, str] = ("GPIO17", "GPIO27", "GPIO22")
    speaker: str = ""  # part of the name; empty is the USB headset, or else the system's default
    microphone: str = ""
