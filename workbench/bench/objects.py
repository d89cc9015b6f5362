"""The object detector: its cost, its precision on generated rooms, and the real boxes that it misses."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from device.objects.detector import detect
from device.objects.kinds import SURE, Object
from workbench.bench.measurement import Measurement, cpu_seconds
from workbench.cli.objects import LISTED
from workbench.objects.real_boxes import fits
from workbench.objects.scans import floors_in
from workbench.objects.scoring import SURVEY_VIEWS, Case, average_precisions, cases, matches

ROOMS, SEED = 150, 7
OVERLAPS = (0.25, 0.5)


def measure(data: Path) -> list[Measurement]:
    ((_, _, lounge),) = floors_in(data / "vision/lounge/map")
    rows = [Measurement("objects in a room", "lounge, real", "CPU s", cpu_seconds(lambda: detect(lounge)))]
    for views in (SURVEY_VIEWS, 1):
        results = [(case, detect(case.points)) for case in cases(ROOMS, SEED, views)]
        rows += _scores(results, f"{ROOMS} rooms of unseen designs, each in {views} simulated view{'s' * (views > 1)}")
    for job, least_score in (("real boxes not listed", LISTED), ("real boxes not surely found", SURE)):
        met = [one for scan in sorted((data / "scene/scans").glob("*.npz")) for one in fits(scan, least_score)]
        source = "SUN RGB-D, real: " + ", ".join(f"{name} {fit:.2f}" for name, fit in met)
        rows.append(Measurement(job, source, f"of {len(met)}, at IoU 0.25", sum(not fit for _, fit in met)))
    return rows


def _scores(results: list[tuple[Case, list[Object]]], source: str) -> list[Measurement]:
    rows = []
    for least in OVERLAPS:
        each = average_precisions(results, least)
        kinds = ", ".join(f"{kind} {precision:.2f}" for kind, precision in each.items())
        rows.append(
            Measurement(f"1 - mAP at IoU {least}", f"{source}: {kinds}", "share", 1 - sum(each.values()) / len(each))
        )
    sure = [(one, true) for case, found in results for one, true in matches(case, found, OVERLAPS[0]) if one.sure]
    right = [(one, true) for one, true in sure if true]
    chairs = [(one, true) for one, true in right if one.kind == "chair"]
    shares: dict[str, Sequence[float]] = {
        "sure objects that are wrong": [true is None for _, true in sure],
        "objects not surely found": [1 - len(right) / sum(sum(case.is_seen) for case, _ in results)],
        "taken chairs called free": [not one.taken for one, true in chairs if true.taken],
        "free chairs called taken": [one.taken for one, true in chairs if not true.taken],
        "chairs' fronts over 45 degrees out": [
            math.cos(one.facing_rad - true.facing_rad) < math.sqrt(0.5) for one, true in chairs if one.front_known
        ],
    }
    rows += [Measurement(job, source, "share", float(np.mean(wrong))) for job, wrong in shares.items()]
    seat_m = float(np.mean([abs(one.seat_m - true.seat_m) for one, true in chairs]))
    return [*rows, Measurement("a chair's seat height", source, "m, mean error", seat_m)]
