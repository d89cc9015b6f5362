"""From posed sequences to a site."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from calibration.sequence import Shot, read_sequence
from calibration.site_build.geometry import build_geometry, poses_of
from calibration.site_build.level import Level, find_levels
from calibration.site_build.places import Mark, read_marks
from calibration.site_build.views import view_of
from calibration.visual.build import build_visual_map
from device.geometry import Transform, apply, invert
from device.site.model import Floor, Place, Site, name_key
from firmware_bridge.errors import InputError

LONGEST_SURVEY_M = 2000.0
LEVELLING_VIEWS = 60  # at least; a longer survey gives every sixth


def build_site(sources: Sequence[Path], name: str) -> Site:
    """The sources' poses must share one frame, whichever way is up in it."""
    sequences = [_read_source(source) for source in sources]
    walks = [[shot for shot in shots if shot.world_from_camera is not None] for shots in sequences]
    if not any(shot.colour_path and shot.depth_path for walk in walks for shot in walk):
        raise InputError(
            f"no posed frame of {', '.join(map(str, sources))} has both colour and depth, which a site needs; "
            "list them in rgb.txt and depth.txt, with stamps within 20 ms of each other"
        )
    marks = _marks(sources, walks)
    site_from_source, walks, levels = upright_walks(walks)
    posed = [shot for walk in walks for shot in walk]
    visual = build_visual_map(posed)
    voxels, floors = build_geometry(walks, levels)
    places = tuple(_place(mark, site_from_source, floors) for mark in marks)
    return Site(name, floors, places, voxels, visual, invert(site_from_source), len(posed), sum(map(len, sequences)))


def upright_walks(walks: Sequence[Sequence[Shot]]) -> tuple[Transform, list[list[Shot]], list[Level]]:
    """`site_from_source`, the posed walks moved into the site's frame, and the floors that they are on."""
    posed = [shot for walk in walks for shot in walk]
    poses = poses_of(posed)
    if (span_m := np.ptp(poses[:, :3, 3], axis=0).max()) > LONGEST_SURVEY_M:
        raise InputError(
            f"the poses span {span_m:.0f} m, over the limit of {LONGEST_SURVEY_M:.0f}; give them in metres"
        )

    with_depth = [shot for shot in posed if shot.depth_path]
    step = int(np.clip(len(with_depth) // LEVELLING_VIEWS, 1, 6))
    site_from_source, levels = find_levels(map(view_of, with_depth[::step]), poses)
    return site_from_source, [[_moved(shot, site_from_source) for shot in walk] for walk in walks], levels


def _read_source(source: Path) -> list[Shot]:
    only = "only posed sequences are read: a folder with rgb.txt, depth.txt, camera.txt and groundtruth.txt"
    if not source.exists():
        raise InputError(f"{source} does not exist; check the path")
    if source.is_file():
        raise InputError(f"{source} is a file, and videos and logs cannot be mapped yet; {only}")
    if (
        any((source / part).exists() for part in ("sparse", "images.bin", "images.txt"))
        and not (source / "camera.txt").exists()
    ):
        raise InputError(f"{source} is a COLMAP model, which cannot be mapped yet; {only}")
    shots = read_sequence(source)
    if all(shot.world_from_camera is None for shot in shots):
        raise InputError(f"{source} has no pose within 20 ms of any of its frames; {only}")
    return shots


def _marks(sources: Sequence[Path], walks: Sequence[Sequence[Shot]]) -> list[Mark]:
    marks: dict[str, Mark] = {}
    for source, walk in zip(sources, walks, strict=True):
        for mark in read_marks(source / "places.csv", walk) if (source / "places.csv").exists() else ():
            first = marks.setdefault(name_key(mark.name), mark)
            if not np.array_equal(first.position, mark.position) or _details(first) != _details(mark):
                raise InputError(f"{mark.where}: {mark.name!r} is also named at {first.where}; rename one")
    return list(marks.values())


def _details(mark: Mark) -> tuple[tuple[str, ...], str, str]:
    return mark.aliases, mark.kind, mark.description


def _moved(shot: Shot, site_from_source: Transform) -> Shot:
    assert shot.world_from_camera is not None
    return replace(shot, world_from_camera=site_from_source @ shot.world_from_camera)


def _place(mark: Mark, site_from_source: Transform, floors: Sequence[Floor]) -> Place:
    if not floors:
        raise InputError(f"{mark.where}: the survey saw no floor to put places on; film the floor, or remove the file")
    x_m, y_m, z_m = apply(site_from_source, mark.position).round(3).tolist()
    # A mark lies anywhere from the ground to the height of the camera.
    floor = min(floors, key=lambda floor: abs(z_m - floor.height_m - 0.9))
    return Place(mark.name, floor.name, x_m, y_m, *_details(mark))
