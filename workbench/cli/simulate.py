"""`handrail simulate`: guided walks through a generated building, with no hardware."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firmware_bridge.errors import InputError

if TYPE_CHECKING:
    from workbench.simulator.trial import Trial

FAULTS = ("camera-frozen", "camera-covered", "dark", "pod-lost", "pod-garbled", "moved")
MAX_PEOPLE = 60
MAX_WALKS, MAX_FLOORS = 1000, 9


def add_to(commands: Any) -> None:
    parser = commands.add_parser("simulate", help="guide simulated walkers through a generated building")
    parser.add_argument("--building", type=int, default=1, metavar="SEED", help="which building (default: 1)")
    parser.add_argument("--floors", type=int, default=1, metavar="N", help=f"1 to {MAX_FLOORS}, alike (default: 1)")
    parser.add_argument("--walks", type=int, default=1, metavar="N", help=f"1 to {MAX_WALKS} (default: 1)")
    parser.add_argument(
        "--people", type=int, default=0, metavar="N", help=f"on each floor, 0 to {MAX_PEOPLE} (default: 0)"
    )
    parser.add_argument("--mount", choices=("chest", "head"), default="chest", help="where the camera is worn")
    parser.add_argument("--textures", type=Path, metavar="DIR", help="photographs for floors, brick and furniture")
    parser.add_argument("--fault", choices=FAULTS, default="", metavar="NAME", help=f"from midway: {', '.join(FAULTS)}")
    parser.add_argument("--no-hazard-alerts", action="store_true", help="guide by the site alone, for comparison")
    parser.add_argument("--posed-survey", action="store_true", help="give the survey its poses, for a quick test")
    parser.add_argument("--site", type=Path, help="skip the survey, and use this building's site from an earlier -o")
    parser.add_argument(
        "--jobs", type=int, default=os.cpu_count(), metavar="N", help="walks at once (default: a core each)"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="keep site/, a log a walk and report.html")
    parser.add_argument("--wav", action="store_true", help="also write what each wearer heard, into -o")
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    _check(options)
    from workbench.simulator.trial import Trial, prepare_site
    from workbench.simulator.walk import Conditions

    with tempfile.TemporaryDirectory() as scratch:
        site_folder = options.output / "site" if options.output else options.site or Path(scratch) / "site"
        conditions = Conditions(options.mount, not options.no_hazard_alerts, options.fault, options.people)
        world = options.building, options.textures
        trial = Trial(*world, site_folder, options.output, conditions, options.floors, options.posed_survey)
        prepare_site(trial, options.site)
        _walk_and_report(trial, options)


def _check(options: argparse.Namespace) -> None:
    if not 0 <= options.people <= MAX_PEOPLE:
        raise InputError(f"--people must be from 0 to {MAX_PEOPLE}")
    if not 1 <= options.floors <= MAX_FLOORS:
        raise InputError(f"--floors must be from 1 to {MAX_FLOORS}")
    if options.building < 0 or not 1 <= options.walks <= MAX_WALKS or options.jobs < 1:
        raise InputError(f"--building must be 0 or more, --walks from 1 to {MAX_WALKS}, and --jobs 1 or more")
    if options.wav and not options.output:
        raise InputError("--wav needs a folder to write to; add -o DIR")


def _walk_and_report(trial: "Trial", options: argparse.Namespace) -> None:
    from tqdm import tqdm

    from device.output.voice import Voice, fetch_voice
    from device.site.store import load_site
    from workbench.report.page import write_report
    from workbench.report.sound import write_wav
    from workbench.report.transcript import transcript
    from workbench.simulator.map_truth import MapTruth
    from workbench.simulator.scoring import figures
    from workbench.simulator.telling import headline, record_of
    from workbench.simulator.trial import run_walks

    if options.wav:
        fetch_voice()
    voice, walks = Voice() if options.wav else None, []
    for walk in tqdm(run_walks(trial, options.walks, options.jobs), "Walking", options.walks, unit="walk"):
        walks.append(walk)
        tqdm.write(headline(walk), sys.stderr)
        if voice:
            write_wav(options.output / f"walk-{walk.number}.wav", walk.cues, walk.duration_ns, voice)
    truth = MapTruth.beside(trial.site_folder)
    found = figures(walks, options.fault) | {"map_error_rms_m": round(truth.error_rms_m, 4) if truth else None}
    measured = {name: value for name, value in found.items() if value is not None}
    if options.output:
        records = [record_of(walk, options.fault) for walk in walks]
        write_report(options.output / "report.html", load_site(trial.site_folder), records, measured, simulated=True)
    if options.json:
        print(json.dumps(found))
        return
    if len(walks) == 1:
        print(transcript(walks[0].cues))
    print("Simulated figures:", *(f"  {name:26}{value:g}" for name, value in measured.items()), sep="\n")
    if options.output:
        print(f"The report, and what else was kept, are in {options.output}")
