"""`handrail locate`: the camera's pose in a site, for each frame of a sequence that it is sure of."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from firmware_bridge.errors import InputError
from workbench.cli.arguments import check_output, note


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("locate", help="find the camera's pose in a site, for each frame of a sequence")
    parser.add_argument("site", type=Path, metavar="SITE", help="a folder made by `handrail site build`")
    parser.add_argument("sequence", type=Path, metavar="SEQUENCE", help="a TUM RGB-D folder; depth is optional")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="POSES.txt", help="a TUM trajectory")
    parser.add_argument("--each", action="store_true", help="take every frame by itself, not as one walk")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from tqdm import tqdm

    from calibration.sequence import read_sequence
    from calibration.tum import write_trajectory
    from device.locate.locator import Locator
    from device.locate.walk import Walk
    from device.site.store import load_site

    check_output(options.output)
    _spare_inputs(options.output, options.site, options.sequence)
    site, shots = load_site(options.site), read_sequence(options.sequence)
    if site.visual is None:
        raise InputError(f"{options.site} has rooms and no map, so it gives no poses; use `handrail rooms label`")
    if not any(shot.colour_path for shot in shots):
        raise InputError(f"{options.sequence} has no colour images, which locating needs; list them in rgb.txt")
    locate = Locator(site.visual).sure_pose if options.each else Walk(site.visual).update
    poses = []
    for shot in tqdm(shots, "Locating", unit="frame", disable=None, leave=False):
        frame = shot.frame() if site.scaled else replace(shot.frame(), depth=None)  # its metres are a guess
        try:
            site_from_camera = locate(frame)
        except InputError as error:
            raise InputError(f"{shot.colour_path}: {error}") from None
        if site_from_camera is not None:
            poses.append((shot.t_ns, site.source_from_site @ site_from_camera))
    write_trajectory(options.output, poses)
    print(f"Located {len(poses)} of {len(shots)} frames in {site.name}; wrote {options.output}", file=sys.stderr)
    if not poses:
        note("no frame fits the site; check that it is the right site, and that camera.txt describes this camera")


def _spare_inputs(output: Path, site: Path, sequence: Path) -> None:
    inputs = [site / "site.toml", *(sequence / f"{name}.txt" for name in ("rgb", "depth", "camera", "groundtruth"))]
    if output.exists() and any(path.exists() and path.samefile(output) for path in inputs):
        raise InputError(f"{output} is one of the inputs, and was left alone; choose another name")
