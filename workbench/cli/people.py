"""`handrail people`: who is in a video and what they do, or the action in each recorded run of skeletons."""

import argparse
import json
import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firmware_bridge.errors import InputError
from workbench.cli.arguments import note, positive

if TYPE_CHECKING:
    from device.people.messages import PeopleSeen
    from device.people.person import Person

SKELETON_SUFFIXES = (".jsonl", ".ndjson", ".json", ".txt")
FEWEST_FRAMES = 2


def add_to(commands: Any) -> None:
    parser = commands.add_parser("people", help="follow the people in a video, or name the actions of skeletons")
    parser.add_argument("source", type=Path, metavar="FILE", help="a video, a SEQUENCE, or skeletons as .jsonl")
    parser.add_argument("--json", action="store_true", help="a line of JSON for each frame, or each line of skeletons")
    parser.add_argument(
        "--field-of-view", type=positive, default=70.0, metavar="DEG", help="across a video's longer side; default 70"
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    if not 10 <= options.field_of_view <= 150:
        raise InputError("--field-of-view must be from 10 to 150 degrees")
    if options.source.suffix.lower() in SKELETON_SUFFIXES:
        _name_actions(options.source, options.json)
        return
    from firmware_bridge.readings import SECOND_NS
    from workbench.people.footage import frames_of, watch

    frames = watch(frames_of(options.source, math.radians(options.field_of_view)))
    if not options.json:
        print("\n".join(_summary(frames)) or "Nobody was seen.")
        return
    for seen in frames:
        print(json.dumps({"t": seen.t_ns / SECOND_NS, "people": [_fields(person) for person in _in_view(seen)]}))


def _name_actions(path: Path, as_json: bool) -> None:
    from device.people.actions import likeliest_action
    from workbench.people.skeleton_file import read_skeletons

    answers = [
        likeliest_action(t_s, joints, is_anchored=False) if len(t_s) >= FEWEST_FRAMES else ("other", 0.0)
        for t_s, joints in read_skeletons(path)
    ]
    if not answers:
        raise InputError(f"{path} is empty; write a person on each line")
    for number, (action, chance) in enumerate(answers, 1):
        if chance == 0:
            note(f"person {number} has shoulders and hips in under {FEWEST_FRAMES} frames, so their action is unknown")
        answer = {"action": action, "confidence": round(chance, 2)}
        print(json.dumps(answer) if as_json else f"Person {number}: {action} ({chance:.0%})")


def _in_view(seen: "PeopleSeen") -> list["Person"]:
    return [person for person in seen.people if person.is_confirmed and person.seen_ns == seen.t_ns]


def _fields(person: "Person") -> dict[str, Any]:
    (x, y), last = person.course.position, person.sightings[-1]
    return {
        "track": person.number,
        "distance_m": round(math.hypot(x, y), 2),
        "distance_from": "depth" if last.by_depth else "size",
        "left_deg": round(math.degrees(math.atan2(y, x)), 1),
        "action": person.doing(person.seen_ns),
        "joints": [None if math.isnan(joint[0]) else joint[[1, 2, 0]].round(3).tolist() for joint in last.joints],
    }


def _summary(frames: Iterable["PeopleSeen"]) -> list[str]:
    from firmware_bridge.readings import SECOND_NS

    tracks, first_ns = defaultdict(list), None
    for seen in frames:
        first_ns = seen.t_ns if first_ns is None else first_ns
        for person in _in_view(seen):
            t_s = (seen.t_ns - first_ns) / SECOND_NS
            tracks[person.number].append((t_s, math.hypot(*person.course.position), person.doing(seen.t_ns)))
    lines = []
    for number, rows in tracks.items():
        times, distances, _ = zip(*rows, strict=True)
        lines.append(
            f"Track {number}: {times[0]:.1f} to {times[-1]:.1f} s, {min(distances):.1f} to {max(distances):.1f} m away"
        )
        spells = groupby((row for row in rows if row[2]), lambda row: row[2])
        lines += [f"  {next(spell)[0]:6.1f} s  {action}" for action, spell in spells]
    return lines
