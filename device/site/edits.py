"""Carrying a technician's edits over to a rebuilt site: a three-way merge in which the technician wins."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from device.geometry import Transform, apply
from device.site.description import ON_FLOORS, Description, FloorEntry, points_of, with_points
from device.site.model import name_key
from firmware_bridge.errors import InputError

SAME_FLOOR_M = 1.0
SURVEYED = ("places", "rooms", "landings")  # a build may find these; the other tables on floors are only ever typed


def keep_edits(built: Description, edited: Description, rebuilt: Description, new_from_old: Transform) -> Description:
    """`rebuilt`, with every difference between what was `built` before and how it has been `edited` since."""
    built_floors = {floor.grid: floor for floor in built.floors}
    heights_m = {floor.name: built_floors.get(floor.grid, floor).height_m for floor in edited.floors}
    floors, grid_of = {floor.grid: floor for floor in rebuilt.floors}, {}
    for floor in edited.floors:
        height_m = apply(new_from_old, np.array([0, 0, heights_m[floor.name]]))[2]
        if (match := _floor_at(rebuilt, height_m)) is None:
            continue
        grid_of[floor.name], before = match.grid, built_floors.get(floor.grid)
        name = match.name if before and before.name == floor.name else floor.name
        raised_m = floor.height_m - heights_m[floor.name]
        floors[match.grid] = replace(match, name=name, height_m=match.height_m + raised_m)

    def moved(entry: Any) -> Any:
        if entry.floor not in grid_of:
            raise InputError(
                f"site.toml has edits on {entry.floor!r}, which the new survey did not find; "
                "remove them, or build into another folder"
            )
        in_new = apply(new_from_old, np.array([(*point, heights_m[entry.floor]) for point in points_of(entry)]))
        points = [(x_m, y_m) for x_m, y_m, _ in in_new.round(6).tolist()]
        return replace(with_points(entry, points), floor=floors[grid_of[entry.floor]].name)

    renamed = {floor.name: floors[floor.grid].name for floor in rebuilt.floors}
    tables = {table: tuple(map(moved, getattr(edited, table))) for table in ON_FLOORS if table not in SURVEYED}
    for table in SURVEYED:
        was, now = _by_identity(built, table), _by_identity(edited, table)
        touched = {name_key(identity.name) for identity in was.keys() ^ now.keys()}
        found = [replace(entry, floor=renamed[entry.floor]) for entry in getattr(rebuilt, table)]
        # All of a name go together, as the landings of one staircase must.
        theirs = [moved(entry) for entry in now.values() if name_key(entry.name) in touched]
        tables[table] = (*(entry for entry in found if name_key(entry.name) not in touched), *theirs)
    name = rebuilt.name if edited.name == built.name else edited.name
    return replace(rebuilt, name=name, floors=tuple(floors.values()), **tables)


def _floor_at(description: Description, height_m: float) -> FloorEntry | None:
    return next((floor for floor in description.floors if abs(floor.height_m - height_m) < SAME_FLOOR_M), None)


def _by_identity(description: Description, table: str) -> dict[Any, Any]:
    """Keyed so that renaming a floor does not count as editing what is on it."""
    grids = {floor.name: floor.grid for floor in description.floors}
    return {replace(entry, floor=grids[entry.floor]): entry for entry in getattr(description, table)}
