import numpy as np
import pytest

from device.geometry import rigid
from device.grid import Cell
from device.guide.mapped_hazards import with_mapped
from device.guide.warnings import Situation, Warnings, way_round
from device.hazards.hazard import Hazard
from device.odometry.motion import Motion
from device.settings import Settings
from tests.plans import CORRIDOR, plan


def motion(t_s, x_m, speed_m_s, y_m=0.0, heading_rad=0.0):
    return Motion(round(t_s * 1e9), rigid(np.eye(3), (x_m, y_m, 1.4)), heading_rad, speed_m_s, 0, 0)


def approach(kind, speed_m_s, steered=False, mapped=False, left_m=0.0, range_m=3.0, on_stairs=False):
    """The cues, each with the distance that was left, on a walk up to a hazard 6 m off."""
    warnings, heard = Warnings(), []
    for t_s in np.arange(0, 5.8 / speed_m_s, 0.1):
        gap_m = 6 - speed_m_s * t_s
        hazards = [Hazard(kind, gap_m, left_m, 0, 1)] if gap_m <= 4 else []
        heard += [
            (cue, gap_m)
            for cue in warnings.update(
                motion(t_s, 6 - gap_m, speed_m_s), hazards, Situation(range_m, steered, on_stairs, lambda _: mapped)
            )
        ]
    return heard


@pytest.mark.parametrize("kind", ["drop", "head", "body", "ground", "stairs_up", "glass"])
@pytest.mark.parametrize("speed_m_s", [0.5, 0.9, 1.2])
def test_one_notice_then_a_stop_in_time_for_a_slow_reaction(kind, speed_m_s):
    (notice, _), (stop, left_m) = approach(kind, speed_m_s)[:2]
    assert (notice.kind, stop.kind) == (kind, f"{kind}_stop")
    assert left_m > 1.25 * speed_m_s + 0.25


def test_the_side_is_in_both_the_words_and_the_motor():
    cue, _ = approach("head", 1.0, left_m=0.25)[0]
    assert cue.text == "Head height ahead left."
    assert {pulse.motor for pulse in cue.vibration} == {"left"}


def test_while_steered_a_mapped_wall_is_silent_and_a_drop_still_stops():
    assert approach("body", 1.0, steered=True, mapped=True) == []
    assert [cue.kind for cue, _ in approach("drop", 1.0, steered=True, mapped=True)][:2] == ["drop", "drop_stop"]


@pytest.mark.parametrize(("kind", "expected"), [("body", []), ("drop", ["drop"])])
def test_someone_standing_hears_only_of_a_drop_and_only_once(kind, expected):
    warnings, hazards = Warnings(), [Hazard(kind, 1.2, 0, 0, 1)]
    cues = [cue for t_s in np.arange(0, 30, 0.1) for cue in warnings.update(motion(t_s, 0, 0), hazards, Situation(3.0))]
    assert [cue.kind for cue in cues] == expected


def test_a_short_warning_range_does_not_delay_the_stop():
    stop, left_m = approach("drop", 1.7, range_m=1.0)[0]
    assert (stop.kind, left_m > 3.4) == ("drop_stop", True)


def test_a_stop_that_is_walked_through_is_repeated_except_on_stairs_taken_by_choice():
    assert [cue.kind for cue, _ in approach("drop", 0.5)] == ["drop", "drop_stop", "drop_stop"]
    assert [cue.kind for cue, _ in approach("drop", 0.5, on_stairs=True)] == ["drop", "drop_stop"]


def test_someone_who_creeps_up_to_a_drop_is_stopped():
    stops_m = [left_m for cue, left_m in approach("drop", 0.1) if cue.kind == "drop_stop"]
    assert stops_m[:2] == pytest.approx([0.8, 0.55], abs=0.03)


@pytest.mark.parametrize("kinds", [("body", "drop"), ("ground", "head")])
def test_one_hazard_does_not_hide_a_worse_one_just_behind(kinds):
    warnings, hazards = Warnings(), [Hazard(kind, 2.5 + 0.3 * order, 0, 0, 1) for order, kind in enumerate(kinds)]
    cues = [cue for t_s in (1, 1.1, 1.2) for cue in warnings.update(motion(t_s, 0, 1), hazards, Situation(3.0))]
    assert [cue.kind for cue in cues] == [kinds[1], kinds[0]]


def test_mapped_floor_that_is_unseen_is_told_once_a_spell_and_a_glimpse_of_it_not_at_all():
    warnings, cues = Warnings(), []
    for t_s in np.arange(0, 90, 0.1):
        is_unseen = 2 < t_s < 3 or 10 < t_s < 25 or 80 < t_s < 85
        cues += warnings.watch_floor(motion(t_s, t_s, 1), 0.0 if is_unseen else 3.0, lambda: True)
    assert [(round(cue.t_ns / 1e9 - 0.5), cue.kind) for cue in cues] == [(11, "floor_unseen"), (81, "floor_unseen")]


@pytest.mark.parametrize("speed_m_s", [0.5, 0.9, 1.3])
def test_where_unmapped_floor_ends_in_nothing_the_wearer_is_stopped_once_and_in_time(speed_m_s):
    warnings, heard = Warnings(), []
    for t_s in np.arange(0, 8 / speed_m_s, 0.1):
        gap_m = 8 - speed_m_s * t_s
        cues = warnings.watch_floor(motion(t_s, 8 - gap_m, speed_m_s), min(gap_m, 3.0), lambda: False)
        heard += [(cue.kind, gap_m > 1.25 * speed_m_s + 0.3) for cue in cues]
    assert heard == [("floor_unseen_stop", True)]


@pytest.mark.parametrize(("cell", "kind"), [(Cell.DROP, "drop"), (Cell.GLASS, "glass"), (Cell.STAIRS_UP, "stairs_up")])
def test_what_the_site_records_is_announced_unseen_but_not_through_a_wall(cell, kind):
    here, area = np.array([3.0, 1.1]), (cell, 5, 7, 0, 2.2)
    (hazard,) = with_mapped([], plan(CORRIDOR, area), here, 0.0, Settings())
    assert (hazard.kind, hazard.distance_m) == (kind, pytest.approx(2, abs=0.06))
    assert with_mapped([], plan(CORRIDOR, area, (Cell.OBSTACLE, 4.8, 4.9, 0, 2.2)), here, 0.0, Settings()) == []


def test_the_way_round_is_the_side_that_was_seen_clear():
    hall, box = (Cell.FREE, 0, 12, -4, 4), (Cell.OBSTACLE, 4.8, 5.2, -0.1, 4)
    nothing, stairs = (
        (lambda heading_rad: []),
        (lambda heading_rad: [Hazard("drop", 2.9, 0, -1, 0)] * (heading_rad > 0.5)),
    )
    assert [cue.text for cue in way_round(motion(0, 3, 1), plan(hall, box), nothing)] == ["Clear to your right."]
    assert way_round(motion(0, 3, 1), plan(hall, box, (Cell.UNKNOWN, 3, 12, -4, 0)), nothing) == []
    assert way_round(motion(0, 3, 1), plan(hall, box), stairs) == []


def test_a_stop_for_a_black_mat_does_not_use_up_the_stop_for_an_unseen_edge():
    warnings, cues = Warnings(), []
    for t_s in np.arange(0, 20, 0.1):
        is_unseen = 3 < t_s < 6 or 12 < t_s < 18
        cues += warnings.watch_floor(motion(t_s, t_s, 1), 0.0 if is_unseen else 3.0, lambda: False)
    assert [cue.kind for cue in cues] == ["floor_unseen_stop"] * 2
