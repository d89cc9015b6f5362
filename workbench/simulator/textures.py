"""The look of each material: generated, or taken from a folder of photographs."""

import zlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from firmware_bridge.errors import InputError
from workbench.simulator.shapes import Material

SIZE = 256
PHOTOGRAPHED = ("brick", "tile", "carpet", "wood", "fabric")
MAX_PHOTOGRAPHS = 200

Picture = NDArray[np.float32]  # blue, green and red, from 0 to 255
Random = np.random.Generator


def read_photographs(folder: Path) -> list[Picture]:
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in (".jpg", ".jpeg", ".png"))
    if not 0 < len(paths) <= MAX_PHOTOGRAPHS:
        raise InputError(f"{folder} has {len(paths)} JPEG or PNG files; give a folder of 1 to {MAX_PHOTOGRAPHS}")
    photographs = []
    for path in paths:
        if (pixels := cv2.imread(str(path))) is None:
            raise InputError(f"{path} is not a readable image; replace or remove it")
        photographs.append(cv2.resize(pixels, (SIZE, SIZE), interpolation=cv2.INTER_AREA).astype(np.float32))
    return photographs


def texture(material: Material, seed: int, photographs: list[Picture]) -> NDArray[np.uint8]:
    if photographs and material.finish in PHOTOGRAPHED:
        return photographs[_random(material, seed).integers(len(photographs))].astype(np.uint8)
    return _painted(material, seed)


@lru_cache(256)  # a building's worth, since each of its walks needs the same
def _painted(material: Material, seed: int) -> NDArray[np.uint8]:
    rng = _random(material, seed)
    picture = _sign(material.text, rng) if material.finish == "sign" else _PAINTERS[material.finish](rng)
    return picture.clip(0, 255).astype(np.uint8)


def _random(material: Material, seed: int) -> Random:
    return np.random.default_rng([seed, zlib.crc32(material.finish.encode()), material.variant])


def _plain(rng: Random, low: float, high: float, tint: float) -> Picture:
    return np.full((SIZE, SIZE, 3), rng.uniform(low, high) + rng.uniform(-tint, tint, 3), np.float32)


def _mottle(rng: Random, across: int, down: int, amplitude: float) -> Picture:
    """Smooth noise that repeats without a seam."""
    coarse = np.tile(rng.normal(0, amplitude, (down, across)).astype(np.float32), (3, 3))
    wide = cv2.resize(coarse, (3 * SIZE, 3 * SIZE), interpolation=cv2.INTER_CUBIC)
    return np.asarray(wide[SIZE:-SIZE, SIZE:-SIZE, None], np.float32)


def _blocks(base: Picture, rng: Random, across: int, down: int, stagger: bool, joint: float) -> Picture:
    width, height = SIZE // across, SIZE // down
    for row in range(down):
        strip = base[row * height : (row + 1) * height]
        strip += np.repeat(rng.normal(0, 6, across), width)[None, :, None]
        strip[:, ::width] = strip[:2] = joint
        strip[:] = np.roll(strip, width // 2 * (stagger and row % 2), axis=1)
    return base


def _poster(rng: Random) -> Picture:
    picture = (_plain(rng, 120, 235, 40) + _mottle(rng, 5, 5, 18)).clip(0, 255).astype(np.uint8)
    for _ in range(rng.integers(6, 16)):
        colour, centre = rng.integers(0, 256, 3).tolist(), rng.integers(0, SIZE, 2)
        if rng.random() < 0.3:
            cv2.circle(picture, centre.tolist(), int(rng.integers(6, 40)), colour, -1, cv2.LINE_AA)
        else:
            corners = centre + rng.integers(-55, 55, (rng.integers(3, 6), 2))
            cv2.fillPoly(picture, [corners.astype(np.int32)], colour, cv2.LINE_AA)
    for _ in range(rng.integers(2, 6)):
        word = "".join(map(chr, rng.integers(65, 91, rng.integers(4, 10))))
        origin, ink = (int(rng.integers(5, 90)), int(rng.integers(30, SIZE))), rng.integers(0, 70, 3).tolist()
        cv2.putText(picture, word, origin, cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.5, 1.2), ink, 2, cv2.LINE_AA)
    return picture.astype(np.float32)


def _books(rng: Random) -> Picture:
    picture = _plain(rng, 25, 45, 5)
    for shelf in range(SIZE // 4, SIZE + 1, SIZE // 4):
        left = 0
        while left < SIZE:
            right = left + int(rng.integers(6, 18))
            if rng.random() < 0.85:
                picture[shelf - rng.integers(36, 58) : shelf - 5, left : right - 1] = rng.uniform(30, 230, 3)
            left = right
        picture[shelf - 5 : shelf] = 150
    return picture


def _sign(text: str, rng: Random) -> Picture:
    board = np.full((80, 24 + 20 * len(text), 3), rng.uniform(20, 110, 3), np.uint8)
    cv2.putText(board, text, (12, 52), cv2.FONT_HERSHEY_SIMPLEX, 0.95, (245, 245, 245), 2, cv2.LINE_AA)
    return cv2.resize(board, (SIZE, SIZE)).astype(np.float32)


_PAINTERS: dict[str, Callable[[Random], Picture]] = {
    "paint": lambda rng: _plain(rng, 185, 220, 12) + _mottle(rng, 6, 6, 1.2) + _mottle(rng, 64, 64, 1.0),
    "brick": lambda rng: _blocks(_plain(rng, 100, 150, 35) + _mottle(rng, 64, 64, 6), rng, 4, 16, True, 190),
    "tile": lambda rng: _blocks(_plain(rng, 110, 170, 15) + _mottle(rng, 48, 48, 4), rng, 2, 2, False, 85),
    "carpet": lambda rng: _plain(rng, 70, 130, 30) + _mottle(rng, 128, 128, 9) + _mottle(rng, 12, 12, 3),
    "ceiling": lambda rng: _blocks(_plain(rng, 215, 230, 3), rng, 2, 2, False, 170),
    "wood": lambda rng: _plain(rng, 95, 140, 8) * np.array([0.6, 0.95, 1.3], np.float32) + _mottle(rng, 60, 3, 7),
    "fabric": lambda rng: _plain(rng, 60, 140, 50) + _mottle(rng, 100, 100, 8),
    "metal": lambda rng: _plain(rng, 70, 190, 15) + _mottle(rng, 4, 40, 2),
    "poster": _poster,
    "books": _books,
}
