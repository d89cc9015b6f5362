"""The memory that a family of processes holds, whatever else runs on the machine.

A proportional set size would not do for files: it shrinks when any other program maps the same library.
"""

import mmap
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PRESENT_IN_FILE = np.uint64(1 << 63 | 1 << 61)  # bits of an entry in the kernel's pagemap
FILE_MAPPING = re.compile(r"^(\w+)-(\w+) \S+ (\w+) (\S+ [1-9]\d*) ", re.MULTILINE)


class Held(NamedTuple):
    all_mb: float
    heaps_mb: dict[str, float]  # by name; without the pages of files, which Linux drops and reads again as it pleases

    @property
    def heap_mb(self) -> float:
        return sum(self.heaps_mb.values())


@contextmanager
def sampled(parent: int, pause_s: float) -> Iterator[list[Held]]:
    """From a thread, since a reading takes a tenth of a second, for which the virtual sensors must not wait."""
    samples, is_over = list[Held](), Event()

    def sample() -> None:
        while not samples or not is_over.wait(pause_s):
            samples.append(held([parent, *children_of(parent)]))

    (thread := Thread(target=sample)).start()
    try:
        yield samples
    finally:
        is_over.set()
        thread.join()


def children_of(pid: int) -> list[int]:
    return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def held(pids: Iterable[int]) -> Held:
    """Each page in memory is counted once, and in full."""
    heaps_mb, pages = defaultdict[str, float](float), defaultdict(list)
    for pid in pids:
        with suppress(OSError):  # it has just ended
            heaps_mb[Path(f"/proc/{pid}/comm").read_text().strip()] += _anonymous_bytes(pid) / 1e6
            for file, numbers in _file_pages(pid):
                pages[file].append(numbers)
    mapped = sum(int(np.count_nonzero(np.bincount(np.concatenate(numbers)))) for numbers in pages.values())
    return Held(sum(heaps_mb.values()) + mapped * mmap.PAGESIZE / 1e6, heaps_mb)


def _anonymous_bytes(pid: int) -> int:
    """Its share. Only forks of one process share such pages, so a family's shares add up to the whole."""
    found = re.search(r"^Pss_Anon:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
    return int(found[1]) * 1024 if found else 0


def _file_pages(pid: int) -> Iterator[tuple[str, NDArray[np.intp]]]:
    """For each mapping of a file, the file's identity and which of its pages are in memory there."""
    with Path(f"/proc/{pid}/pagemap").open("rb", buffering=0) as pagemap:
        for *span, file in FILE_MAPPING.findall(Path(f"/proc/{pid}/maps").read_text(errors="replace")):
            first, end, offset = (int(address, 16) // mmap.PAGESIZE for address in span)
            pagemap.seek(8 * first)
            entries = np.frombuffer(pagemap.read(8 * (end - first)), np.uint64)
            yield file, offset + np.flatnonzero(entries & PRESENT_IN_FILE == PRESENT_IN_FILE)
