"""The ChArUco board: its page for the printer, and finding it in a picture."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from device.geometry import Array
from firmware_bridge.camera import Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import CameraFrame

SQUARES, SQUARE_MM, MARKER_MM = (9, 6), 28, 21  # it fits both A4 and US Letter
PAGE_MM, PIXELS_PER_MM = (297, 210), 20
FEWEST_CORNERS = 12

BOARD = cv2.aruco.CharucoBoard(
    SQUARES, SQUARE_MM / 1000, MARKER_MM / 1000, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
)
CORNERS_M = np.array(BOARD.getChessboardCorners(), float)
_DETECTOR = cv2.aruco.CharucoDetector(BOARD)


@dataclass(frozen=True, slots=True)
class View:
    t_ns: int
    ids: NDArray[np.int32]  # rows of CORNERS_M
    pixels: Array


def page() -> Image.Image:
    """A4 on its side, with the board in the middle."""
    board = Image.fromarray(BOARD.generateImage([count * SQUARE_MM * PIXELS_PER_MM for count in SQUARES]))
    sheet = Image.new("L", (PAGE_MM[0] * PIXELS_PER_MM, PAGE_MM[1] * PIXELS_PER_MM), 255)
    left, top = (sheet.width - board.width) // 2, (sheet.height - board.height) // 2
    sheet.paste(board, (left, top))
    caption = f"Handrail calibration board. Print at 100%: a square is {SQUARE_MM} mm. Fix it flat, on something rigid."
    ImageDraw.Draw(sheet).text((left, top + board.height + 8 * PIXELS_PER_MM), caption, font_size=4 * PIXELS_PER_MM)
    return sheet


def write_board(path: Path) -> None:
    if path.suffix.lower() not in (".pdf", ".png"):
        raise InputError(f"the board is written as a PDF or a PNG; end the name {path} with .pdf or .png")
    path.parent.mkdir(parents=True, exist_ok=True)
    page().convert("1", dither=Image.Dither.NONE).save(path, dpi=(25.4 * PIXELS_PER_MM,) * 2)


def find_board(frame: CameraFrame) -> View | None:
    if frame.colour is None:
        return None
    pixels, ids, _, _ = _DETECTOR.detectBoard(frame.colour.decode(cv2.IMREAD_GRAYSCALE))
    if ids is None or len(ids) < FEWEST_CORNERS:
        return None
    return View(frame.t_ns, np.asarray(ids, np.int32).ravel(), np.asarray(pixels, float).reshape(-1, 2))


def rays_of(view: View, optics: Intrinsics) -> Array:
    """Where each corner is at a depth of 1, without the depth."""
    rays = cv2.undistortPoints(view.pixels[:, None], optics.matrix, np.array(optics.distortion))
    return np.asarray(rays, float)[:, 0]


def pose_of(ids: NDArray[np.int32], rays: Array) -> tuple[Array, Array, float]:
    """The board's rotation vector and position in the camera's frame, and the RMS angle by which its corners miss."""
    _, turns, places, misses = cv2.solvePnPGeneric(CORNERS_M[ids], rays, np.eye(3), np.zeros(5))
    return np.ravel(turns[0]), np.ravel(places[0]), float(np.ravel(misses)[0])
