"""The report: one HTML file that needs no network."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from device.cues.cue import Cue, Priority
from device.rooms.plan import RoomPlan
from device.site.model import Site, name_key
from workbench.report import plan
from workbench.report.figures import labelled
from workbench.report.floors import by_floor, stays
from workbench.report.overview import Visit, tables, trouble_of
from workbench.report.record import WalkRecord
from workbench.report.transcript import clock, vibration_name


def write_report(
    path: Path, site: Site | None, walks: Sequence[WalkRecord], summary: Mapping[str, object], simulated: bool
) -> None:
    pages = Environment(
        loader=PackageLoader("workbench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    floors = site.floors if site else ()
    visits, parts = [], [Visit(walk, []) for walk in walks]
    if site and floors:
        rooms = RoomPlan(site)
        visits = [Visit(walk, stays(walk, site, rooms)) for walk in walks]
        parts = [Visit(part, stays(part, site, rooms)) for walk in walks for part in by_floor(walk, site)]
    present = {int(cell) for floor in floors for cell in np.unique(floor.grid.cells)}
    html = pages.get_template("report.html").render(
        site=site,
        simulated=simulated,
        summary=labelled(summary),
        floors=[{"box": plan.grid_box(floor.grid), "picture": plan.grid_picture(floor.grid)} for floor in floors],
        cell_styles=[style for cell, style in plan.CELL_STYLES.items() if cell in present],
        overview=_overview(visits, parts, site) if site and len(visits) > 1 else None,
        walks=[_walk(part, site) for part in parts],
    )
    path.write_text(html, "utf-8", errors="replace")


def _overview(visits: Sequence[Visit], parts: Sequence[Visit], site: Site) -> dict[str, Any]:
    plans = []
    for number, floor in enumerate(site.floors):
        walks = [part.walk for part in parts if part.walk.floor == floor.name]
        paths = [plan.thinned([point for point in walk.estimated_path if point.sure], walk.start_ns) for walk in walks]
        troubles = [
            (trouble, _cue(cue, walk.start_ns, path))
            for walk, path in zip(walks, paths, strict=True)
            for cue in walk.cues
            if (trouble := trouble_of(cue))
        ]
        lines = [line for path in paths for _, line in plan.stretches(path)]
        box = plan.view_box(WalkRecord(""), floor.grid)
        plans += [{"floor": number, "name": floor.name, "box": box, "lines": lines, "troubles": troubles}] * bool(walks)
    return {"walks": len(visits), "tables": tables(visits, site), "plans": plans}


def _walk(visit: Visit, site: Site | None) -> dict[str, Any]:
    walk, floors = visit.walk, site.floors if site else ()
    number = next((number for number, floor in enumerate(floors) if floor.name == walk.floor), 0)
    floor = floors[number] if floors else None
    truth, estimates = (plan.thinned(path, walk.start_ns) for path in (walk.true_path or (), walk.estimated_path))
    cues = [_cue(cue, walk.start_ns, truth or estimates) for cue in walk.cues]
    box = plan.view_box(walk, floor.grid if floor else None)
    places = [place for place in site.places if place.floor == floor.name] if site and floor else []
    times_s = [row[0] for row in (*truth[:1], *truth[-1:], *estimates[:1], *estimates[-1:])] + [c["t"] for c in cues]

    def seconds(t_ns: int) -> float:
        return round((t_ns - walk.start_ns) / 1e9, 1)

    return {
        "title": walk.title,
        "goal": walk.goal,
        "figures": labelled(walk.figures),
        "floor": number if floor else None,
        "box": box,
        "scale_m": 10 ** math.floor(math.log10(box.width / 4)),
        "places": [(place, place.key == name_key(walk.goal or "")) for place in places],
        "true_line": plan.polyline(truth),
        "stretches": plan.stretches(estimates),
        "start": next(iter(truth or estimates), None),
        "cues": cues,
        "mishaps": [(mishap, clock(mishap.t_ns - walk.start_ns)) for mishap in walk.mishaps],
        "span_s": (max(math.floor(min(times_s, default=0)), 0), math.ceil(max(times_s, default=0))),
        "stages": [_stage(name, calls_s) for name, calls_s in walk.cpu_s.items()],
        "timeline": {
            "truth": truth,
            "estimates": estimates,
            "fixes": [seconds(t_ns) for t_ns in walk.fixes_ns],
            "rooms": [(seconds(s.start_ns), seconds(s.end_ns), s.room) for s in visit.stays],
            "views": [(seconds(view.t_ns), view.picture) for view in walk.views],
        },
    }


def _stage(name: str, calls_s: Sequence[float]) -> tuple[str, ...]:
    typical_ms, worst_ms = 1000 * np.percentile(calls_s, [50, 99])
    return name, f"{len(calls_s):,}", f"{typical_ms:.2f}", f"{worst_ms:.2f}", f"{sum(calls_s):.2f}"


def _cue(cue: Cue, start_ns: int, path: Sequence[Sequence[float]]) -> dict[str, Any]:
    t_s = (cue.t_ns - start_ns) / 1e9
    before = bisect_right(path, t_s, key=lambda row: row[0])
    return {
        "t": round(t_s, 1),
        "clock": clock(cue.t_ns - start_ns),
        "kind": cue.kind.replace("_", " "),
        "text": cue.text,
        "vibration": vibration_name(cue),
        "warning": cue.priority <= Priority.FAULT,
        "lane": "fault" if cue.priority == Priority.FAULT else "hazard" if trouble_of(cue) == "warned" else "cue",
        "at": path[before - 1] if before else None,
    }
