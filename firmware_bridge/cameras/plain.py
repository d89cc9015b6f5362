"""Any camera that OpenCV can read. It has no depth, so it cannot see obstacles. Calls are from OpenCV's cap_v4l.cpp."""

import math
import os
import time

import cv2
import numpy as np

from firmware_bridge.camera import Intrinsics
from firmware_bridge.cameras.base import Camera, ImuRow, host_time_ns
from firmware_bridge.driver import HardwareError
from firmware_bridge.hardware import Hardware
from firmware_bridge.readings import CameraFrame

WIDTH, HEIGHT = 640, 480
REMEDY = "check its cable, and plain_camera in the settings"


class PlainCamera(Camera):
    name, has_depth, _library_errors = "plain camera", False, (cv2.error,)

    def __init__(self, hardware: Hardware) -> None:
        super().__init__()
        os.environ["OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT"] = "1"  # whole seconds; ten by default
        self._view_rad = math.radians(hardware.plain_camera_view_deg)
        self._capture = cv2.VideoCapture(os.path.realpath(hardware.plain_camera))
        with self._opening():
            if not self._capture.isOpened():
                raise HardwareError("camera", f"{hardware.plain_camera} does not open as a camera", REMEDY)
            self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, WIDTH)
            self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, HEIGHT)
            self._capture.set(cv2.CAP_PROP_BUFFERSIZE, 2)
            self._capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)  # focusing changes the focal length
            self._await_frame()

    def close(self) -> None:
        self._capture.release()

    def _poll(self) -> tuple[list[ImuRow], CameraFrame | None]:
        # Every frame is taken, so that none grows stale; only those that are due are decoded.
        if not self._capture.grab():
            time.sleep(0.02)
            return [], None
        t_ns = host_time_ns(time.monotonic() - self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)  # the kernel's stamp
        width, height = (int(self._capture.get(size)) for size in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
        focal = width / 2 / math.tan(self._view_rad / 2)
        optics = Intrinsics(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
        return [], self._frame(t_ns, optics, self._pixels)

    def _pixels(self) -> np.ndarray:
        decoded, pixels = self._capture.retrieve()
        if not decoded:
            raise HardwareError("camera", "its picture is damaged", REMEDY)
        return pixels
