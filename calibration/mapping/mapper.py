"""Survey logs and sequences without poses, as posed walks and named places that a site can be built from."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from calibration.mapping.kept import Build, keep, to_update
from calibration.mapping.log_walk import FOLDER_PREFIX, read_log_walk
from calibration.mapping.names import marks_of, merged, moved_marks
from calibration.mapping.poses import find_poses
from calibration.mapping.resurvey import Resurveyed, share_walked, site_from_map
from calibration.mapping.walk import Walk, fixed_walk, sequence_walk
from calibration.mapping.work import Arrays, fingerprint, remembered
from calibration.sequence import Shot
from calibration.site_build.geometry import poses_of
from calibration.site_build.level import find_levels
from calibration.site_build.places import Mark
from calibration.site_build.views import view_of
from device.geometry import Transform, invert
from device.site.model import Site
from firmware_bridge.errors import InputError

MOST_FRAMES = 200_000
LEVELLING_VIEWS = 100
LEAST_REBUILT_SHARE = 0.8
PASSED_M = 2.0
CACHE_PREFIX = "stages-"


@dataclass(frozen=True, slots=True)
class Mapped:
    walks: list[list[Shot]]  # all posed, with those that came posed first
    marks: list[Mark]
    frames_total: int  # of all but the walks that were given with poses
    notes: list[str]
    faults: list[str]  # what to walk again; the map is good enough when there are none
    keep: Callable[[], None]  # once the site is saved, so that an abandoned build is no base for the next


def map_walks(
    sources: Sequence[Path],
    work: Path,
    posed: Sequence[Sequence[Shot]] = (),
    site: Site | None = None,
    update: bool = False,
    posed_marks: Sequence[Mark] = (),
) -> Mapped:
    """Join the sources to each other and to the `posed` walks, which stay as they are.

    With no posed walks, the result is in the source frame of the `site` that it will replace, so that edits stay put.
    With `update`, the walks of the last build count as posed, and give way wherever the sources have looked.
    """
    new = [read_log_walk(source, work) if source.is_file() else sequence_walk(source) for source in sources]
    if (frames := sum(len(walk.shots) for walk in new)) > MOST_FRAMES:
        raise InputError(f"the walks have {frames} frames, over the limit of {MOST_FRAMES}; map each wing as a site")
    given = (shot for walk in (*posed, *(walk.shots for walk in new)) for shot in walk)
    base = to_update(work, site, given) if update and site else Build()
    if update and not (site and (base.walks or posed)):
        raise InputError(f"--update needs the site, and its earlier walks in {work}; give all the walks, without it")
    map_from_source = _upright([*posed, *base.walks])
    old = [moved_shots(walk, map_from_source) for walk in (*posed, *base.walks)]
    found, shots = _solve([*filter(None, map(fixed_walk, old)), *new], update, work)
    shots = shots[-len(new) :]
    if not (placed := _only(shots, lambda shot: shot.world_from_camera is not None)):
        raise InputError(f"{sources[0]} could not be joined to the earlier walks; start 20 m inside what is mapped")

    total = sum(walk.frames_total for walk in new)
    summary = f"Mapped {found['walked_m']:.0f} m of walking: {sum(map(len, placed))} of {total} frames"
    notes = [f"{summary}, with {found['ties']} ties between passes."]
    notes += [f"{walk.source} is cut short, and was mapped up to the damage." for walk in new if not walk.is_whole]
    known = moved_marks([*base.marks, *posed_marks], map_from_source)
    covered = [False] * len(known)
    if update:
        ground = Resurveyed([shot for walk in placed for shot in walk])
        covered, before = [bool(ground.holds(mark.position)) for mark in known], sum(map(len, old))
        old = _only(old, lambda shot: not ground.replaces(shot))
        notes.append(f"They replace {(replaced := before - sum(map(len, old)))} earlier frames.")
        total += len(base.shots) - replaced
    marks = [mark for walk, own in zip(new, shots, strict=True) for mark in marks_of(walk, own, notes)]
    source_from_map = _into(site, placed) if site and not (posed or base.walks) else invert(map_from_source)
    walks = [moved_shots(walk, source_from_map) for walk in (*old, *placed)]
    marks = moved_marks(merged(known, covered, marks, notes), source_from_map)

    def keep_for_updates() -> None:
        keep(Build(walks, marks), base, work)
        _clear_unused(work, [*walks, *shots, *base.walks])

    return Mapped(walks, marks, total, notes, found["faults"].tolist(), keep_for_updates)


def _only(walks: Sequence[Sequence[Shot]], is_wanted: Callable[[Shot], bool]) -> list[list[Shot]]:
    return [own for walk in walks if (own := list(filter(is_wanted, walk)))]


def _upright(walks: Sequence[Sequence[Shot]]) -> Transform:
    shots = [shot for walk in walks for shot in walk if shot.depth_path]
    if walks and not any(shot.colour_path for shot in shots):
        raise InputError("the sources with poses have no frame with colour and depth, so nothing can be joined to them")
    if not shots:
        return np.eye(4)
    return find_levels(map(view_of, shots[:: len(shots) // LEVELLING_VIEWS + 1]), poses_of(shots))[0]


def _solve(walks: Sequence[Walk], update: bool, work: Path) -> tuple[Arrays, list[list[Shot]]]:
    """What `find_poses` gives, now or before, and each walk's shots with those poses."""
    files = (path for walk in walks for shot in walk.shots for path in (shot.colour_path, shot.depth_path) if path)
    facts = [
        (str(walk.source), walk.shots[0].camera, walk.track and walk.track.odom_from_camera.tobytes()) for walk in walks
    ]
    cache = work / f"{CACHE_PREFIX}{fingerprint(files, facts, update)}"
    for other in set(work.glob(f"{CACHE_PREFIX}*")) - {cache}:
        shutil.rmtree(other)
    found = remembered(cache / "poses.npz", partial(find_poses, walks, update, cache))
    for stage in set(cache.iterdir()) - {cache / "poses.npz"}:
        stage.unlink()
    poses = (None if np.isnan(pose[0, 0]) else pose for pose in found["poses"])
    return found, [[replace(shot, world_from_camera=next(poses)) for shot in walk.shots] for walk in walks]


def _into(site: Site, walks: Sequence[Sequence[Shot]]) -> Transform:
    is_metric = site.scaled and np.isclose(np.linalg.det(site.source_from_site), 1)
    shots = [shot for walk in walks for shot in walk]
    if not (is_metric and site.visual) or (move := site_from_map(shots, site.visual)) is None:
        raise InputError(
            f"the walks could not be placed in the site {site.name!r}, so it was left alone; build into a new folder"
        )
    if (share := share_walked(site.visual, move @ poses_of(shots), PASSED_M)) < LEAST_REBUILT_SHARE:
        raise InputError(
            f"the walks cover only {share:.0%} of the site {site.name!r}, and the rest would be lost; "
            "add --update to keep it, or build into a new folder"
        )
    return site.source_from_site @ move


def moved_shots(shots: Sequence[Shot], new_from_old: Transform) -> list[Shot]:
    return [
        replace(shot, world_from_camera=pose) for shot, pose in zip(shots, new_from_old @ poses_of(shots), strict=True)
    ]


def _clear_unused(work: Path, walks: Sequence[Sequence[Shot]]) -> None:
    """A log's frames show people, and are not kept once no build needs them."""
    used = {shot.colour_path.parent.name for walk in walks for shot in walk if shot.colour_path}
    for folder in work.glob(f"{FOLDER_PREFIX}*"):
        if folder.name not in used:
            shutil.rmtree(folder)
