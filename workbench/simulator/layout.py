"""A seeded floor plan: two long corridors, the links between them, and rooms in what is left."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.simulator.shapes import Rect

WALL_M = 0.15
ROOM_NAMES = (
    *("kitchen", "library", "reception", "post room", "print room", "cafe", "workshop", "lounge", "cloakroom"),
    *("meeting room", "music room", "studio", "pharmacy", "classroom", "laundry", "first aid room", "archive"),
)
OPEN_ROOMS = 12


@dataclass(frozen=True, slots=True)
class Corridor:
    rect: Rect
    blank: bool  # nothing on its walls

    @property
    def along_x(self) -> bool:
        return self.rect.x1 - self.rect.x0 > self.rect.y1 - self.rect.y0

    @property
    def width_m(self) -> float:
        return min(self.rect.x1 - self.rect.x0, self.rect.y1 - self.rect.y0)


@dataclass(frozen=True, slots=True)
class Room:
    """Its door is in its south wall when `inward` is 1, and in its north wall when it is -1."""

    rect: Rect
    inward: int
    door_x: float
    door_width_m: float
    name: str  # empty when the door stays shut
    spot: tuple[float, float]  # where a walker who asks for it wants to stand

    @property
    def door_y(self) -> float:
        return self.rect.y0 if self.inward > 0 else self.rect.y1

    @property
    def doorway(self) -> Rect:
        half = self.door_width_m / 2
        return Rect(self.door_x - half, self.door_x + half, self.door_y - WALL_M / 2, self.door_y + WALL_M / 2)

    @property
    def threshold(self) -> tuple[float, float]:
        """A pace inside the door."""
        return self.door_x, self.door_y + 1.2 * self.inward


@dataclass(frozen=True, slots=True)
class Layout:
    """Rectangles run to the middle of the walls between them."""

    outline: Rect
    corridors: tuple[Corridor, ...]
    rooms: tuple[Room, ...]
    stairwell: Rect  # open to the south corridor; the flight goes down southwards


def make_layout(rng: np.random.Generator) -> Layout:
    length, depth = rng.uniform(38, 42), rng.uniform(23.5, 26.5)
    south_y, north_y = rng.uniform(5.2, 6.2), depth - rng.uniform(5.2, 6.2)
    south = Rect(0, length, south_y, south_y + rng.uniform(2.1, 2.7))
    north = Rect(0, length, north_y - rng.uniform(2.1, 2.7), north_y)
    link_xs = [0.0, rng.uniform(0.35, 0.6) * length, rng.uniform(0.8, 0.84) * length]
    links = [Rect(x, x + rng.uniform(2.0, 2.5), south.y1, north.y0) for x in link_xs]

    # The stairs face the end of a link, so a walker who misses that turn walks onto them.
    facing = links[rng.integers(1, 3)]
    stairwell = Rect(facing.x0, facing.x1, 0, south.y0)
    middle_y = (south.y1 + north.y0) / 2
    bands = [(band, -1) for band in Rect(0, length, 0, south.y0).without(stairwell)]
    bands.append((Rect(0, length, north.y1, depth), 1))
    for link, x1 in zip(links, [*link_xs[1:], length], strict=True):
        bands += [(Rect(link.x1, x1, south.y1, middle_y), 1), (Rect(link.x1, x1, middle_y, north.y0), -1)]
    plots = [(plot, inward) for band, inward in bands for plot in _divide(band, rng)]
    names = rng.permutation([*rng.permutation(ROOM_NAMES)[:OPEN_ROOMS], *[""] * (len(plots) - OPEN_ROOMS)])
    rooms = [_room(plot, inward, str(name), rng) for (plot, inward), name in zip(plots, names, strict=True)]

    blank = {int(rng.integers(2)), 2 + int(rng.integers(3))}
    corridors = [Corridor(rect, index in blank) for index, rect in enumerate([south, north, *links])]
    return Layout(Rect(0, length, 0, depth), tuple(corridors), tuple(rooms), stairwell)


def _divide(band: Rect, rng: np.random.Generator) -> list[Rect]:
    shares = rng.uniform(0.85, 1.15, max(1, math.floor((band.x1 - band.x0) / 5.3)))
    edges = band.x0 + (band.x1 - band.x0) * np.cumsum([0, *shares]) / shares.sum()
    return [band._replace(x0=float(x0), x1=float(x1)) for x0, x1 in pairwise(edges)]


def _room(rect: Rect, inward: int, name: str, rng: np.random.Generator) -> Room:
    door_x, door_y = rng.uniform(rect.x0 + 1.1, rect.x1 - 1.1), rect.y0 if inward > 0 else rect.y1
    spot_x = float(np.clip(door_x + rng.uniform(-1.5, 1.5), rect.x0 + 1.4, rect.x1 - 1.4))
    spot_y = door_y + inward * rng.uniform(2.2, min(3.4, max(2.3, rect.y1 - rect.y0 - 1.3)))
    return Room(rect, inward, door_x, float(rng.choice([0.9, 0.9, 1.0, 1.2])), name, (spot_x, spot_y))
