"""`handrail flash`: build the foot pod's firmware, upload it, and prove that it runs."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from firmware_bridge.errors import InputError


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "flash",
        help="put the firmware on the foot pod",
        description="Build the foot pod's firmware, upload it to an ATmega328P board (Arduino Nano, Uno or Pro Mini), "
        "read it back, and take a reading from the pod. Keep the pod still.",
    )
    parser.add_argument("--port", default="", help="the pod's serial port, if there are several")
    parser.add_argument(
        "--mhz", type=int, choices=(16, 8), default=16, help="the board's clock: 8 for a 3.3 V Pro Mini"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="POD.hex", help="only build, and keep the firmware here")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from firmware_bridge.driver import HardwareError
    from firmware_bridge.hardware import Hardware
    from firmware_bridge.pod.flash import build, upload
    from firmware_bridge.pod.port import find_port
    from firmware_bridge.pod.reader import GarbledPodError
    from firmware_bridge.selftest import try_pod

    with tempfile.TemporaryDirectory() as folder:
        if options.output:
            print(f"Built {shutil.copy(build(Path(folder), options.mhz), options.output)}")
            return
        try:
            port = find_port(options.port)
            print(f"Building, and uploading to {port}", file=sys.stderr)
            upload(build(Path(folder), options.mhz), port)
        except HardwareError as error:
            raise InputError(str(error)) from error
    try:
        print(f"The pod works: {try_pod(Hardware(pod_port=port))}")
    except HardwareError as error:
        other_clock = f"if the board's clock is not {options.mhz} MHz, give --mhz; otherwise check its cable"
        remedy = other_clock if isinstance(error, GarbledPodError) else error.remedy
        raise InputError(f"the firmware was uploaded, but {error.problem}; {remedy}") from error
