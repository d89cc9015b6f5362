"""`handrail ask`: the wearer's dialogue, in text."""

import argparse
import io
import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path

from firmware_bridge.errors import InputError

LONGEST_LINE = 2000


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "ask",
        help="talk to the guide in text, standing somewhere in a site",
        epilog='A button is pressed with "tap menu", "hold menu", "tap talk" or "tap stop".',
    )
    parser.add_argument("site", type=Path, metavar="SITE")
    said = parser.add_argument("sentences", nargs="+", metavar="SENTENCE", help="with none, lines are read")
    said.required = False  # with nargs="*", argparse refuses sentences that follow an option
    parser.add_argument("--at", metavar="PLACE|X,Y", help="where to stand; the site's first place by default")
    parser.add_argument("--floor", metavar="NAME", help="of X,Y, where the site has several")
    parser.add_argument("--facing", type=_degrees, default=0.0, metavar="DEGREES", help="anticlockwise from x")
    parser.add_argument("--image", type=Path, metavar="FILE", help='what the camera sees, for "read the sign"')
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each sentence")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from device.site.store import load_site
    from workbench.conversation import Conversation, picture_in, spot_in

    site = load_site(options.site)
    picture = picture_in(options.image) if options.image else None
    conversation = Conversation(site, spot_in(site, options.at, options.floor), math.radians(options.facing), picture)
    for sentence in options.sentences or _typed():
        if len(sentence) > LONGEST_LINE:
            raise InputError(f"a sentence is over {LONGEST_LINE} characters long; shorten it")
        cues = conversation.answer(sentence)
        if options.json:
            told = [{"kind": cue.kind, "text": cue.text} for cue in cues]
            print(json.dumps({"said": sentence, "cues": told}), flush=True)
            continue
        if options.sentences or not sys.stdin.isatty():
            print(f"> {sentence}")
        print("\n".join(cue.text or f"[vibration: {cue.kind.replace('_', ' ')}]" for cue in cues), flush=True)


def _typed() -> Iterator[str]:
    lines = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace")
    while True:
        if sys.stdin.isatty():
            print("> ", end="", file=sys.stderr, flush=True)
        if not (line := lines.readline(LONGEST_LINE + 2)):
            return
        if sentence := line.strip():
            yield sentence


def _degrees(text: str) -> float:
    try:
        if math.isfinite(float(text)):
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a number of degrees")
