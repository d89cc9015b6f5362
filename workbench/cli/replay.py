"""`handrail replay`: a recorded walk, through today's engine."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from firmware_bridge.errors import InputError
from workbench.cli.arguments import check_output

if TYPE_CHECKING:
    from device.log.reader import Log
    from device.site.model import Site
    from workbench.logs.replay import Replay


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("replay", help="run a log through the engine, and compare the cues with its own")
    parser.add_argument("log", type=Path, metavar="LOG")
    parser.add_argument("--site", type=Path, metavar="SITE", help="default: the one that the log names")
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="write the plan, the paths and the cues")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from device.log.reader import read_log
    from workbench.logs.replay import replay
    from workbench.report.transcript import transcript

    if options.report:
        check_output(options.report, ".html", ".htm")
        from workbench.report.page import write_report
    log = read_log(options.log)
    site = _site(log, options.site)
    result = replay(log, site)
    if options.report:
        write_report(options.report, site, [result.record(options.log.name)], {}, log.header.simulated)
    start_ns = result.start_ns or 0
    if options.json:
        cues = [{"t": cue.t_ns / 1e9, "kind": cue.kind, "text": cue.text} for cue in result.cues]
        print(json.dumps({"cues": cues, "start_s": start_ns / 1e9, **result.figures()}))
    elif result.cues:
        print(transcript(result.cues, start_ns))
    print(_verdict(result), file=sys.stderr if options.json else sys.stdout)


def _site(log: "Log", given: Path | None) -> "Site | None":
    from device.site.store import load_site

    folder = given or log.header.site_folder(log.path)
    if folder and not given and not folder.exists():
        raise InputError(f"{log.path} was recorded in the site {folder}, which is not there; give it with --site")
    return load_site(folder) if folder else None


def _verdict(result: "Replay") -> str:
    from workbench.report.transcript import transcript

    figures = result.figures()
    lines = ["Replayed {duration_s:.1f} s, and tracked {distance_m:.1f} m.".format(**figures)]
    if figures.get("fixes"):
        lines.append("Camera fixes: {fixes}. Sure of the position for {sure_share:.0%} of the time.".format(**figures))
    elif "fixes" in figures:
        lines.append("The camera gave no fix. Check that the log has colour images, and that this is its site.")
    if not result.complete:
        lines.append("The log is cut short or damaged, and was replayed as far as it goes.")
    if not result.images:
        lines.append(
            "The log holds no images, so these are the cues that it recorded; only the foot was tracked again."
        )
    elif not result.recorded:
        lines.append("The log holds no cues to compare with.")
    elif difference := result.first_difference():
        lines.append("The cues differ from those recorded, first here:")
        for label, cue in zip(("recorded", "replayed"), difference, strict=True):
            lines.append(f"  {label} {transcript([cue], result.start_ns or 0) if cue else '(nothing more)'}")
    else:
        lines.append("The cues are the same as those recorded.")
    return "\n".join(lines)
