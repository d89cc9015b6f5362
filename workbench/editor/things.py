"""What can be put on a floor, and its form. A thing is one entry of site.toml, or all the landings of one name."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from calibration.site_build.places import one_line
from device.site.description import (
    AreaEntry,
    Description,
    LandingEntry,
    LineEntry,
    PlaceEntry,
    RoomEntry,
    points_of,
    with_points,
)
from device.site.markings import crosses_itself
from device.site.model import Floor, name_key
from firmware_bridge.errors import InputError
from workbench.editor.points import on_floor, points_text, read_number, read_points
from workbench.editor.retyping import Change

MOST_CORNERS = 200
NOWHERE = (0.0, 0.0)
Thing = tuple[Any, ...]
Values = Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Kind:
    title: str
    noun: str
    blank: Any
    fewest_points: int
    most_points: int
    points_label: str
    help: str

    def has(self, field: str) -> bool:
        return field in self.blank.__struct_fields__


_LINE, _AREA = LineEntry("", NOWHERE, NOWHERE), AreaEntry("", ())
KINDS = {
    "places": Kind(
        "Places", "place", PlaceEntry("", "", 0, 0), 1, 1, "Position", "Mark where the wearer should be led to stand."
    ),
    "rooms": Kind(
        "Rooms",
        "room",
        RoomEntry("", "", ()),
        3,
        MOST_CORNERS,
        "Corners",
        "Mark its corners, in order round the walls.",
    ),
    "doors": Kind(
        "Doors", "door", _LINE, 2, 2, "Jambs", "Mark its two sides. Routes then use it, even if it was surveyed shut."
    ),
    "landings": Kind(
        "Stairs and lifts",
        "staircase or lift",
        LandingEntry("", "stairs", "", NOWHERE, NOWHERE),
        2,
        3,
        "Points",
        "On each floor that it serves, mark where to wait, then the first step or the lift's door, 1.2 to 3 m on. "
        "Where a flight down lies beside the flight up, mark its first step third.",
    ),
    "glass": Kind("Glass", "pane of glass", _LINE, 2, 2, "Ends", "Mark its two ends. A depth camera cannot see glass."),
    "drops": Kind(
        "Drops", "drop", _AREA, 3, MOST_CORNERS, "Corners", "Outline stairs down, or an edge, that the survey missed."
    ),
    "keep_out": Kind(
        "Keep-out areas", "keep-out area", _AREA, 3, MOST_CORNERS, "Corners", "Outline ground that no route may cross."
    ),
}


def things_in(description: Description, table: str) -> dict[str, Thing]:
    """By a key made of all that a thing says, so that a form for one that has changed since finds nothing."""
    groups = defaultdict(list)
    for number, entry in enumerate(getattr(description, table)):
        groups[name_key(entry.name) if table == "landings" else number].append(entry)
    return {hashlib.sha256(repr(group).encode()).hexdigest()[:16]: tuple(group) for group in groups.values()}


def title_of(table: str, thing: Thing) -> str:
    x_m, y_m = points_of(thing[0])[0]
    return thing[0].name if KINDS[table].has("name") else f"{KINDS[table].noun} at {x_m:z.1f}, {y_m:z.1f}"


def values_of(thing: Thing, floors: tuple[Floor, ...]) -> dict[str, str]:
    """The fields that differ from floor to floor end with the floor's number."""
    values = {field: getattr(thing[0], field, "") for field in ("name", "kind")}
    values["aliases"] = "\n".join(getattr(thing[0], "aliases", ()))
    for entry in thing:
        number = [floor.name for floor in floors].index(entry.floor)
        values[f"points-{number}"] = points_text(points_of(entry))
        values[f"description-{number}"] = getattr(entry, "description", "")
        values[f"steps_up-{number}"] = str(getattr(entry, "steps_up", 0) or "")
    return values


def thing_from(table: str, values: Values, floors: tuple[Floor, ...]) -> Thing:
    kind = KINDS[table]
    marked = [(number, floor) for number, floor in enumerate(floors) if values.get(f"points-{number}", "").strip()]
    if table == "landings" and len(marked) < 2:
        raise InputError("mark it on two floors or more; stairs down to a floor that is not mapped are a drop")
    if not marked:
        raise InputError(f"{kind.points_label}: nothing is marked; pick on the plan, or type x, y")
    return tuple(_entry(kind, values, number, floor) for number, floor in marked)


def changes_between(table: str, old: Thing, new: Thing) -> list[Change]:
    on_its_floor = {entry.floor: entry for entry in old}
    changes = [Change(table, on_its_floor.pop(entry.floor, None), entry) for entry in new]
    return changes + [Change(table, entry) for entry in on_its_floor.values()]


def _entry(kind: Kind, values: Values, number: int, floor: Floor) -> Any:
    label = f"{kind.points_label} on {floor.name}"
    points = [on_floor(point, floor, label) for point in read_points(values[f"points-{number}"], label)]
    if not kind.fewest_points <= len(set(points)) <= len(points) <= kind.most_points:
        wanted = " to ".join(map(str, sorted({kind.fewest_points, kind.most_points})))
        raise InputError(f"{label}: give {wanted} {'point' if wanted == '1' else 'different points'}, one on each line")
    if kind.has("corners_m") and crosses_itself(np.array(points)):
        raise InputError(f"{label}: the outline crosses itself; give the corners in order")
    fields = {
        "floor": floor.name,
        "name": one_line(values.get("name", "")),
        "kind": name_key(values.get("kind", "")),
        "aliases": list(dict.fromkeys(filter(None, map(one_line, values.get("aliases", "").splitlines())))),
        "description": one_line(values.get(f"description-{number}", "")),
        "steps_up": round(read_number(values.get(f"steps_up-{number}") or "0", "Steps")),
    }
    if kind.has("name") and not fields["name"]:
        raise InputError(f"give the {kind.noun} a name")
    given = msgspec.structs.asdict(with_points(kind.blank, points)) | {k: v for k, v in fields.items() if kind.has(k)}
    try:
        return msgspec.convert(given, type(kind.blank))
    except msgspec.ValidationError as error:
        raise InputError(f"{error}; correct it") from None
