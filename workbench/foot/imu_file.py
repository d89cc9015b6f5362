"""Foot recordings in text files, as loggers write them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS, FootImu
from workbench.foot import clock, units
from workbench.foot.columns import CHANNELS, Column, find_columns
from workbench.foot.stated_rate import check_stated_rate
from workbench.foot.table import Table

MOST_EMPTY_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class Stated:
    """What the user says about a file. It overrides the header."""

    rate_hz: float | None = None
    sensor: str | None = None
    columns: str | None = None
    time_unit: str | None = None
    accel_unit: str | None = None
    gyro_unit: str | None = None
    accel_range_g: float | None = None  # these two for 16-bit counts
    gyro_range_deg_s: float | None = None


def read_imu(
    path: Path, stated: Stated | None = None, note: Callable[[str], object] = lambda _: None
) -> Iterator[FootImu]:
    """The recording in chunks, in SI units. `note` is told of lines that were left out."""
    stated = stated or Stated()
    table = Table(path, len(CHANNELS))
    time, channels = find_columns(table, stated.columns, stated.sensor)
    try:
        if stated.rate_hz:
            check_stated_rate(_samples(table, time, channels, stated, lambda _: None), stated.rate_hz)
        yield from _samples(table, time, channels, stated, note)
    except InputError as error:
        raise InputError(error if str(error).startswith(str(path)) else f"{path}: {error}") from None


def _samples(
    table: Table, time: Column | None, channels: list[Column], stated: Stated, note: Callable[[str], object]
) -> Iterator[FootImu]:
    indexes = [column.index for column in channels]
    if stated.rate_hz:
        clock.check_rate(stated.rate_hz)
        blocks = clock.counted(table.blocks(indexes), 1 / stated.rate_hz)
    elif time:
        timed = [time.index, *indexes]
        scale, period_s = clock.read_clock(
            next(table.blocks(timed), np.empty((0, 1)))[:, 0], stated.time_unit or time.unit
        )
        blocks = clock.evened(table.blocks(timed), scale, period_s)
    else:
        raise InputError("it has no column of times; state --rate in samples a second")
    sizes = units.measure(table.blocks(indexes))
    accel_scale = units.accel_scale(sizes, stated.accel_unit or _one_unit(channels[:3]), stated.accel_range_g)
    gyro_scale = units.gyro_scale(sizes, stated.gyro_unit or _one_unit(channels[3:]), stated.gyro_range_deg_s)
    rows = empty = 0
    for block in blocks:
        full = block[np.isfinite(block).all(axis=1)]
        rows, empty = rows + len(block), empty + len(block) - len(full)
        if len(full):
            times_ns = np.rint(full[:, 0] * SECOND_NS).astype(np.int64)
            yield FootImu(times_ns, full[:, 1:4] * accel_scale, full[:, 4:] * gyro_scale)
    if empty > MOST_EMPTY_SHARE * rows:
        raise InputError(f"{empty} of its {rows} rows have empty cells; put all six values of a sample in one row")
    if left_out := table.damaged_lines + empty:
        note(f"{table.path}: left out {left_out} damaged or incomplete line{'s' * (left_out > 1)}")


def _one_unit(axes: list[Column]) -> str | None:
    named = {column.unit for column in axes if column.unit}
    if len(named) > 1:
        raise InputError(f"one sensor's axes are in {' and '.join(sorted(named))}; convert them to one unit")
    return named.pop() if named else None
