"""A camera's optics and its images. Optical axes are x right, y down, z forward."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from firmware_bridge.errors import InputError


@dataclass(frozen=True, slots=True)
class Intrinsics:
    """OpenCV's pinhole model, in pixels, with its distortion (k1, k2, p1, p2, k3)."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0, 0.0)

    @property
    def matrix(self) -> NDArray[np.float64]:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def subsampled(self, width: int, height: int) -> "Intrinsics":
        """The optics of a smaller image that keeps every nth pixel, starting with the first."""
        across, down = width / self.width, height / self.height
        fx, fy, cx, cy = self.fx * across, self.fy * down, self.cx * across, self.cy * down
        return replace(self, width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy)


@dataclass(frozen=True, slots=True)
class ColourImage:
    """Kept as JPEG or PNG, so that it crosses processes cheaply and a log holds exactly what the engine saw."""

    intrinsics: Intrinsics
    encoded: bytes

    def decode(self, mode: int = cv2.IMREAD_COLOR) -> NDArray[np.uint8]:
        """The pixels; blue, green and red by default."""
        pixels = cv2.imdecode(np.frombuffer(self.encoded, np.uint8), mode) if self.encoded else None
        if pixels is None:
            raise InputError("a colour image is damaged or is not a JPEG or PNG; replace or remove it")
        return np.asarray(pixels, np.uint8)


@dataclass(frozen=True, slots=True)
class DepthImage:
    """Millimetres along the optical axis, in the colour camera's view; 0 is no reading."""

    intrinsics: Intrinsics
    millimetres: NDArray[np.uint16]
