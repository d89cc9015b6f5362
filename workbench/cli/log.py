"""`handrail log assemble`: a log from a foot IMU file, a camera sequence or both."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from firmware_bridge.errors import InputError
from workbench.cli.arguments import add_imu_arguments, check_output, note, positive, read_stated_imu


def add_to(commands: argparse._SubParsersAction) -> None:
    verbs = commands.add_parser("log", help="make a log from recordings").add_subparsers(required=True, metavar="VERB")
    parser = verbs.add_parser("assemble", help="make a log that replays from a foot IMU file, a sequence or both")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="LOG.mcap")
    parser.add_argument("--foot", type=Path, metavar="IMU_FILE", help="as `handrail track` reads it")
    parser.add_argument("--sequence", type=Path, metavar="SEQUENCE", help="a folder in the TUM RGB-D layout")
    parser.add_argument("--site", type=Path, metavar="SITE", help="the site that replay should use")
    parser.add_argument("--go-to", metavar="PLACE", help="ask for this place at the start")
    parser.add_argument("--mount", choices=("chest", "head"), default="chest")
    parser.add_argument("--frame-rate", type=positive, metavar="HZ", help="where the sequence's stamps are not seconds")
    parser.add_argument("--same-clock", action="store_true", help="pair the two by their stamps, not by their starts")
    add_imu_arguments(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    import numpy as np

    from calibration.sequence import read_sequence
    from device.geometry import invert
    from device.log.header import LogHeader, site_beside
    from device.log.writer import LogWriter
    from device.settings import Settings
    from device.site.model import name_key
    from device.site.store import load_site
    from workbench.logs.assemble import camera_items, foot_items, interleaved

    _check(options)
    site, sources, start_ns = load_site(options.site) if options.site else None, [], None
    if site and options.go_to and name_key(options.go_to) not in (place.key for place in site.places):
        raise InputError(f"{options.site} has no place {options.go_to!r}; `handrail site info` lists those it has")
    if options.sequence:
        shots = read_sequence(options.sequence)
        sources.append(camera_items(shots, invert(site.source_from_site) if site else np.eye(4), options.frame_rate))
        start_ns = shots[0].t_ns if options.same_clock else None
    if options.foot:
        sources.append(foot_items(read_stated_imu(options.foot, options), start_ns))
    header = LogHeader(Settings(mount=options.mount), site_beside(options.output, options.site))
    with TemporaryDirectory(dir=options.output.parent) as staging:
        with LogWriter(Path(staging, "log"), header) as log:
            for item in interleaved(sources, options.go_to):
                log.write(item)
        Path(staging, "log").replace(options.output)
    if options.sequence and not options.frame_rate and 1 < len(shots) <= 1 + (shots[-1].t_ns - shots[0].t_ns) / 1e9:
        note("the frames are a second or more apart; if their stamps only count them, give --frame-rate")
    print(f"{options.output}: {item.t_ns / 1e9:.1f} s. Play it with `handrail replay`.", file=sys.stderr)


def _check(options: argparse.Namespace) -> None:
    if not options.foot and not options.sequence:
        raise InputError("there is nothing to assemble; give --foot, --sequence or both")
    if options.go_to and not options.site:
        raise InputError("a destination needs a site; add --site")
    if options.same_clock and options.frame_rate:
        raise InputError("--frame-rate discards the stamps that --same-clock pairs by; give only one of them")
    check_output(options.output, ".mcap")
