"""The report: one HTML file that needs no network."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from device.cues.cue import Cue, Priority
from device.site.model import Site, name_key
from workbench.report import plan
from workbench.report.figures import labelled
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
    present = {int(cell) for floor in floors for cell in np.unique(floor.grid.cells)}
    html = pages.get_template("report.html").render(
        site=site,
        simulated=simulated,
        summary=labelled(summary),
        floors=[{"box": plan.grid_box(floor.grid), "picture": plan.grid_picture(floor.grid)} for floor in floors],
        cell_styles=[style for cell, style in plan.CELL_STYLES.items() if cell in present],
        walks=[_walk(walk, site) for walk in walks],
    )
    path.write_text(html, "utf-8", errors="replace")


def _walk(walk: WalkRecord, site: Site | None) -> dict[str, Any]:
    floors = site.floors if site else ()
    number = next((number for number, floor in enumerate(floors) if floor.name == walk.floor), 0)
    floor = floors[number] if floors else None
    truth, estimates = (plan.thinned(path, walk.start_ns) for path in (walk.true_path or (), walk.estimated_path))
    cues = [_cue(cue, walk.start_ns, truth or estimates) for cue in walk.cues]
    box = plan.view_box(walk, floor.grid if floor else None)
    places = [place for place in site.places if place.floor == floor.name] if site and floor else []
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
        "duration_s": math.ceil(max([0, *(row[0] for row in truth[-1:] + estimates[-1:]), *(c["t"] for c in cues)])),
        "timeline": {"truth": truth, "estimates": estimates},
    }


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
        "at": path[before - 1] if before else None,
    }
