"""`handrail track`: the path of a foot, from a recording of its IMU."""

import argparse
import cmath
import json
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from firmware_bridge.errors import InputError
from workbench.cli.arguments import add_imu_arguments, check_output, note, read_stated_imu

PICTURES = (".png", ".svg", ".pdf")


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "track",
        help="track a foot from a recording of its IMU",
        description="Track a foot with the live tracker. Columns, units and rate come from the file where it is clear.",
    )
    parser.add_argument("recording", type=Path, metavar="IMU_FILE", help="CSV or similar text, which may be gzipped")
    parser.add_argument("-o", "--output", type=Path, metavar="TRACK.csv", help="t,x,y,z for every sample, z up")
    parser.add_argument("--tum", type=Path, metavar="POSES.txt", help="the sensor's poses as a TUM trajectory")
    parser.add_argument("--strides", type=Path, metavar="STRIDES.csv", help="each stride, with its uncertainty")
    parser.add_argument("--plot", type=Path, metavar="PLOT.png", help="the plan and the height, as PNG, SVG or PDF")
    parser.add_argument("--truth", type=Path, metavar="TRUTH.csv", help="score against t,x,y,z on the same clock")
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    add_imu_arguments(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from device.track.tracker import FootTracker
    from workbench.foot import outputs, score
    from workbench.foot.path import follow
    from workbench.foot.summary import Summary

    _check_paths(options)
    recording = read_stated_imu(options.recording, options)
    truth = score.read_truth(options.truth) if options.truth else None
    tracker, summary, turn = FootTracker(), Summary(truth), 1 + 0j
    with ExitStack() as files:
        wanted = (options.output, outputs.TRACK), (options.tum, outputs.TUM), (options.strides, outputs.STRIDES)
        writers = [files.enter_context(outputs.writing(path, layout)) for path, layout in wanted if path]
        for stretch in follow(tracker, recording):
            for take in (summary.add, *writers):
                take(stretch)
        for doubt in summary.check(options.recording, tracker.state is not None, tracker.moving_s):
            note(doubt)
    totals = summary.totals()
    if truth is not None:
        estimate = summary.at_truth_times(options.truth)
        totals |= asdict(score.score(estimate, truth[:, 1:]))
        turn = score.alignment(estimate, truth[:, 1:])
        truth[:, 1:] -= truth[0, 1:]
        summary.outline[:, 1:] -= estimate[0]
    if options.plot:
        from workbench.foot.plot import draw

        draw(options.plot, options.recording.name, summary.outline, truth, cmath.phase(turn))
    rounded = {name: None if value is None else round(value, 3) + 0 for name, value in totals.items()}
    print(json.dumps(rounded) if options.json else _in_words(rounded))


def _check_paths(options: argparse.Namespace) -> None:
    if options.plot:
        check_output(options.plot, *PICTURES)
    taken = [path.resolve() for path in (options.recording, options.truth) if path]
    for path in filter(None, (options.output, options.tum, options.strides, options.plot)):
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and would be overwritten; give the output another name")
        check_output(path)
        taken.append(path.resolve())


def _in_words(totals: dict[str, float | None]) -> str:
    lines = [
        "{strides} strides and {distance_m:.1f} m in {duration_s:.1f} s, ending {end_from_start_m:.2f} m away",
        "Height change {height_change_m:+.2f} m ({climbed_m:.2f} m up, {descended_m:.2f} m down)",
    ]
    for direction in ("horizontal", "vertical"):
        errors = {"RMS": totals.get(f"rms_{direction}_m"), "at the end": totals.get(f"end_{direction}_m")}
        if known := [f"{error_m:.2f} m {where}" for where, error_m in errors.items() if error_m is not None]:
            lines.append(f"{direction.capitalize()} error {', '.join(known)}")
    return "\n".join(lines).format(**totals)
