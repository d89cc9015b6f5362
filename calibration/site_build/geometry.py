"""A survey's voxels and floors, from its depth images. Each is read twice, so that none is kept in memory."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from calibration.imports.scan import Scan
from calibration.sequence import Shot
from calibration.site_build.floor_votes import FloorVotes
from calibration.site_build.level import STOREY_M, Level
from calibration.site_build.surfaces import VOXEL_M, Ballot, Candidates
from calibration.site_build.views import View, view_of
from calibration.site_build.walkable import walkable_floor
from device.geometry import Array
from device.site.model import Floor, Voxels


def poses_of(shots: Sequence[Shot]) -> Array:
    return np.array([shot.world_from_camera for shot in shots])


def build_geometry(
    walks: Sequence[Sequence[Shot]], levels: Sequence[Level], scans: Sequence[Scan] = ()
) -> tuple[Voxels, tuple[Floor, ...]]:
    """Every shot is posed in the site's frame."""
    paths = [poses_of(walk)[:, :3, 3] for walk in walks]
    cameras = np.concatenate(paths)
    above = [(level, _stands_on(cameras[:, 2], level)) for level in levels]
    tallies = [(level, FloorVotes(level, cameras[on])) for level, on in above if on.any()]

    def vote(view: View) -> None:
        for level, votes in tallies:
            if _stands_on(view.world_from_camera[2, 3], level):
                votes.add(view)

    surfaces = find_surfaces([shot for walk in walks for shot in walk if shot.depth_path], vote)
    surfaces = np.concatenate([surfaces, *(scan.fitted(surfaces, [x.height_m for x in levels]) for scan in scans)])
    floors = (
        Floor(f"floor {number}", level.height_m, walkable_floor(votes, surfaces, paths))
        for number, (level, votes) in enumerate(tallies, 1)
    )
    return voxels_of(surfaces), tuple(floors)


def find_surfaces(shots: Sequence[Shot], also: Callable[[View], None] | None = None) -> Array:
    """A point for each occupied voxel. `also` is shown every view, which saves reading them a third time."""
    candidates = Candidates(poses_of(shots[:1])[0, :3, 3])
    for shot in tqdm(shots, "Gathering surfaces", unit="frame", disable=None, leave=False):
        candidates.add(view_of(shot))
    ballot = Ballot(candidates.points())
    del candidates
    for shot in tqdm(shots, "Checking surfaces", unit="frame", disable=None, leave=False):
        ballot.add(view := view_of(shot))
        if also:
            also(view)
    return ballot.elected()


def voxels_of(surfaces: Array) -> Voxels:
    indices = np.floor(surfaces / VOXEL_M).astype(np.int32)
    indices = indices[np.lexsort(indices.T[::-1])]
    return Voxels(VOXEL_M, indices[np.diff(indices, axis=0, prepend=indices[:1] + 1).any(axis=1)])


def _stands_on(eye_m: Array, level: Level) -> NDArray[np.bool_]:
    return (eye_m > level.height_m + 0.5) & (eye_m < level.height_m + STOREY_M + 0.3)
