"""All of a site but its visual map, which every kind of source is brought to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from calibration.sequence import Shot
from calibration.site_build.places import Mark, floor_of_mark
from calibration.site_build.report import Report
from device.geometry import Array, Transform
from device.locate.visual_map import VisualMap
from device.site.model import Floor, Place, Site, Voxels, name_key
from firmware_bridge.errors import InputError

LONGEST_SURVEY_M = 2000.0


@dataclass(frozen=True, slots=True)
class Layout:
    shots: list[Shot]  # posed in the site's frame
    frames_total: int
    source_from_site: Transform
    voxels: Voxels
    floors: tuple[Floor, ...]
    places: tuple[Place, ...]
    report: Report
    scaled: bool = True

    def site(self, name: str, visual: VisualMap) -> Site:
        surveyed = self.floors, self.places, self.voxels, visual, self.source_from_site
        return Site(name, *surveyed, len(self.shots), self.frames_total, scaled=self.scaled)


def check_span(centres_m: Array) -> None:
    if (span_m := np.ptp(centres_m, axis=0).max()) > LONGEST_SURVEY_M:
        raise InputError(
            f"the poses span {span_m:.0f} m, over the limit of {LONGEST_SURVEY_M:.0f}; give them in metres"
        )


def distinct_marks(given: Iterable[Mark]) -> list[Mark]:
    marks: dict[str, Mark] = {}
    for mark in given:
        first = marks.setdefault(name_key(mark.name), mark)
        if not np.array_equal(first.position, mark.position) or _details(first) != _details(mark):
            raise InputError(f"{mark.where}: {mark.name!r} is also named at {first.where}; rename one")
    return list(marks.values())


def place_of(mark: Mark, in_site: Array, floors: Sequence[Floor]) -> Place:
    if not floors:
        raise InputError(f"{mark.where}: the survey saw no floor to put places on; film the floor, or remove the file")
    x_m, y_m, z_m = in_site.round(3).tolist()
    return Place(mark.name, floor_of_mark(floors, z_m).name, x_m, y_m, *_details(mark))


def _details(mark: Mark) -> tuple[tuple[str, ...], str, str]:
    return mark.aliases, mark.kind, mark.description
