"""New walks and a site that exists: finding its frame, and choosing the old frames that they replace."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from calibration.sequence import Shot
from calibration.site_build.geometry import poses_of
from device.geometry import Array, Transform, apply, depth_points, invert, rigid
from device.locate.locator import Locator
from device.locate.messages import FixRequest
from device.locate.visual_map import VisualMap

TRIED_SHOTS = 80
LEAST_AGREEING, RIVAL_SHARE = 3, 0.6
AGREEING_M, AGREEING_SHARE = 0.4, 0.02  # of the distance between two fixes
SEEN_M = 4.0
CELL_M, STOREY_SLACK_M = 0.5, 1.0
REPLACED_SHARE = 0.6  # of what an old frame shows


def site_from_map(shots: Sequence[Shot], visual: VisualMap) -> Transform | None:
    """Where most of these posed shots agree that they lie in a site, unless there is no such place or more than one."""
    locator, mapped, located = Locator(visual), [], []
    usable = [shot for shot in shots if shot.colour_path]
    for shot in usable[:: len(usable) // TRIED_SHOTS + 1]:
        for fix in locator.locate(FixRequest(shot.frame())).fixes:
            mapped.append(shot.world_from_camera)
            located.append(fix.site_from_camera)
    if not located:
        return None
    ours, theirs = np.array(mapped), np.array(located)
    votes = np.array(
        [_agreeing(there @ invert(here), here, ours, theirs) for here, there in zip(ours, theirs, strict=True)]
    )
    best = votes[votes.sum(axis=1).argmax()]
    rivals = (votes[~best] & ~best).sum(axis=1)
    if best.sum() < LEAST_AGREEING or rivals.max(initial=0) >= RIVAL_SHARE * best.sum():
        return None
    return fitted(_pointers(ours[best]), _pointers(theirs[best]))


def share_walked(visual: VisualMap, site_from_cameras: Array, within_m: float) -> float:
    """Of a site's keyframes, those that these poses come near."""
    gaps_m = KDTree(site_from_cameras[:, :3, 3]).query(visual.keyframes.site_from_camera[:, :3, 3])[0]
    return float(np.mean(gaps_m < within_m))


def fitted(ours: Array, theirs: Array) -> Transform:
    """The rigid move that lays our points on theirs."""
    our_middle, their_middle = ours.mean(axis=0), theirs.mean(axis=0)
    turn = Rotation.align_vectors(theirs - their_middle, ours - our_middle)[0].as_matrix()
    return rigid(turn, their_middle - turn @ our_middle)


class Resurveyed:
    """The ground that new walks have looked over. Every pose is in one frame, with z up."""

    def __init__(self, shots: Sequence[Shot]) -> None:
        shares = np.linspace(0, 1, round(SEEN_M / CELL_M) + 1)[:, None, None]
        cells = [
            np.unique(np.rint((eye + shares * (_plan_points(shot) - eye)).reshape(-1, 3) / CELL_M), axis=0)
            for shot, eye in zip(shots, poses_of(shots)[:, :3, 3], strict=True)
        ]
        self._tree = KDTree(np.unique(np.concatenate(cells), axis=0) * CELL_M / (CELL_M, CELL_M, STOREY_SLACK_M))

    def holds(self, points: Array) -> NDArray[np.bool_]:
        """Points are given at about the camera's height."""
        return self._tree.query(points / (CELL_M, CELL_M, STOREY_SLACK_M), p=np.inf)[0] <= 0.75

    def replaces(self, old: Shot) -> bool:
        assert old.world_from_camera is not None
        eye = old.world_from_camera[:3, 3]
        if not old.depth_path or self._tree.query(eye / (CELL_M, CELL_M, STOREY_SLACK_M))[0] > 2 * SEEN_M / CELL_M:
            return bool(self.holds(eye))
        seen = _plan_points(old)
        # Halfway along its rays too, since a frame that looks through a new wall would vote that wall away.
        return bool(len(seen) and self.holds(np.vstack([seen, (seen + eye) / 2])).mean() >= REPLACED_SHARE)


def _plan_points(shot: Shot) -> Array:
    """A sample of what a shot sees, raised or lowered to its own height."""
    depth, pose = shot.depth(), shot.world_from_camera
    assert depth is not None
    assert pose is not None
    points = apply(pose, depth_points(depth, max(depth.intrinsics.width // 12, 1), SEEN_M))
    points[:, 2] = pose[2, 3]
    return points


def _agreeing(move: Transform, about: Transform, ours: Array, theirs: Array) -> NDArray[np.bool_]:
    misses_m = np.linalg.norm(apply(move, _pointers(ours)) - _pointers(theirs), axis=1).reshape(-1, len(ours))
    return misses_m.max(axis=0) < AGREEING_M + AGREEING_SHARE * np.linalg.norm(ours[:, :3, 3] - about[:3, 3], axis=1)


def _pointers(poses: Array) -> Array:
    """Each camera's centre, then a point ahead of each, then one below each: together they fix a turn as well."""
    return np.vstack([poses[:, :3, 3], poses[:, :3, 3] + 2 * poses[:, :3, 2], poses[:, :3, 3] + poses[:, :3, 1]])
