"""One row of the benchmark's table, and the stopwatch behind it."""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

# A child's ru_maxrss starts at its parent's, so the child reads its own peak.
_COMMAND = """import atexit, sys; from workbench.cli.main import main
atexit.register(lambda: print(open("/proc/self/status").read()))
sys.exit(main(sys.argv[1:]))"""


class UnavailableError(Exception):
    """Why something cannot be measured on this computer."""


@dataclass(frozen=True, slots=True)
class Measurement:
    job: str
    source: str  # what the input was, and whether it is real or simulated
    unit: str
    ours: float  # a cost: lower is better
    peer_name: str = ""
    peer: float | None = None
    peak_mb: float | None = None  # of the whole process


@dataclass(frozen=True, slots=True)
class Skipped:
    job: str
    reason: str


@dataclass(frozen=True, slots=True)
class Cost:
    cpu_s: float
    clock_s: float
    peak_mb: float


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median over `repeats` runs, after one more that warms caches and compiles."""
    work()
    costs = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        costs.append(time.process_time() - start)
    return statistics.median(costs)


def command_cost(*words: object) -> Cost:
    """Of one `handrail` command in a new process, start-up included. Status 1 is a verdict, and no failure."""
    before, began_s = getrusage(RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run([sys.executable, "-c", _COMMAND, *map(str, words)], capture_output=True, text=True)
    after, clock_s = getrusage(RUSAGE_CHILDREN), time.monotonic() - began_s
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        raise UnavailableError(done.stderr.strip().rpartition("\n")[2].removeprefix("handrail: "))
    return Cost(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, clock_s, _peak_mb(done.stdout))


def own_peak_mb() -> float:
    return _peak_mb(Path("/proc/self/status").read_text())


def _peak_mb(status: str) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[-1]) / 1024
