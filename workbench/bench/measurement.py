"""One row of the benchmark's table, and the stopwatch behind it."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Measurement:
    job: str
    source: str  # what the input was, and whether it is real or simulated
    unit: str
    ours: float  # a cost: lower is better
    peer_name: str = ""
    peer: float | None = None


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median over `repeats` runs, after one more that warms caches and compiles."""
    work()
    costs = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        costs.append(time.process_time() - start)
    return statistics.median(costs)
