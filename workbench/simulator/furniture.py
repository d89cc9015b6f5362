"""Furniture and clutter. Each stands at the origin with its length along x and its back towards -y."""

from collections.abc import Callable

import numpy as np

from workbench.simulator.shapes import Box, Finish, Material, Thing

CEILING_M = 2.7
PICTURES = 60  # few enough that some hang twice in a building

Maker = Callable[[np.random.Generator], Thing]


def any_of(finish: Finish, rng: np.random.Generator, variants: int = 4) -> Material:
    return Material(finish, int(rng.integers(variants)))


def _legs(length_m: float, width_m: float, top_m: float) -> list[Box]:
    corners = [(x * (length_m / 2 - 0.04), y * (width_m / 2 - 0.04)) for x in (-1, 1) for y in (-1, 1)]
    return [Box(x, y, 0.04, 0.04, 0, top_m, Material("metal")) for x, y in corners]


def table(rng: np.random.Generator) -> Thing:
    length, width = rng.uniform(0.9, 1.6), rng.uniform(0.6, 0.8)
    top = Box(0, 0, length, width, 0.72, 0.76, any_of("wood", rng))
    papers = Box(rng.uniform(-0.2, 0.2), 0, 0.4, 0.3, 0.76, 0.77, any_of("poster", rng, PICTURES), rng.uniform(-1, 1))
    return Thing("table", (top, papers, *_legs(length, width, 0.72)))


def chair(rng: np.random.Generator) -> Thing:
    cloth = any_of("fabric", rng)
    seat, back = Box(0, 0, 0.45, 0.45, 0.42, 0.48, cloth), Box(0, -0.2, 0.45, 0.05, 0.48, 0.9, cloth)
    return Thing("chair", (seat, back, *_legs(0.45, 0.45, 0.42)))


def sofa(rng: np.random.Generator) -> Thing:
    length, cloth = rng.uniform(1.4, 2.0), any_of("fabric", rng)
    return Thing("sofa", (Box(0, 0, length, 0.8, 0, 0.43, cloth), Box(0, -0.3, length, 0.2, 0.43, 0.85, cloth)))


def bookcase(rng: np.random.Generator) -> Thing:
    length, height = rng.uniform(0.8, 1.4), rng.uniform(1.2, 2.0)
    books = Box(0, 0.18, length - 0.08, 0.01, 0.08, height - 0.05, any_of("books", rng, 16))
    return Thing("bookcase", (Box(0, 0, length, 0.35, 0, height, any_of("wood", rng)), books))


def cabinet(rng: np.random.Generator) -> Thing:
    return Thing("cabinet", (Box(0, 0, rng.uniform(0.5, 1.0), 0.45, 0, rng.uniform(0.8, 1.4), any_of("metal", rng)),))


def waste_bin(rng: np.random.Generator) -> Thing:
    return Thing("bin", (Box(0, 0, 0.32, 0.32, 0, rng.uniform(0.35, 0.7), any_of("metal", rng)),))


def carton(rng: np.random.Generator) -> Thing:
    length, width = rng.uniform(0.3, 0.55, 2)
    return Thing("carton", (Box(0, 0, length, width, 0, rng.uniform(0.15, 0.45), any_of("poster", rng, PICTURES)),))


def trolley(rng: np.random.Generator) -> Thing:
    shelves = [Box(0, 0, 0.9, 0.5, z, z + 0.05, any_of("metal", rng)) for z in (0.2, 0.85)]
    return Thing("trolley", (*shelves, *_legs(0.9, 0.5, 0.95)))


def pole(rng: np.random.Generator) -> Thing:
    return Thing("pole", (Box(0, 0, 0.05, 0.05, 0, CEILING_M, any_of("metal", rng)),))


def hanging_sign(rng: np.random.Generator) -> Thing:
    bottom, width = rng.uniform(1.5, 1.65), rng.uniform(0.45, 0.7)
    board = Box(0, 0, 0.03, width, bottom, bottom + 0.3, Material("sign", 1, "WAY OUT"))
    return Thing("hanging sign", (board, Box(0, 0, 0.02, 0.02, bottom + 0.3, CEILING_M, Material("metal"))))


def wall_cabinet(rng: np.random.Generator) -> Thing:
    length, width = rng.uniform(0.6, 1.0), rng.uniform(0.35, 0.55)
    return Thing("wall cabinet", (Box(0, 0, length, width, rng.uniform(1.35, 1.55), 2.1, any_of("metal", rng)),))


def open_door(rng: np.random.Generator) -> Thing:
    """A leaf that stands along the corridor, so that it is met edge-on."""
    return Thing("open door", (Box(0, 0, 0.9, 0.045, 0, 2.03, any_of("wood", rng)),))


def barrier_tape(span_m: float) -> Thing:
    posts = [Box(0, side * span_m / 2, 0.05, 0.05, 0, 1.0, Material("metal", 1)) for side in (-1, 1)]
    return Thing("barrier tape", (Box(0, 0, 0.005, span_m, 0.9, 0.975, Material("sign", 2, "CAUTION")), *posts))
