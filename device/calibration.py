"""The calibration file in a device's state folder."""

import zlib
from pathlib import Path

import msgspec

from device.settings import Settings
from firmware_bridge.calibrated import Calibration
from firmware_bridge.errors import InputError
from firmware_bridge.files import replace_file
from firmware_bridge.hardware import Hardware

FILE_NAME = "calibration.json"
FORMAT = 1
LARGEST_FILE_BYTES = 100_000
REMEDY = "run `make calibrate`"


class _File(msgspec.Struct):
    format: int
    crc32: int = 0
    calibration: msgspec.Raw = msgspec.Raw(b"null")


def wiring_of(hardware: Hardware) -> str:
    return f"body IMU x {hardware.body_imu_x}, y {hardware.body_imu_y}; motors on {hardware.motor_channels}"


def load_calibration(state: Path, hardware: Hardware) -> Calibration:
    """An empty one where there is no file. One that is damaged, or is of other wiring, is an error."""
    path = state / FILE_NAME
    try:
        with path.open("rb") as opened:
            file = msgspec.json.decode(opened.read(LARGEST_FILE_BYTES).decode("utf-8-sig"), type=_File)
        if file.format != FORMAT:
            raise InputError(f"{path} has format {file.format}, and this version reads only {FORMAT}; {REMEDY}")
        if file.crc32 != _checksum(bytes(file.calibration)):
            raise InputError(f"{path} is damaged or was edited, as its checksum is wrong; {REMEDY}")
        calibration = msgspec.json.decode(file.calibration, type=Calibration)
    except FileNotFoundError:
        return Calibration(wiring_of(hardware))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({error}); {REMEDY}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; run `make install` again") from None
    if calibration.wiring != wiring_of(hardware):
        raise InputError(f"{path} was measured with other settings ({calibration.wiring}); restore them, or {REMEDY}")
    return calibration


def save_calibration(state: Path, calibration: Calibration) -> None:
    content = msgspec.json.encode(calibration)
    file = _File(FORMAT, _checksum(content), msgspec.Raw(content))
    replace_file(state / FILE_NAME, msgspec.json.format(msgspec.json.encode(file)))


def fitted(settings: Settings, calibration: Calibration) -> Settings:
    """With the measured wearer, unless the settings' height has been changed since: that is someone else.

    A step that was changed since is kept, since they may walk otherwise with a cane or a dog.
    """
    wearer = calibration.wearer
    if wearer is None or wearer.replaces_height_m != settings.wearer_height_m:
        return settings
    step_m = wearer.stride_m / 2 if wearer.replaces_step_m == settings.step_m else settings.step_m
    return msgspec.structs.replace(settings, wearer_height_m=wearer.height_m, step_m=step_m)


def _checksum(content: bytes) -> int:
    """Of the JSON without its white space."""
    return zlib.crc32(msgspec.json.format(content, indent=-1))
