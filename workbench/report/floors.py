"""A walk on its site: which floor and which room each moment of it was in."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from device.rooms.plan import RoomPlan
from device.site.model import Site, floor_under
from workbench.report.record import EstimatedPoint, WalkRecord

STEP_NS = 500_000_000
GAP_NS = 3 * STEP_NS


class Stay(NamedTuple):
    start_ns: int
    end_ns: int
    floor: str
    room: str  # empty outside the named rooms


def stays(walk: WalkRecord, site: Site, rooms: RoomPlan) -> list[Stay]:
    """While the position was sure."""
    sure = (point for point in walk.estimated_path if point.sure)
    found: list[Stay] = []
    for _, points in groupby(sure, lambda point: point.t_ns // STEP_NS):
        point = next(points)
        floor = floor_under(site.floors, point.z_m).name
        room = rooms.at(floor, np.array([point.x_m, point.y_m]))
        last = found[-1] if found and point.t_ns - found[-1].end_ns < GAP_NS else None
        if last:
            found[-1] = last._replace(end_ns=point.t_ns)
        if not (last and last.floor == floor and last.room == (room or "")):
            found.append(Stay(point.t_ns, point.t_ns, floor, room or ""))
    return found


def by_floor(walk: WalkRecord, site: Site) -> list[WalkRecord]:
    """One for each floor that the walk was on, in turn. The first has the whole walk's figures."""
    visits = groupby(
        (point for point in walk.estimated_path if point.sure), lambda one: floor_under(site.floors, one.z_m).name
    )
    entered: list[tuple[str, EstimatedPoint]] = [(floor, next(points)) for floor, points in visits]
    if len(entered) < 2:
        return [replace(walk, floor=entered[0][0] if entered else None)]
    edges_ns = [-(2**62), *(point.t_ns for _, point in entered[1:]), 2**62]
    return [
        replace(
            _between(walk, start_ns, end_ns),
            title=f"{walk.title}: {floor}",
            floor=floor,
            figures={} if number else walk.figures,
            cpu_s={} if number else walk.cpu_s,
        )
        for number, ((floor, _), (start_ns, end_ns)) in enumerate(zip(entered, pairwise(edges_ns), strict=True))
    ]


def _between(walk: WalkRecord, start_ns: int, end_ns: int) -> WalkRecord:
    def within(stamped: Sequence) -> list:
        return [one for one in stamped if start_ns <= one.t_ns < end_ns]

    return replace(
        walk,
        cues=within(walk.cues),
        true_path=walk.true_path and within(walk.true_path),
        estimated_path=within(walk.estimated_path),
        mishaps=within(walk.mishaps),
        views=within(walk.views),
        fixes_ns=[t_ns for t_ns in walk.fixes_ns if start_ns <= t_ns < end_ns],
    )
