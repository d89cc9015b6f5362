"""JSON Lines with a person a line: `{"t": [s], "joints": [frame][15][3]}`, in metres with y up."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from device.geometry import Array
from device.people.skeleton import JOINTS, TRUNK
from firmware_bridge.errors import InputError

LONGEST_LINE = 64_000_000  # about half an hour at 30 frames a second
LARGEST_NUMBER = 1e12
UNSEEN = (None, None, None)


class _Line(msgspec.Struct):
    t: list[float]
    joints: list[list[tuple[float | None, float | None, float | None] | None]]


def read_skeletons(path: Path) -> Iterator[tuple[Array, Array]]:
    """Each person's times and joints, with z up, in time order and without the frames in which they were lost."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, text in enumerate(iter(partial(file.readline, LONGEST_LINE), ""), 1):
            try:
                if len(text) == LONGEST_LINE:
                    raise ValueError(f"it is over {LONGEST_LINE // 10**6} MB")
                if text.strip():
                    yield _arrays(msgspec.convert(json.loads(text), _Line))  # which takes NaN, as Python writes it
            except (ValueError, OverflowError, RecursionError) as error:
                form = '{"t": [seconds], "joints": [frame][15][3]}'
                raise InputError(f"{path}, line {number}: {error}; write each person on one line, as {form}") from None


def _arrays(line: _Line) -> tuple[Array, Array]:
    if len(line.t) != len(line.joints):
        raise ValueError(f"it has {len(line.t)} times for {len(line.joints)} frames")
    if wrong := [len(frame) for frame in line.joints if len(frame) != JOINTS]:
        raise ValueError(f"a frame has {wrong[0]} joints")
    joints = np.array([[joint or UNSEEN for joint in frame] for frame in line.joints], float).reshape(-1, JOINTS, 3)
    if (np.abs(joints) > LARGEST_NUMBER).any() or not (np.abs(line.t) <= LARGEST_NUMBER).all():
        raise ValueError("a time is NaN, or a number is too large to be metres or seconds")
    joints[np.isnan(joints).any(axis=2)] = np.nan
    is_seen = np.isfinite(joints[:, TRUNK]).all(axis=(1, 2)) & joints[:, TRUNK].any(axis=(1, 2))
    t_s, firsts = np.unique(np.array(line.t)[is_seen], return_index=True)
    return t_s, joints[is_seen][firsts][..., [2, 0, 1]]
