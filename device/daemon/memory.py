"""Keeping each process's memory near what it really uses. Left alone, glibc and Linux keep the most it ever used."""

import ctypes

M_MMAP_THRESHOLD, LARGE_BYTES = -3, 128 * 1024
PR_SET_THP_DISABLE = 41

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
