"""A short walk in the papered room, as a phone would film it."""

from fractions import Fraction
from functools import cache

import av
import numpy as np

from firmware_bridge.camera import Intrinsics
from tests.papered_rooms import paper, pose, render

LENS = Intrinsics(256, 192, 190.0, 190.0, 127.5, 95.5)
FRAME_S = 0.25
WALK = [pose(0.8 + 3.2 * s, 1.0 + 1.6 * s**2, 0.5 + 0.8 * s) for s in np.linspace(0, 1, 24)]


@cache
def views():
    """Colour and depth."""
    faces = paper(1)
    return [render(faces, each, LENS) for each in WALK]


def write_video(path, images, times_s=None, rotation=0):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", options={"qmax": "2"})
        codec = stream.codec_context
        codec.height, codec.width = images[0].shape[:2]
        codec.time_base, codec.thread_count = Fraction(1, 1000), 1
        stream.set_display_rotation(rotation)
        for image, t_s in zip(images, times_s or FRAME_S * np.arange(len(images)), strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
            frame.pts, frame.time_base = round(1000 * t_s), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
