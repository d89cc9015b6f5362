"""`handrail deploy`: copy a site to a device's storage."""

import argparse
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from firmware_bridge.errors import InputError
from workbench.install.system import UNIT


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "deploy",
        help="copy a site to a device",
        description="Check a site, copy it to a device's storage in one step, and render its names. One of the same "
        "name is replaced, and the others stay. Without --to it is this device, whose service is then restarted.",
    )
    parser.add_argument("site", type=Path, metavar="SITE")
    parser.add_argument("--to", type=Path, metavar="FOLDER", help="a device's mounted root, or its state folder")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from workbench.install.deploy import deploy, give_to_the_service, state_in
    from workbench.install.prepare import render_phrases

    os.umask(0o022)
    try:
        state = state_in(options.to or Path("/"))
    except PermissionError:
        raise InputError("a device's storage needs root; run `make deploy`, which asks for it") from None
    config, name = state.config(), options.site.resolve().name
    site = deploy(options.site, state)
    print(f"{site.name}, with {len(site.places)} places, is now {state.sites / name}.")
    if not (site.floors and site.places):
        print("It has no places on a floor, so the device cannot guide in it.")
    if config.site not in ("", name):
        print(f'The device will not use it while {state.settings} has the line: site = "{config.site}"')
    try:
        with suppress(InputError):  # with no voice yet, the installer renders them
            render_phrases(state)
    finally:
        give_to_the_service(state.voice.rglob("*"), state)
        os.sync()
    if not options.to:
        subprocess.run(["systemctl", "try-restart", "--no-block", UNIT])
