"""Arguments, and checks of them, that several subcommands share."""

import argparse
import math
import sys
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from firmware_bridge.errors import InputError

if TYPE_CHECKING:
    from firmware_bridge.readings import FootImu


def positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a number above zero")


def check_output(path: Path, *suffixes: str) -> None:
    """Before the work, which may be long. Without suffixes, any name will do."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write {path}; name a file in a folder that exists")
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}; end its name with {' or '.join(suffixes)}")


def add_imu_arguments(parser: argparse.ArgumentParser) -> None:
    stated = parser.add_argument_group("what the IMU file does not say").add_argument
    stated("--rate", dest="rate_hz", type=positive, metavar="HZ", help="samples a second, in place of a clock")
    stated("--sensor", metavar="NAME", help="which sensor, by part of its name or its number")
    stated("--columns", metavar="NAMES", help="in order, as in t,ax,ay,az,gx,gy,gz; _ skips a column")
    stated("--time-unit", choices=("s", "ms", "us", "ns"))
    stated("--accel-unit", choices=("m/s2", "g", "mg"))
    stated("--gyro-unit", choices=("rad/s", "deg/s", "mdeg/s"))
    stated("--accel-range", dest="accel_range_g", type=positive, metavar="G", help="of 16-bit counts: 2 for ±2 g")
    stated("--gyro-range", dest="gyro_range_deg_s", type=positive, metavar="DEG_S", help="of 16-bit counts, as in 250")


def read_stated_imu(path: Path, options: argparse.Namespace) -> Iterator["FootImu"]:
    """With what `add_imu_arguments` gathered."""
    from workbench.foot.imu_file import Stated, read_imu

    if path.exists() and not path.is_file():  # it is read more than once
        raise InputError(f"{path} is a folder or a pipe; name a file")
    return read_imu(path, Stated(**{field.name: getattr(options, field.name) for field in fields(Stated)}), note)


def note(message: str) -> None:
    print(f"handrail: {message}", file=sys.stderr)
