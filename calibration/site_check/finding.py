"""One thing that the check found, and words for where it is."""

import math
from dataclasses import dataclass

from device.geometry import Array
from device.locate.visual_map import VisualMap
from device.site.description import Point
from device.site.model import Site, floor_under
from firmware_bridge.errors import InputError

NEAR_M = 8.0


@dataclass(frozen=True, slots=True)
class Spot:
    floor: str  # empty on a site that has none
    point: Point


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    must_redo: bool  # otherwise it is advice
    text: str
    remedy: str = ""  # unless the text gives it
    spots: tuple[Spot, ...] = ()


def visual_of(site: Site) -> VisualMap:
    if site.visual is None:
        raise InputError(f"{site.name!r} only names rooms, and has no map; make one with `handrail site build`")
    return site.visual


def floor_name_under(site: Site, camera_z_m: float) -> str:
    return floor_under(site.floors, camera_z_m).name if site.floors else ""


def spot_under(site: Site, camera: Array) -> Spot:
    return Spot(floor_name_under(site, camera[2]), (round(float(camera[0]), 1), round(float(camera[1]), 1)))


def where(site: Site, spot: Spot) -> str:
    places = [(math.dist((p.x_m, p.y_m), spot.point), p.name) for p in site.places if p.floor == spot.floor]
    apart_m, name = min(places, default=(math.inf, ""))
    words = f"x {spot.point[0]:z.1f}, y {spot.point[1]:z.1f}"
    words += f" on {spot.floor!r}" * (len(site.floors) > 1)
    return words + f" (near {name!r})" * (apart_m < NEAR_M)
