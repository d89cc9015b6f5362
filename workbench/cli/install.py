"""`handrail install`. On a bare device it runs as `python3 -m workbench.cli.install`, with nothing installed."""

import argparse
import sys
from pathlib import Path

from firmware_bridge.errors import InputError


def add_to(commands: argparse._SubParsersAction) -> None:
    _describe(commands.add_parser("install", help="install or upgrade the service on this device"))


def _describe(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument("--site", type=Path, metavar="SITE", help="copy this site to the device too")
    parser.add_argument("--root", type=Path, default=Path("/"), help="stage the files here, and leave the system alone")
    parser.add_argument(
        "--prepare", type=Path, metavar="STATE", help="only fetch the speech models, render and compile"
    )
    parser.add_argument(
        "--vosk", metavar="yes|URL", help="also fetch Vosk's English model, which replaces the measured recogniser"
    )
    parser.set_defaults(run=run)
    return parser


def run(options: argparse.Namespace) -> None:
    if options.prepare:
        from device.daemon.config import State
        from workbench.install.prepare import prepare

        if options.vosk not in (None, "no", "none"):
            _fetch_vosk(options.vosk)
        prepare(State(options.prepare))
    else:
        from workbench.install.system import install

        print(install(options.root.resolve(), options.site, options.vosk))


def _fetch_vosk(address: str) -> None:
    from device.voice.recogniser import vosk_folder
    from workbench.install.vosk_model import STANDARD, fetch_vosk

    try:
        fetch_vosk(STANDARD if address == "yes" else address, vosk_folder())
    except InputError as error:
        print(f"{error}. The device hears without it; ask for it again at the next install.", file=sys.stderr)


if __name__ == "__main__":
    try:
        run(_describe(argparse.ArgumentParser(prog="handrail install")).parse_args())
    except (InputError, OSError) as error:
        print(f"handrail: {error}", file=sys.stderr)
        sys.exit(2)
