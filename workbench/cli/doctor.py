"""`handrail doctor`: test each part with a real reading, and say what to fix."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from firmware_bridge.errors import InputError
from workbench.install.system import STATE, in_place_of_the_service


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "doctor",
        help="test each part of this device",
        description="Test each part with a real reading. Hold the device still, as it is worn. Run as root, it pauses "
        "the installed service and tests with that service's rights.",
    )
    parser.add_argument("--state", type=Path, help="test with this state folder, and leave the service alone")
    parser.add_argument("--json", action="store_true", help="print a JSON object for each part")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    folder = options.state or Path("/") / STATE
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}; run `make install`, or give --state")
    if options.state is None:
        return in_place_of_the_service("doctor", *["--json"] * options.json)
    from device.daemon.config import State
    from workbench.install.checkup import check_up

    failures = 0
    for verdict in check_up(State(folder)):
        failures += not verdict.ok
        line = f"{'ok ' if verdict.ok else 'FIX'}  {verdict.part:14}{verdict.text}"
        print(json.dumps(asdict(verdict)) if options.json else line, flush=True)
    return min(failures, 1)
