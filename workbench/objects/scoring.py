"""Average precision on generated rooms, seen by the simulator's camera and mapped as a site is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast as as_type

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.site_build.geometry import voxels_of
from calibration.site_build.surfaces import RANGE_M, Ballot, Candidates
from calibration.site_build.views import View
from device.geometry import Array, Transform, apply, depth_points
from device.objects.kinds import KINDS, Object
from device.objects.lattice import in_reach
from firmware_bridge.camera import Intrinsics
from workbench.objects.rays import cast
from workbench.objects.rooms import Furnisher, Room
from workbench.objects.sightings import viewpoint
from workbench.simulator.camera import Camera
from workbench.simulator.renderer import Renderer

SURVEY_VIEWS = 16
LEAST_SEEN_M2 = 0.1  # an object that showed less of itself is neither a miss nor, if found, a mistake


@dataclass(frozen=True, slots=True)
class Case:
    points: Array
    objects: list[Object]
    is_seen: list[bool]


class _Stage:
    """In place of the simulator's renderer, which draws upright boxes alone. It notes how much each object shows."""

    def show(self, room: Room) -> None:
        self._solids, owners = room.solids()
        self._owners, self.seen_m2 = np.append(owners, -1) + 1, np.zeros(len(room.objects))

    def surfaces(self, world_from_camera: Transform, lens: Intrinsics) -> NDArray[np.float32]:
        depth, seen = cast(self._solids, world_from_camera, lens)
        areas = (depth < RANGE_M) * depth**2 / (lens.fx * lens.fy)
        shown = np.bincount(self._owners[seen].ravel(), areas.ravel(), len(self.seen_m2) + 1)[1:]
        self.seen_m2 = np.maximum(self.seen_m2, shown)
        down, across = np.gradient(np.log(depth))
        incidence = 1 / np.sqrt(1 + (lens.fx * across) ** 2 + (lens.fy * down) ** 2)
        return np.dstack([depth, incidence]).astype(np.float32)


def cases(count: int, seed: int, views: int = SURVEY_VIEWS) -> Iterator[Case]:
    """Rooms of the designs that training never saw. Several views vote, as in a site; one is taken as it comes."""
    rng, stage = np.random.default_rng(seed), _Stage()
    furnisher, camera = Furnisher(rng, kept_out=True), Camera(as_type(Renderer, stage), rng)
    for _ in range(count):
        stage.show(room := furnisher.room())
        shots = [(pose, camera.depth(pose)) for pose in (viewpoint(room, rng) for _ in range(views))]
        if views == 1:
            points = apply(shots[0][0], depth_points(shots[0][1], range_m=RANGE_M))
        else:
            lens = camera.depth_intrinsics
            optics = np.array([lens.fx, lens.fy, lens.cx, lens.cy])
            points = _surveyed([View(pose, optics, np.asarray(cv2.medianBlur(d.millimetres, 3))) for pose, d in shots])
        points = voxels_of(points).centres()
        yield Case(points[in_reach(points)], room.objects, (stage.seen_m2 >= LEAST_SEEN_M2).tolist())


def _surveyed(views: list[View]) -> Array:
    candidates = Candidates(np.zeros(3))
    for view in views:
        candidates.add(view)
    ballot = Ballot(candidates.points())
    for view in views:
        ballot.add(view)
    return ballot.elected()


def overlap(one: Object, other: Object, raised_m: float = 0.0) -> float:
    """The intersection over the union of the two boxes. The second may start above or below the floor."""
    shared = one.shared_m2(other) * max(0.0, min(one.height_m, raised_m + other.height_m) - max(0.0, raised_m))
    return shared / (sum(box.width_m * box.depth_m * box.height_m for box in (one, other)) - shared)


def matches(case: Case, found: Sequence[Object], least_overlap: float) -> Iterator[tuple[Object, Object | None]]:
    """Each that was found, surest first, with the true object that it is the first to claim."""
    left = dict(enumerate(case.objects))
    for one in found:
        fit, n = max(((overlap(one, true), n) for n, true in left.items() if true.kind == one.kind), default=(0, 0))
        if fit < least_overlap:
            yield one, None
        elif (true := left.pop(n)) and case.is_seen[n]:
            yield one, true


def average_precisions(results: Sequence[tuple[Case, list[Object]]], least_overlap: float) -> dict[str, float]:
    """For each kind that is present, the area under its curve of precision against recall."""
    claims = [claim for case, found in results for claim in matches(case, found, least_overlap)]
    claims.sort(key=lambda claim: -claim[0].score)
    present = [one.kind for case, _ in results for one, seen in zip(case.objects, case.is_seen, strict=True) if seen]
    precisions = {}
    for kind in (kind for kind in KINDS if kind in present):
        right = np.array([true is not None for one, true in claims if one.kind == kind], bool)
        best_from_here = np.maximum.accumulate((right.cumsum() / np.arange(1, len(right) + 1))[::-1])[::-1]
        precisions[kind] = float(best_from_here[right].sum() / present.count(kind))
    return precisions
