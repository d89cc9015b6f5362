"""From placed pieces to a site's floors, where there was no depth camera."""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np

from calibration.imports.plan import Plan
from calibration.imports.scan import Scan
from calibration.sequence import Shot
from calibration.site_build.geometry import find_surfaces, poses_of, voxels_of
from calibration.site_build.layout import Layout, check_span, place_of
from calibration.site_build.level import storey_heights
from calibration.site_build.placing import PLAN_STOREY_M, Placed, Placing
from calibration.site_build.report import PieceReport, Report, piece_report
from calibration.site_build.standing import moved
from calibration.site_build.trodden import Tread, tread_of, trodden_floor
from calibration.video.path import runs
from device.geometry import Array
from device.site.model import Floor

SHORTEST_WALK_M = 2.0  # across a floor; less may be a camera on a desk
NO_SCALE = "It has no scale; give it a floor plan and pin 5 to 10 frames, or give a --distance between two frames."
UNSEEN_DANGERS = "Without a depth camera no stairs, drops or glass are found: mark them all in the editor."


def lay_out_pieces(placing: Placing, plans: Sequence[Plan], scans: Sequence[Scan], frames_total: int) -> Layout:
    walks = [placed.shots for placed in placing.placed]
    shots, first = [shot for walk in walks for shot in walk], placing.placed[0]
    check_span(poses_of(shots)[:, :3, 3])
    treads = [
        tread_of(poses_of(walk), part.names, part.carried_m) for walk, part in zip(walks, placing.placed, strict=True)
    ]
    keeps_frame = first.plan is None and first.standing.piece.imported
    levels = _levels(placing, treads, plans) if placing.scaled else []
    seen, heights_m = find_surfaces(shots), [height_m for _, height_m, _ in levels]
    scans = [scan.sharing(first.similarities[0] if keeps_frame else np.eye(4)) for scan in scans if levels]
    scanned = np.concatenate([np.empty((0, 3)), *(scan.fitted(seen, heights_m) for scan in scans)])
    floors = tuple(
        Floor(f"floor {number}", height_m, trodden_floor(height_m, treads, seen, scanned, plan))
        for number, height_m, plan in levels
    )
    places = tuple(
        place_of(mark, _position(mark.position, placing.placed), floors)
        for mark in (first.standing.piece.marks if floors else ())
    )
    report = Report(
        pieces=tuple(_reported(placing, walks)),
        notes=(*placing.notes, *_stairs(placing.placed, treads), UNSEEN_DANGERS) if floors else (),
        problems=(*placing.problems, *([] if placing.scaled else [NO_SCALE])),
        anchors=() if keeps_frame else _anchors(placing, plans),
    )
    source_from_site = np.linalg.inv(first.similarities[0]).astype(float) if keeps_frame else np.eye(4)
    voxels = voxels_of(np.vstack([seen, scanned]))
    return Layout(shots, frames_total, source_from_site, voxels, floors, places, report, placing.scaled)


def _levels(placing: Placing, treads: Sequence[Tread], plans: Sequence[Plan]) -> list[tuple[int, float, Plan | None]]:
    """Each floor's number, height and plan."""
    if pinned := sorted({placed.plan for placed in placing.placed if placed.plan is not None}):
        return [(n + 1, n * PLAN_STOREY_M, Plan(plans[n].picture, placing.plan_scales[n])) for n in pinned]
    feet = treads[0].feet[~treads[0].climbing]
    on_floors = ((height_m, feet[np.abs(feet[:, 2] - height_m) < 0.5]) for height_m in storey_heights(feet[:, 2]))
    walked = [height_m for height_m, on in on_floors if np.ptp(on[:, :2], axis=0).max() >= SHORTEST_WALK_M]
    return [(number, round(height_m, 3), None) for number, height_m in enumerate(walked, 1)]


def _position(in_piece: Array, parts: Sequence[Placed]) -> Array:
    """By the transform of the nearest frame. Only posed sequences have marks, and they make one piece."""
    centres = parts[0].standing.piece.poses[:, :3, 3]
    frames = [frame for part in parts for frame in zip(part.frames, part.similarities, strict=True)]
    similarity = min(frames, key=lambda frame: np.linalg.norm(centres[frame[0]] - in_piece))[1]
    return similarity[:3] @ (*in_piece, 1)


def _stairs(parts: Sequence[Placed], treads: Sequence[Tread]) -> Iterator[str]:
    for part, tread in zip(parts, treads, strict=True):
        for names in (part.names[run] for run in runs(tread.climbing)):
            yield f"The camera climbs or sinks from {names[0]} to {names[-1]}, so no route leads there."


def _reported(placing: Placing, walks: Sequence[Sequence[Shot]]) -> Iterator[PieceReport]:
    for standing in placing.standings:
        piece, left = standing.piece, set(range(len(standing.piece.shots)))
        for part, walk in zip(placing.placed, walks, strict=True):
            if part.standing is standing:
                left -= set(part.frames)
                yield piece_report(piece.name, True, part.names, walk)
        if numbers := sorted(left):
            upright = standing.similarity(standing.guessed_metres_per_unit)
            shots = [moved(piece.shots[number], upright) for number in numbers]
            yield piece_report(piece.name, False, [piece.names[number] for number in numbers], shots)


def _anchors(placing: Placing, plans: Sequence[Plan]) -> tuple[str, ...]:
    if (first := placing.placed[0]).plan is None:
        return (f"{first.standing.piece.name} {_digest(first.similarities[0].round(6))}",)
    pinned = sorted({placed.plan for placed in placing.placed if placed.plan is not None})
    return tuple(f"plan {n} {plans[n].picture.shape} {placing.plan_scales[n]!r}" for n in pinned)


def _digest(values: Array) -> str:
    return hashlib.sha256(values.tobytes()).hexdigest()[:16]
