"""The benchmark's table. Each stage has a process of its own, so that its memory and its failure are its own."""

import importlib
import signal
import sys
from collections.abc import Iterable, Iterator
from multiprocessing import get_context
from pathlib import Path

from firmware_bridge.errors import InputError
from workbench.bench.measurement import Measurement, Skipped, UnavailableError, own_peak_mb

JOB_WIDTH = 50


def print_table(stages: Iterable[str], data: Path, log: Path | None) -> bool:
    """False if a stage failed. One that cannot run here is skipped, with the reason, and that is no failure."""
    print(f"{'job':{JOB_WIDTH}}{'Handrail':>10}{'peer':>10}{'gain':>8}{'peak MB':>9}  unit, peer and input", flush=True)
    is_sound = True
    for stage in stages:
        process = get_context("spawn").Process(target=_print_stage, args=(stage, log if stage == "engine" else data))
        process.start()
        process.join()
        if process.exitcode:
            is_sound = False
            print(f"{stage:{JOB_WIDTH}}{'FAILED':>10}", flush=True)
    return is_sound


def _print_stage(stage: str, given: Path | None) -> None:
    signal.signal(signal.SIGINT, lambda *_: sys.exit(130))
    for row in _rows(stage, given):
        print(_line(row), flush=True)


def _rows(stage: str, given: Path | None) -> Iterator[Measurement | Skipped]:
    has_peaks, count = False, 0
    try:
        for row in importlib.import_module(f"workbench.bench.{stage}").measure(given):
            has_peaks, count = has_peaks or (isinstance(row, Measurement) and row.peak_mb is not None), count + 1
            yield row
    except (ModuleNotFoundError, FileNotFoundError, InputError, UnavailableError) as error:
        yield Skipped(f"the rest of {stage}" if count else stage, _reason(error))
        return
    if not count:
        yield Skipped(stage, f"its recordings are not in {given}")
    elif not has_peaks:
        yield Measurement(f"{stage}: peak memory", "with its inputs and peers", "MB", own_peak_mb())


def _reason(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"it needs {error.name}, which is not installed"
    return f"it needs {error.filename}" if isinstance(error, FileNotFoundError) else str(error)


def _line(row: Measurement | Skipped) -> str:
    if isinstance(row, Skipped):
        return f"{row.job:{JOB_WIDTH}}{'skipped':>10}{'':27}  {row.reason}"
    peer = "" if row.peer is None else _figure(row.peer)
    gain = f"{row.peer / row.ours:.1f}x" if row.peer and row.ours else ""
    peak = "" if row.peak_mb is None else f"{row.peak_mb:.0f}"
    notes = "; ".join(filter(None, (row.unit, row.peer_name, row.source)))
    return f"{row.job:{JOB_WIDTH}}{_figure(row.ours):>10}{peer:>10}{gain:>8}{peak:>9}  {notes}"


def _figure(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
