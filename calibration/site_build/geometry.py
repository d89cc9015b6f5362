"""A survey's voxels and floors, from its depth images. Each is read twice, so that none is kept in memory."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from calibration.sequence import Shot
from calibration.site_build.floor_votes import FloorVotes
from calibration.site_build.level import STOREY_M, Level
from calibration.site_build.surfaces import VOXEL_M, Ballot, Candidates
from calibration.site_build.views import view_of
from calibration.site_build.walkable import walkable_floor
from device.geometry import Array
from device.site.model import Floor, Voxels


def poses_of(shots: Sequence[Shot]) -> Array:
    return np.array([shot.world_from_camera for shot in shots])


def build_geometry(walks: Sequence[Sequence[Shot]], levels: Sequence[Level]) -> tuple[Voxels, tuple[Floor, ...]]:
    """Every shot is posed in the site's frame."""
    paths = [poses_of(walk)[:, :3, 3] for walk in walks]
    cameras, shots = np.concatenate(paths), [shot for walk in walks for shot in walk if shot.depth_path]
    above = [(level, _stands_on(cameras[:, 2], level)) for level in levels]
    tallies = [(level, FloorVotes(level, cameras[on])) for level, on in above if on.any()]

    candidates = Candidates(cameras[0])
    for shot in tqdm(shots, "Gathering surfaces", unit="frame", disable=None, leave=False):
        candidates.add(view_of(shot))
    ballot = Ballot(candidates.points())
    del candidates
    for shot in tqdm(shots, "Checking surfaces", unit="frame", disable=None, leave=False):
        view = view_of(shot)
        ballot.add(view)
        for level, votes in tallies:
            if _stands_on(view.world_from_camera[2, 3], level):
                votes.add(view)

    surfaces = ballot.elected()
    indices = np.floor(surfaces / VOXEL_M).astype(np.int32)
    floors = (
        Floor(f"floor {number}", level.height_m, walkable_floor(votes, surfaces, paths))
        for number, (level, votes) in enumerate(tallies, 1)
    )
    return Voxels(VOXEL_M, indices[np.lexsort(indices.T[::-1])]), tuple(floors)


def _stands_on(eye_m: Array, level: Level) -> NDArray[np.bool_]:
    return (eye_m > level.height_m + 0.5) & (eye_m < level.height_m + STOREY_M + 0.3)
