"""site.toml: the part of a site that a technician edits."""

import json
import math
import tomllib
from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from device.site.model import name_key
from firmware_bridge.errors import InputError

FORMAT = 1  # of the whole site, including how the visual map's descriptors are computed
FILE_NAME = "site.toml"
SURVEY_PATTERN = r"survey-[0-9a-f]{16}"
LARGEST_FILE_BYTES = 4_000_000
LONGEST_NAME = 200

Metres = Annotated[float, msgspec.Meta(ge=-1e7, le=1e7)]
Point = tuple[Metres, Metres]
Name = Annotated[str, msgspec.Meta(pattern=r"\S", max_length=LONGEST_NAME)]
Words = Annotated[str, msgspec.Meta(max_length=500)]


class FloorEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    height_m: Metres
    grid: Annotated[str, msgspec.Meta(pattern=r"^floor-\d+$")]


class PlaceEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    floor: str
    x_m: Metres
    y_m: Metres
    aliases: tuple[Name, ...] = ()
    kind: Words = ""
    description: Words = ""


class LandingEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: Name
    kind: Literal["stairs", "lift"]
    floor: str
    wait_m: Point
    towards_m: Point
    steps_up: Annotated[int, msgspec.Meta(ge=0, le=200)] = 0
    description: Words = ""


class GlassEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    floor: str
    from_m: Point
    to_m: Point


class DropEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    floor: str
    corners_m: Annotated[tuple[Point, ...], msgspec.Meta(min_length=3)]


class Description(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    name: str
    survey: Annotated[str, msgspec.Meta(pattern=f"^{SURVEY_PATTERN}$")]
    floors: tuple[FloorEntry, ...] = ()
    places: tuple[PlaceEntry, ...] = ()
    glass: tuple[GlassEntry, ...] = ()
    drops: tuple[DropEntry, ...] = ()
    landings: tuple[LandingEntry, ...] = ()


def read_description(path: Path) -> Description:
    if path.stat().st_size > LARGEST_FILE_BYTES:
        raise InputError(f"{path} is over {LARGEST_FILE_BYTES // 10**6} MB; split the building into several sites")
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        # The version comes first: a newer file may differ in any other way.
        if isinstance(version := table.get("format"), int) and version > FORMAT:
            raise InputError(f"{path} has format {version}, and this Handrail reads up to {FORMAT}; upgrade Handrail")
        description = msgspec.convert(table, Description)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it again as UTF-8") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {error}; correct the file") from None
    check_description(description, str(path))
    return description


def check_description(description: Description, where: str) -> None:
    floors, places = description.floors, description.places
    for kind, names in (("floor", [floor.name for floor in floors]), ("place", [place.name for place in places])):
        counts = Counter(map(name_key, names))
        for name in names:
            if not name.strip() or len(name) > LONGEST_NAME:
                raise InputError(f"{where}: a {kind}'s name is empty or too long; use 1 to {LONGEST_NAME} characters")
            if counts[name_key(name)] > 1:
                raise InputError(f"{where}: two {kind}s are called {name!r}; rename one")
    floor_names = [floor.name for floor in floors]
    on_floors = [(f"place {place.name!r}", place.floor) for place in places]
    on_floors += [("a pane of glass", pane.floor) for pane in description.glass]
    on_floors += [("a drop", drop.floor) for drop in description.drops]
    on_floors += [(f"a landing of {landing.name!r}", landing.floor) for landing in description.landings]
    for thing, floor_name in on_floors:
        if floor_name not in floor_names:
            raise InputError(f"{where}: {thing} is on floor {floor_name!r}; use one of {floor_names}")
    _check_landings(description.landings, where)


def _check_landings(landings: tuple[LandingEntry, ...], where: str) -> None:
    joined = defaultdict(list)
    for landing in landings:
        joined[name_key(landing.name)].append(landing)
        if not 1.2 <= math.dist(landing.wait_m, landing.towards_m) <= 3:
            raise InputError(f"{where}: {landing.name!r} on {landing.floor!r} needs wait_m 1.2 to 3 m from towards_m")
    for same in joined.values():
        if not 2 <= len({one.floor for one in same}) == len(same) or len({one.kind for one in same}) > 1:
            raise InputError(f"{where}: {same[0].name!r} needs landings of one kind, one on each of two or more floors")


def description_text(description: Description) -> str:
    """One [[table]] for each floor and place, so that adding a place is appending five lines."""
    lines = [
        "# A Handrail site. Edit names, floors and places; a rebuild keeps your edits. Positions are metres, z up.",
        "# Leave `format`, `survey` and `grid` as they are: they name the files beside this one.",
        "# Add what the survey cannot see: [[glass]] with floor, from_m = [x, y] and to_m = [x, y];",
        "# [[drops]] with floor and corners_m = [[x, y], [x, y], [x, y], ...].",
        "# Join floors with [[landings]]: name, kind (stairs or lift), floor, wait_m and towards_m.",
        *(f"{key} = {_value(getattr(description, key))}" for key in ("format", "name", "survey")),
    ]
    for table in ("floors", "places", "glass", "drops", "landings"):
        for entry in getattr(description, table):
            lines += ["", f"[[{table}]]"]
            values = (
                (field.name, getattr(entry, field.name), field.default) for field in msgspec.structs.fields(entry)
            )
            lines += [f"{key} = {_value(value)}" for key, value, default in values if value != default]
    return "\n".join(lines) + "\n"


def _value(value: object) -> str:
    # JSON's strings, numbers and arrays are TOML's too, except that TOML also wants DEL escaped.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
