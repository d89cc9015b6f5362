"""A log's readings with a sensor dropped, delayed or spoilt, to see what the engine would then have said."""

import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

import cv2
import numpy as np

from device.log.topics import Item
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame, FootImu, ImuSamples, Tick

WILD_ACCEL_M_S2, WILD_GYRO_RAD_S = 157.0, 35.0  # full scale
_READINGS = {"foot": FootImu, "body": BodyImu, "camera": CameraFrame, "colour": CameraFrame, "depth": CameraFrame}


@dataclass(frozen=True, slots=True)
class Tampering:
    how: Literal["drop", "delay", "spoil"]
    sensor: str
    delay_s: float = 0.0


def tampered(
    items: Iterable[Item], tamperings: Iterable[Tampering], during_s: tuple[float, float] = (0, math.inf)
) -> Iterable[Item]:
    """`during_s` counts from the first tick."""
    for tampering in tamperings:
        items = _tampered(items, tampering, during_s)
    return items


def _tampered(items: Iterable[Item], tampering: Tampering, during_s: tuple[float, float]) -> Iterator[Item]:
    rng, order, late = np.random.default_rng(0), count(), list[tuple[int, int, Item]]()
    start_ns, now_ns = None, 0
    for item in items:
        if isinstance(item, Tick):
            start_ns, now_ns = item.t_ns if start_ns is None else start_ns, item.t_ns
            while late and late[0][0] <= now_ns:
                yield heapq.heappop(late)[2]
        elapsed_s = 0.0 if start_ns is None else (now_ns - start_ns) / SECOND_NS
        if not isinstance(item, _READINGS[tampering.sensor]):
            yield item
            continue
        assert isinstance(item, CameraFrame | FootImu | BodyImu)
        is_due = during_s[0] <= elapsed_s < during_s[1]
        if tampering.how == "delay" and (is_due or late):  # a sensor's readings keep their order
            due_ns = max(now_ns + round(is_due * tampering.delay_s * SECOND_NS), *(one[0] for one in late), 0)
            heapq.heappush(late, (due_ns, next(order), item))
        elif not is_due:
            yield item
        elif tampering.how == "spoil":
            yield _spoilt_samples(item, rng) if isinstance(item, ImuSamples) else _spoilt(item, tampering.sensor, rng)
        elif isinstance(item, CameraFrame) and tampering.sensor != "camera":
            yield replace(item, colour=None) if tampering.sensor == "colour" else replace(item, depth=None)


def _spoilt_samples(samples: FootImu | BodyImu, rng: np.random.Generator) -> FootImu | BodyImu:
    accel, gyro = rng.uniform(-1, 1, (2, *samples.gyro_rad_s.shape))
    return replace(samples, accel_m_s2=accel * WILD_ACCEL_M_S2, gyro_rad_s=gyro * WILD_GYRO_RAD_S)


def _spoilt(frame: CameraFrame, sensor: str, rng: np.random.Generator) -> CameraFrame:
    """Colour as through a smeared lens, and depth with two thirds of it lost in patches."""
    colour, depth = frame.colour, frame.depth
    if colour and sensor != "depth":
        smeared = cv2.GaussianBlur(colour.decode(), (0, 0), colour.intrinsics.width / 60)
        colour = replace(colour, encoded=cv2.imencode(".jpg", smeared)[1].tobytes())
    if depth and sensor != "colour":
        patches = cv2.resize(rng.random((9, 12)), depth.millimetres.shape[::-1], interpolation=cv2.INTER_NEAREST)
        depth = replace(depth, millimetres=depth.millimetres * (patches < 1 / 3))
    return replace(frame, colour=colour, depth=depth)
