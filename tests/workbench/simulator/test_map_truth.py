from types import SimpleNamespace

import numpy as np
import pytest

from device.geometry import rigid
from device.site.model import Floor
from firmware_bridge.errors import InputError
from workbench.simulator.building import make_building
from workbench.simulator.core import STOREY_M
from workbench.simulator.map_truth import FILE_NAME, MapTruth
from workbench.simulator.outcome import Moment, Outcome
from workbench.simulator.storeys import stacked
from workbench.simulator.survey import landings

FRAMES_M = np.mgrid[0:40:0.5, 0:25:0.5, 1.4:6:STOREY_M].reshape(3, -1).T
TOO_LARGE = MapTruth(FRAMES_M, 1.01 * FRAMES_M)


def scored_error_m(truth, true_m, believed_m):
    estimate = SimpleNamespace(site_from_camera=rigid(np.eye(3), believed_m))
    moment = Moment(0, rigid(np.eye(3), true_m), estimate, 0, "", None)
    return truth.scored(Outcome(1, "cafe", 0j, 0, None, 1.0, moments=[moment])).moments[0].error_m


def test_a_position_is_excused_the_maps_error_and_none_of_its_own():
    rng = np.random.default_rng(0)
    for true_m in rng.uniform((2, 2, 1.3), (38, 23, 1.6), (20, 3)):
        miss_m = rng.normal(0, 0.3, 3)
        error_m = scored_error_m(TOO_LARGE, true_m, 1.01 * true_m + miss_m)
        assert error_m == pytest.approx(np.linalg.norm(miss_m), abs=0.005)


def test_one_misplaced_frame_excuses_next_to_nothing():
    mapped_m = FRAMES_M.copy()
    mapped_m[1000, 0] += 1
    assert scored_error_m(MapTruth(FRAMES_M, mapped_m), FRAMES_M[1000], mapped_m[1000]) > 0.95


def test_landings_are_marked_where_each_floors_plan_shows_them():
    building, floors = stacked(make_building(1), 2), [Floor("floor 1", 0.0, None), Floor("floor 2", STOREY_M, None)]
    askew = MapTruth(FRAMES_M, FRAMES_M + (FRAMES_M[:, 2:] > STOREY_M) * (0.2, 0, 0))
    for true, marked in zip(landings(building, floors), landings(building, floors, askew), strict=True):
        shift_m = (0.2 * (true.floor == "floor 2"), 0)
        assert np.subtract(marked.towards_m, true.towards_m) == pytest.approx(shift_m, abs=0.002)


def test_it_is_kept_beside_the_site_and_refused_when_damaged(tmp_path):
    assert MapTruth.beside(tmp_path) is None
    TOO_LARGE.save(tmp_path)
    assert MapTruth.beside(tmp_path).error_rms_m == pytest.approx(0.01 * np.sqrt((FRAMES_M**2).sum(1).mean()), abs=1e-3)
    whole = (tmp_path / FILE_NAME).read_bytes()
    for damaged in (b"", whole[:500], b"\xff" + whole, whole.replace(b'"format":1', b'"format":2')):
        (tmp_path / FILE_NAME).write_bytes(damaged)
        with pytest.raises(InputError, match="survey again"):
            MapTruth.beside(tmp_path)
