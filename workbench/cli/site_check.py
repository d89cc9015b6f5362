"""`handrail site check`: whether a site is good enough, and what to redo."""

import argparse
from pathlib import Path

MOST_OF_A_KIND = 5  # of the advice; what must be redone is always listed whole


def add_to(verbs: argparse._SubParsersAction) -> None:
    parser = verbs.add_parser("check", help="test a site, and say what to redo; exits with 1 if it is not good enough")
    parser.add_argument("site", type=Path, metavar="SITE")
    parser.add_argument(
        "walk", type=Path, nargs="?", metavar="SEQUENCE", help="a second walk, in place of the held-out frames"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    import json
    from dataclasses import asdict

    from calibration.site_check.check import by_remedy, check_site, figure_lines, verdict
    from device.site.store import load_site

    check = check_site(load_site(options.site), options.site, options.walk)
    if options.json:
        print(json.dumps(asdict(check)))
        return int(not check.good_enough)
    lines = list(figure_lines(check))
    for title, must_redo, most in (("Advice", False, MOST_OF_A_KIND), ("To redo", True, len(check.findings))):
        if groups := by_remedy(check.findings, must_redo):
            lines += ["", f"{title}:"]
        for remedy, findings in groups.items():
            lines += [f"- {finding.text}" for finding in findings[:most]]
            lines += [f"- {len(findings) - most} more, in the editor and in --json."] * (len(findings) > most)
            lines += [f"  {remedy}"] * bool(remedy)
    print(*lines, "", verdict(check), sep="\n")
    return int(not check.good_enough)
