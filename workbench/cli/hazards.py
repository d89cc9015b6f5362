"""`handrail hazards`: what lies in the walker's way, in a posed depth sequence or in one depth image."""

import argparse
import json
import math
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from firmware_bridge.errors import InputError
from workbench.cli.arguments import note

if TYPE_CHECKING:
    from workbench.hazards.sources import Finding


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("hazards", help="list and draw what lies in the walker's way, from depth")
    parser.add_argument("source", type=Path, metavar="SEQUENCE|IMAGE", help="a posed sequence, or a 16-bit depth PNG")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each frame")
    parser.add_argument(
        "-o", "--draw", type=Path, metavar="PATH", help="draw an image into a PNG file, or a sequence into a folder"
    )
    parser.add_argument(
        "--wearer-height", type=_between(0.8, 2.5), metavar="M", help="default 1.85; the way is 0.1 higher"
    )
    parser.add_argument("--way-width", type=_between(0.3, 2), metavar="M", help="default 0.7")
    parser.add_argument("--range", type=_between(0.5, 4), metavar="M", help="how far ahead to warn; default 3")
    parser.add_argument("--camera-height", type=_between(0.3, 2.5), metavar="M", help="only if no floor is in view")
    parser.add_argument(
        "--up", choices=("x", "y", "z", "-x", "-y", "-z"), default="z", help="the poses' up axis; default z"
    )
    image = parser.add_argument_group("for one image")
    image.add_argument(
        "--intrinsics", type=_between(1, 1e5), nargs=4, metavar=("FX", "FY", "CX", "CY"), help="in pixels"
    )
    image.add_argument("--depth-scale", type=_between(1, 1e5), metavar="N", help="units in a metre; default 1000")
    image.add_argument(
        "--pitch", type=_between(-90, 90), metavar="DEG", help="downwards; by default found from the image"
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from device.hazards.detector import HazardDetector
    from device.settings import Settings
    from workbench.hazards import drawing, sources

    given = {
        "wearer_height_m": options.wearer_height,
        "way_width_m": options.way_width,
        "warning_range_m": options.range,
    }
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    detector, one_image = HazardDetector(settings, options.camera_height), options.source.is_file()
    if not options.source.exists():
        raise InputError(f"{options.source} does not exist; give a sequence's folder or a depth image")
    if one_image:
        if options.intrinsics is None:
            raise InputError(f"{options.source} is one file; add --intrinsics FX FY CX CY, or give a sequence's folder")
        if options.draw and options.draw.suffix.lower() != ".png":
            raise InputError(f"one image is drawn as a PNG; end {options.draw} with .png")
        if options.draw and options.draw.exists() and options.draw.samefile(options.source):
            raise InputError(f"the drawing would replace the depth image {options.source}; give it another name")
        depth = sources.read_image(options.source, options.intrinsics, options.depth_scale or 1000.0)
        findings = sources.in_image(detector, depth, options.pitch)
    elif options.intrinsics or options.pitch is not None or options.depth_scale:
        raise InputError("--intrinsics, --depth-scale and --pitch are for one image; a sequence has its own camera.txt")
    else:
        findings = sources.in_sequence(detector, options.source, options.up, note)
    for number, finding in enumerate(findings):
        if options.draw:
            path = options.draw if one_image else options.draw / f"hazards-{number:06}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(drawing.png_of(finding, detector.surroundings, settings))
        print(_json(finding) if options.json else f"{finding.t_s:.2f} s: " * (not one_image) + finding.summary)
    if detector.camera_above_floor_m is None:
        remedy = "give --camera-height" + (" and --pitch" if one_image else ", or check --up")
        note(f"no floor was seen, so drops and low things were not looked for; {remedy}")


def _json(finding: "Finding") -> str:
    hazards = [
        {name: value if name == "kind" else round(value, 3) for name, value in asdict(hazard).items()}
        for hazard in finding.hazards
    ]
    return json.dumps({"t": finding.t_s, "hazards": hazards, "floor_known_m": round(finding.floor_known_m, 2)})


def _between(least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not (math.isfinite(value := float(text)) and least <= value <= most):
            raise argparse.ArgumentTypeError(f"{text} is not between {least:g} and {most:g}")
        return value

    return number
