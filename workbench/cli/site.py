"""`handrail site`: build a site, and say what one holds."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from workbench.cli import site_check, site_edit, site_places


def add_to(commands: Any) -> None:
    verbs = commands.add_parser("site", help="build or inspect a site").add_subparsers(required=True, metavar="VERB")
    build = verbs.add_parser("build", help="map a building from posed colour and depth sequences")
    build.add_argument("sources", nargs="+", type=Path, metavar="SOURCE", help="a folder in the TUM RGB-D layout")
    build.add_argument("-o", "--output", required=True, type=Path, metavar="SITE", help="a new folder, or a site")
    build.add_argument("--name", help="the site's name (default: its folder's)")
    build.set_defaults(run=run_build)
    info = verbs.add_parser("info", help="check a site's files, and list its floors and places")
    info.add_argument("site", type=Path, metavar="SITE")
    info.add_argument("--json", action="store_true", help="print one JSON object")
    info.set_defaults(run=run_info)
    for module in (site_edit, site_places, site_check):
        module.add_to(verbs)


def run_build(options: argparse.Namespace) -> None:
    from calibration.site_build.build import build_site
    from device.site.store import check_destination, save_site

    earlier = check_destination(options.output)
    name = options.name or (earlier.name if earlier else options.output.resolve().name)
    save_site(build_site(options.sources, name), options.output)
    print(_text(_summary(options.output)), file=sys.stderr)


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
        "keyframes": site.visual.keyframe_count,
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
        "unreachable_places": unreachable_places(site),
        "name_problems": name_problems(site.places),
    }


def _text(summary: dict[str, Any]) -> str:
    lines = [
        "{name}: {frames_used} of {frames_total} frames, {keyframes} keyframes, {voxels} voxels".format(**summary),
        *("{name}: {walkable_m2} m² walkable, at z = {height_m} m".format(**floor) for floor in summary["floors"]),
    ]
    if not summary["floors"]:
        lines.append("No floor was seen, so this site locates and cannot guide. Survey with the floor in view.")
    elif summary["places"]:
        lines.append(f"Places: {', '.join(summary['places'])}")
    else:
        lines.append("No places yet. Add them to site.toml, or to a places.csv in the survey.")
    if summary["unreachable_places"]:
        names = ", ".join(summary["unreachable_places"])
        lines.append(f"Cannot be reached: {names}. Move them in site.toml, or survey the way there.")
    return "\n".join([*lines, *summary["name_problems"]])
