"""Chairs, sofas and beds, of many designs."""

import math

from workbench.objects.parts import BALL, BOX, CYLINDER, Piece


def chair(p: Piece) -> None:
    base = p.pick("legs", "legs", "legs", "splayed", "sled", "swivel", "swivel", "pedestal", "padded", "padded legs")
    padded = base.startswith("padded")
    width, depth = (p.any(0.58, 0.9), p.any(0.58, 0.85)) if padded else (p.any(0.39, 0.58), p.any(0.4, 0.56))
    seat = p.seat_m = p.any(0.38, 0.54 if base == "swivel" else 0.49)
    under = p.any(0.03, 0.3) if padded else seat - p.any(0.02, 0.11)
    p.add(0, 0, width, depth, under, seat, p.pick(BOX, BOX, CYLINDER))
    if base in ("swivel", "pedestal"):
        p.add(0, 0, 0.06, 0.06, 0.05, under, CYLINDER)
        for spoke in range(5 if base == "swivel" else 0):
            turn = spoke * math.tau / 5
            p.add(-0.14 * math.sin(turn), 0.14 * math.cos(turn), 0.04, 0.28, 0.05, 0.12, yaw_rad=turn)
        p.add(0, 0, 0.4, 0.4, 0, 0.03, CYLINDER)
    elif base == "sled":
        p.pair(width / 2, 0, 0.025, depth, 0, 0.025)
        p.pair(width / 2, depth / 2 - 0.02, 0.025, 0.025, 0, under)
    elif base != "padded":
        p.legs(width, depth + 0.06 * (base == "splayed"), under, p.any(0.018, 0.05), 0.15 * (base == "splayed"))
    top = p.any(0.8, 1.22) if base == "swivel" else p.any(0.72, 1.05)
    _back(p, width, depth, top, p.any(0.1, 0.22) if padded else p.any(0.02, 0.09), padded)
    arms, arm = p.pick(*(("sides", "sides", "rails", "") if padded else ("", "", "", "rails", "posts", "sides"))), seat
    arm += p.any(0.15, 0.26)
    if arms == "sides":
        thick = p.any(0.07, 0.18) if padded else 0.03
        p.pair(width / 2 - thick / 2 + 0.02, -0.03, thick, depth - 0.06, under, arm)
    elif arms:
        p.pair(width / 2 + 0.02, -0.03, p.any(0.03, 0.07), depth * p.any(0.55, 0.9), arm - 0.03, arm)
        p.pair(width / 2 + 0.02, depth * 0.3 if arms == "rails" else -0.03, 0.025, 0.035, under, arm)


def _back(p: Piece, width: float, depth: float, top: float, thick: float, padded: bool) -> None:
    style = p.pick("solid", "curved", *(() if padded else ("panel", "panel", "ladder", "spindles", "oval", "curved")))
    lean, seat, y = p.any(0.0, 0.3), p.seat_m, thick / 2 - depth / 2

    def board(x: float, wide: float, low: float, high: float, shape: int = BOX) -> None:
        p.add(x, y - (low - seat) * math.tan(lean), wide, thick, low, high, shape, lean)

    if style == "solid":
        board(0, width * p.any(0.85, 1), seat - 0.03, top)
    elif style == "curved":
        low, bend = seat + (0 if padded else p.any(0, 0.18)), p.any(0.25, 0.7)
        board(0, width * 0.45, low, top)
        for side in (-1, 1):
            ahead = y - (low - seat) * math.tan(lean) + 0.16 * width * math.sin(bend)
            p.add(side * width * 0.35, ahead, width * 0.34, thick, low, top - 0.03, BOX, lean, side * bend)
    elif style == "oval":
        board(0, 0.07, seat - 0.03, seat + 0.2)
        low = seat + p.any(0.0, 0.15)
        p.add(0, y - (low - seat) * math.tan(lean), width * 1.05, thick + 0.05, low, top, BALL, lean)
    else:
        for side in (-1, 1):
            board(side * (width / 2 - 0.02), 0.03, seat - 0.03, top)
        board(0, width, top - (p.any(0.45, 0.85) * (top - seat) if style == "panel" else p.any(0.05, 0.12)), top)
        for share in (0.3, 0.6) if style == "ladder" else ():
            board(0, width, seat + share * (top - seat) - 0.025, seat + share * (top - seat) + 0.025)
        for share in (-0.22, 0, 0.22) if style == "spindles" else ():
            board(share * width, p.any(0.015, 0.06), seat, top)


def sofa(p: Piece) -> None:
    places = p.pick(2, 2, 3, 3, 4)
    width, depth, top = places * p.any(0.55, 0.7) + 0.15, p.any(0.68, 1.02), p.any(0.66, 1.02)
    seat = p.seat_m = p.any(0.36, 0.5)
    under, thick = p.pick(0.0, 0.12, 0.22), p.any(0.12, 0.28)
    p.legs(width - 0.1, depth - 0.1, under + 0.01, 0.05)
    p.add(0, 0, width, depth, under, seat - 0.06)
    p.add(0, (thick - depth) / 2 + 0.03, width, thick, under, top - p.any(0, 0.1), lean_rad=p.any(0, 0.15))
    cushions, each = p.pick("flat", "square", "plump"), (width - 0.2) / places
    for x in (each * (n - (places - 1) / 2) for n in range(places)):
        p.add(x, 0.05, each - 0.01, depth - 0.1, seat - 0.1, seat + p.any(-0.015, 0.015))
        if cushions != "flat":
            p.add(x, thick - depth / 2 + 0.08, each, 0.2, seat, top, BALL if cushions == "plump" else BOX, 0.25)
    arms, arm, wide = (
        p.pick("", "block", "block", "rolled", "rails"),
        min(top, seat + p.any(0.1, 0.3)),
        p.any(0.08, 0.26),
    )
    if arms:
        p.pair((width - wide) / 2, 0, wide, depth, arm - 0.04 if arms == "rails" else under, arm - 0.02)
    if arms == "rolled":
        p.pair((width - wide) / 2, 0, wide + 0.06, depth, arm - 0.14, arm + 0.04, shape=BALL)


def bed(p: Piece) -> None:
    width, depth, top = p.pick(0.9, 1.35, 1.7) + p.any(-0.08, 0.2), p.any(1.88, 2.2), p.any(0.38, 0.75)
    under = p.pick(0.0, 0.15, 0.28)
    p.legs(width, depth, under + 0.01, 0.06)
    p.add(0, 0, width, depth, under, top - 0.04)
    p.add(0, 0.2, width + p.any(0, 0.08), depth - 0.4, top - p.any(0.05, 0.35), top)
    head, high = p.pick("", "board", "board", "bars"), top + p.any(0.2, 0.75)
    if head:
        p.add(0, -depth / 2, width + p.any(0, 0.12), p.any(0.04, 0.12), high - 0.08 if head == "bars" else 0.1, high)
    for n in range(6 if head == "bars" else 0):
        p.add(width * (n / 5 - 0.5), -depth / 2, 0.04, 0.04, 0, high)
    if p.pick(False, False, True):
        p.add(0, depth / 2, width, 0.05, 0.1, top + p.any(0, 0.25))
    pillows = p.pick("", "lying", "lying", "propped")
    for x in ((0.0,) if width < 1.2 else (-width / 4, width / 4)) if pillows else ():
        if pillows == "lying":
            p.add(x, 0.28 - depth / 2, p.any(0.55, 0.75), 0.48, top - 0.08, top + p.any(0.1, 0.22), BALL)
        else:
            p.add(x, 0.4 - depth / 2, p.any(0.55, 0.75), 0.25, top - 0.08, top + p.any(0.3, 0.45), BALL, 0.6)
    for _ in range(int(p.any(0, 4))):  # rumpled bedding
        x, y = p.any(-0.15, 0.15) * width, p.any(-0.3, 0.5)
        p.add(x, y, width * p.any(0.3, 0.7), p.any(0.4, 1.0), top - 0.1, top + p.any(0.03, 0.14), BALL)
