"""Distances and directions, in the words that the wearer has chosen."""

import math
from collections.abc import Callable

from device.cues.words import words
from device.settings import Settings

FOOT_M, INCH_M = 0.3048, 0.0254
HOUR_RAD, OVER_TURN_RAD = math.radians(30), math.radians(17)
VERY_CLOSE_M = 1.0


def side_of(angle_rad: float) -> str:
    return "left" if angle_rad > 0 else "right"


def distance_words(distance_m: float, settings: Settings, rounded: Callable[[float], int] = round) -> str:
    unit_m = {"metres": 1.0, "feet": FOOT_M, "steps": settings.step_m}[settings.units]
    whole = max(1, rounded(distance_m / unit_m))
    return _counted(settings.units, whole if settings.units == "metres" or whole <= 10 else 5 * rounded(whole / 5))


def away_words(distance_m: float, settings: Settings, is_hazard: bool = False) -> str:
    """A hazard is never said to be further than it is."""
    if distance_m < VERY_CLOSE_M:
        return words("very_close")
    return distance_words(distance_m, settings, math.floor if is_hazard else round)


def height_words(height_m: float, settings: Settings) -> str:
    """No finer than it can be measured."""
    key, unit_m, step = ("inches", INCH_M, 2) if settings.units == "feet" else ("centimetres", 0.01, 5)
    step *= 1 if height_m < 1 else 2
    return words(key, count=step * max(1, round(height_m / unit_m / step)))


def turn_words(angle_rad: float, settings: Settings) -> str:
    """People turn about 17 degrees further than they are told, so each word starts above its textbook angle."""
    degrees, side = abs(math.degrees(angle_rad)), side_of(angle_rad)
    if settings.directions == "clock":
        told_rad = math.copysign(max(abs(angle_rad) - OVER_TURN_RAD / 2, HOUR_RAD), angle_rad)
        return words("to_hour", hour=_hour(told_rad))
    limits = ((65, "slightly"), (118, side), (158, "sharp"))
    return words(next((key for limit, key in limits if degrees < limit), "around"), side=side)


def place_words(angle_rad: float, settings: Settings) -> str:
    """Where something lies, to follow "It is"."""
    if settings.directions == "clock":
        return words("at_hour", hour=_hour(angle_rad))
    degrees = abs(math.degrees(angle_rad))
    return words("ahead" if degrees < 35 else "beside" if degrees < 145 else "behind", side=side_of(angle_rad))


def bearing_words(angle_rad: float, settings: Settings) -> str:
    """Where something lies, in a description."""
    if settings.bearings == "clock":
        return words("hour", hour=_hour(angle_rad))
    degrees, side = abs(math.degrees(angle_rad)), side_of(angle_rad)
    limits = ((20, "ahead"), (65, f"ahead {side}"), (115, "beside"), (160, f"behind {side}"))
    return words(next((key for limit, key in limits if degrees < limit), "behind"), side=side)


def small_steps(count: int) -> str:
    return _counted("small_steps", count)


def _counted(key: str, count: int) -> str:
    return words(f"{key}_one" if count == 1 else key, count=count)


def _hour(angle_rad: float) -> int:
    return round(-angle_rad / HOUR_RAD) % 12 or 12
