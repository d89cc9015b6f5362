"""How much evidence a wrong place gathers in this site, which sets how much a fix needs."""

from collections.abc import Iterable

import numpy as np

from device.geometry import Array, Transform, separation
from device.locate.atlas import Atlas
from device.locate.query import Query
from device.locate.search import Search

LOWEST_BAR, HIGHEST_BAR = 3.0, 10.0  # above the highest, a wrong place is a true twin, and is reported as a rival
PERCENTILE = 93
CANDIDATES = 10
WRONG_M = 1.0


def least_evidence(atlas: Atlas, trials: Iterable[tuple[Query, Array, Transform]]) -> float:
    """Search for survey frames, each with its regressor scores and true pose, everywhere but where they were taken."""
    wrong = []
    for query, scores, site_from_camera in trials:
        search = Search(query, atlas)
        search.among(np.where(atlas.overlaps(site_from_camera, query.view.optics) > 0.1, -np.inf, scores), CANDIDATES)
        search.look_closer()
        elsewhere = [fix for fix in search.found if separation(fix.site_from_camera, site_from_camera)[0] > WRONG_M]
        wrong.append(elsewhere[0].evidence if elsewhere else 0.0)
    return float(np.clip(np.percentile(wrong, PERCENTILE), LOWEST_BAR, HIGHEST_BAR))
