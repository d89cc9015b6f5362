"""`handrail objects`: list and draw the furniture, doors and stairs in a scan."""

import argparse
import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firmware_bridge.errors import InputError
from workbench.cli.arguments import note

if TYPE_CHECKING:
    from device.objects.kinds import Object

LISTED = 0.3  # the least score
PICTURES = (".png", ".svg", ".pdf")


def add_to(commands: Any) -> None:
    parser = commands.add_parser("objects", help="list and draw the furniture, doors and stairs in a scan")
    parser.add_argument("scan", type=Path, metavar="SCAN", help="a .pcd, .ply or .npz file, a SEQUENCE, or a site")
    parser.add_argument("-o", "--output", type=Path, metavar="PICTURE", help="draw them, as .png, .svg or .pdf")
    parser.add_argument("--floor", type=float, metavar="M", help="the floor's height, where the scan does not show it")
    parser.add_argument("--json", action="store_true", help="a line of JSON for each object")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    if options.output and options.output.suffix.lower() not in PICTURES:
        raise InputError(f"{options.output} is not a picture's name; end it with {' or '.join(PICTURES)}")
    if options.floor is not None and not math.isfinite(options.floor):
        raise InputError("--floor must be a height in metres")
    from device.objects.detector import detect
    from workbench.objects.scans import floors_in

    floors = []
    for name, height_m, points in floors_in(options.scan, options.floor):
        found = [one for one in detect(points) if one.score >= LISTED]
        floors.append((name, points, found))
        if not options.json:
            print(f"{name}, at {height_m:.2f} m: {sum(one.sure for one in found)} sure of {len(found)} found")
        for number, one in enumerate(found, 1):
            print(json.dumps({"floor": name, **_fields(one)}) if options.json else f"{number:4}  {_line(one)}")
    if options.output:
        from workbench.objects.drawing import draw

        draw(floors, options.output)
        note(f"drawn in {options.output}")


def _fields(one: "Object") -> dict[str, Any]:
    lengths = {name: round(getattr(one, name), 2) for name in ("x_m", "y_m", "width_m", "depth_m", "height_m")}
    facing = {"facing_deg": round(math.degrees(one.facing_rad)), "front_known": one.front_known}
    seat = {"seat_m": round(one.seat_m, 2) or None, "taken": one.taken}
    return {"kind": one.kind, "score": round(one.score, 2), "sure": one.sure, **lengths, **facing, **seat}


def _line(one: "Object") -> str:
    told = [f"{one.width_m:.2f} x {one.depth_m:.2f} m", f"{one.height_m:.2f} m high"]
    told += [f"seat {one.seat_m:.2f} m"] * bool(one.seat_m) + ["taken"] * one.taken
    told += [f"faces {math.degrees(one.facing_rad):.0f} degrees"] * one.front_known
    name = one.kind if one.sure else f"obstacle ({one.kind}?)"
    return f"{name:20}{one.score:5.2f}  at {one.x_m:.2f}, {one.y_m:.2f}: {', '.join(told)}"
