"""`handrail bench`: what each stage costs, beside its best public peer in the same run."""

import argparse
import importlib
from pathlib import Path
from typing import Any

from firmware_bridge.errors import InputError

STAGES = (
    *("foot", "hazards", "locate", "regressors", "rooms", "motion", "real_foot", "guide", "site", "mapping", "log"),
    *("daemon", "hearing", "directions", "dialogue", "people"),
)


def add_to(commands: Any) -> None:
    parser = commands.add_parser("bench", help="time each stage beside its public peer")
    parser.add_argument("--only", choices=STAGES, action="append", metavar="STAGE", help=", ".join(STAGES))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the folder of real recordings")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    if not options.data.is_dir():
        raise InputError(f"there are no recordings at {options.data}; give their folder with --data")
    print(f"{'job':44}{'Handrail':>10}{'peer':>10}{'gain':>8}  unit, peer and input")
    for stage in options.only or STAGES:
        for row in importlib.import_module(f"workbench.bench.{stage}").measure(options.data):
            peer, gain = (f"{row.peer:.3g}", f"{row.peer / row.ours:.1f}x") if row.peer else ("", "")
            notes = "; ".join(filter(None, (row.unit, row.peer_name, row.source)))
            print(f"{row.job:44}{row.ours:>10.3g}{peer:>10}{gain:>8}  {notes}", flush=True)
