"""`handrail bench`: what each stage and command costs, beside its best public peer in the same run."""

import argparse
import os
from pathlib import Path
from typing import Any

from firmware_bridge.errors import InputError

USUAL = (
    *("engine", "commands", "foot", "hazards", "locate", "motion", "guide", "log", "hearing", "dialogue"),
    *("people", "objects"),
)
LONG = ("regressors", "rooms", "real_foot", "site", "mapping", "directions", "daemon")  # minutes each
STAGES = (*USUAL, *LONG)
DATA = Path("../shared/data")


def add_to(commands: Any) -> None:
    parser = commands.add_parser("bench", help="time each stage and command, beside its public peer")
    chosen = parser.add_mutually_exclusive_group()
    chosen.add_argument("--only", choices=STAGES, action="append", metavar="STAGE", help=", ".join(STAGES))
    chosen.add_argument("--all", action="store_true", help=f"add the long studies: {', '.join(LONG)}")
    parser.add_argument("--data", type=Path, help=f"the folder of real recordings (default: {DATA})")
    parser.add_argument("--log", type=Path, help="time the engine on this walk (default: simulate one)")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from workbench.bench.table import print_table

    if options.data and not options.data.is_dir():
        raise InputError(f"there are no recordings at {options.data}; give their folder with --data")
    if options.log:
        from device.log.reader import read_log

        if (header := read_log(options.log).header).survey or not header.images:
            raise InputError(f"{options.log} cannot be run through the engine; give a walk's log, with images")
    soak = ("daemon",) if os.environ.get("SOAK_MINUTES") else ()
    stages = options.only or (STAGES if options.all else (*USUAL, *soak))
    return 0 if print_table(stages, options.data or DATA, options.log) else 1
