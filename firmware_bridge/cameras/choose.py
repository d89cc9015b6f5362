"""Opening whichever camera is plugged in. A maker's library is loaded only if its camera is there."""

from contextlib import suppress
from pathlib import Path

from firmware_bridge.cameras.base import CHECK_CABLE, Camera
from firmware_bridge.cameras.plain import PlainCamera
from firmware_bridge.driver import HardwareError
from firmware_bridge.hardware import Hardware

USB_DEVICES = Path("/sys/bus/usb/devices")
MOVIDIUS = "03e7"  # the USB vendor of every OAK


def open_camera(hardware: Hardware) -> Camera:
    """A depth camera that fails is an error: it never gives way to a plain one, which cannot see obstacles."""
    kind = plugged_in() if hardware.camera == "auto" else hardware.camera
    try:
        if kind == "oak":
            from firmware_bridge.cameras.oak import OakCamera

            return OakCamera()
        if kind == "realsense":
            from firmware_bridge.cameras.realsense import RealSenseCamera

            return RealSenseCamera()
    except ImportError as error:
        remedy = f'install the extra "{kind}", as docs/hardware.md describes'
        raise HardwareError("camera", f"its library does not load ({error})", remedy) from error
    if not Path(hardware.plain_camera).exists():
        raise HardwareError("camera", "none is plugged in", CHECK_CABLE)
    return PlainCamera(hardware)


def plugged_in() -> str:
    """The kind of camera on USB, which is also the name of the extra that it needs: oak, realsense, or else plain."""
    for device in sorted(USB_DEVICES.glob("*")):
        with suppress(OSError):  # interfaces have no vendor, and some devices have no name
            if (device / "idVendor").read_text().strip() == MOVIDIUS:
                return "oak"
            if b"realsense" in (device / "product").read_bytes().lower():
                return "realsense"
    return "plain"
