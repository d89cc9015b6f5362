"""Tables, cabinets, bins, doors and stairs, of many designs."""

import math

from workbench.objects.parts import BALL, BOX, CYLINDER, TUBE, Piece


def table(p: Piece, use: str = "") -> None:
    use, p.has_front = p.pick(*([use] if use else ["dining", "desk", "low", "side", "high"])), False
    width, depth, top = {
        "dining": (p.any(0.75, p.pick(1.8, 3.6)), p.any(0.65, 1.35), p.any(0.69, 0.8)),
        "desk": (p.any(0.9, 2.0), p.any(0.5, 0.9), p.any(0.69, 0.8)),
        "low": (p.any(0.7, 1.35), p.any(0.45, 0.8), p.any(0.33, 0.52)),
        "side": (p.any(0.42, 0.7), p.any(0.42, 0.6), p.any(0.48, 0.72)),
        "high": (p.any(0.6, 1.5), p.any(0.55, 0.8), p.any(0.9, 1.1)),
    }[use]
    outline = "square" if use == "desk" else p.pick("square", "square", "square", "round", "oval")
    width, under = depth if outline == "round" else width, top - p.any(0.02, 0.06)
    p.add(0, 0, width, depth, under, top, BOX if outline == "square" else CYLINDER)
    inset = p.any(0.8, 0.99) if outline == "square" else 0.68
    width, depth = width * inset, depth * inset
    base = p.pick("legs", "apron", "panels", "trestle", *(("drawers",) * 2 if use == "desk" else ("pedestal", "legs")))
    if base in ("legs", "apron"):
        p.legs(width, depth, under, p.any(0.025, 0.08))
        if base == "apron":
            p.add(0, 0, width, depth, under - p.any(0.05, 0.12), under)
    elif base == "pedestal":
        thick = p.any(0.06, 0.25)
        for x in (0.0,) if width < 1.2 else (-width * 0.3, width * 0.3):
            p.add(x, 0, thick, thick, 0, under, CYLINDER)
            p.add(x, 0, depth * 0.7, depth * 0.7, 0, 0.04, CYLINDER)
    elif base == "trestle":
        p.pair(width * 0.44, 0, 0.05, p.any(0.05, 0.15), 0, under)
        p.pair(width * 0.44, 0, 0.06, depth, 0, 0.05)
    else:
        p.pair(width / 2 - 0.02, 0, 0.03, depth, 0, under)
        if base == "drawers":
            p.add(p.pick(-1, 1) * (width / 2 - 0.2), 0, 0.4, depth, p.any(0.02, 0.35), under)
    if p.pick(False, False, True):
        if use == "desk":
            p.add(0, 0.03 - depth / 2, width, 0.02, p.any(0.05, 0.45), under)
        else:
            p.add(0, 0, width * 0.9, depth * 0.9 if use in ("low", "side") else 0.05, 0.14, 0.17)


def cabinet(p: Piece, use: str = "") -> None:
    use = p.pick(
        *([use] if use else ["bedside", "chest", "chest", "filing", "wardrobe", "shelves", "shelves", "counter"])
    )
    width, depth, top = {
        "bedside": (p.any(0.4, 0.7), p.any(0.36, 0.52), p.any(0.48, 0.76)),
        "chest": (p.any(0.7, 1.8), p.any(0.38, 0.58), p.any(0.6, 1.3)),
        "filing": (p.any(0.42, 1.0), p.any(0.42, 0.65), p.any(0.7, 1.5)),
        "wardrobe": (p.any(0.6, 1.8), p.any(0.42, 0.65), p.any(1.6, 2.08)),
        "shelves": (p.any(0.6, 1.6), p.any(0.28, 0.45), p.any(0.8, 2.08)),
        "counter": (p.any(1.0, 2.6), p.any(0.55, 0.68), p.any(0.84, 0.96)),
    }[use]
    under, lip = p.pick(0.0, 0.08, 0.18), p.pick(0.0, 0.025)
    p.legs(width, depth, under + 0.01, 0.05)
    p.add(0, 0, width + 2 * lip, depth + 2 * lip, top - 0.03, top)
    front = p.pick(*(("open", "filled", "filled") if use == "shelves" else ("plain", "plain", "drawers", "niche")))
    shut = {"open": under + 0.03, "filled": under + 0.03, "niche": top - p.any(0.2, 0.35)}.get(front, top)
    p.add(0, 0, width, depth, under, shut)
    if front == "drawers":
        for n in range(int((top - under) / 0.25)):
            p.add(0, depth / 2, width * 0.3, 0.05, under + 0.25 * n + 0.12, under + 0.25 * n + 0.14)
    elif front != "plain":
        p.pair(width / 2 - 0.01, 0, 0.02, depth, shut, top)
        p.add(0, 0.01 - depth / 2, width, 0.02, shut, top)
        gap = (top - shut) / max(1, round((top - shut) / p.any(0.28, 0.42)))
        for level in (shut + gap * n for n in range(round((top - shut) / gap))):
            p.add(0, 0, width, depth, level - 0.025, level)
            for side in (-1, 1) if front == "filled" else ():
                wide = width * p.any(0.1, 0.5)
                p.add(
                    side * (width - wide) / 2, 0, wide, depth * p.any(0.5, 0.95), level, level + gap * p.any(0.5, 0.9)
                )


def waste_bin(p: Piece) -> None:
    form, large, p.has_front = p.pick("round", "square"), p.pick(False, False, True), False
    width, top = (p.any(0.36, 0.55), p.any(0.65, 1.05)) if large else (p.any(0.25, 0.38), p.any(0.3, 0.72))
    depth = width * (1 if form == "round" else p.any(0.75, 1.1))
    lid, taper = p.pick("", "", "full", "flat", "domed"), p.pick(0.0, 0.08, 0.14)
    for tier in range(3):
        wide, deep = (size * (1 - taper * (2 - tier)) for size in (width, depth))
        low, high = top * tier / 3, top * (tier + 1) / 3
        if form == "round":
            p.add(0, 0, wide, deep, low, high, TUBE)
        else:
            p.pair(wide / 2, 0, 0.01, deep, low, high)
            for side in (-1, 1):
                p.add(0, side * deep / 2, wide, 0.01, low, high)
    if lid == "flat":
        p.add(0, 0, width + 0.02, depth + 0.02, top - 0.04, top, CYLINDER if form == "round" else BOX)
    elif lid:
        middle = top if lid == "domed" else top - 0.12
        p.add(0, 0, width, depth, middle - 0.1, middle + 0.1, BALL)


def door(p: Piece) -> None:
    """The leaf alone."""
    width, top, p.has_front = p.pick(0.75, 0.85, 0.95) + p.any(-0.05, 0.05), p.any(1.97, 2.09), False
    pane = p.pick("", "", "", "slit", "upper", "whole")
    low, high = (p.any(0.2, 0.35) if pane == "whole" else p.any(0.95, 1.3), top - p.any(0.15, 0.35)) if pane else (1, 1)
    stile = width * 0.38 if pane == "slit" else p.any(0.1, 0.18)
    p.add(0, 0, width, 0.045, 0, low)
    p.add(0, 0, width, 0.045, high, top)
    p.pair((width - stile) / 2, 0, stile, 0.045, 0, top)
    wide, tall = p.pick((0.13, 0.03), (0.05, 0.05), (0.03, 0.4), (0.5, 0.04))
    p.add((width - wide) / 2 - 0.05, 0, wide, 0.15, 1.0, 1.0 + tall)


def stairs(p: Piece) -> None:
    steps = int(p.pick(3, 5, 8) + p.any(0, 3))
    width, rise, going = p.any(0.8, 2.0), p.any(0.14, 0.2), p.any(0.24, 0.33)
    build, depth = p.pick("solid", "solid", "slab", "open"), steps * going
    for n in range(steps):
        top = (n + 1) * rise
        p.add(
            0, depth / 2 - (n + 0.5) * going, width, going, {"solid": 0, "slab": top - 0.3}.get(build, top - 0.05), top
        )
    for side in p.pick((), (-1,), (1,), (-1, 1)):
        x, run = side * (width / 2 - 0.02), math.hypot(going, rise) * (steps - 1)
        p.add(x, (depth - going) / 2, 0.04, 0.04, rise + 0.9, rise + 0.9 + run, lean_rad=math.atan2(going, rise))
        for n in range(0, steps, p.pick(1, 3)):
            p.add(x, depth / 2 - (n + 0.5) * going, 0.03, 0.03, (n + 1) * rise, (n + 1) * rise + 0.9)
