"""What every camera driver shares: pacing, encoding, and noticing that pictures have stopped."""

import time
from abc import abstractmethod
from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from firmware_bridge.driver import PATIENCE_S, Driver, HardwareError, blaming
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame

DEPTH_RATE_HZ = 10
COLOUR_EVERY_NS = SECOND_NS // 4  # every third depth frame
JPEG_QUALITY = 90
STARTING_S = 5.0
CHECK_CABLE = "check the camera's USB 3 cable, and that the port can power it"

ImuRow = tuple[int, tuple[float, ...]]  # a stamp; accelerometer, then gyroscope


class Camera(Driver):
    name: str
    has_depth = True
    has_imu = False
    _library_errors: tuple[type[Exception], ...] = (RuntimeError,)

    def __init__(self) -> None:
        self._frame_due_s = time.monotonic() + STARTING_S
        self._colour_ns = self._imu_ns = 0
        self._camera_from_imu = np.eye(3)

    def read(self) -> list[CameraFrame | BodyImu]:
        """The newest frame, if there is one, after any samples of the IMU. Frames that waited are dropped."""
        problem = "no pictures"
        while True:
            with blaming("camera", CHECK_CABLE, *self._library_errors):
                rows, frame = self._poll()
            if frame and time.monotonic_ns() - frame.t_ns > PATIENCE_S * SECOND_NS:
                frame, problem = None, "its pictures too late to warn by"
            if frame:
                self._frame_due_s = time.monotonic() + PATIENCE_S
            elif time.monotonic() > self._frame_due_s:
                raise HardwareError("camera", f"the {self.name} gives {problem}", CHECK_CABLE)
            if readings := [reading for reading in (self._imu(rows), frame) if reading]:
                return readings

    @abstractmethod
    def _poll(self) -> tuple[list[ImuRow], CameraFrame | None]:
        """What has come, after waiting some hundredths of a second at most for a frame."""

    def _await_frame(self) -> None:
        """A camera can open and yet never send a picture."""
        self._frame_due_s = time.monotonic() + STARTING_S
        while not any(isinstance(reading, CameraFrame) for reading in self.read()):
            pass
        self._colour_ns = 0

    def _frame(
        self,
        t_ns: int,
        optics: Intrinsics,
        blue_green_red: Callable[[], NDArray[np.uint8]],
        millimetres: NDArray[np.uint16] | None = None,
    ) -> CameraFrame | None:
        """`millimetres` is in the colour camera's view and at its size, and is halved here."""
        colour = depth = None
        if t_ns - self._colour_ns >= COLOUR_EVERY_NS:
            encoded = cv2.imencode(".jpg", blue_green_red(), (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1]
            colour, self._colour_ns = ColourImage(optics, encoded.tobytes()), t_ns
        if millimetres is not None:
            if millimetres.shape != (optics.height, optics.width):
                raise HardwareError("camera", "its depth is not aligned with its colour", "update its firmware")
            half = millimetres[::2, ::2].copy()  # never averaged, which would invent points between near and far
            depth = DepthImage(optics.subsampled(half.shape[1], half.shape[0]), half)
        return CameraFrame(t_ns, colour, depth) if colour or depth else None

    def _imu(self, rows: list[ImuRow]) -> BodyImu | None:
        fresh = []
        for t_ns, values in rows:
            if t_ns > self._imu_ns:  # a camera's estimate of the host's clock can step back
                fresh.append((t_ns, values))
                self._imu_ns = t_ns
        if not fresh:
            return None
        turned = np.array([values for _, values in fresh]).reshape(-1, 2, 3) @ self._camera_from_imu.T
        return BodyImu(np.array([t_ns for t_ns, _ in fresh]), turned[:, 0].copy(), turned[:, 1].copy())


def host_time_ns(age_s: float) -> int:
    """When something was measured, from its age on another clock. An age that cannot be right counts as none."""
    return time.monotonic_ns() - (round(age_s * SECOND_NS) if 0 < age_s < 5 else 0)
