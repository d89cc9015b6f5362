"""`handrail rooms`: a site from room-labelled video, and the rooms of another video by it."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from firmware_bridge.errors import InputError


def add_to(commands: Any) -> None:
    verbs = commands.add_parser("rooms", help="learn rooms from video, or name those of a video").add_subparsers(
        required=True, metavar="VERB"
    )
    build = verbs.add_parser("build", help="make a site that names rooms, and cannot guide, from labelled videos")
    build.add_argument(
        "videos",
        nargs="+",
        type=Path,
        metavar="VIDEO",
        help="kitchen.mp4; or walk.mp4, with lines such as '1:05 kitchen' in walk.txt; or a folder of these",
    )
    build.add_argument("-o", "--output", required=True, type=Path, metavar="SITE", help="a new folder, or such a site")
    build.add_argument("--name", help="the site's name (default: its folder's)")
    build.set_defaults(run=run_build)
    label = verbs.add_parser("label", help="list the rooms that a video passes through")
    label.add_argument("site", type=Path, metavar="SITE", help="a folder made by `handrail rooms build`")
    label.add_argument("video", type=Path, metavar="VIDEO")
    label.add_argument("--truth", type=Path, metavar="LIST.txt", help="the true rooms and times, to score against")
    label.add_argument("--json", action="store_true", help="print one JSON object")
    label.set_defaults(run=run_label)


def run_build(options: argparse.Namespace) -> None:
    from calibration.rooms.build import build_room_site
    from device.locate.visual_map import FILE_NAME
    from device.site.store import check_destination, save_site

    earlier = check_destination(options.output)
    if earlier and (earlier.floors or (options.output / earlier.survey / FILE_NAME).exists()):
        raise InputError(f"{options.output} is a mapped site, and was left alone; choose a new folder")
    site = build_room_site(options.videos, options.name or (earlier.name if earlier else options.output.resolve().name))
    save_site(site, options.output)
    assert site.room_head
    print(f"{site.name}: {site.frames_used} frames. Rooms: {', '.join(site.room_head.names)}", file=sys.stderr)
    print("This site names rooms and cannot guide. Try it on a new video with `handrail rooms label`.", file=sys.stderr)


def run_label(options: argparse.Namespace) -> None:
    from calibration.rooms.build import FRAMES_PER_S
    from calibration.rooms.labels import read_labels
    from calibration.video.frames import clock_text, sharp_frames
    from device.site.model import name_key
    from device.site.store import load_site
    from firmware_bridge.readings import SECOND_NS
    from workbench.cli.arguments import note
    from workbench.rooms.report import name_rooms
    from workbench.rooms.scores import room_scores, segments

    if (head := load_site(options.site).room_head) is None:
        raise InputError(f"{options.site} was not built from room-labelled video; use `handrail locate` on it")
    labels, stamps = read_labels(options.truth) if options.truth else None, []

    def images() -> Iterator[Any]:
        for t_ns, pixels in sharp_frames(options.video, FRAMES_PER_S):
            stamps.append(t_ns)
            yield pixels

    named = name_rooms(head, images())
    if not stamps:
        raise InputError(f"{options.video} has no frames; copy it again")
    runs, scores = [(stamps[start], room) for room, start, _ in segments(named.hindsight)], {}
    if labels:
        known = {name_key(name): name for name in head.names}
        if others := sorted({name for name in labels.names if name and name_key(name) not in known}):
            note(f"not in the site, so scored as no room: {', '.join(others)}")
        truth = [known.get(name_key(labels.at(t_ns)), "") for t_ns in stamps]
        for prefix, answers in (("room", named.hindsight), ("live", named.live)):
            scores[f"{prefix}_ff1"], scores[f"{prefix}_asf1"] = room_scores([(truth, answers)])
    if options.json:
        print(json.dumps({"rooms": [{"t": t_ns / SECOND_NS, "room": room or None} for t_ns, room in runs], **scores}))
        return
    print(*(f"{clock_text(t_ns)} {room or '-'}" for t_ns, room in runs), sep="\n")
    if scores:
        print(
            "# Frame F1 {room_ff1:.2f}, segment F1 {room_asf1:.2f}; live {live_ff1:.2f}, {live_asf1:.2f}".format(
                **scores
            )
        )
