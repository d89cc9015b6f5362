"""`handrail calibrate`: lead a technician through measuring this device's sensors, its wearer and its motors."""

import argparse
from pathlib import Path

from firmware_bridge.errors import InputError
from workbench.install.system import STATE

STEP_NAMES = ("gyro", "accel", "lens", "mounting", "foot-gyro", "foot-accel", "foot-gain", "wearer", "motors")


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "calibrate",
        help="calibrate this device, step by step",
        description="Lead through each step that has no good result yet, by speech and on the terminal. Run as root, "
        "it pauses the installed service. The status is 1 while anything is left to do.",
    )
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"do these again: {', '.join(STEP_NAMES)}, or all")
    parser.add_argument("--board", type=Path, metavar="FILE", help="only write the board to print, as .pdf or .png")
    parser.add_argument("--quiet", action="store_true", help="do not speak")
    parser.add_argument("--state", type=Path, help="calibrate into this state folder, and leave the service alone")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    if unknown := [name for name in options.steps if name not in (*STEP_NAMES, "all")]:
        raise InputError(f"there is no step '{unknown[0]}'; choose from {', '.join(STEP_NAMES)}, or all")
    if options.board:
        from calibration.sensors.board import write_board

        write_board(options.board)
        print(f"The lens and mounting steps need {options.board}. Print it at 100%, and glue it to something flat.")
        return 0
    folder = options.state or Path("/") / STATE
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}; run `make install`, or give --state")
    if options.state is None:
        from workbench.install.system import in_place_of_the_service

        return in_place_of_the_service("calibrate", *options.steps, *["--quiet"] * options.quiet)

    from calibration.sensors.live import LiveRig
    from calibration.sensors.procedure import Procedure
    from device.daemon.config import State
    from device.daemon.drivers import Drivers

    config = (state := State(folder)).config()
    if not options.steps or {"all", "lens", "mounting"} & set(options.steps):
        print("The lens and mounting steps need a printed board: handrail calibrate --board board.pdf")
    with LiveRig(state, Drivers(config.hardware, folder), speaks=not options.quiet) as rig:
        try:
            left = Procedure(rig, folder, config).run(STEP_NAMES if "all" in options.steps else options.steps)
        except KeyboardInterrupt:
            print("\nStopped. Every step that was called good is saved.")
            raise
    if left:
        print(f'To carry on: make calibrate STEPS="{" ".join(left)}"')
    return min(len(left), 1)
