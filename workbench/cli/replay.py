"""`handrail replay`: recorded walks, through today's engine."""

import argparse
import json
import math
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from firmware_bridge.errors import InputError
from workbench.cli.arguments import check_output

if TYPE_CHECKING:
    from workbench.logs.replay import Replay
    from workbench.logs.suite import Trial

SENSORS = ("foot", "body", "camera", "colour", "depth")
LONGEST_DELAY_S = 10
SWITCH_S = 0.0005  # a slow stage's thread needs the interpreter briefly and often, and would wait 5 ms each time


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("replay", help="run logs through the engine, and compare the cues with their own")
    add = parser.add_argument
    add("log", type=Path, metavar="LOG", help="a log, or a folder of them: the exit status is then 1 if any differs")
    add("--site", type=Path, metavar="SITE", help="default: the one that the log names")
    add("--part", type=_span, default=(0, math.inf), metavar="FROM-TO", help="seconds or M:SS, as in 30-1:15, or 30-")
    add("--report", type=Path, metavar="FILE.html", help="write the plan, the paths and the cues")
    add("--json", action="store_true", help="print one JSON object")
    add("--jobs", type=int, default=os.cpu_count(), metavar="N", help="logs at once (default: a core each)")
    add = parser.add_argument_group(f"tampering with a SENSOR: {', '.join(SENSORS)}").add_argument
    add("--drop", choices=SENSORS, action="append", default=[], metavar="SENSOR")
    add("--spoil", choices=SENSORS, action="append", default=[], metavar="SENSOR")
    add("--delay", type=_delay, action="append", default=[], metavar="SENSOR=SECONDS", help="foot, body or camera")
    add("--during", type=_span, default=(0, math.inf), metavar="FROM-TO", help="default: throughout")
    add = parser.add_argument_group("for one log").add_argument
    add("--save", type=Path, metavar="NEW.mcap", help="write a log with today's cues, poses and voxels")
    add("--trajectory", type=Path, metavar="FILE.txt", help="write the camera's poses as TUM lines")
    add("--wav", type=Path, metavar="FILE.wav", help="write what the wearer would hear")
    add("--play", nargs="?", const="default", metavar="DEVICE", help="speak it in real time; part of a device's name")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from workbench.logs.suite import Trial
    from workbench.logs.tampering import Tampering

    _check(options)
    sys.setswitchinterval(SWITCH_S)
    tamperings = [Tampering("drop", sensor) for sensor in options.drop]
    tamperings += [Tampering("spoil", sensor) for sensor in options.spoil]
    tamperings += [Tampering("delay", sensor, delay_s) for sensor, delay_s in options.delay]
    is_folder = options.log.is_dir()
    trial = Trial(options.site, options.part, tuple(tamperings), options.during, bool(options.report) and not is_folder)
    return _replay_folder(trial, options) if is_folder else _replay_one(trial, options)


def _check(options: argparse.Namespace) -> None:
    outputs = {options.save: [".mcap"], options.trajectory: [".txt", ".tum"], options.wav: [".wav"]}
    if options.log.is_dir() and (options.play or any(outputs)):
        raise InputError("--save, --trajectory, --wav and --play take one log, not a folder")
    for path, suffixes in {**outputs, options.report: [".html", ".htm"]}.items():
        if path:
            check_output(path, *suffixes)
    if options.save and options.save.exists():
        raise InputError(f"{options.save} exists, and a log is never written over; choose another name")
    if options.jobs < 1:
        raise InputError("--jobs must be 1 or more")


def _replay_one(trial: "Trial", options: argparse.Namespace) -> int:
    from calibration.tum import write_trajectory
    from device.log.reader import read_log
    from device.site.store import load_site
    from workbench.logs.telling import as_object, verdict
    from workbench.report.transcript import transcript

    if options.report:
        from workbench.report.page import write_report
    log = read_log(options.log)
    if (log.header.survey or not log.header.images) and (options.save or trial.tamperings):
        why = "is a survey's" if log.header.survey else "holds no images"
        raise InputError(f"{options.log} {why}, so its cues cannot be worked out again; give a walk's, with images")
    site = load_site(folder) if (folder := trial.site_folder(log)) else None
    result = trial.run(log, site, options.save)
    if options.report:
        write_report(options.report, site, [result.record(options.log.name)], {}, log.header.simulated)
    if options.trajectory:
        write_trajectory(options.trajectory, result.poses.items())
    if options.json:
        print(json.dumps(as_object(result)))
    elif result.cues:
        print(transcript(result.cues, result.start_ns))
    print(verdict(result), file=sys.stderr if options.json else sys.stdout, flush=True)
    if options.wav or options.play:
        _sound(result, options)
    return 0


def _sound(result: "Replay", options: argparse.Namespace) -> None:
    from device.output.voice import Voice, fetch_voice
    from firmware_bridge.driver import HardwareError
    from workbench.report.sound import play, write_wav

    fetch_voice()
    voice = Voice()
    if options.wav:
        write_wav(options.wav, result.cues, result.end_ns - result.first_ns, voice, result.first_ns)
    if options.play:
        try:
            play(options.play, result.cues, voice, result.first_ns)
        except HardwareError as error:
            raise InputError(f"{error}; give --play part of a sound device's name, or use --wav") from None


def _replay_folder(trial: "Trial", options: argparse.Namespace) -> int:
    from device.log.reader import read_log
    from workbench.logs.suite import loaded_site, logs_in, run_suite
    from workbench.logs.telling import in_brief

    if options.report:
        from workbench.report.page import write_report
    paths, rows, walks, sites = logs_in(options.log), [], {}, set()
    for path, outcome in zip(paths, run_suite(trial, paths, options.jobs), strict=True):
        name = str(path.relative_to(options.log))
        if isinstance(outcome, InputError):
            rows.append({"log": name, "error": str(outcome)})
        else:
            rows.append({"log": name, **outcome[1].figures()})
            sites.add(outcome[0])
            walks[path] = outcome[1].record(name) if options.report else None
        said = f"UNREADABLE: {outcome}" if isinstance(outcome, InputError) else in_brief(outcome[1])
        print(f"{name}: {said}", file=sys.stderr if options.json else sys.stdout, flush=True)
    failed = sum("error" in row or row["same_as_recorded"] is False or not row["log_complete"] for row in rows)
    print(json.dumps({"logs": rows, "failed": failed}) if options.json else f"{failed} of {len(rows)} logs failed.")
    if options.report and len(sites) > 1:
        raise InputError(f"the logs are from {len(sites)} sites, and a report shows one; give each a folder of its own")
    if options.report and walks:
        site = loaded_site(folder) if (folder := sites.pop()) else None
        simulated = any(read_log(path).header.simulated for path in walks)
        write_report(options.report, site, [walk for walk in walks.values() if walk], {}, simulated)
    return int(failed > 0)


def _span(text: str) -> tuple[float, float]:
    try:
        start, end = (_seconds(part) if part.strip() else None for part in text.split("-"))
        if (span := (start or 0.0, math.inf if end is None else end))[0] < span[1]:
            return span
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a span such as 30-45, 1:10-2:00 or 30-")


def _seconds(text: str) -> float:
    minutes, _, seconds = text.rpartition(":")
    return 60 * int(minutes or 0) + float(seconds)


def _delay(text: str) -> tuple[str, float]:
    sensor, _, seconds = text.partition("=")
    if sensor in SENSORS[:3] and seconds.replace(".", "", 1).isdecimal() and float(seconds) <= LONGEST_DELAY_S:
        return sensor, float(seconds)
    raise argparse.ArgumentTypeError(f"'{text}' is not foot, body or camera, then = and 0 to {LONGEST_DELAY_S} seconds")
