"""Unpacking a log and its pictures in another thread, a little ahead of whoever takes its items."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from device.log.topics import Item
from firmware_bridge.camera import ColourImage
from firmware_bridge.readings import CameraFrame

T = TypeVar("T")

BATCH = 200  # about three seconds of a walk
WANTED_MODES = (cv2.IMREAD_COLOR, cv2.IMREAD_REDUCED_GRAYSCALE_8)  # by the slow stages, and by the check for darkness


@dataclass(frozen=True, slots=True)
class _Decoded(ColourImage):
    pixels: dict[int, NDArray[np.uint8]] = field(default_factory=dict, init=False)  # so that `replace` drops them

    def decode(self, mode: int = cv2.IMREAD_COLOR) -> NDArray[np.uint8]:
        return self.pixels[mode].copy() if mode in self.pixels else ColourImage.decode(self, mode)


def decoded(item: Item) -> Item:
    """The same item, whose picture now costs nothing to decode."""
    if not (isinstance(item, CameraFrame) and (colour := item.colour)):
        return item
    ready = _Decoded(colour.intrinsics, colour.encoded)
    ready.pixels.update({mode: colour.decode(mode) for mode in WANTED_MODES})
    return replace(item, colour=ready)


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
