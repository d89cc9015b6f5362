"""The part of a site that a build writes and nobody edits: arrays, in a folder that is named after their checksums."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from device.grid import Grid
from device.locate import visual_map
from device.rooms import head
from device.site import objects
from device.site.description import FORMAT, Description, FloorEntry, LandingEntry, PlaceEntry, RoomEntry
from device.site.markings import with_markings
from device.site.model import Door, Floor, Landing, Place, Room, Site, Voxels
from firmware_bridge.errors import InputError

MANIFEST = "manifest.json"


class Manifest(msgspec.Struct, frozen=True, omit_defaults=True):
    """It holds the description as it was built, from which a rebuild tells what has been edited since."""

    name: str
    floors: tuple[FloorEntry, ...]
    places: tuple[PlaceEntry, ...]
    source_from_site: list[list[float]]
    frames_used: int
    frames_total: int
    sha256: dict[str, str]
    landings: tuple[LandingEntry, ...] = ()
    rooms: tuple[RoomEntry, ...] = ()
    scaled: bool = True


@dataclass(frozen=True, slots=True)
class Survey:
    name: str
    manifest: Manifest

    @property
    def as_built(self) -> Description:
        built = self.manifest
        return Description(
            FORMAT, built.name, self.name, built.floors, built.places, landings=built.landings, rooms=built.rooms
        )


def write_survey(site: Site, folder: Path) -> Survey:
    """Fill an empty folder, which must then be given the survey's name."""
    floors = tuple(FloorEntry(f.name, float(f.height_m), f"floor-{n}") for n, f in enumerate(site.floors, 1))
    for entry, grid in zip(floors, (floor.grid for floor in site.floors), strict=True):
        np.savez_compressed(folder / f"{entry.grid}.npz", origin_m=grid.origin_m, cell_m=grid.cell_m, cells=grid.cells)
    np.savez_compressed(folder / "voxels.npz", size_m=site.voxels.size_m, indices=site.voxels.indices)
    objects.save_objects({entry.grid: floor.objects for entry, floor in zip(floors, site.floors, strict=True)}, folder)
    if site.visual:
        visual_map.save_visual_map(site.visual, folder)
    if site.room_head:
        head.save_room_head(site.room_head, folder)
    manifest = Manifest(
        site.name,
        floors,
        _entries(site.places, PlaceEntry),
        site.source_from_site.tolist(),
        site.frames_used,
        site.frames_total,
        {path.name: _sha256(path) for path in sorted(folder.iterdir())},
        _entries(site.landings, LandingEntry),
        _entries(site.rooms, RoomEntry),
        site.scaled,
    )
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
    return Survey(_name(folder), manifest)


def open_survey(folder: Path) -> Survey:
    if not (folder / MANIFEST).is_file() or _name(folder) != folder.name:
        raise _damaged(folder / MANIFEST)
    return Survey(folder.name, msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest))


def read_site(folder: Path, description: Description) -> Site:
    manifest = open_survey(folder).manifest
    for name, checksum in manifest.sha256.items():
        if not (folder / name).is_file() or _sha256(folder / name) != checksum:
            raise _damaged(folder / name)
    voxels = _arrays(folder / "voxels.npz")
    return Site(
        voxels=Voxels(float(voxels["size_m"]), voxels["indices"]),
        visual=visual_map.load_visual_map(folder) if visual_map.FILE_NAME in manifest.sha256 else None,
        room_head=head.load_room_head(folder) if head.FILE_NAME in manifest.sha256 else None,
        source_from_site=np.array(manifest.source_from_site),
        frames_used=manifest.frames_used,
        frames_total=manifest.frames_total,
        scaled=manifest.scaled,
        **described_fields(folder, description),
    )


def described_fields(folder: Path, description: Description) -> dict[str, Any]:
    """The fields of a `Site` that depend on site.toml."""
    manifest = open_survey(folder).manifest
    floors, grids = [], [floor.grid for floor in manifest.floors]
    found = objects.load_objects(folder) if objects.FILE_NAME in manifest.sha256 else {}
    for floor in description.floors:
        if floor.grid not in grids:
            raise InputError(f"{folder.parent}: floor {floor.name!r} has the grid {floor.grid!r}; use one of {grids}")
        arrays = _arrays(folder / f"{floor.grid}.npz")
        grid = Grid(arrays["origin_m"], float(arrays["cell_m"]), arrays["cells"])
        marked = with_markings(grid, floor.name, description, folder.parent)
        floors.append(Floor(floor.name, floor.height_m, marked, found.get(floor.grid, ())))
    return {
        "name": description.name,
        "floors": tuple(floors),
        "places": _models(description.places, Place),
        "landings": _models(description.landings, Landing),
        "rooms": _models(description.rooms, Room),
        "doors": _models(description.doors, Door),
    }


def _entries(models: tuple[Any, ...], kind: Any) -> tuple[Any, ...]:
    plain = msgspec.to_builtins([asdict(model) for model in models], enc_hook=lambda number: number.tolist())
    try:
        return tuple(msgspec.convert(one, kind) for one in plain)
    except msgspec.ValidationError as error:
        raise InputError(f"the survey gives what a site cannot hold: {error}; correct the source") from None


def _models(entries: tuple[Any, ...], kind: Any) -> tuple[Any, ...]:
    return tuple(kind(**msgspec.structs.asdict(entry)) for entry in entries)


def _arrays(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as arrays:
        return dict(arrays)


def _name(folder: Path) -> str:
    return f"survey-{_sha256(folder / MANIFEST)[:16]}"


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is missing or damaged; copy the site again, or rebuild it")
