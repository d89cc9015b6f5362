"""The whole engine, stage by stage, on the first tenth of a walk and on all of it; and the commands round that."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from device.log.reader import read_log
from device.site.store import load_site
from firmware_bridge.readings import SECOND_NS, Tick
from workbench.bench.measurement import Measurement, UnavailableError, command_cost, own_peak_mb
from workbench.logs.suite import Trial

SIMULATION = ("simulate", "--building", 309, "--people", 3, "--jobs", 1)
SIMULATED = "a simulated walk among 3 people"
FEWEST_TICKS = 100


def measure(log: Path | None) -> Iterator[Measurement]:
    if log:
        yield from _replayed(log, f"{log.name}, {'simulated' if read_log(log).header.simulated else 'real'}")
        return
    with TemporaryDirectory() as scratch:
        cost = command_cost(*SIMULATION, "--posed-survey", "-o", scratch)
        yield Measurement("simulate: a posed survey and a walk", SIMULATED, "CPU s", cost.cpu_s, peak_mb=cost.peak_mb)
        yield from _replayed(Path(scratch, "walk-1.mcap"), SIMULATED)


def _replayed(path: Path, source: str) -> Iterator[Measurement]:
    log = read_log(path)
    ticks_ns = [item.t_ns for item in log if isinstance(item, Tick)]
    if len(ticks_ns) < FEWEST_TICKS:
        raise UnavailableError(f"{path} is too short to time")
    whole_s = (ticks_ns[-1] - ticks_ns[0]) / SECOND_NS
    site = load_site(folder) if (folder := Trial().site_folder(log)) else None
    Trial(part_s=(0, whole_s / 10)).run(log, site)  # loads or compiles the kernels
    for span_s in (whole_s / 10, whole_s):
        calls_s = Trial(part_s=(0, span_s)).run(log, site).cpu_s
        costs_ms = {stage: 1000 * sum(each) / span_s for stage, each in sorted(calls_s.items())}
        for stage, cost_ms in costs_ms.items():
            yield Measurement(f"{stage}, {span_s:.0f} s", source, "CPU ms a second", cost_ms)
        job, total_ms = f"The whole engine, {span_s:.0f} s", sum(costs_ms.values())
        yield Measurement(job, source, "CPU ms a second", total_ms, peak_mb=own_peak_mb())
    for span_s in (whole_s / 10, whole_s):
        cost = command_cost("replay", path, "--part", f"0-{span_s:f}")
        job = f"replay, {span_s:.0f} s"
        yield Measurement(job, source, "s on the clock", cost.clock_s, "real time", span_s, cost.peak_mb)
