"""The sharp frames of a video, upright and small, under the times at which a player shows them."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from device.locate.sight import LONGEST_SIDE_PX, SHORTEST_SIDE_PX
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS

SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".3gp", ".mts")
CONTAINERS = "mov,matroska,avi,mpegts,gif"  # FFmpeg would also follow a playlist to other files and addresses
LONGEST_VIDEO_S = 1800

Pixels = NDArray[np.uint8]


def sharp_frames(video: Path, per_second: float) -> Iterator[tuple[int, Pixels]]:
    """The time and the pixels (blue, green, red) of the sharpest frame in each slot of time."""
    for _, slot in groupby(all_frames(video), lambda frame: int(frame[0] * per_second / SECOND_NS + 1e-3)):
        yield max(slot, key=lambda frame: sharpness(frame[1]))


def sharpness(pixels: Pixels) -> float:
    grey = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), (3, 3), 0)  # or noise would pass for detail
    return float(cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S))[1].item())


def small_size(width: float, height: float, source: Path) -> tuple[int, int]:
    shrink = max(1.0, max(width, height) / LONGEST_SIDE_PX)
    if min(width, height) / shrink < SHORTEST_SIDE_PX:
        raise InputError(f"{source} is {width:.0f} x {height:.0f}, too small to map by; use the camera's own file")
    return round(width / shrink), round(height / shrink)


def clock_text(t_ns: int) -> str:
    minutes, tenths = divmod(round(10 * t_ns / SECOND_NS), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def all_frames(video: Path) -> Iterator[tuple[int, Pixels]]:
    import av

    try:
        with video.open("rb") as file, av.open(file, "r", options={"format_whitelist": CONTAINERS}) as container:
            if not container.streams.video:
                raise InputError(f"{video} holds no picture; give the video itself")
            length_s = (container.duration or 0) / av.time_base
            with tqdm(desc=f"Reading {video.name}", total=round(length_s), unit="s", disable=None, leave=False) as bar:
                for t_ns, frame in _decoded(container):
                    if max(length_s, t_ns / SECOND_NS) > LONGEST_VIDEO_S:
                        raise InputError(f"{video} is over {LONGEST_VIDEO_S // 60} minutes long; cut it into parts")
                    bar.update(t_ns // SECOND_NS - bar.n)
                    yield t_ns, _upright(frame, float(container.streams.video[0].sample_aspect_ratio or 1), video)
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"{video} is damaged or is not a video ({error.strerror}); copy it again") from None


def _decoded(container: Any) -> Iterator[tuple[int, Any]]:
    """By each frame's own stamp: a phone lowers its frame rate in dim light."""
    stream, first_s, last_ns = container.streams.video[0], None, -1
    stream.codec_context.thread_count = 1
    for frame in container.decode(stream):
        if frame.time is not None:
            first_s = frame.time if first_s is None else first_s
            if (t_ns := round((frame.time - first_s) * 1000) * (SECOND_NS // 1000)) > last_ns:
                yield (last_ns := t_ns), frame


def _upright(frame: Any, pixel_aspect: float, video: Path) -> Pixels:
    width, height = small_size(frame.width * pixel_aspect, frame.height, video)
    pixels = frame.reformat(width, height, "bgr24", interpolation="AREA", threads=1).to_ndarray()
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))
