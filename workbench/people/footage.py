"""The people stage on a video or a sequence, at the rate at which the device's camera gives colour."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.sequence import read_sequence
from calibration.video.frames import all_frames
from device.geometry import BODY_FROM_OPTICAL, rigid
from device.people.messages import PeopleRequest, PeopleSeen
from device.people.spotter import Spotter
from firmware_bridge.camera import ColourImage, Intrinsics
from firmware_bridge.cameras.base import COLOUR_EVERY_NS
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS, CameraFrame

LEVEL_CAMERA = rigid(BODY_FROM_OPTICAL)
THUMBNAIL_PX, STILL_PX, STILL_SHARE = (160, 120), 0.3, 0.3
STEADY_NS = 2 * SECOND_NS


def frames_of(source: Path, view_rad: float) -> Iterator[CameraFrame]:
    """A video states no optics, so its longer side is taken to span `view_rad`."""
    due_ns = -math.inf
    if source.is_dir():
        if not (shots := [shot for shot in read_sequence(source) if shot.colour_path]):
            raise InputError(f"{source} has no colour images, and people are found by colour; add its rgb.txt")
        for shot in shots:
            if shot.t_ns >= due_ns:
                due_ns = shot.t_ns + COLOUR_EVERY_NS
                yield shot.frame()
        return
    for t_ns, pixels in all_frames(source):
        if t_ns >= due_ns:
            due_ns, (height, width) = t_ns + COLOUR_EVERY_NS, pixels.shape[:2]
            focal = max(width, height) / 2 / math.tan(view_rad / 2)
            optics = Intrinsics(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
            yield CameraFrame(t_ns, ColourImage(optics, cv2.imencode(".jpg", pixels)[1].tobytes()), None)


def watch(frames: Iterator[CameraFrame]) -> Iterator[PeopleSeen]:
    """In the camera's own frame, taken to be level. While it moves, walking is told by the legs."""
    spotter, seen, earlier, steady_ns = Spotter(), PeopleSeen(), None, -math.inf
    for frame in frames:
        assert frame.colour
        thumbnail = cv2.resize(frame.colour.decode(cv2.IMREAD_REDUCED_GRAYSCALE_2), THUMBNAIL_PX)
        if earlier is not None and _has_moved(earlier, thumbnail):
            steady_ns = frame.t_ns + STEADY_NS
        earlier, seen = thumbnail, spotter.spot(PeopleRequest(frame, LEVEL_CAMERA, seen, frame.t_ns > steady_ns))
        yield seen


def _has_moved(before: NDArray, after: NDArray) -> bool:
    """People may fill most of the picture, so the camera is still if a fair share of the corners are."""
    if (corners := cv2.goodFeaturesToTrack(before, 60, 0.005, 12)) is None:
        return True
    moved = cv2.calcOpticalFlowPyrLK(before, after, corners, corners.copy(), winSize=(9, 9))[0]
    return bool(np.mean(np.linalg.norm(moved - corners, axis=-1) < STILL_PX) < STILL_SHARE)
