"""`handrail hear`: the command in each recording, as the wearer's device would hear it."""

import argparse
import csv
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from firmware_bridge.errors import InputError

if TYPE_CHECKING:
    from device.site.description import PlaceEntry


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("hear", help="recognise spoken commands in sound files")
    parser.add_argument(
        "files", type=Path, nargs="*", metavar="WAV", help="one command each; with none, check the names"
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--places", metavar="NAME,NAME", help='put "quotes" round a name with a comma')
    source.add_argument("--site", type=Path, help="take the places from this site")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each file")
    parser.add_argument("--no-vosk", action="store_true", help="ignore an installed Vosk model")
    parser.add_argument("--no-whisper", action="store_true", help="ignore an installed Whisper model")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from device.voice.name_check import name_problems
    from device.voice.recogniser import Recogniser
    from workbench.hearing.sound_file import read_sound

    places = _of_site(options.site) if options.site else _listed(options.places)
    problems = name_problems(places)
    for problem in problems:
        print(f"handrail: {problem}", file=sys.stderr)
    if not options.files:
        if not problems:
            print(f"Each of the {len(places)} places can be asked for by voice.", file=sys.stderr)
        return
    recogniser = Recogniser(places, use_vosk=not options.no_vosk, use_whisper=not options.no_whisper)
    for path in options.files:
        heard = recogniser.hear(read_sound(path))
        meaning = " ".join(filter(None, (heard.intent, heard.place, " or ".join(heard.choices)))) or "no command"
        fields = {"intent": heard.intent, "place": heard.place} | ({"choices": heard.choices} if heard.choices else {})
        print(json.dumps(fields) if options.json else f"{path}: {meaning}", flush=True)


def _listed(text: str) -> list[str]:
    try:
        names = next(csv.reader([text], skipinitialspace=True), [])
    except csv.Error:
        raise InputError("--places is one line of names; separate them with commas") from None
    return [name.strip() for name in names if name.strip()]


def _of_site(folder: Path) -> "tuple[PlaceEntry, ...]":
    from device.site.description import FILE_NAME, read_description

    if not (folder / FILE_NAME).is_file():
        raise InputError(f"{folder} is not a site, as it has no {FILE_NAME}; make one with `handrail site build`")
    return read_description(folder / FILE_NAME).places
