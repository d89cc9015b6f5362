"""A recording's clock: its unit and rate, and a time for every sample where stamps repeat or are missing."""

from collections.abc import Iterable, Iterator

import numpy as np

from device.geometry import Array
from device.track.samples import CLOCK_RESET_S
from firmware_bridge.errors import InputError

TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
LOWEST_RATE_HZ, HIGHEST_RATE_HZ = 45.0, 4500.0  # 50 Hz, with room for a slow clock
LONGEST_BATCH = 4096  # samples that may share one stamp
LATEST_S = 9e9  # nanoseconds fit 64 bits


def check_rate(rate_hz: float) -> None:
    if rate_hz < LOWEST_RATE_HZ:
        raise InputError(f"{rate_hz:.3g} samples a second is too low a rate to track a foot; record at 50 or more")
    if not rate_hz <= HIGHEST_RATE_HZ:
        raise InputError(f"{rate_hz:.0f} samples a second is past the limit of 4,000; check --time-unit or --rate")


def read_clock(stamps: Array, unit: str | None) -> tuple[float, float]:
    """Seconds for each of the clock's units, and between samples, from the first stamps."""
    changes = np.flatnonzero(np.isfinite(stamps))
    changes = changes[np.diff(stamps[changes], prepend=np.nan) != 0]
    steps, counts = np.diff(stamps[changes]), np.diff(changes)
    if not len(steps):
        raise InputError("its clock does not advance; state --rate in samples a second")
    if np.median(steps) < 0:
        raise InputError("its times run backwards; sort the rows from first to last")
    usual = (steps > 0) & (steps <= 3 * np.quantile(steps, 0.9))
    step = float(steps[usual].sum() / counts[usual].sum())
    if unit is None:
        if np.median(steps) == 1 and np.median(counts) == 1:
            raise InputError("its times go up by one, so may only count samples; state --rate, or --time-unit ms")
        # Units lie a thousand apart, so only one gives a rate from 5 to 5,000 a second.
        unit = next((name for name, scale in TIME_UNITS.items() if step * scale < 0.2), "s")
        unit = unit if step * TIME_UNITS[unit] > 1 / HIGHEST_RATE_HZ or step < 0.2 else "s"
    check_rate(1 / (step * TIME_UNITS[unit]))
    return TIME_UNITS[unit], step * TIME_UNITS[unit]


def counted(blocks: Iterable[Array], period_s: float) -> Iterator[Array]:
    """Put a time before each row of a recording that has none."""
    done = 0
    for block in blocks:
        yield np.column_stack([(done + np.arange(len(block))) * period_s, block])
        done += len(block)


def evened(blocks: Iterable[Array], scale: float, period_s: float) -> Iterator[Array]:
    """Rows that start with seconds. A row written twice counts once; others that share a stamp are spread after it."""
    held = np.empty((0, 7))
    for block in blocks:
        block[:, 0] *= scale
        rows = np.concatenate([held, block])
        stamped = np.abs(rows[:, 0]) < LATEST_S
        if not stamped.any():
            continue
        rows[:, 0] = rows[np.maximum.accumulate(np.where(stamped, np.arange(len(rows)), stamped.argmax())), 0]
        rows = rows[stamped.argmax() :]
        rows = rows[np.any(np.diff(rows, axis=0, prepend=np.nan) != 0, axis=1) | ~stamped[stamped.argmax() :]]
        steps = np.diff(rows[:, 0], prepend=-np.inf)
        if steps.min() <= -CLOCK_RESET_S:
            before, after = rows[steps.argmin() - 1 : steps.argmin() + 1, 0]
            raise InputError(f"its clock goes back from {before:.3f} s to {after:.3f} s; split it there, or use --rate")
        last = np.flatnonzero(steps)[-1]
        held = rows[last:].copy()
        if len(held) > LONGEST_BATCH:
            raise InputError(f"its clock stops at {held[0, 0]:.3f} s; state --rate in samples a second")
        if last:
            yield _spread(rows[:last], rows[last, 0], period_s)
    if len(held):
        yield _spread(held, held[0, 0] + len(held) * period_s, period_s)


def _spread(rows: Array, next_stamp_s: float, period_s: float) -> Array:
    starts = np.flatnonzero(np.diff(rows[:, 0], prepend=-np.inf))
    counts = np.diff(starts, append=len(rows))
    spacing_s = np.clip(np.diff(rows[starts, 0], append=next_stamp_s) / counts, 0, 1.5 * period_s)
    rows[:, 0] += (np.arange(len(rows)) - np.repeat(starts, counts)) * np.repeat(spacing_s, counts)
    return rows
