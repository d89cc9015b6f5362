"""All that stands in a room and is none of the kinds that the detector names."""

import math

from workbench.objects.parts import BALL, BOX, CYLINDER, Piece


def standing(p: Piece) -> None:
    what = p.pick(*("person", "plant") * 2, "carton", "heap", "lamp", "pillar", "board", "trolley", "rail", "bag")
    if what == "person":
        tall, stride = p.any(0.85, 1.12), p.any(0, 0.3)
        for side in (-1, 1):
            p.add(side * 0.1, side * stride, 0.15, 0.16, 0, 0.92 * tall, CYLINDER, side * stride)
            p.add(side * 0.25, p.any(-0.1, 0.3), 0.09, 0.1, 0.8 * tall, 1.42 * tall, CYLINDER, p.any(-0.1, 0.4))
        _trunk(p, 0, 0.85 * tall, p.any(-0.3, 0.05))
    elif what == "carton":
        p.add(0, 0, p.any(0.3, 0.7), p.any(0.3, 0.6), 0, p.any(0.12, 0.42))
    elif what == "heap":
        oddments(p, p.any(0.3, 0.9), p.any(0.3, 0.6), 0, 5, 2.0)
    elif what == "plant":
        pot, top, reach = p.any(0.2, 0.55), p.any(0.7, 2.0), p.any(0.15, 0.42)
        p.add(0, 0, pot, pot, 0, pot, CYLINDER)
        p.add(0, 0, 0.03, 0.03, 0, top)
        for _ in range(int(p.any(10, 45))):
            low, at = p.any(pot, top), (p.any(-reach, reach), p.any(-reach, reach))
            p.add(*at, p.any(0.08, 0.35), 0.08, low, low + p.any(0.1, 0.45), BALL, p.any(0, 1.5), p.any(0, math.tau))
    elif what == "lamp":
        top, shade = p.any(1.0, 2.2), p.any(0.04, 0.45)
        p.add(0, 0, 0.04, 0.04, 0, top)
        p.add(0, 0, shade, shade, top - p.any(0.15, 0.7), top, p.pick(CYLINDER, BALL))
    elif what == "pillar":
        thick = p.any(0.1, 0.6)
        p.add(0, 0, thick, thick, 0, 2.7, p.pick(BOX, CYLINDER))
    elif what == "board":
        width, top = p.any(0.5, 2.0), p.any(1.1, 1.8)
        p.add(0, 0, width, 0.04, p.any(0.05, 0.9), top)
        p.pair(width / 2, 0, 0.04, 0.04, 0, top)
    elif what == "trolley":
        width, depth, top = p.any(0.6, 1.0), p.any(0.4, 0.55), p.any(0.9, 1.05)
        p.legs(width, depth, top, 0.035)
        for level in (p.any(0.15, 0.25), top - p.any(0.1, 0.2)):
            p.add(0, 0, width, depth, level, level + 0.05)
    elif what == "rail":
        width, top, posts = p.any(1.0, 2.5), p.any(0.85, 1.1), p.pick(2, 3, 9)
        p.add(0, 0, width, 0.04, top - 0.06, top)
        for n in range(posts):
            p.add(width * (n / (posts - 1) - 0.5), 0, 0.04, 0.04, 0, top)
    else:
        p.add(0, 0, p.any(0.3, 0.7), p.any(0.2, 0.4), -0.1, p.any(0.25, 0.6), BALL, p.any(0, 0.4))


def on_wall(p: Piece) -> None:
    """Its back is at y = 0."""
    width, what = p.any(0.4, 1.8), p.pick("radiator", "cupboard", "shelf", "picture", "curtain", "pier", "coat", "sill")
    if what == "curtain":
        low = p.any(0.02, 0.9)
        for n in range(int(width / 0.14)):
            p.add(n * 0.14 - width / 2, p.any(0.05, 0.16), 0.15, 0.12, low, 2.4, CYLINDER)
        return
    depth, low, tall = {
        "radiator": (p.any(0.08, 0.18), p.any(0.1, 0.25), p.any(0.4, 0.7)),
        "cupboard": (p.any(0.28, 0.55), p.any(1.3, 1.6), 0.7),
        "shelf": (p.any(0.15, 0.3), p.any(1.0, 1.8), 0.04),
        "picture": (p.any(0.03, 0.12), p.any(0.9, 1.4), p.any(0.4, 1.0)),
        "pier": (p.any(0.08, 0.5), 0.0, 2.7),
        "coat": (p.any(0.15, 0.3), p.any(0.5, 1.0), p.any(0.6, 1.1)),
        "sill": (p.any(0.08, 0.2), p.any(0.7, 1.1), 0.06),
    }[what]
    p.add(
        0, depth / 2, width / 2 if what in ("pier", "coat") else width, depth, low, low + tall, BALL * (what == "coat")
    )


def oddments(p: Piece, width: float, depth: float, level: float, count: int, scale: float = 1.0) -> None:
    """What is left on a surface."""
    for _ in range(count):
        x, y, turn = p.any(-0.4, 0.4) * width, p.any(-0.35, 0.35) * depth, p.any(0, math.tau)
        what = p.pick("thing", "thing", "thing", "thing", "screen", "screen", "lamp") if scale == 1 else "thing"
        if what == "thing":
            wide, deep, tall = (scale * p.any(0.03, most) for most in (0.4, 0.3, 0.28))
            p.add(x, y, wide, deep, level, level + tall, p.pick(BOX, BOX, CYLINDER, BALL), p.any(-0.2, 0.2), turn)
        else:
            low, wide = level + p.any(0.03, 0.3), p.any(0.25, min(0.65, max(width, 0.3)))
            p.add(x, y, 0.07, 0.07, level, low + 0.05)
            deep, shape = (0.05, BOX) if what == "screen" else (wide * 0.7, CYLINDER)
            p.add(x, y, wide if shape == BOX else deep, deep, low, low + p.any(0.2, 0.38), shape, 0.0, p.any(-0.6, 0.6))


def sitter(p: Piece, seat_m: float, front_y: float) -> None:
    hips, knees = front_y - p.any(0.25, 0.33), front_y + p.any(0.08, 0.18)
    _trunk(p, hips, seat_m, p.any(-0.4, 0.2))
    apart, reach = p.any(0.08, 0.17), p.any(0, 0.3)
    p.pair(apart, knees, 0.16, 0.15, seat_m + 0.07, seat_m + 0.07 + knees - hips, shape=CYLINDER, lean_rad=math.pi / 2)
    p.pair(apart, knees + reach / 2, 0.12, 0.12, 0, seat_m + 0.12, shape=CYLINDER, lean_rad=reach)
    p.pair(0.23, hips + 0.2, 0.09, 0.09, seat_m + 0.17, seat_m + 0.55, shape=CYLINDER, lean_rad=0.5)


def _trunk(p: Piece, y: float, hips_m: float, lean_rad: float) -> None:
    tall = p.any(0.52, 0.64)
    p.add(0, y, p.any(0.34, 0.48), p.any(0.2, 0.32), hips_m, hips_m + tall, CYLINDER, lean_rad)
    neck_m = hips_m + tall * math.cos(lean_rad)
    p.add(0, y - tall * math.sin(lean_rad), 0.17, 0.21, neck_m, neck_m + 0.26, BALL)
