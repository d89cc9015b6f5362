"""The foot's path, sample by sample: the live tracker, with each swing bent to meet its landing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from device.track.stride import Stride
from device.track.tracker import FootTracker
from firmware_bridge.readings import SECOND_NS, FootImu

REVISED_NS = 1_000_000_000  # before a landing; with the tracker's delays, a row is final within 2 s
HELD_NS = 2 * SECOND_NS
PLANTED_M = 0.03  # a runner's foot is off again before its stride is told


@dataclass(frozen=True, slots=True)
class Stretch:
    """Rows that are final, and the strides told since the last stretch."""

    times_ns: NDArray[np.int64]
    positions: Array
    attitudes: Array  # world_from_sensor, 3 x 3 each
    strides: list[Stride]


def follow(tracker: FootTracker, recording: Iterable[FootImu]) -> Iterator[Stretch]:
    times_ns, poses = tracker.trail
    for strides, last in _updates(tracker, recording):
        new_times_ns, new_poses = tracker.trail
        times_ns, poses = np.concatenate([times_ns, new_times_ns]), np.concatenate([poses, new_poses])
        for stride in strides:
            _bend(times_ns, poses[:, :, 3], stride)
        final = len(times_ns) if last or not len(times_ns) else np.searchsorted(times_ns, times_ns[-1] - HELD_NS)
        yield Stretch(times_ns[:final], poses[:final, :, 3], poses[:final, :, :3], strides)
        times_ns, poses = times_ns[final:], poses[final:]


def _updates(tracker: FootTracker, recording: Iterable[FootImu]) -> Iterator[tuple[list[Stride], bool]]:
    for samples in recording:
        yield tracker.update(samples), False
    yield tracker.finish(), True


def _bend(times_ns: NDArray[np.int64], positions: Array, stride: Stride) -> None:
    """Spread the landing's correction over the swing. An error of velocity grows, so most of it comes late."""
    start_ns = max(stride.start_ns, stride.end_ns - REVISED_NS)
    first, landed, told = np.searchsorted(times_ns, [start_ns, stride.end_ns, stride.told_ns + 1])
    if landed > first:
        share = (times_ns[first:landed] - start_ns) / (stride.end_ns - start_ns)
        positions[first:landed] += np.outer(share**2, stride.position - positions[landed - 1])
    lifting = np.linalg.norm(positions[landed:told, :2] - stride.position[:2], axis=1) > PLANTED_M
    lifting[: len(lifting) // 2] = False
    positions[landed:told][~lifting] = stride.position
