"""`handrail log assemble`: a log from a foot IMU file, a camera's recording or both."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from firmware_bridge.errors import InputError
from workbench.cli.arguments import add_imu_arguments, check_output, note, positive, read_stated_imu

ROLES = ("colour", "depth", "body", "foot")


def add_to(commands: argparse._SubParsersAction) -> None:
    verbs = commands.add_parser("log", help="make a log from recordings").add_subparsers(required=True, metavar="VERB")
    parser = verbs.add_parser("assemble", help="make a log that replays from other recordings")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="LOG.mcap")
    parser.add_argument("--foot", type=Path, metavar="IMU_FILE", help="as `handrail track` reads it")
    camera = parser.add_mutually_exclusive_group()
    camera.add_argument("--sequence", type=Path, metavar="SEQUENCE", help="a folder in the TUM RGB-D layout")
    camera.add_argument("--euroc", type=Path, metavar="FOLDER", help="a folder in the EuRoC layout")
    camera.add_argument("--bag", type=Path, metavar="BAG", help="a ROS 2 bag's folder or file")
    parser.add_argument(
        "--topic",
        type=_topic,
        action="append",
        default=[],
        metavar="ROLE=TOPIC",
        help=f"of the bag: {', '.join(ROLES)}",
    )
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
    from workbench.logs.euroc import euroc_sources

    _check(options)
    site, sources, start_ns = load_site(options.site) if options.site else None, [], None
    if site and options.go_to and name_key(options.go_to) not in (place.key for place in site.places):
        raise InputError(f"{options.site} has no place {options.go_to!r}; `handrail site info` lists those it has")
    site_from_source = invert(site.source_from_site) if site else np.eye(4)
    if options.sequence:
        shots = read_sequence(options.sequence)
        start_ns, sources = shots[0].t_ns, [camera_items(shots, site_from_source, options.frame_rate)]
    elif options.euroc:
        start_ns, sources = euroc_sources(options.euroc, site_from_source)
    elif options.bag:
        from workbench.logs.bag import Bag

        bag = Bag(options.bag, dict(options.topic))
        start_ns, sources = bag.start_ns, bag.sources()
        note("from the bag: " + ", ".join(f"{role} {topic}" for role, topic in bag.topics.items() if topic))
        if options.foot and bag.topics["foot"]:
            raise InputError("the bag has a foot IMU too; leave out --foot, or give --topic foot=")
    if options.foot:
        sources.append(foot_items(read_stated_imu(options.foot, options), start_ns if options.same_clock else None))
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
    if not (options.foot or options.sequence or options.euroc or options.bag):
        raise InputError("there is nothing to assemble; give --foot, --sequence, --euroc or --bag")
    if (options.frame_rate and not options.sequence) or (options.topic and not options.bag):
        raise InputError("--frame-rate goes with --sequence, and --topic with --bag; leave it out")
    if options.bag and options.output.exists() and options.output.resolve().is_relative_to(options.bag.resolve()):
        raise InputError(f"{options.output} is part of the bag; write to another name")
    if options.go_to and not options.site:
        raise InputError("a destination needs a site; add --site")
    if options.same_clock and options.frame_rate:
        raise InputError("--frame-rate discards the stamps that --same-clock pairs by; give only one of them")
    check_output(options.output, ".mcap")


def _topic(text: str) -> tuple[str, str]:
    role, equals, topic = text.partition("=")
    if role not in ROLES or not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not one of {', '.join(ROLES)}, then = and a topic or nothing")
    return role, topic
