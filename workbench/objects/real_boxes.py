"""The labelled boxes of a real scan, and how well each is met. They are for scoring, and never for training."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from device.objects.detector import detect
from device.objects.kinds import Object
from workbench.objects.scans import floors_in
from workbench.objects.scoring import overlap

# SUN RGB-D's names for what is one kind here.
OUR_KINDS = {"desk": "table", "night_stand": "cabinet", "dresser": "cabinet", "bookshelf": "cabinet"}


def fits(scan: Path, least_score: float) -> Iterator[tuple[str, float, Object | None]]:
    """Each box's name, its best overlap with a found object of its kind, and that object, which no other then has."""
    ((_, floor_m, points),) = floors_in(scan)
    found = [one for one in detect(points) if one.score >= least_score]
    with np.load(scan) as arrays:
        labelled = list(zip(arrays["box_names"].tolist(), arrays["boxes"].tolist(), strict=True))
    for name, (x_m, y_m, z_m, width_m, depth_m, height_m, yaw_rad) in labelled:
        true = Object(OUR_KINDS.get(name, name), x_m, y_m, width_m, depth_m, height_m, yaw_rad + math.pi / 2)
        overlaps = {one: overlap(one, true, z_m - height_m / 2 - floor_m) for one in found if one.kind == true.kind}
        if (best := max(overlaps, key=overlaps.__getitem__, default=None)) is None or overlaps[best] == 0:
            yield name, 0.0, None
        else:
            found.remove(best)
            yield name, overlaps[best], best
