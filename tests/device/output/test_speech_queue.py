from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from device.cues.table import make_cue, speaking_ns
from device.output.speech_queue import schedule

FIELDS = {"where": "ahead", "motor": "centre", "side": "left", "direction": "left", "place": "hall", "distance": "far"}
KINDS = ["drop", "drop_stop", "head", "stop", "pod_lost", "turn", "walk", "turn_ahead", "arrived", "turn_done"]


def heard(*timed):
    return schedule([make_cue(kind, round(t_s * 1e9), **FIELDS) for t_s, kind in timed], speaking_ns)


def kinds(played):
    return [said.cue.kind for said in played]


def test_a_drop_cuts_in_at_once():
    turn, drop = heard((0, "turn"), (0.2, "drop"))
    assert turn.end_ns == drop.start_ns == 200_000_000


def test_a_turn_that_went_stale_behind_a_fault_is_never_said():
    assert kinds(heard((0, "pod_lost"), (0.2, "turn"))) == ["pod_lost"]


def test_a_fault_that_was_cut_short_is_said_again():
    assert kinds(heard((0, "pod_lost"), (0.5, "head"))) == ["pod_lost", "head", "pod_lost"]


def test_a_drop_or_a_destination_that_a_stop_cut_short_is_said_again():
    assert kinds(heard((0, "drop"), (0.1, "stop"))) == ["drop", "stop", "drop"]
    assert kinds(heard((0, "destination"), (0.3, "stop"))) == ["destination", "stop", "destination"]


def test_a_drop_is_said_again_even_after_a_long_stop():
    assert kinds(heard((0, "drop"), (0.2, "body_stop"))) == ["drop", "body_stop", "drop"]


def test_an_invitation_to_walk_on_never_follows_a_later_stop():
    assert kinds(heard((0, "position_unknown"), (2, "drop_stop"))) == ["position_unknown", "drop_stop"]


def test_old_good_news_does_not_follow_a_new_fault():
    assert kinds(heard((0, "pod_lost"), (0.5, "ready"), (1, "camera_lost"))) == ["pod_lost", "camera_lost", "pod_lost"]


def test_a_stop_waits_for_no_notice():
    assert heard((0, "drop"), (0.1, "stop"))[1].start_ns == 100_000_000


def test_an_instruction_from_before_a_stop_does_not_follow_it():
    assert kinds(heard((0, "head"), (0.1, "walk"), (0.2, "stop"))) == ["head", "stop"]


@given(st.lists(st.tuples(st.floats(0, 10), st.sampled_from(KINDS)), max_size=12).map(sorted))
def test_nothing_overlaps_and_nothing_stale_starts(timed):
    played = heard(*timed)
    assert all(said.cue.t_ns <= said.start_ns <= said.cue.expires_ns for said in played)
    assert all(first.end_ns <= second.start_ns for first, second in pairwise(played))
