"""From walks with poses and a depth camera to a site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from calibration.imports.scan import Scan
from calibration.sequence import Shot, read_sequence
from calibration.site_build.geometry import build_geometry, poses_of
from calibration.site_build.layout import Layout, check_span, distinct_marks, place_of
from calibration.site_build.level import Level, find_levels
from calibration.site_build.objects import furnished
from calibration.site_build.places import Mark, read_marks
from calibration.site_build.report import PieceReport, Report, piece_report
from calibration.site_build.views import view_of
from calibration.video.path import way_walked
from calibration.visual.build import build_visual_map
from device.geometry import Transform, apply, invert
from device.people.spotter import Spotter
from device.site.model import Site
from firmware_bridge.errors import InputError

LEVELLING_VIEWS = 60  # at least; a longer survey gives every sixth
REPORTED_EVERY_M = 1.0


@dataclass(frozen=True, slots=True)
class Walks:
    """Posed in one frame, in metres, whichever way is up in it."""

    walks: list[list[Shot]]
    marks: list[Mark]
    frames_total: int


def build_site(sources: Sequence[Path], name: str) -> Site:
    """From posed colour and depth sequences alone, with no files kept. `pipeline.build` takes every source."""
    layout = lay_out_walks(read_walks(sources))
    return layout.site(name, build_visual_map(layout.shots))


def read_walks(sources: Sequence[Path]) -> Walks:
    walks, marks, total = [], [], 0
    for source in sources:
        shots = read_sequence(source)
        if not (walk := [shot for shot in shots if shot.world_from_camera is not None]):
            raise InputError(
                f"{source} has no pose within 20 ms of any of its frames; correct groundtruth.txt's stamps"
            )
        walks.append(walk)
        marks += read_marks(source / "places.csv", walk) if (source / "places.csv").exists() else []
        total += len(shots)
    return Walks(walks, distinct_marks(marks), total)


def lay_out_walks(given: Walks, scans: Sequence[Scan] = ()) -> Layout:
    if not any(shot.colour_path and shot.depth_path for walk in given.walks for shot in walk):
        raise InputError(
            "no posed frame has both colour and depth; "
            "list them in rgb.txt and depth.txt, with stamps within 20 ms of each other"
        )
    site_from_source, walks, levels = upright_walks(given.walks)
    spotter = Spotter()
    walks = [[_without_people(shot, spotter) for shot in walk] for walk in walks]
    voxels, floors = build_geometry(walks, levels, [scan.sharing(site_from_source) for scan in scans])
    floors = tuple(furnished(floor, voxels) for floor in floors)
    places = tuple(place_of(mark, apply(site_from_source, mark.position), floors) for mark in given.marks)
    report = Report(pieces=tuple(_reported(number, walk) for number, walk in enumerate(walks, 1)))
    shots = [shot for walk in walks for shot in walk]
    return Layout(shots, given.frames_total, invert(site_from_source), voxels, floors, places, report)


def upright_walks(walks: Sequence[Sequence[Shot]]) -> tuple[Transform, list[list[Shot]], list[Level]]:
    """`site_from_source`, the posed walks moved into the site's frame, and the floors that they are on."""
    posed = [shot for walk in walks for shot in walk]
    poses = poses_of(posed)
    check_span(poses[:, :3, 3])
    with_depth = [shot for shot in posed if shot.depth_path]
    step = int(np.clip(len(with_depth) // LEVELLING_VIEWS, 1, 6))
    site_from_source, levels = find_levels(map(view_of, with_depth[::step]), poses)
    return site_from_source, [[_moved(shot, site_from_source) for shot in walk] for walk in walks], levels


def _without_people(shot: Shot, spotter: Spotter) -> Shot:
    assert shot.world_from_camera is not None
    try:
        return replace(shot, masks=spotter.masks(shot.frame(), shot.world_from_camera))
    except InputError:  # a damaged image is named by the stage that maps it
        return shot


def _moved(shot: Shot, site_from_source: Transform) -> Shot:
    assert shot.world_from_camera is not None
    return replace(shot, world_from_camera=site_from_source @ shot.world_from_camera)


def _reported(number: int, walk: Sequence[Shot]) -> PieceReport:
    chosen = np.unique(way_walked(poses_of(walk)[:, :3, 3]) // REPORTED_EVERY_M, return_index=True)[1]
    names = [f"walk {number}, frame {frame}" for frame in chosen]
    return piece_report(f"walk {number}", True, names, [walk[frame] for frame in chosen])
