"""How one device is built. The defaults are the wiring of docs/hardware.md."""

from typing import Annotated, Literal

import msgspec

Direction = Literal["right", "left", "down", "up", "forward", "back"]
Channel = Annotated[int, msgspec.Meta(ge=0, le=7)]

OPTICAL_AXES: dict[Direction, tuple[int, int, int]] = {
    "right": (1, 0, 0),
    "left": (-1, 0, 0),
    "down": (0, 1, 0),
    "up": (0, -1, 0),
    "forward": (0, 0, 1),
    "back": (0, 0, -1),
}


class Hardware(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    camera: Literal["auto", "oak", "realsense", "plain"] = "auto"
    plain_camera: str = "/dev/video0"
    plain_camera_view_deg: Annotated[float, msgspec.Meta(ge=20, le=150)] = 70.0  # from side to side
    pod_port: str = ""  # empty finds it by its stable name
    i2c_bus: Annotated[int, msgspec.Meta(ge=0)] = 1
    # Where the arrows printed on the body IMU's board point, as the camera sees the world.
    body_imu_x: Direction = "right"
    body_imu_y: Direction = "down"
    motor_channels: tuple[Channel, Channel, Channel] = (0, 1, 2)  # of the multiplexer: left, centre, right
    motor_volts: Annotated[float, msgspec.Meta(ge=1, le=5)] = 3.0
    button_lines: tuple[str, str, str] = ("GPIO17", "GPIO27", "GPIO22")
    # Part of the name. Never the system's default, which would talk into an HDMI socket when the headset is pulled out.
    speaker: str = "USB"
    microphone: str = "USB"

    def __post_init__(self) -> None:
        if any(x * y for x, y in zip(OPTICAL_AXES[self.body_imu_x], OPTICAL_AXES[self.body_imu_y], strict=True)):
            raise ValueError("body_imu_x and body_imu_y must be at right angles")
        if len(set(self.motor_channels)) < 3 or len(set(self.button_lines)) < 3:
            raise ValueError("each motor needs its own channel, and each button its own line")
