"""Carrying a technician's edits over to a rebuilt site: a three-way merge in which the technician wins."""

import numpy as np
from msgspec.structs import replace

from device.geometry import Transform, apply
from device.site.description import Description, DropEntry, FloorEntry, GlassEntry, PlaceEntry, Point
from device.site.model import name_key
from firmware_bridge.errors import InputError

SAME_FLOOR_M = 1.0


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

    def moved(floor: str, *points: Point) -> tuple[str, tuple[Point, ...]]:
        if floor not in grid_of:
            raise InputError(
                f"site.toml has edits on {floor!r}, which the new survey did not find; "
                "remove them, or build into another folder"
            )
        in_new = apply(new_from_old, np.array([(*point, heights_m[floor]) for point in points])).round(6)
        return floors[grid_of[floor]].name, tuple((x_m, y_m) for x_m, y_m, _ in in_new.tolist())

    renamed = {floor.name: floors[floor.grid].name for floor in rebuilt.floors}
    places = {name_key(place.name): replace(place, floor=renamed[place.floor]) for place in rebuilt.places}
    was, now = _by_identity(built), _by_identity(edited)
    for identity in was.keys() - now.keys():
        places.pop(name_key(identity.name), None)
    for identity, place in now.items():
        if identity not in was:
            floor_name, (point,) = moved(place.floor, (place.x_m, place.y_m))
            places[name_key(place.name)] = replace(place, floor=floor_name, x_m=point[0], y_m=point[1])
    panes = [moved(pane.floor, pane.from_m, pane.to_m) for pane in edited.glass]
    landings = [(landing, *moved(landing.floor, landing.wait_m, landing.towards_m)) for landing in edited.landings]
    return replace(
        rebuilt,
        name=rebuilt.name if edited.name == built.name else edited.name,
        floors=tuple(floors.values()),
        places=tuple(places.values()),
        glass=tuple(GlassEntry(floor_name, *ends) for floor_name, ends in panes),
        drops=tuple(DropEntry(*moved(drop.floor, *drop.corners_m)) for drop in edited.drops),
        landings=tuple(replace(one, floor=floor, wait_m=at[0], towards_m=at[1]) for one, floor, at in landings),
    )


def _floor_at(description: Description, height_m: float) -> FloorEntry | None:
    return next((floor for floor in description.floors if abs(floor.height_m - height_m) < SAME_FLOOR_M), None)


def _by_identity(description: Description) -> dict[PlaceEntry, PlaceEntry]:
    """Keyed so that renaming a floor does not count as editing its places."""
    grids = {floor.name: floor.grid for floor in description.floors}
    return {replace(place, floor=grids[place.floor]): place for place in description.places}
