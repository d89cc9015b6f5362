"""Never write format-1/ again: it stands for the sites that users hold.

It is a papered room, surveyed with y up, and one frame of it through another lens. If a change to corners, descriptors
or the backbone fails here, keep the old code for sites of format 1, and raise FORMAT for new ones.
"""

from pathlib import Path

import numpy as np
import pytest

from calibration.sequence import read_sequence
from device.geometry import separation
from device.grid import Cell
from device.locate.locator import Locator
from device.locate.messages import FixRequest
from device.site.model import Place
from device.site.store import load_site

FROZEN = Path(__file__).with_name("format-1")


@pytest.fixture(scope="module")
def site():
    return load_site(FROZEN / "site")


def test_a_site_of_format_1_opens_whole(site):
    (floor,) = site.floors
    assert (site.name, site.frames_used, site.frames_total, site.visual.keyframe_count) == ("papered room", 10, 10, 10)
    assert site.places == (Place("café", "floor 1", 1.5, 1.5), Place("exit", "floor 1", 4.5, 3.5))
    assert (site.voxels.size_m, site.voxels.indices.shape) == (0.05, (32514, 3))
    assert (floor.name, floor.height_m, floor.grid.cell_m, floor.grid.cells.shape) == ("floor 1", 0, 0.05, (142, 122))
    assert floor.grid.origin_m == pytest.approx([-0.55, -0.55])
    counts = {cell: np.sum(floor.grid.cells == cell) for cell in (Cell.FREE, Cell.OBSTACLE, Cell.GLASS, Cell.DROP)}
    assert counts == {Cell.FREE: 10799, Cell.OBSTACLE: 499, Cell.GLASS: 21, Cell.DROP: 66}


def test_a_site_of_format_1_still_locates(site):
    (shot,) = read_sequence(FROZEN / "query")
    result = Locator(site.visual).locate(FixRequest(shot.frame()))
    (fix,) = result.fixes
    error_m, error_rad = separation(site.source_from_site @ fix.site_from_camera, shot.world_from_camera)
    assert max(error_m, error_rad) < 0.02
    assert fix.depth_verified
    # Half-matching descriptors would still find so easy a room. When it was frozen, these were 561 and 196.
    assert fix.inliers > 400
    assert fix.evidence > 140
    # A search tries every keyframe of so small a site, so only this shows that the regressor still fits the backbone.
    assert result.proposals[0].weight > 0.2
    assert separation(result.proposals[0].site_from_camera, fix.site_from_camera)[1] < 0.35
