"""Which columns of a recording hold the clock, the accelerometer and the gyroscope, by their names."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

from firmware_bridge.errors import InputError
from workbench.foot.table import Table

CHANNELS = ("ax", "ay", "az", "gx", "gy", "gz")
_KINDS = {
    "a": ("a", "ac", "acc", "accl", "accel", "acceleration", "accelerometer"),
    "g": ("g", "w", "gy", "gyr", "gyro", "gyros", "gyroscope", "omega", "angular", "ang", "rotation"),
}
_TIME_WORDS = ("t", "ts", "time", "timestamp", "stamp", "datetime", "elapsed", "millis", "micros")
_FILLERS = ("linear", "velocity", "vel", "rate", "axis", "scaled")
# Each unit as it is spelt once everything but letters and digits is gone.
_UNITS = {
    "t": {
        "s": ("s", "sec", "secs", "second", "seconds"),
        "ms": ("ms", "msec", "millis", "milliseconds"),
        "us": ("us", "usec", "micros", "microseconds"),
        "ns": ("ns", "nsec", "nanos", "nanoseconds"),
    },
    "a": {"m/s2": ("ms2", "mss", "mps2", "msec2"), "g": ("g",), "mg": ("mg",)},
    "g": {
        "rad/s": ("rads", "rads1", "radsec", "radps", "rad"),
        "deg/s": ("degs", "degs1", "degsec", "degps", "dps", "deg", "degreess"),
        "mdeg/s": ("mdps", "mdegs"),
    },
}


@dataclass(frozen=True, slots=True)
class Column:
    index: int
    channel: str  # "t", one of CHANNELS, or "" for anything else
    unit: str | None  # if its name gives one
    sensor: str  # the rest of its name


def find_columns(table: Table, stated: str | None, sensor: str | None) -> tuple[Column | None, list[Column]]:
    """The clock's column, if there is one, and one sensor's six in the order of CHANNELS."""
    if stated:
        names = [stated.split(",")]
        if len(names[0]) > len(table.first_row):
            raise InputError(f"--columns names {len(names[0])} columns, but {table.path} has {len(table.first_row)}")
    else:
        # Names may be spread over rows (sensor, axis, unit), under titles that are no part of them.
        wide = [row for row in table.headings if len(row) >= len(CHANNELS)]
        spans = [wide[-3:], wide[-2:], wide[-1:], wide[-2:-1]]
        names = [[" ".join(parts) for parts in zip(*rows, strict=False)] for rows in spans]
    for row in names:
        columns = [_understand(index, name) for index, name in enumerate(row)]
        if sensors := _sensors(columns):
            clocks = [column for column in columns if column.channel == "t"]
            chosen = _choose(table, sensors, sensor)
            return min(clocks, key=lambda clock: clock.sensor != chosen[0].sensor, default=None), chosen
    if stated:
        raise InputError(f"--columns must name each of {', '.join(CHANNELS)} once; write _ for a column to skip")
    problem = "has no header" if not table.headings else "does not name an accelerometer's and a gyroscope's x, y and z"
    raise InputError(
        f"{table.path} {problem}; state its columns, as in --columns t,ax,ay,az,gx,gy,gz (_ skips one), "
        "and for raw counts --accel-range and --gyro-range"
    )


def _understand(index: int, name: str) -> Column:
    name = unicodedata.normalize("NFKC", name).replace("°", " deg").replace("\N{GREEK SMALL LETTER MU}", "u")
    words = re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    for kind, spellings in _KINDS.items():
        parts = [part for word in words for part in _split_axis(word, spellings)]
        axes = [part for part in parts if part in ("x", "y", "z")]
        named = [part for part in parts if part in spellings]
        # A lone "g" after the axis is a unit, as in "Force X (g)".
        if len(axes) == 1 and named and (len(named[0]) > 1 or parts.index(named[0]) + 1 == parts.index(axes[0])):
            parts.remove(named[0])
            parts.remove(axes[0])
            unit, rest = _take_unit(parts, kind)
            return Column(index, kind + axes[0], unit, " ".join(word for word in rest if word not in _FILLERS))
    if any(word in _TIME_WORDS for word in words) or words == ["seconds"]:
        unit, rest = _take_unit(words, "t")
        return Column(index, "t", unit, " ".join(word for word in rest if word not in _TIME_WORDS))
    return Column(index, "", None, "")


def _split_axis(word: str, spellings: tuple[str, ...]) -> list[str]:
    if word[-1] in "xyz" and word[:-1] in spellings:
        return [word[:-1], word[-1]]
    return [word[0], word[1:]] if word[0] in "xyz" and word[1:] in spellings else [word]


def _take_unit(words: list[str], kind: str) -> tuple[str | None, list[str]]:
    for start in range(len(words)):
        for unit, spellings in _UNITS[kind].items():
            if "".join(words[start:]) in spellings:
                return unit, words[:start]
    return None, words


def _sensors(columns: list[Column]) -> dict[str, list[Column]]:
    """Each full set of six channels, under its name or, where names repeat, its number."""
    inertial = [column for column in columns if column.channel in CHANNELS]
    by_name, by_turn = defaultdict(list), defaultdict(list)
    for place, column in enumerate(inertial):
        by_name[column.sensor].append(column)
        by_turn[str(1 + sum(other.channel == column.channel for other in inertial[:place]))].append(column)
    for groups in (by_name, by_turn):
        ordered = {name: sorted(group, key=lambda column: column.channel) for name, group in groups.items()}
        if full := {name: six for name, six in ordered.items() if tuple(each.channel for each in six) == CHANNELS}:
            return full
    return {}


def _choose(table: Table, sensors: dict[str, list[Column]], wanted: str | None) -> list[Column]:
    names = [name.replace(" ", "_") for name in sensors]
    if wanted is None:
        matches = list(range(len(names)))
    else:
        key = _letters(wanted)
        matches = [place for place, name in enumerate(names) if key == _letters(name)]
        matches = matches or [place for place, name in enumerate(names) if key in _letters(name)]
        matches = matches or [place for place in range(len(names)) if key == str(place + 1)]
    if len(matches) != 1:
        choices = " or ".join(f"--sensor {name or place}" for place, name in enumerate(names, 1))
        raise InputError(f"{table.path} holds {len(names)} sensor{'s' * (len(names) > 1)}; choose with {choices}")
    return list(sensors.values())[matches[0]]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
