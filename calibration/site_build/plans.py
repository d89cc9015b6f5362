"""A site's plans, pins and distances, with those that a build is given added to them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from calibration.imports import navip
from calibration.imports.pins import FILE_NAME, Distance, Pinning, PlanEntry, read_pinning, write_pinning
from calibration.imports.plan import GEOJSON_SUFFIXES, Plan, read_plan
from calibration.site_build.sources import Kind, Sources, of_kind
from firmware_bridge.errors import InputError
from firmware_bridge.files import replace_file


@dataclass(frozen=True, slots=True)
class Plans:
    before: Pinning
    pinning: Pinning
    given: dict[str, Path]  # the plans that are not in the site's folder yet

    def read(self, site_folder: Path) -> list[Plan]:
        folders = {name: path.parent for name, path in self.given.items()}
        return [read_plan(folders.get(entry.file, site_folder), entry) for entry in self.pinning.plans]

    def keep(self, site_folder: Path, scales: Sequence[float | None], anchors: tuple[str, ...]) -> None:
        """Once the site is saved. A scale that was worked out is kept, so that later pins do not move the edits."""
        for name, path in self.given.items():
            replace_file(site_folder / name, path.read_bytes())
        entries = (PlanEntry(entry.file, scale) for entry, scale in zip(self.pinning.plans, scales, strict=True))
        pinning = replace(self.pinning, plans=tuple(entries), anchors=anchors)
        if pinning != self.before:
            # The editor may have saved pins while the build ran.
            now = read_pinning(site_folder).pins
            write_pinning(site_folder, pinning if now == self.before.pins else replace(pinning, pins=now))


def gather_plans(site_folder: Path, sources: Sources, scales: Sequence[float], distances: Sequence[Distance]) -> Plans:
    before, given = read_pinning(site_folder), {path.name: path for path in of_kind(sources, Kind.PLAN)}
    entries = {entry.file: entry for entry in before.plans}
    if len(given) < len(of_kind(sources, Kind.PLAN)):
        raise InputError("two plans have the same file name; rename one")
    for name, path in given.items():
        there = site_folder / name
        if name == FILE_NAME or (there.exists() and there.read_bytes() != path.read_bytes()):
            raise InputError(f"the plan would replace {there}; rename the plan")
        entries.setdefault(name, PlanEntry(name))
    images = [name for name in given or entries if not name.lower().endswith(GEOJSON_SUFFIXES)]
    if scales and len(scales) != len(images):
        raise InputError(f"give --metres-per-pixel once for each plan that is an image, in order: {images}")
    entries |= {name: PlanEntry(name, scale) for name, scale in zip(images, scales, strict=False)}

    pins, meant = {(pin.plan, pin.frame): pin for pin in before.pins}, list(given or entries)
    lists = of_kind(sources, Kind.PINS)
    if not lists and not pins and len(meant) == 1:
        beside = (
            (source if source.is_dir() else source.parent) for source in of_kind(sources, Kind.COLMAP, Kind.NAVIP)
        )
        lists = [folder / navip.PINS_NAME for folder in beside if (folder / navip.PINS_NAME).exists()]
    for path in lists:
        if len(meant) != 1:
            raise InputError(f"{path} does not say which plan its pins are on; give it with exactly one plan")
        pins |= {(pin.plan, pin.frame): pin for pin in navip.read_pins(path, meant[0])}
    measured = {frozenset((one.from_frame, one.to_frame)): one for one in (*before.distances, *distances)}
    films = tuple(map(_digest, of_kind(sources, Kind.VIDEO)))
    if (before.pins or before.distances) and not set(before.films) <= set(films):
        raise InputError(
            f"the pins and distances in {site_folder / FILE_NAME} are of a video that has been changed or left out; "
            "remove them in the editor, or build into a new folder"
        )
    pinning = Pinning(tuple(entries.values()), tuple(pins.values()), tuple(measured.values()), films)
    return Plans(before, pinning, given)


def _digest(video: Path) -> str:
    with video.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
