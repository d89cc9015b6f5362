"""Unpacking a log in another thread, a little ahead of whoever takes its items."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

BATCH = 200  # about three seconds of a walk


def read_ahead(items: Iterable[T]) -> Iterator[T]:
    """The same items, and any error at the same place among them."""
    source = iter(items)
    with ThreadPoolExecutor(1) as reader:
        coming = list[T]()
        reading = reader.submit(coming.extend, islice(source, BATCH))
        while reading.exception() is None and coming:
            ready, coming = coming, []
            reading = reader.submit(coming.extend, islice(source, BATCH))
            yield from ready
        yield from coming
        reading.result()
