"""The whole check of a site, and its verdict in words."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from calibration.sequence import Shot, read_sequence
from calibration.site_build.report import read_report
from calibration.site_check.coverage import coverage_findings, coverage_of, covered_share
from calibration.site_check.finding import Finding, visual_of
from calibration.site_check.held_out import load_held_out
from calibration.site_check.locating import Score, attempt_all, locating_findings, score_of
from calibration.site_check.look_alikes import look_alike_findings
from calibration.site_check.ways import way_findings
from device.geometry import rigid
from device.grid import Cell
from device.site.model import Site
from device.voice.name_check import name_problems
from firmware_bridge.errors import InputError

MOST_WALK_FRAMES = 300


@dataclass(frozen=True, slots=True)
class Check:
    good_enough: bool
    locating: Score
    covered_share: dict[str, float]  # of each floor, filmed from near by and facing both ways
    findings: list[Finding]  # what must be redone comes first


def check_site(site: Site, folder: Path, walk: Path | None = None) -> Check:
    """The frames of `walk` are located, or else those that the build held out."""
    visual = visual_of(site)
    shots = _walk_shots(site, walk) if walk else load_held_out(folder)
    findings = [*_essentials(site), *way_findings(site)]
    findings += [Finding("name", True, f"{problem}.") for problem in name_problems(site.places)]
    if site.floors and (report := read_report(folder)):  # with none, the build's problem is among the essentials
        findings += [Finding("build", True, problem) for problem in report.problems]
    covers = [(floor, coverage_of(site, floor)) for floor in site.floors]
    findings += [finding for floor, cover in covers for finding in coverage_findings(site, floor, cover)]
    attempts = attempt_all(site, visual, shots)
    findings += [*locating_findings(site, attempts), *look_alike_findings(site, visual)]
    if not attempts:
        text = "Locating is untested, as no frames were held out here."
        findings.append(Finding("untested", True, text, "Build the site again, or give a second walk."))
    findings.sort(key=lambda finding: not finding.must_redo)
    shares = {floor.name: round(covered_share(cover), 3) for floor, cover in covers}
    return Check(not any(finding.must_redo for finding in findings), score_of(attempts), shares, findings)


def _essentials(site: Site) -> Iterator[Finding]:
    if not site.scaled:
        remedy = "Pin frames or give a distance in the editor, and build again."
        yield Finding("scale", True, "The site has no scale, so it cannot guide.", remedy)
    elif not site.floors:
        yield Finding("floors", True, "The site has no floor, so it cannot guide.", "Survey with the floor in view.")
    elif not site.places:
        yield Finding("places", True, "The site has no places to go to.", "Add them in the editor.")
    for cell, noun in ((Cell.DROP, "drop"), (Cell.GLASS, "glass")):
        if site.floors and not any(cell in floor.grid.cells for floor in site.floors):
            remedy = "Compare it with the building: no survey sees glass, and a video shows no stairs or edges."
            yield Finding("unmarked", False, f"The plan has no {noun}.", remedy)


def _walk_shots(site: Site, walk: Path) -> list[Shot]:
    """Its poses, if it has any, are in the frame of those that built the site."""
    if not (shots := [shot for shot in read_sequence(walk) if shot.colour_path]):
        raise InputError(f"{walk} has no colour images, which locating needs; list them in rgb.txt")

    def in_site(shot: Shot) -> Shot:
        if shot.world_from_camera is None:
            return shot
        pose = np.linalg.solve(site.source_from_site, shot.world_from_camera)
        return replace(shot, world_from_camera=rigid(pose[:3, :3] / np.linalg.norm(pose[:3, 0]), pose[:3, 3]))

    return [in_site(shot) for shot in shots[:: math.ceil(len(shots) / MOST_WALK_FRAMES)]]


def figure_lines(check: Check) -> Iterator[str]:
    if (score := check.locating).frames:
        line = f"Located {score.located} of {score.frames} frames that the map never saw"
        if score.median_error_m is not None:
            line += f", with a median error of {100 * score.median_error_m:.1f} cm and {score.wrong} wrong"
        yield f"{line}."
    for floor, share in check.covered_share.items():
        yield f"{share:.0%} of {floor!r} was filmed from near by, facing both ways."


def by_remedy(findings: list[Finding], must_redo: bool) -> dict[str, list[Finding]]:
    groups = defaultdict(list)
    for finding in findings:
        if finding.must_redo == must_redo:
            groups[finding.remedy].append(finding)
    return groups


def verdict(check: Check) -> str:
    if check.good_enough:
        return "The site is good enough. Walk its routes with a device before anyone relies on it."
    count = sum(finding.must_redo for finding in check.findings)
    return f"The site is not good enough yet: {count} {'thing' if count == 1 else 'things'} to redo."
