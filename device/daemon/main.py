"""The `handraild` command."""

import argparse
import logging
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from device.daemon.config import STANDARD_STATE, Config, Recording, State
from device.threads import ONE_THREAD
from firmware_bridge.errors import InputError
from firmware_bridge.hardware import Hardware

if TYPE_CHECKING:
    from device.daemon.drivers import Drivers

POWER_OFF_STATUS = 10  # the unit turns this into a power-off, for which the daemon has no right of its own
log = logging.getLogger("handrail")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="handraild", description="Run Handrail on this device's hardware.")
    parser.add_argument("--state", type=Path, default=STANDARD_STATE, help="the state folder (%(default)s)")
    parser.add_argument("--verbose", action="store_true", help="print each cue as it is played")
    options = parser.parse_args(arguments)
    if not options.state.is_dir():
        print(f"handraild: there is no folder {options.state}; run `make install`, or give --state", file=sys.stderr)
        return 2
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.DEBUG if options.verbose else logging.INFO)
    os.environ.update(ONE_THREAD)
    from device.daemon.drivers import Drivers

    return serve(State(options.state), Drivers)


def serve(state: State, drivers: "Callable[[Hardware, Path], Drivers]") -> int:
    """A file that cannot be read is told to the wearer, and the rest still runs: there is no screen for an error."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime keeps events, and tries to send them to its maker
    from device.calibration import fitted, load_calibration
    from device.daemon.board import Ending
    from device.daemon.post import Device
    from device.daemon.supervisor import Supervisor
    from firmware_bridge.calibrated import Calibration

    try:
        config, faults = state.config(), tuple[str, ...]()
    except InputError as error:
        log.error("%s", error)
        # The usual limit would delete logs that a larger one kept, and record a wearer who had turned that off.
        config, faults = Config(recording=Recording(limit_mb=0)), ("settings_unreadable",)
    try:
        calibration = load_calibration(state.folder, config.hardware)
    except InputError as error:
        log.error("%s", error)
        calibration, faults = Calibration(), (*faults, "calibration_unusable")
    config = replace(config, wearer=fitted(config.wearer, calibration))
    try:
        ending = Supervisor(Device(state, config, drivers(config.hardware, state.folder), faults, calibration)).run()
    except Exception:
        log.exception("the supervisor has failed")
        os._exit(1)  # a usual exit would wait for the children, which raise the alarm only once it has gone
    return POWER_OFF_STATUS if ending is Ending.POWER_OFF else 0
