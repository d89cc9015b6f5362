"""Distances and directions, in the words that the wearer has chosen."""

import math

from device.settings import Settings

FOOT_M = 0.3048
HOUR_RAD, OVER_TURN_RAD = math.radians(30), math.radians(17)


def side_of(angle_rad: float) -> str:
    return "left" if angle_rad > 0 else "right"


def distance_words(distance_m: float, settings: Settings) -> str:
    one, many, unit_m = {
        "metres": ("metre", "metres", 1.0),
        "feet": ("foot", "feet", FOOT_M),
        "steps": ("step", "steps", settings.step_m),
    }[settings.units]
    whole = max(1, round(distance_m / unit_m))
    whole = whole if unit_m == 1 or whole <= 10 else 5 * round(whole / 5)
    return f"{whole} {many if whole > 1 else one}"


def turn_words(angle_rad: float, settings: Settings) -> str:
    """People turn about 17 degrees further than they are told, so each word starts above its textbook angle."""
    degrees, side = abs(math.degrees(angle_rad)), side_of(angle_rad)
    if settings.directions == "clock":
        return f"to {_hour(math.copysign(max(abs(angle_rad) - OVER_TURN_RAD / 2, HOUR_RAD), angle_rad))} o'clock"
    words = ((65, f"slightly {side}"), (118, side), (158, f"sharp {side}"))
    return next((word for limit, word in words if degrees < limit), "around")


def place_words(angle_rad: float, settings: Settings) -> str:
    """Where something lies, to follow "It is"."""
    if settings.directions == "clock":
        return f"at {_hour(angle_rad)} o'clock"
    degrees = abs(math.degrees(angle_rad))
    return "ahead" if degrees < 35 else f"on your {side_of(angle_rad)}" if degrees < 145 else "behind you"


def small_steps(count: int) -> str:
    return f"{count} small step{'s' * (count > 1)}"


def _hour(angle_rad: float) -> int:
    return round(-angle_rad / HOUR_RAD) % 12 or 12
