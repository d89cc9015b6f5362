"""Places and floors that nobody could be led to, and stairs that the plan does not show."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from calibration.site_build.reach import Reach, unreachable_places
from calibration.site_check.finding import Finding, Spot, where
from device.grid import Cell
from device.site.model import Floor, Landing, Site, name_key

EDGE_M = 0.6  # a first step down lies this near to the plan's drop
REMEDY = "Move it, mark a door that was shut, or survey the way there."


def way_findings(site: Site) -> Iterator[Finding]:
    unreachable = set(unreachable_places(site))
    for place in (place for place in site.places if place.name in unreachable):
        spot = Spot(place.floor, (place.x_m, place.y_m))
        yield Finding("unreachable", True, f"{place.name!r} cannot be reached.", REMEDY, (spot,))
    usable = []
    for floor in site.floors:
        reach = Reach(floor)
        for landing in (landing for landing in site.landings if landing.floor == floor.name):
            if reach.standing_place(landing.wait_m) is None:
                text = f"The landing of {landing.name!r} on {floor.name!r} cannot be reached."
                yield Finding("unreachable", True, text, REMEDY, (Spot(floor.name, landing.wait_m),))
            else:
                usable.append(landing)
            yield from _unmarked_stairs(site, floor, landing)
    yield from _floors_apart(site, usable)


def _unmarked_stairs(site: Site, floor: Floor, landing: Landing) -> Iterator[Finding]:
    served = {one.floor for one in site.landings if name_key(one.name) == name_key(landing.name)}
    goes_down = any(other.height_m < floor.height_m for other in site.floors if other.name in served)
    spot = Spot(floor.name, landing.down_m or landing.towards_m)
    around = spot.point + EDGE_M * np.mgrid[-1:1:25j, -1:1:25j].reshape(2, -1).T
    if landing.kind == "stairs" and goes_down and Cell.DROP not in floor.grid.sample(floor.grid.cells, around):
        text = f"{landing.name!r} goes down at {where(site, spot)}, and the plan has no drop there."
        yield Finding("stairs", True, text, "Draw a drop over the stairs, or move the landing's first step.", (spot,))


def _floors_apart(site: Site, landings: list[Landing]) -> Iterator[Finding]:
    wanted = [floor.name for floor in site.floors if any(place.floor == floor.name for place in site.places)]
    if not wanted:
        return
    joined = _joined(wanted[0], landings)
    step_free = _joined(wanted[0], [landing for landing in landings if landing.kind == "lift"])
    for name in wanted[1:]:
        if name not in joined:
            yield Finding(
                "floors", True, f"No stairs or lift join {name!r} to {wanted[0]!r}.", "Add them in the editor."
            )
        elif name not in step_free:
            text = f"Only stairs join {name!r} to {wanted[0]!r}."
            yield Finding("floors", False, text, "Add the lift, if there is one.")


def _joined(floor: str, landings: list[Landing]) -> set[str]:
    served, joined = defaultdict(set), {floor}
    for landing in landings:
        served[name_key(landing.name)].add(landing.floor)
    for _ in served:
        joined = joined.union(*(floors for floors in served.values() if floors & joined))
    return joined
