"""The settings that the wearer can change."""

from collections import deque
from collections.abc import Iterable
from statistics import median
from typing import Any

from msgspec.structs import replace

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.settings import (
    FASTEST_WORDS_PER_MINUTE,
    LONGEST_STEP_M,
    LOUDEST_VOLUME,
    SHORTEST_STEP_M,
    SLOWEST_WORDS_PER_MINUTE,
    Settings,
)
from device.track.stride import Stride

RATES = range(SLOWEST_WORDS_PER_MINUTE, FASTEST_WORDS_PER_MINUTE + 1, 20)
VOLUMES = range(1, LOUDEST_VOLUME + 1)
VERBOSITIES = ("brief", "normal", "full")
CHOICES: dict[str, dict[str, Any]] = {
    "use_clock": {"directions": "clock", "bearings": "clock"},
    "use_sides": {"directions": "sides", "bearings": "sides"},
    **{f"use_{units}": {"units": units} for units in ("metres", "feet", "steps")},
    "avoid_stairs": {"avoid_stairs": True},
    "allow_stairs": {"avoid_stairs": False},
    **{f"describe_{style}": {"describing": style} for style in ("concise", "detailed", "no_colour")},
}
# The setting, its scale, the cue that tells it, and the cue for having reached the end of the scale.
SCALES = {
    "faster": ("words_per_minute", RATES, "rate", "fastest"),
    "slower": ("words_per_minute", RATES[::-1], "rate", "slowest"),
    "louder": ("volume", VOLUMES, "volume", "loudest"),
    "quieter": ("volume", VOLUMES[::-1], "volume", "quietest"),
}
DETAIL = {"more_detail": VERBOSITIES, "less_detail": VERBOSITIES[::-1]}
ADJUSTMENTS = (*CHOICES, *SCALES, *DETAIL)

FEWEST_STRIDES, MOST_STRIDES = 20, 200
LEVEL_M, STRAIGHT_RAD, NOTICEABLE_SHARE = 0.1, 0.35, 0.07


def adjusted(settings: Settings, intent: str, now_ns: int) -> tuple[Settings, Cue]:
    if intent in CHOICES:
        return replace(settings, **CHOICES[intent]), make_cue(intent, now_ns)
    if scale := DETAIL.get(intent):
        verbosity = scale[min(scale.index(settings.verbosity) + 1, len(scale) - 1)]
        return replace(settings, verbosity=verbosity), make_cue(f"verbosity_{verbosity}", now_ns)
    name, steps, told, at_the_end = SCALES[intent]
    value = next((value for value in steps if (value - getattr(settings, name)) * steps.step > 0), None)
    if value is None:
        return settings, make_cue(at_the_end, now_ns)
    return replace(settings, **{name: value}), make_cue(told, now_ns, rate=value, volume=value)


class OwnStep:
    """Half of the wearer's usual stride, on the level and in a straight line."""

    def __init__(self) -> None:
        self._steps_m = deque[float](maxlen=MOST_STRIDES)

    def add(self, strides: Iterable[Stride]) -> None:
        plain = (one for one in strides if abs(one.rise_m) < LEVEL_M and abs(one.turn_rad) < STRAIGHT_RAD)
        self._steps_m.extend(one.length_m / 2 for one in plain if SHORTEST_STEP_M < one.length_m / 2 < LONGEST_STEP_M)

    def fitted(self, settings: Settings) -> Settings:
        if settings.units != "steps" or len(self._steps_m) < FEWEST_STRIDES:
            return settings
        step_m = round(median(self._steps_m), 2)
        return replace(settings, step_m=step_m) if abs(step_m / settings.step_m - 1) > NOTICEABLE_SHARE else settings
