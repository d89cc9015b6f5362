"""A log from recordings that were made without Handrail, in the order in which a device would have received them."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from calibration.sequence import Shot
from device.geometry import Transform
from device.log.topics import Item, LoggedPose
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS, TICK_NS, BodyImu, CameraFrame, FootImu, GoTo, Tick

POD_BATCH_NS = 20_000_000
LONGEST_GAP_S = 600


def foot_items(chunks: Iterable[FootImu], start_ns: int | None) -> Iterator[Item]:
    """In batches like the pod's, on a clock that is zero at `start_ns`, or else at the first sample."""
    for chunk in chunks:
        start_ns = int(chunk.times_ns[0]) if start_ns is None else start_ns
        yield from in_batches(replace(chunk, times_ns=chunk.times_ns - start_ns))


def in_batches(samples: FootImu | BodyImu) -> Iterator[Item]:
    times_ns = samples.times_ns
    cuts = np.flatnonzero(np.diff(times_ns // POD_BATCH_NS)) + 1
    for first, end in pairwise([0, *cuts, len(times_ns)] if len(times_ns) else []):
        yield type(samples)(times_ns[first:end], samples.accel_m_s2[first:end], samples.gyro_rad_s[first:end])


def camera_items(shots: Sequence[Shot], site_from_source: Transform, rate_hz: float | None) -> Iterator[Item]:
    """Frames and true poses, on a clock that is zero at the first. `rate_hz` replaces stamps that are not seconds."""
    for number, shot in enumerate(shots):
        t_ns = round(number * SECOND_NS / rate_hz) if rate_hz else shot.t_ns - shots[0].t_ns
        yield CameraFrame(t_ns, shot.colour(), shot.depth())
        if shot.world_from_camera is not None:
            yield LoggedPose("truth", t_ns, site_from_source @ shot.world_from_camera)


def interleaved(sources: Iterable[Iterable[Item]], destination: str | None) -> Iterator[Item]:
    """The sources in time order, with ticks from zero to just after the last item."""
    request = [GoTo(0, destination)] if destination else []
    tick_ns = 0
    for item in heapq.merge(*chain(sources, [request]), key=lambda item: item.t_ns):
        if item.t_ns - tick_ns > LONGEST_GAP_S * SECOND_NS:
            raise InputError(
                f"nothing was recorded for over {LONGEST_GAP_S} s after {tick_ns / SECOND_NS:.0f} s; "
                "check that the stamps are seconds, or give --frame-rate"
            )
        if item.t_ns < 0:  # the foot's, from before the camera started
            continue
        while tick_ns < item.t_ns:
            yield Tick(tick_ns)
            tick_ns += TICK_NS
        yield item
    yield Tick(tick_ns)
