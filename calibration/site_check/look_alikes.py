"""Parts of a site that the camera cannot tell apart: its keyframes are searched for everywhere but at home."""

import math
from collections.abc import Iterator

import numpy as np
from tqdm import tqdm

from calibration.site_check.finding import Finding, Spot, spot_under, where
from device.geometry import Array
from device.locate.atlas import Atlas
from device.locate.index import Index
from device.locate.query import Query
from device.locate.search import CONVINCING, Search
from device.locate.visual_map import Points, VisualMap
from device.site.model import Site

ONE_IN = 3  # of the keyframes, which overlap
CANDIDATES = 3
ELSEWHERE_M = 2.0
SAME_PAIR_M = 4.0
REMEDY = "A wearer who starts at a look-alike may have to walk on to be found. Put up a sign, and survey there again."


def look_alike_findings(site: Site, visual: VisualMap) -> Iterator[Finding]:
    pairs: list[tuple[Spot, Spot]] = []
    for here, there in _twins(visual):
        pair = spot_under(site, here), spot_under(site, there)
        if not any(all(map(_is_near, order, known)) for known in pairs for order in (pair, pair[::-1])):
            pairs.append(pair)
    for pair in pairs:
        yield Finding("look_alike", False, f"{where(site, pair[0])} looks like {where(site, pair[1])}.", REMEDY, pair)


def _twins(visual: VisualMap) -> Iterator[tuple[Array, Array]]:
    """Where a keyframe was taken, and another place that it fits convincingly."""
    atlas, index = Atlas(visual.keyframes, visual.points), Index(visual.keyframes, visual.points)
    keyframes = range(0, visual.keyframe_count, ONE_IN)
    for keyframe in tqdm(keyframes, "Looking for look-alikes", unit="frame", disable=None, leave=False):
        pose, query = atlas.poses[keyframe], _as_query(atlas, visual.points, keyframe)
        search, is_home = Search(query, atlas), atlas.overlaps(pose, query.view.optics) > 0
        search.among(np.where(is_home, 0, index.echoes(query).votes(len(is_home))), CANDIDATES)
        for fix in search.found:
            if fix.evidence > CONVINCING and math.dist(fix.site_from_camera[:3, 3], pose[:3, 3]) > ELSEWHERE_M:
                yield pose[:3, 3], fix.site_from_camera[:3, 3]


def _as_query(atlas: Atlas, points: Points, keyframe: int) -> Query:
    rows = slice(*points.starts[keyframe : keyframe + 2])
    x_m, y_m, depth_m = points.in_camera_mm[rows].T / 1000
    corners = np.column_stack([x_m / depth_m, y_m / depth_m, points.pixel_rad[rows], depth_m])
    order = np.argsort(corners[:, 0], kind="stable")
    descriptors = atlas.landmarks_of(keyframe).descriptors[order]
    return Query(corners[order], descriptors, atlas.view(keyframe), atlas.poses[keyframe, 2, :3].copy())


def _is_near(one: Spot, other: Spot) -> bool:
    return one.floor == other.floor and math.dist(one.point, other.point) < SAME_PAIR_M
