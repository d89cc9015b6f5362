"""`handrail site edit`: serve the site editor on loopback."""

import argparse
import errno
from pathlib import Path

from firmware_bridge.errors import InputError


def add_to(verbs: argparse._SubParsersAction) -> None:
    parser = verbs.add_parser("edit", help="edit a site in a browser on this computer")
    parser.add_argument("site", type=Path, metavar="SITE")
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: any that is free)")
    parser.add_argument("--drafts", action="store_true", help="offer descriptions drafted by SmolVLM (0.5 GB, once)")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from workbench.editor.app import editor_server

    if not 0 <= options.port < 2**16:
        raise InputError(f"there is no port {options.port}; give one up to 65535, or leave --port out")
    try:
        server, address = editor_server(options.site, options.port, options.drafts)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise InputError(f"port {options.port} is in use; give another, or leave --port out") from None
    print(f"Open this address in a browser on this computer:\n\n    {address}\n")
    print("Each change is saved when you press Save. Press Ctrl+C here to finish.", flush=True)
    server.serve_forever()
