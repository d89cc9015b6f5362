"""Places from a spreadsheet. A row adds a place or updates the one of its name, and an empty cell changes nothing."""

from typing import IO

import numpy as np
from msgspec.structs import replace

from calibration.site_build.places import DETAILS, Row, floor_of_mark, read_rows
from device.site.description import PlaceEntry
from device.site.model import Floor, Site, name_key
from firmware_bridge.errors import InputError
from workbench.editor.open_site import OpenSite
from workbench.editor.points import on_floor
from workbench.editor.retyping import Change

HEADERS = ("name,x,y", *(f"name,{detail}" for detail in DETAILS))


def import_places(opened: OpenSite, file: IO[bytes], source: str) -> str:
    """All of the rows or none. Gives what was done."""
    if not opened.site.floors:
        raise InputError("the site has no floor to put places on; `handrail site check` says why")
    known = {name_key(place.name): place for place in opened.description.places}
    changes, lines = [], dict[str, str]()
    for row in read_rows(file, source, HEADERS):
        if (first := lines.setdefault(name_key(row.name), row.where)) != row.where:
            raise InputError(f"{row.where}: {row.name!r} is also named at {first}; rename one")
        old = known.get(name_key(row.name))
        changes.append(Change("places", old, _place(row, old, opened.site)))
    if not changes:
        raise InputError(f"{source} lists no places; add a row for each under the header")
    added = sum(change.old is None for change in changes)
    changed = sum(change.old not in (None, change.new) for change in changes)
    opened.change(f"imported {source}", changes)
    return f"Places from {source}: {added} added, {changed} changed, {len(changes) - added - changed} as they were"


def _place(row: Row, old: PlaceEntry | None, site: Site) -> PlaceEntry:
    details = {detail: getattr(row, detail) for detail in DETAILS if getattr(row, detail)}
    if old and not any(row.cells.get(column) for column in ("x", "y", "z", "floor")):
        return replace(old, **details)
    if not (row.cells.get("x") or row.cells.get("y")):
        raise InputError(f"{row.where}: {row.name!r} needs a position; give its x and y, or the name of a place")
    point = row.number("x"), row.number("y")
    if row.cells.get("z") and not row.cells.get("floor"):  # as in a survey's places.csv
        x_m, y_m, z_m, _ = np.linalg.solve(site.source_from_site, [*point, row.number("z"), 1]).round(3).tolist()
        floor, point = floor_of_mark(site.floors, z_m), (x_m, y_m)
    else:
        floor = _named_floor(row, row.cells.get("floor") or (old.floor if old else ""), site)
    x_m, y_m = on_floor(point, floor, row.where)
    return replace(old or PlaceEntry(row.name, "", 0, 0), floor=floor.name, x_m=x_m, y_m=y_m, **details)


def _named_floor(row: Row, name: str, site: Site) -> Floor:
    for floor in site.floors:
        if name_key(floor.name) == name_key(name) or (not name and len(site.floors) == 1):
            return floor
    raise InputError(f"{row.where}: the floor is {name!r}; give one of {[floor.name for floor in site.floors]}")
