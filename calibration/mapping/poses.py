"""From walks to the pose of each of their shots, in one frame with z up."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from calibration.mapping.chart import Chart
from calibration.mapping.joining import join_parts
from calibration.mapping.levelling import squared_up
from calibration.mapping.loops import find_revisits, tighten
from calibration.mapping.stills import Stills, Vocabulary, learn_vocabulary
from calibration.mapping.verdict import faults
from calibration.mapping.walk import Track, Walk, follow
from calibration.mapping.work import Arrays, remembered
from device.geometry import Array


def find_poses(walks: Sequence[Walk], has_changed: bool, cache: Path) -> Arrays:
    """Fixed walks come first. `poses` has a row for every shot, of NaN for those that are left out."""
    vocabulary = Vocabulary(**remembered(cache / "vocabulary.npz", partial(learn_vocabulary, walks)))
    tracks = [
        walk.track or Track(**remembered(cache / f"track-{number}.npz", partial(follow, walk, vocabulary.basis)))
        for number, walk in enumerate(walks)
    ]
    stills = Stills(walks, tracks, vocabulary, cache)
    chart = Chart(stills)
    join_parts(chart, find_revisits(chart), has_changed)
    misfits = tighten(chart)
    placed = chart.parts == (chart.parts[0] if stills.fixed[0] else np.bincount(chart.parts).argmax())
    poses = chart.poses.copy() if stills.fixed[0] else squared_up(stills, chart.poses, placed)
    poses[~placed] = np.nan
    return {
        "poses": np.concatenate([_carried(track, stills, poses, number) for number, track in enumerate(tracks)]),
        "faults": np.array(faults(chart, walks, placed, misfits), str),
        "walked_m": np.diff(chart.walked_m)[(placed & ~stills.fixed)[1:]].sum(),
        "ties": sum(bool(placed[closure.link.second]) for closure in chart.closures),
    }


def _carried(track: Track, stills: Stills, poses: Array, walk: int) -> Array:
    """Each shot goes where odometry puts it from the still before it."""
    own = np.flatnonzero(stills.walks == walk)
    before = own[np.searchsorted(stills.rows[own], np.arange(len(track.pieces)), "right") - 1]
    return poses[before] @ np.linalg.inv(stills.odom_from_camera[before]) @ track.odom_from_camera
