"""site.toml: the part of a site that a technician edits."""

import json
import math
import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from device.site.model import name_key
from firmware_bridge.errors import InputError

FORMAT = 1  # of the whole site, including how the visual map's descriptors are computed
FILE_NAME = "site.toml"
SURVEY_PATTERN = r"survey-[0-9a-f]{16}"
LARGEST_FILE_BYTES = 4_000_000
LONGEST_NAME = 200
NARROWEST_DOOR_M, WIDEST_DOOR_M = 0.6, 3.0
FLIGHTS_APART_M = 6.0
# Each table of things that lie on a floor, and what one of them is called.
ON_FLOORS = {
    "places": "place",
    "rooms": "room",
    "doors": "door",
    "landings": "landing",
    "glass": "pane of glass",
    "drops": "drop",
    "keep_out": "keep-out area",
}
TABLES = ("floors", *ON_FLOORS)

Metres = Annotated[float, msgspec.Meta(ge=-1e7, le=1e7)]
Point = tuple[Metres, Metres]
Name = Annotated[str, msgspec.Meta(pattern=r"\S", max_length=LONGEST_NAME)]
Words = Annotated[str, msgspec.Meta(max_length=500)]
Outline = Annotated[tuple[Point, ...], msgspec.Meta(min_length=3)]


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
    down_m: Point | None = None


class RoomEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    floor: str
    corners_m: Outline
    kind: Words = ""


class LineEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    floor: str
    from_m: Point
    to_m: Point


class AreaEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    floor: str
    corners_m: Outline


class Description(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    name: str
    survey: Annotated[str, msgspec.Meta(pattern=f"^{SURVEY_PATTERN}$")]
    floors: tuple[FloorEntry, ...] = ()
    places: tuple[PlaceEntry, ...] = ()
    glass: tuple[LineEntry, ...] = ()
    drops: tuple[AreaEntry, ...] = ()
    landings: tuple[LandingEntry, ...] = ()
    rooms: tuple[RoomEntry, ...] = ()
    doors: tuple[LineEntry, ...] = ()
    keep_out: tuple[AreaEntry, ...] = ()


def points_of(entry: Any) -> tuple[Point, ...]:
    match entry:
        case PlaceEntry():
            return ((entry.x_m, entry.y_m),)
        case LandingEntry():
            return entry.wait_m, entry.towards_m, *filter(None, [entry.down_m])
        case LineEntry():
            return entry.from_m, entry.to_m
    return tuple(entry.corners_m)


def with_points(entry: Any, points: Sequence[Point]) -> Any:
    match entry:
        case PlaceEntry():
            return msgspec.structs.replace(entry, x_m=points[0][0], y_m=points[0][1])
        case LandingEntry():
            down_m = points[2] if len(points) > 2 else None
            return msgspec.structs.replace(entry, wait_m=points[0], towards_m=points[1], down_m=down_m)
        case LineEntry():
            return msgspec.structs.replace(entry, from_m=points[0], to_m=points[1])
    return msgspec.structs.replace(entry, corners_m=tuple(points))


def read_description(path: Path) -> Description:
    if path.stat().st_size > LARGEST_FILE_BYTES:
        raise InputError(f"{path} is over {LARGEST_FILE_BYTES // 10**6} MB; split the building into several sites")
    try:
        return parse_description(path.read_text("utf-8-sig"), path)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it again as UTF-8") from None


def parse_description(text: str, path: Path) -> Description:
    try:
        table = tomllib.loads(text)
        # The version comes first: a newer file may differ in any other way.
        if isinstance(version := table.get("format"), int) and version > FORMAT:
            raise InputError(f"{path} has format {version}, and this Handrail reads up to {FORMAT}; upgrade Handrail")
        description = msgspec.convert(table, Description)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {error}; correct the file") from None
    check_description(description, str(path))
    return description


def check_description(description: Description, where: str) -> None:
    for kind in ("floor", "place", "room"):
        names = [entry.name for entry in getattr(description, f"{kind}s")]
        counts = Counter(map(name_key, names))
        for name in names:
            if not name.strip() or len(name) > LONGEST_NAME:
                raise InputError(f"{where}: a {kind}'s name is empty or too long; use 1 to {LONGEST_NAME} characters")
            if counts[name_key(name)] > 1:
                raise InputError(f"{where}: two {kind}s are called {name!r}; rename one")
    floor_names = [floor.name for floor in description.floors]
    for table, noun in ON_FLOORS.items():
        for entry in getattr(description, table):
            if entry.floor not in floor_names:
                thing = f"{noun} {entry.name!r}" if hasattr(entry, "name") else f"a {noun}"
                raise InputError(f"{where}: {thing} is on floor {entry.floor!r}; use one of {floor_names}")
    for door in description.doors:
        if not NARROWEST_DOOR_M <= round(width_m := math.dist(door.from_m, door.to_m), 2) <= WIDEST_DOOR_M:
            raise InputError(
                f"{where}: the door at {list(door.from_m)} is {width_m:.2f} m wide; "
                f"give its two jambs, {NARROWEST_DOOR_M} to {WIDEST_DOOR_M:.0f} m apart"
            )
    _check_landings(description.landings, where)


def _check_landings(landings: tuple[LandingEntry, ...], where: str) -> None:
    joined = defaultdict(list)
    for landing in landings:
        joined[name_key(landing.name)].append(landing)
        if not 1.2 <= math.dist(landing.wait_m, landing.towards_m) <= 3:
            raise InputError(f"{where}: {landing.name!r} on {landing.floor!r} needs wait_m 1.2 to 3 m from towards_m")
        if landing.down_m and math.dist(landing.down_m, landing.towards_m) > FLIGHTS_APART_M:
            raise InputError(
                f"{where}: {landing.name!r} on {landing.floor!r} needs down_m within "
                f"{FLIGHTS_APART_M:.0f} m of towards_m"
            )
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
    for table in TABLES:
        for entry in getattr(description, table):
            lines += ["", f"[[{table}]]", *(f"{key} = {value}" for key, value in typed_values(entry).items())]
    return "\n".join(lines) + "\n"


def typed_values(entry: msgspec.Struct) -> dict[str, str]:
    """As TOML, without those that are the default."""
    values = ((field.name, getattr(entry, field.name), field.default) for field in msgspec.structs.fields(entry))
    return {key: _value(value) for key, value, default in values if value != default}


def _value(value: object) -> str:
    # JSON's strings, numbers and arrays are TOML's too, except that TOML also wants DEL escaped.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
