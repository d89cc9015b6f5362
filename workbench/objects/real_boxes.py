"""The labelled boxes of a real scan, and how well each is met. They are for scoring, and never for training."""

import math
from pathlib import Path

import numpy as np

from device.objects.detector import detect
from device.objects.kinds import Object
from workbench.objects.scans import floors_in
from workbench.objects.scoring import overlap

LEAST_OVERLAP = 0.25
# SUN RGB-D's names for what is one kind here.
OUR_KINDS = {"desk": "table", "night_stand": "cabinet", "dresser": "cabinet", "bookshelf": "cabinet"}


def fits(scan: Path, least_score: float) -> list[tuple[str, float]]:
    """Each box's name, and its overlap with the object that claims it. The surest claims first, and each only one."""
    ((_, floor_m, points),) = floors_in(scan)
    with np.load(scan) as arrays:
        names, boxes = arrays["box_names"].tolist(), arrays["boxes"].tolist()
    left, met = {}, [0.0] * len(names)
    for n, (name, (x_m, y_m, z_m, width_m, depth_m, height_m, yaw_rad)) in enumerate(zip(names, boxes, strict=True)):
        true = Object(OUR_KINDS.get(name, name), x_m, y_m, width_m, depth_m, height_m, yaw_rad + math.pi / 2)
        left[n] = true, z_m - height_m / 2 - floor_m
    for one in (one for one in detect(points) if one.score >= least_score):
        fit, n = max(((overlap(one, *box), n) for n, box in left.items() if box[0].kind == one.kind), default=(0, 0))
        if fit >= LEAST_OVERLAP:
            met[n] = fit
            del left[n]
    return list(zip(names, met, strict=True))
