"""Which parts of a floor the survey filmed, and whether it faced both ways there."""

import math
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from calibration.site_build.reach import Reach
from calibration.site_check.finding import Finding, Spot, floor_name_under, visual_of, where
from device.geometry import Array
from device.grid import Cell, Grid
from device.guide.planner import COARSE, plan_route
from device.site.model import Floor, Site

REACH_M = 2.5  # from a keyframe, round walls and not through them
HEADINGS, SLACK_RAD = 8, math.radians(45)
SMALLEST_PATCH_M2 = 4.0
BLIND_WALK_M = 4.0
STEP_M = 0.1


class Cover(IntEnum):
    NOT_FLOOR = 0
    NONE = 1
    ONE_WAY = 2
    BOTH_WAYS = 3


def coverage_of(site: Site, floor: Floor) -> Grid:
    """A `Cover` in each cell."""
    free = floor.grid.cells == Cell.FREE
    # The least of each block, so that a thin wall stays whole.
    walkable = ndimage.minimum_filter(free, COARSE, origin=-(COARSE // 2))[::COARSE, ::COARSE]
    grid = Grid(floor.grid.origin_m, floor.grid.cell_m * COARSE, np.zeros(walkable.shape, np.uint8))
    poses = visual_of(site).keyframes.site_from_camera
    poses = poses[np.array([floor_name_under(site, z_m) == floor.name for z_m in poses[:, 2, 3]], bool)]
    poses = poses[grid.sample(walkable, poses[:, :2, 3]) > 0]
    turned_rad = np.arctan2(poses[:, 1, 2], poses[:, 0, 2]) - np.arange(HEADINGS)[:, None] * math.tau / HEADINGS
    seen = np.array(
        [_near(grid, walkable, poses[facing, :2, 3]) for facing in np.cos(turned_rad) > math.cos(SLACK_RAD)]
    )
    both_ways = (seen[: HEADINGS // 2] & seen[HEADINGS // 2 :]).any(axis=0)
    grid.cells[:] = walkable * (Cover.NONE + seen.any(axis=0) + both_ways)
    return grid


def _near(grid: Grid, walkable: NDArray[np.bool_], points: Array) -> NDArray[np.bool_]:
    seeds = np.zeros_like(walkable)
    seeds[tuple(grid.index(points).T)] = True
    return np.asarray(ndimage.binary_dilation(seeds, iterations=round(REACH_M / grid.cell_m), mask=walkable))


def covered_share(cover: Grid) -> float:
    return float((cover.cells == Cover.BOTH_WAYS).sum() / max((cover.cells > Cover.NOT_FLOOR).sum(), 1))


def coverage_findings(site: Site, floor: Floor, cover: Grid) -> Iterator[Finding]:
    """The largest patches first. One that routes run through must be redone."""
    labels, count = ndimage.label(np.isin(cover.cells, (Cover.NONE, Cover.ONE_WAY)))
    areas_m2 = np.bincount(labels.ravel()) * cover.cell_m**2
    walked_m = np.zeros(count + 1)
    for points in _routes(site, floor):
        walked_m = np.maximum(walked_m, np.bincount(cover.sample(labels, points), minlength=count + 1) * STEP_M)
    for label in 1 + np.argsort(-areas_m2[1:], kind="stable"):
        if areas_m2[label] < SMALLEST_PATCH_M2:
            break
        cells = np.argwhere(labels == label)
        x_m, y_m = cover.centre(cells[np.square(cells - cells.mean(axis=0)).sum(axis=1).argmin()]).round(1).tolist()
        spot, on_routes = Spot(floor.name, (x_m, y_m)), bool(walked_m[label] >= BLIND_WALK_M)
        unseen = np.median(cover.cells[tuple(cells.T)]) == Cover.NONE
        how = "seen only from afar" if unseen else "filmed facing one way only"
        text = f"{areas_m2[label]:.0f} m² around {where(site, spot)} was {how}"
        text += ", and routes run through it" * on_routes
        yield Finding("coverage", on_routes, f"{text}.", "Survey there again, walking both ways.", (spot,))


def _routes(site: Site, floor: Floor) -> Iterator[Array]:
    """From each place or landing to the next, which between them use every corridor that joins any two."""
    stops = [(place.x_m, place.y_m) for place in site.places if place.floor == floor.name]
    stops += [landing.wait_m for landing in site.landings if landing.floor == floor.name]
    reach = Reach(floor)
    ends = [end for stop in stops if (end := reach.standing_place(stop)) is not None]
    for start, end in pairwise(ends):
        if route := plan_route(reach.terrain, start, end):
            yield route.points(start, np.arange(0, route.corners(start)[-1].distance_m, STEP_M))
