"""`handrail site places`: add or update a site's places from a spreadsheet."""

import argparse
from pathlib import Path


def add_to(verbs: argparse._SubParsersAction) -> None:
    parser = verbs.add_parser("places", help="add places to a site, or update them, from a CSV file")
    parser.add_argument("site", type=Path, metavar="SITE")
    parser.add_argument("file", type=Path, metavar="FILE.csv", help="name,x,y; also floor, aliases, kind, description")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from calibration.site_build.reach import unreachable_places
    from workbench.editor.open_site import OpenSite
    from workbench.editor.place_import import import_places

    opened = OpenSite(options.site)
    with options.file.open("rb") as file:
        print(f"{import_places(opened, file, str(options.file))}.")
    if names := unreachable_places(opened.site):
        print(f"Cannot be reached: {', '.join(map(repr, names))}. Move them with `handrail site edit`.")
