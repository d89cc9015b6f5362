"""Locating frames that the visual map never saw, each by itself, as a device must when it is switched on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from tqdm import tqdm

from calibration.sequence import Shot
from calibration.site_check.finding import Finding, Spot, spot_under, where
from device.geometry import separation
from device.locate.locator import Locator
from device.locate.messages import FixRequest
from device.locate.visual_map import VisualMap
from device.site.model import Site
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS

WRONG_M, WRONG_RAD = 0.5, math.radians(15)
LEAST_LOCATED, MOST_WRONG = 0.6, 0.02
MOST_LISTED = 10


@dataclass(frozen=True, slots=True)
class Attempt:
    t_ns: int
    spot: Spot | None  # where it was taken, if it has a pose
    has_answer: bool  # one place alone fitted
    error_m: float | None = None
    is_wrong: bool = False


@dataclass(frozen=True, slots=True)
class Score:
    frames: int
    located: int
    wrong: int
    median_error_m: float | None


def attempt_all(site: Site, visual: VisualMap, shots: Sequence[Shot]) -> list[Attempt]:
    """Poses, where the shots have them, are in the site's frame."""
    locator, attempts = Locator(visual), []
    for shot in tqdm(shots, "Locating", unit="frame", disable=None, leave=False):
        # A device knows which way is up. True depth would contradict a site whose lengths are a guess.
        truth, frame = shot.world_from_camera, (shot if site.scaled else replace(shot, depth_path=None)).frame()
        try:
            fixes = locator.locate(FixRequest(frame, up_in_camera=None if truth is None else truth[2, :3].copy()))
        except InputError as error:
            raise InputError(f"{shot.colour_path}: {error}") from None
        spot, has_answer = None if truth is None else spot_under(site, truth[:3, 3]), len(fixes.fixes) == 1
        if truth is None or not has_answer:
            attempts.append(Attempt(shot.t_ns, spot, has_answer))
        else:
            error_m, error_rad = separation(fixes.fixes[0].site_from_camera, truth)
            attempts.append(Attempt(shot.t_ns, spot, True, error_m, error_m > WRONG_M or error_rad > WRONG_RAD))
    return attempts


def score_of(attempts: Sequence[Attempt]) -> Score:
    right = [one for one in attempts if one.has_answer and not one.is_wrong]
    errors_m = [one.error_m for one in right if one.error_m is not None]
    median_m = round(float(np.median(errors_m)), 3) if errors_m else None
    return Score(len(attempts), len(right), sum(one.is_wrong for one in attempts), median_m)


def locating_findings(site: Site, attempts: Sequence[Attempt]) -> Iterator[Finding]:
    score = score_of(attempts)
    for one in attempts:
        if one.is_wrong and one.spot:
            text = f"A frame taken at {where(site, one.spot)} was located wrongly, {one.error_m:.1f} m away."
            remedy = "Make that spot differ from any that it resembles, and survey it again."
            yield Finding("wrong_fix", score.wrong > MOST_WRONG * score.frames, text, remedy, (one.spot,))
    if score.located < LEAST_LOCATED * score.frames:
        text = f"Only {score.located} of {score.frames} frames were located, and {LEAST_LOCATED:.0%} should be."
        yield Finding("not_located", True, text, "Survey again more slowly, with the lights on.")
    yield from _misses(site, attempts)


def _misses(site: Site, attempts: Sequence[Attempt]) -> Iterator[Finding]:
    """Runs of them: a single frame may just have faced a bare wall."""
    runs = [list(run) for has_answer, run in groupby(attempts, lambda one: one.has_answer) if not has_answer]
    for run in sorted((run for run in runs if len(run) > 1), key=len, reverse=True)[:MOST_LISTED]:
        if spots := tuple(one.spot for one in run if one.spot):
            span = f"from {where(site, spots[0])} to {where(site, spots[-1])}"
        else:
            start_s, end_s = ((one.t_ns - attempts[0].t_ns) / SECOND_NS for one in (run[0], run[-1]))
            span = f"from {start_s:.0f} s to {end_s:.0f} s into the walk"
        text = f"{len(run)} frames in a row were not located, {span}."
        yield Finding(
            "not_located", False, text, "Survey there again, with more light or detail.", spots[:1] + spots[1:][-1:]
        )
