"""The `handrail` command.

Each subcommand's module has `add_to(commands)`, and imports what is slow inside its `run`, so that help is instant.
"""

import argparse
import atexit
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from device.threads import ONE_THREAD
from firmware_bridge.errors import InputError

COMMANDS = (
    "track",
    "site",
    "rooms",
    "train",
    "locate",
    "hazards",
    "people",
    "objects",
    "simulate",
    "replay",
    "log",
    "hear",
    "ask",
    "flash",
    "install",
    "deploy",
    "doctor",
    "calibrate",
    "bench",
)
EXTRA_OF_PACKAGE = {
    **dict.fromkeys(("flask", "jinja2", "matplotlib", "moderngl", "rosbags", "tomlkit"), "workbench"),
    **dict.fromkeys(("av", "pycolmap", "pypcd4", "trimesh"), "mapping"),
    **dict.fromkeys(("torch",), "train"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def main(arguments: Sequence[str] | None = None) -> int:
    # One thread is faster on matrices this small, and sums in one order, which replay relies on.
    os.environ.update(ONE_THREAD)
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime reports to its maker
    # The collector would otherwise walk every object of SciPy and numba as they load, and again at the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    parser = _Parser(prog="handrail", description="Map buildings, simulate walks and replay logs for Handrail.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        importlib.import_module(f"workbench.cli.{name}").add_to(commands)
    try:
        options = parser.parse_args(arguments)
        return options.run(options) or 0
    except InputError as error:
        return _refuse(str(error))
    except BrokenPipeError:
        return 1
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}; check the path" if error.filename else str(error))
    except ModuleNotFoundError as error:
        if not (extra := EXTRA_OF_PACKAGE.get(error.name or "")):
            raise
        return _refuse(f'this command needs {error.name}; run `pip install ".[{extra}]"` in a clone')
    except KeyboardInterrupt:
        return 130


def _refuse(message: str) -> int:
    print(f"handrail: {message}", file=sys.stderr)
    return 2
