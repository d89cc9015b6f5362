"""Points and numbers as a technician types them."""

import math
import re
from collections.abc import Iterable

from device.site.description import Point
from device.site.model import Floor
from firmware_bridge.errors import InputError

MARGIN_M = 5.0  # an outline may run this far off the surveyed floor
DOTTED, EITHER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?", r"[-+]?\d+(?:[.,]\d+)?"
# A comma is a decimal one only where something else parts the two numbers.
PAIRS = (rf"({DOTTED}) ?[,; ] ?({DOTTED})", rf"({EITHER})(?: ?; ?| )({EITHER})")


def read_points(text: str, label: str) -> list[Point]:
    points = []
    for number, line in enumerate(text.replace("\N{MINUS SIGN}", "-").splitlines(), 1):
        if bare := " ".join(line.split()).strip("[]() ,"):
            if not (pair := next(filter(None, (re.fullmatch(form, bare) for form in PAIRS)), None)):
                raise InputError(f"{label}, line {number} is {line[:40]!r}; give two numbers, as in 3.5, 12")
            points.append((read_number(pair[1], label), read_number(pair[2], label)))
    return points


def points_text(points: Iterable[Point]) -> str:
    return "\n".join(f"{x}, {y}" for x, y in points)


def read_number(text: str, label: str) -> float:
    try:
        if math.isfinite(number := float(text.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise InputError(f"{label} is {text[:40]!r}; give a plain number")


def on_floor(point: Point, floor: Floor, label: str) -> Point:
    (x0, y0), (x1, y1) = floor.grid.centre([(0, 0), floor.grid.cells.shape])
    if not (x0 - MARGIN_M < point[0] < x1 + MARGIN_M and y0 - MARGIN_M < point[1] < y1 + MARGIN_M):
        raise InputError(
            f"{label}: {point[0]:g}, {point[1]:g} is outside {floor.name!r}; "
            f"give metres, with x from {x0:.1f} to {x1:.1f} and y from {y0:.1f} to {y1:.1f}"
        )
    return point
