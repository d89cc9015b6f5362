"""Keeping each process's memory near what it really uses. Left alone, glibc and Linux keep the most it ever used."""

import ctypes
import mmap
import re
from pathlib import Path

M_MMAP_THRESHOLD, LARGE_BYTES = -3, 128 * 1024
PR_SET_THP_DISABLE = 41
# In smaps, a file's mapping that cannot be written, and in which the linker has changed no page.
CLEAN_MAPPING = re.compile(r"^(\w+)-(\w+) r-\S+ \w+ \S+ [1-9].*\n(?:(?!Anonymous:).*\n)*Anonymous: +0 kB", re.MULTILINE)

_libc = ctypes.CDLL(None)


def refuse_huge_pages() -> None:
    """Here and in every fork. Linux would slowly fill whole 2 MB pages again, round what has been given back."""
    _libc.prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def free_large_blocks_at_once() -> None:
    """That takes a third off the peak of reading a sign, but is too slow for work on every frame."""
    _libc.mallopt(M_MMAP_THRESHOLD, LARGE_BYTES)


def give_back_memory() -> None:
    """What a burst of work has freed, such as the planning of a route."""
    _libc.malloc_trim(0)


def let_go_of_files() -> None:
    """After loading. Much is read only then, such as numba's compiler, and weights that have since been packed.

    What is used again comes back by itself from Linux's cache. The processes on the hazard path never call this.
    """
    for span in CLEAN_MAPPING.findall(Path("/proc/self/smaps").read_text(errors="replace")):
        first, end = (int(address, 16) for address in span)
        _libc.madvise(ctypes.c_void_p(first), ctypes.c_size_t(end - first), mmap.MADV_DONTNEED)
