"""`handrail site`: build a site, and say what one holds."""

import argparse
import json
import re
import sys
from functools import partial
from pathlib import Path
from typing import Any

from firmware_bridge.errors import InputError
from workbench.cli import site_check, site_edit, site_places

SOURCES = (
    "A SOURCE is a survey log (.mcap), a folder in the TUM RGB-D layout, a video, a COLMAP model or a NaVIP pose list; "
    "with them may go scans (.ply, .pcd) and floor plans (an image or .geojson). With none, the last build's are used."
)
GOOD_ENOUGH = "The build is good enough. Name its places with `handrail site edit`, then run `handrail site check`."


def add_to(commands: Any) -> None:
    verbs = commands.add_parser("site", help="build or inspect a site").add_subparsers(required=True, metavar="VERB")
    build = verbs.add_parser("build", help="map a building; run it again to resume", epilog=SOURCES)
    build.add_argument("sources", nargs="*", type=Path, metavar="SOURCE", help="see below")
    build.add_argument("-o", "--output", required=True, type=Path, metavar="SITE", help="a new folder, or a site")
    build.add_argument("--name", help="the site's name (default: its folder's)")
    build.add_argument("--update", action="store_true", help="the sources survey part of SITE again")
    add = partial(build.add_argument_group("scale, where there was no depth camera").add_argument, action="append")
    add("--plan", type=Path, default=[], metavar="FILE", help="a floor plan; one for each floor, from the lowest")
    add("--metres-per-pixel", type=_length, default=[], metavar="M", help="once for each plan that is an image")
    add("--pins", type=Path, default=[], metavar="FILE", help="lines of `frame row column 0`, on the plan")
    add("--distance", nargs=3, default=[], metavar=("FROM", "TO", "M"), help="between two frames, as 0:05 0:21 14.5")
    add("--metres-per-unit", type=_length, action="store", metavar="M", help="of a COLMAP model or a NaVIP list")
    build.set_defaults(run=run_build)
    info = verbs.add_parser("info", help="check a site's files, and list its floors and places")
    info.add_argument("site", type=Path, metavar="SITE")
    info.add_argument("--json", action="store_true", help="print one JSON object")
    info.set_defaults(run=run_info)
    for module in (site_edit, site_places, site_check):
        module.add_to(verbs)


def run_build(options: argparse.Namespace) -> None:
    from calibration.imports.pins import Distance
    from calibration.site_build.pipeline import Request, build
    from calibration.site_build.work import work_folder

    distances = [Distance(first, second, _length(metres)) for first, second, metres in options.distance]
    scale = options.pins, distances, options.metres_per_pixel, options.metres_per_unit
    report = build(Request([*options.sources, *options.plan], *scale, options.name, options.update), options.output)
    verdict = "The build is not good enough yet:" if report.problems else GOOD_ENOUGH
    redo = (f"- {problem}" for problem in report.problems)
    pictures = f"{work_folder(options.output)} holds pictures of whoever was there; do not hand it out."
    print(_text(_summary(options.output)), pictures, *report.notes, verdict, *redo, sep="\n", file=sys.stderr)


def _length(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+([eE]-?\d+)?", text) or not 1e-6 <= float(text) <= 2000:
        raise InputError(f"{text[:40]!r} is not a length; give metres, above 0 and up to 2000, with a decimal point")
    return float(text)


def run_info(options: argparse.Namespace) -> None:
    summary = _summary(options.site)
    print(json.dumps(summary) if options.json else _text(summary))


def _summary(folder: Path) -> dict[str, Any]:
    from calibration.site_build.reach import unreachable_places
    from device.grid import Cell
    from device.site.store import load_site
    from device.voice.name_check import name_problems

    site = load_site(folder)
    return {
        "name": site.name,
        "frames_used": site.frames_used,
        "frames_total": site.frames_total,
        "scaled": site.scaled,
        "keyframes": site.visual.keyframe_count if site.visual else 0,
        "voxels": len(site.voxels.indices),
        "floors": [
            {
                "name": floor.name,
                "height_m": floor.height_m,
                "walkable_m2": round(float((floor.grid.cells == Cell.FREE).sum()) * floor.grid.cell_m**2, 1),
            }
            for floor in site.floors
        ],
        "places": [place.name for place in site.places],
        "rooms": list(site.room_head.names) if site.room_head else [room.name for room in site.rooms],
        "unreachable_places": unreachable_places(site),
        "name_problems": name_problems(site.places),
    }


def _text(summary: dict[str, Any]) -> str:
    lines = [
        "{name}: {frames_used} of {frames_total} frames, {keyframes} keyframes, {voxels} voxels".format(**summary),
        *("{name}: {walkable_m2} m² walkable, at z = {height_m} m".format(**floor) for floor in summary["floors"]),
    ]
    if not summary["keyframes"]:
        lines.append(f"This site tells rooms apart and cannot guide. Rooms: {', '.join(summary['rooms'])}")
    elif not summary["floors"]:
        lines.append(f"With no {'floor' if summary['scaled'] else 'scale'}, this site locates and cannot guide.")
    elif summary["places"]:
        lines.append(f"Places: {', '.join(summary['places'])}")
    else:
        lines.append("No places yet. Add them to site.toml, or to a places.csv in the survey.")
    if summary["unreachable_places"]:
        names = ", ".join(summary["unreachable_places"])
        lines.append(f"Cannot be reached: {names}. Move them in site.toml, or survey the way there.")
    return "\n".join([*lines, *summary["name_problems"]])
